"""Makes a network of what a file held: a table of pairs, or the graph that a library has parsed."""

import json
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

import networkx as nx

from q2_micronet.core.edges import cut_for
from q2_micronet.errors import InputError, name_some
from q2_micronet.networks import ARRAYS_VERSION, DIRECTED_VERSION, FORMAT_VERSION
from q2_micronet.types import graphs
from q2_micronet.types.columns import Columns

MOST_NODES = 100_000
MOST_PAIRS = 1_000_000
MOST_STEPS = 10_000_000_000  # the centralities follow every edge from every node

_CYTOSCAPE_COLUMNS = {"SUID", "shared name", "shared interaction"}


@contextmanager
def parsing(title: str) -> Iterator[None]:
    """Report a parser's failure as the file's fault. networkx raises all kinds of errors on a bad one."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        cause = f"it cannot have {error}" if isinstance(error, KeyError) else str(error)[:300]
        raise InputError(f"The file is damaged, cut short or not {title}: {cause}.") from error


def require_size(n_nodes: int, n_pairs: int) -> None:
    if n_nodes > MOST_NODES or n_pairs > MOST_PAIRS or n_nodes * n_pairs > MOST_STEPS:
        raise InputError(
            f"An import takes at most {MOST_NODES:,} features, {MOST_PAIRS:,} pairs and {MOST_STEPS:,} for "
            "their product, and the file has more. Keep only the pairs that pass the tool's cut."
        )


def from_graph(parsed: nx.MultiGraph, strict: bool = True) -> nx.Graph:
    """Return the network of a parsed file. Unless `strict`, columns that are in doubt stay as they are."""
    graphs.check_version(parsed)
    defaults = [parsed.graph.pop(f"{scope}_default", {}) for scope in ("node", "edge")]
    node_default, edge_default = (dict(default) if isinstance(default, dict) else {} for default in defaults)
    for attributes in parsed.nodes.values():
        given = _plain(node_default | attributes)
        attributes.clear()
        attributes.update(given)
    if 0 < len(named := nx.get_node_attributes(parsed, "Feature")) < len(parsed):
        raise InputError(f"The node {min(map(str, parsed.nodes - named))!r} lacks the attribute 'Feature'.")
    ids = graphs.features(parsed, all(re.fullmatch(r"n?\d+", str(node)) for node in parsed))
    nodes = {ids[node]: attributes | {"Feature": ids[node]} for node, attributes in parsed.nodes.items()}
    edges = [(ids[u], ids[v], _plain(edge_default | edge)) for u, v, edge in parsed.edges(data=True)]
    facts, directed = _plain(parsed.graph), parsed.is_directed()

    version = facts.get("format_version")
    if strict and version == ARRAYS_VERSION:
        raise InputError("The file has only the nodes of a large network. Import the folder that holds it.")
    # Cytoscape calls every graph directed, even one of ours that is not.
    touched = any(_CYTOSCAPE_COLUMNS & node.keys() for node in nodes.values())
    from_cytoscape = (touched or version == FORMAT_VERSION) if directed else touched and strict
    if from_cytoscape:
        directed = version == DIRECTED_VERSION
        for attributes in (facts, *nodes.values()):
            attributes.pop("selected", None)
    elif version is not None:
        return _as_it_is(nodes, edges, facts, directed)
    elif not strict:
        with suppress(InputError):
            return _as_it_is(nodes, _with_signs(edges), facts, directed)
    return from_columns([edge[:2] for edge in edges], _columns(edges), nodes, facts, directed, from_cytoscape)


def _columns(edges: list[tuple]) -> Columns:
    headings = dict.fromkeys(name for _, _, edge in edges for name in edge)
    return Columns(
        {name: [edge.get(name) for _, _, edge in edges] for name in headings},
        lambda row: f"The edge between {edges[row][0]!r} and {edges[row][1]!r}",
    )


def _with_signs(edges: list[tuple]) -> list[tuple]:
    """Return the edges with signed weights, where their attributes leave no doubt of them."""
    with suppress(InputError, KeyError):
        (columns := _columns(edges)).understand(from_cytoscape=False)
        weighted = zip(edges, columns.values["weight"], strict=True)
        return [(u, v, edge | {"weight": weight} if weight else edge) for (u, v, edge), weight in weighted]
    return edges


def _as_it_is(nodes: dict[str, dict], edges: list[tuple], facts: dict, directed: bool) -> nx.Graph:
    graph = nx.DiGraph() if directed else nx.Graph()
    graph.graph.update(facts)
    graph.add_nodes_from(nodes.items())
    graph.add_edges_from(edges)
    if graph.number_of_edges() < len(edges):
        source, target = Counter(edge[:2] for edge in edges).most_common(1)[0][0]
        raise InputError(f"More than one edge joins {source!r} and {target!r}.")
    return graphs.checked(graph)


def _plain(attributes: dict) -> dict:
    """Leave out what is empty, and drawing instructions, which come nested or without a name."""
    return {
        name: value
        for name, value in attributes.items()
        if type(value) in (float, str, bool, int) and value != "" and name
    }


def from_columns(
    ends: list[tuple[str, str]],
    columns: Columns,
    nodes: dict[str, dict] | None = None,
    facts: dict | None = None,
    directed: bool = False,
    from_cytoscape: bool = False,
) -> nx.Graph:
    """Return the network of one pair a row. Nodes and edges are sorted, so that order does not matter."""
    nodes = {feature: {} for pair in ends for feature in pair} | (nodes or {})
    require_size(len(nodes), len(ends))
    from_cytoscape = from_cytoscape or bool(_CYTOSCAPE_COLUMNS & columns.values.keys())
    columns.understand(from_cytoscape)
    values = columns.values
    if len(directions := set(values.pop("directed", ())) - {None}) > 1:
        raise InputError("Some edges are directed and some are not, but a network is one or the other.")
    graph = nx.DiGraph() if (directions.pop() if directions else directed) else nx.Graph()
    graph.graph.update({"method": "imported"} | (facts or {}))
    graph = graphs.by_feature(graph)
    if from_cytoscape and graph.graph.get("max_fdr") == 1 and "q_value" in values:
        values["selected"] = [q is not None and q <= cut_for(1) for q in values["q_value"]]

    rows = zip(*values.values(), strict=True) if values else [()] * len(ends)
    records = ({name: v for name, v in zip(values, row, strict=True) if v is not None} for row in rows)
    pairs = _merged(ends if graph.is_directed() else map(sorted, ends), records, columns)
    edges = [(*pair, edge) for pair, (_, edge) in sorted(pairs.items()) if edge.get("weight") != 0]
    passed_over = {
        "join a feature to itself": sum(source == target for source, target in ends),
        "have a weight of zero": len(pairs) - len(edges),
    }
    notes = [f"{n:,} row(s) of the file {why}, and are not edges." for why, n in passed_over.items() if n]
    spellings = Counter(map(_spelling, nodes))
    if alike := sorted(feature for feature in nodes if spellings[_spelling(feature)] > 1):
        notes.append(f"These names are nearly the same, but were kept apart: {name_some(alike)}.")
    if edges and "weight" not in values:
        notes.append("The file has no column named weight, so its edges have no strength or sign.")
    graph.graph["notes"] = json.dumps(json.loads(graph.graph.get("notes", "[]")) + notes)
    graph.graph["format_version"] = DIRECTED_VERSION if graph.is_directed() else FORMAT_VERSION
    graph.add_nodes_from((feature, {"Feature": feature} | nodes[feature]) for feature in sorted(nodes))
    graph.add_edges_from(edges)
    return graphs.checked(graph)


def _spelling(feature: str) -> str:
    return unicodedata.normalize("NFKC", feature).casefold().rstrip(".")


def _merged(ends: Iterable, records: Iterable[dict], columns: Columns) -> dict[tuple, tuple[int, dict]]:
    """Make one edge of a pair's rows. It is selected if any says so; their numbers must agree."""
    pairs: dict[tuple, tuple[int, dict]] = {}
    for row, ((source, target), record) in enumerate(zip(ends, records, strict=True)):
        first_row, first = pairs.setdefault((source, target), (row, record))
        if first is record or source == target:
            continue
        for name in first.keys() & record.keys() & set(graphs.EDGE_NUMBERS):
            if not math.isclose(first[name], record[name]):
                raise InputError(
                    f"{columns.place(row)} joins {source!r} and {target!r} again, with a {name} of "
                    f"{record[name]}. {columns.place(first_row)} has {first[name]}. Keep one."
                )
        first.update(record | first | ({"selected": True} if record.get("selected") else {}))
    return {pair: found for pair, found in pairs.items() if pair[0] != pair[1]}
