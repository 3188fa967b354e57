"""What every graph in a `Network` holds to, whichever file or program it came from."""

import json
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import chain
from numbers import Integral, Real
from typing import Any

import networkx as nx
import numpy as np

from q2_micronet.errors import InputError, name_some
from q2_micronet.networks import ARRAYS_VERSION, DIRECTED_VERSION, FORMAT_VERSION

EDGE_NUMBERS = (
    "weight",
    "score",
    "probability",
    "q_value",
    "mutual_information",
    "linear_weight",
    "curved_weight",
)
_OF_MODULES = ("zi", "pi", "role", "module_confidence", "role_confidence")


def _is_number(value: Any) -> bool:
    return isinstance(value, (float, Real))  # the first is the common one, and far quicker to test


def _is_size(value: Any) -> bool:
    return _is_number(value) and 0 < value < 1e12


def _is_list_of(kind: type) -> Callable[[Any], bool]:
    def check(text: Any) -> bool:
        try:
            items = json.loads(text)
        except (TypeError, ValueError, RecursionError):
            return False
        return isinstance(items, list) and all(isinstance(item, kind) for item in items)

    return check


# What the actions take for granted of an attribute. Another tool may mean something else by its name.
_OF_GRAPH: dict[str, Callable] = (
    dict.fromkeys(("n_samples", "effective_samples", "n_features"), _is_size)
    | dict.fromkeys(("associated_pairs", "edges_before_filtering", "forecast_gain"), _is_number)
    | dict.fromkeys(("samples", "notes", "covariates"), _is_list_of(str))
    | {"left_out": _is_list_of(dict), "factor_scores": _is_list_of(list), "sample_groups": _is_list_of(int)}
    | {"id": lambda value: False}  # networkx would write it as a part of GraphML, and not read it back
    | {"max_fdr": lambda value: _is_number(value) and 0 < value <= 1}
)
_NODE_NUMBERS = "prevalence mean_abundance degree in_degree out_degree closeness betweenness eigenvector"
_OF_NODE: dict[str, Callable] = dict.fromkeys(
    f"{_NODE_NUMBERS} zi pi x y module_confidence role_confidence".split(), _is_number
) | {"members": _is_list_of(str)}
_OF_EDGE: dict[str, Callable] = dict.fromkeys((*EDGE_NUMBERS[1:], "lag"), _is_number)


def features(graph: nx.Graph, numbered: bool) -> dict[Any, str]:
    """Return each node's feature ID: its `Feature`, or its name if nodes are `numbered`, or else its id."""
    names = ("Feature", "name", "label", "Label", "shared name") if numbered else ("Feature",)
    columns = [nx.get_node_attributes(graph, name) for name in names]
    found = [column for column in columns if len(column) == len(graph)]
    found = [columns[0]] if columns[0] or not found else found
    for column in found:
        ids = {node: str(column.get(node, node)) for node in graph}
        if not (repeated := [id_ for id_, count in Counter(ids.values()).items() if count > 1]):
            return ids
    raise InputError(f"More than one node has the Feature or name {name_some(repeated)}.")


def by_feature(graph: nx.Graph) -> nx.Graph:
    """Return `graph`, or where needed a copy, with each node's ID as its name and its `Feature`.

    An attribute of the wrong kind, such as `n_samples="many"`, gets `imported_` before its name.
    """
    if graph.is_multigraph():
        raise InputError(f"A network has one edge a pair, but this is a {type(graph).__name__}.")
    if not all(isinstance(node, str) and node == feature for node, feature in graph.nodes(data="Feature")):
        numbered = all(isinstance(node, int) or re.fullmatch(r"n\d+", str(node)) for node in graph)
        graph = nx.relabel_nodes(graph, features(graph, numbered))
        nx.set_node_attributes(graph, {node: node for node in graph}, "Feature")
    if _misfits(graph):
        graph = graph.copy()
        for attributes, name in _misfits(graph):
            attributes[f"imported_{name}"] = attributes.pop(name)
    return graph


def scopes(graph: nx.Graph) -> list[list[dict]]:
    """Return the attributes of the graph, of each node and of each edge."""
    return [[graph.graph], list(graph.nodes.values()), [edge for _, _, edge in graph.edges(data=True)]]


