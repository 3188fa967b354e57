"""Which edges a finished network has at another cut."""

import json
from collections import defaultdict
from collections.abc import Callable

import networkx as nx

from q2_micronet.core.edges import cut_for
from q2_micronet.core.runtime import workers
from q2_micronet.errors import InputError, name_some
from q2_micronet.networks.node_statistics import annotate
from q2_micronet.networks.taxonomy import RANKS, labels
from q2_micronet.networks.topology import LEAST_PROBABILITY, selected_edges, shape_of


def own_cut(graph: nx.Graph) -> float | None:
    """Return the q-value at which the network's edges were selected, if it has one."""
    asked = [cut_for(graph.graph["max_fdr"])] if "max_fdr" in graph.graph else []
    return max(asked + [e["q_value"] for *_, e in selected_edges(graph) if "q_value" in e], default=None)


def runners_up(graph: nx.Graph) -> list[tuple[str, str, dict]]:
    """Return the unselected pairs that only their q-value keeps out, and that a looser cut lets in."""
    cut = own_cut(graph) or 0
    pairs = [
        (u, v, edge)
        for u, v, edge in graph.edges(data=True)
        if not edge.get("selected", True) and "q_value" in edge
    ]
    # A pair within the cut failed a second test of its method, which the others may fail as well.
    return [] if any(edge["q_value"] <= cut for *_, edge in pairs) else pairs


def with_edges(graph: nx.Graph, edges: list[tuple[str, str, dict]]) -> nx.Graph:
    """Return a copy of `graph` with all of its nodes and just these edges."""
    copy = nx.DiGraph() if graph.is_directed() else nx.Graph()
    copy.graph.update(graph.graph)
    copy.add_nodes_from(graph.nodes(data=True))
    copy.add_edges_from(edges)
    return copy


def filter_network(
    graph: nx.Graph,
    max_q_value: float | None,
    min_weight: float,
    max_weight: float | None,
    sign: str,
    link: str = "any",
    between_tables: bool = False,
    around: list[str] | None = None,
    steps: int = 1,
) -> nx.Graph:
    """Return the network of the edges within the bounds, with its node statistics up to date."""
    edges = selected_edges(graph)
    notes, bounds, changes = [], [], {}
    tests: list[Callable[[str, str, dict], bool]] = []
    if max_q_value is not None:
        _require(edges, "q_value", "max_q_value")
        cut, others = own_cut(graph), runners_up(graph)
        if cut is not None and max_q_value > cut and not others:
            notes.append(
                f"The network held no further pairs that a q-value above {cut:g} would let in, so "
                f"max_q_value={max_q_value:g} added none. For a looser cut, infer it with a higher max_fdr."
            )
        else:
            edges = [item for item in edges + others if item[2]["q_value"] <= max_q_value]
            changes["max_fdr"] = max_q_value
        bounds.append(f"q-value at most {max_q_value:g}")
    if min_weight > 0:
        _require(edges, "weight", "min_weight")
        tests.append(lambda u, v, edge: abs(edge.get("weight", 0)) >= min_weight)
        bounds.append(f"absolute weight at least {min_weight:g}")
    if max_weight is not None:
        if max_weight < min_weight:
            raise InputError(f"min_weight ({min_weight:g}) is above max_weight ({max_weight:g}).")
        _require(edges, "weight", "max_weight")
        tests.append(lambda u, v, edge: abs(edge.get("weight", 0)) <= max_weight)
        bounds.append(f"absolute weight at most {max_weight:g}")
    if sign != "any":
        tests.append(lambda u, v, edge: shape_of(edge) == sign)
        bounds.append(f"{sign} only")
    if link != "any":
        _require(edges, "link", "link", "Only `infer --p-edges associated` gives one")
        tests.append(lambda u, v, edge: edge.get("link") == link)
        bounds.append(f"{link} links only")
    if between_tables:
        tables = {node: (facts.get("table"), facts.get("kind")) for node, facts in graph.nodes(data=True)}
        if len(set(tables.values())) < 2:
            raise InputError(
                "between_tables would leave no edge: all of the network's nodes come from one table. Infer "
                "it with `extra_tables`, `measurements` or `variables`."
            )
        tests.append(lambda u, v, edge: tables[u] != tables[v])
        bounds.append("between tables only")
    edges = [item for item in edges if all(test(*item) for test in tests)]
    if around:
        near = _neighbourhood(graph, edges, around, steps)
        edges = [item for item in edges if near.issuperset(item[:2])]
        tests.append(lambda u, v, edge: u in near and v in near)
        bounds.append(f"within {steps} step(s) of {name_some(around)}")

    before = len(selected_edges(graph))
    notes.insert(0, f"Filtered from {before:,} edges to {len(edges):,}: {', '.join(bounds) or 'no bounds'}.")
    filtered = with_edges(graph, edges)
    nx.set_edge_attributes(filtered, True, "selected")
    filtered.graph.update(changes, notes=json.dumps([*json.loads(graph.graph.get("notes", "[]")), *notes]))
    filtered.graph.setdefault("edges_before_filtering", before)
    if (
        len(edges) == before
        and all(graph.edges[u, v].get("selected", True) for u, v, _ in edges)
        and all("module_confidence" in facts for facts in graph.nodes.values())
    ):
        return filtered  # its modules may rest on pairs that it does not hold
    # A pair that only the cut keeps out still speaks for a module, as it does in `infer`.
    doubtful = [
        (u, v, edge | {"selected": False})
        for u, v, edge in graph.edges(data=True)
        if edge.get("probability", 0) > LEAST_PROBABILITY
        and not filtered.has_edge(u, v)
        and all(test(u, v, edge) for test in tests)
    ]
    filtered.add_edges_from(doubtful)
    with workers(1) as pool:
        annotate(filtered, pool)
    filtered.remove_edges_from(doubtful)
    return filtered


def _neighbourhood(graph: nx.Graph, edges: list[tuple[str, str, dict]], names: list[str], steps: int) -> set:
    """Return the nodes within `steps` edges, either way, of those with these IDs, labels or taxa."""
    label = labels(graph)
    nodes = defaultdict(list)
    for node, facts in graph.nodes(data=True):
        for name in {label[node], *(facts.get(key) for key in ("original_id", *RANKS))}:
            nodes[name].append(node)
    if unknown := [name for name in names if name not in graph and name not in nodes]:
        raise InputError(
            f"`around` names {name_some(unknown)}, which is no node's ID, label or taxon. The nodes are "
            f"{name_some(label.values())}."
        )
    near = {node for name in names for node in ([name] if name in graph else nodes[name])}
    joined = nx.Graph(item[:2] for item in edges)
    joined.add_nodes_from(near)
    return set(nx.multi_source_dijkstra_path_length(joined, near, cutoff=steps))


def _require(
    edges: list[tuple[str, str, dict]],
    attribute: str,
    parameter: str,
    reason: str = "Some methods and imported networks do not give one",
) -> None:
    for u, v, edge in edges:
        if attribute not in edge:
            raise InputError(
                f"{parameter} cannot be applied: the edge between {u!r} and {v!r} has no {attribute}. "
                f"{reason}; filter by something else."
            )