def _misfits(graph: nx.Graph) -> list[tuple[dict, str]]:
    return [
        (attributes, name)
        for records, rules in zip(scopes(graph), (_OF_GRAPH, _OF_NODE, _OF_EDGE), strict=True)
        for name in rules.keys() & set().union(*records)
        if rules[name] is not _is_number or {type(record.get(name, 0.0)) for record in records} != {float}
        for attributes in records
        if name in attributes and not rules[name](attributes[name])
    ]


def check_version(graph: nx.Graph) -> None:
    version = graph.graph.get("format_version", FORMAT_VERSION)
    if not (_is_number(version) and version <= ARRAYS_VERSION):
        raise InputError(
            f"The network has format version {version!r}, and this release of q2-micronet reads up to "
            f"{ARRAYS_VERSION}. Upgrade q2-micronet."
        )


def checked(graph: nx.Graph) -> nx.Graph:
    """Return `by_feature(graph)`, or refuse it with the cause."""
    check_version(graph)
    graph = by_feature(graph)
    if "" in graph:
        raise InputError("A node has an empty Feature.")
    if loops := list(nx.nodes_with_selfloops(graph)):
        raise InputError(f"An edge joins two different features, but {name_some(loops)} has one to itself.")
    for source, target, edge in graph.edges(data=True):
        weight, selected = edge.get("weight", 1.0), edge.get("selected", True)
        if not (_is_number(weight) and 0 < abs(weight) < math.inf and selected in (True, False)):
            raise InputError(
                "A weight is a finite number other than zero, and `selected` is true or false, but the "
                f"edge between {source!r} and {target!r} has {weight!r} and {selected!r}."
            )
    return graph


def with_statistics(graph: nx.Graph) -> nx.Graph:
    """Give a network from elsewhere the node statistics and coordinates that it lacks. Its own stay."""
    own = set().union(*graph.nodes.values())
    if not own >= {"module", "degree", "x"}:
        from q2_micronet.networks.node_statistics import annotate  # loads numba

        before = {node: dict(attributes) for node, attributes in graph.nodes.items()}
        annotate(graph)
        # Roles within our modules would not describe theirs.
        ours = own | set(_OF_MODULES) if "module" in own else own
        for node, attributes in graph.nodes.items():
            for name in ours:
                attributes.pop(name, None)
            attributes.update(before[node])
    return graph


def selected_part(graph: nx.Graph) -> nx.Graph:
    """Return what another program should show: every node, and the selected edges only."""
    drawn = nx.create_empty_copy(graph)
    drawn.add_edges_from(edge for edge in graph.edges(data=True) if edge[2].get("selected", True))
    for _, _, data in drawn.edges(data=True):
        data.pop("selected", None)
    return drawn


def storable(graph: nx.Graph, rename: Callable[[str], str] = str) -> nx.Graph:
    """Return a copy that bears its format version, and whose attributes each have one plain type."""
    graph = graph.copy()
    for name in ("node_default", "edge_default"):  # networkx's readers add these
        graph.graph.pop(name, None)
    if graph.is_directed():
        graph.graph["format_version"] = DIRECTED_VERSION
    elif graph.graph.get("format_version") in (DIRECTED_VERSION, ARRAYS_VERSION):
        graph.graph["format_version"] = FORMAT_VERSION
    for records in scopes(graph):
        for name in dict.fromkeys(chain.from_iterable(records)):
            types = {type(record[name]) for record in records if name in record}
            kind, stored_as = common_type(types - {type(None)}), rename(str(name))
            if types != {kind} or stored_as != name:
                for record in records:
                    if (value := record.get(name)) is not None:
                        record[stored_as] = kind(value)
                    if value is None or stored_as != name:
                        record.pop(name, None)
    return graph


def common_type(types: Iterable[type]) -> type:
    """Return the plain type in which values of all these `types` are stored."""
    for kind, bases in ((bool, (bool, np.bool_)), (int, Integral), (float, Real)):
        if all(issubclass(type_, bases) for type_ in types):
            return kind
    return str
