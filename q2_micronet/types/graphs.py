"""What every graph in a `Network` holds to, whichever file or program it came from."""

import json
import math
from collections import Counter
from collections.abc import Hashable, Mapping
from numbers import Real

import networkx as nx

from q2_micronet.errors import InputError, name_some
from q2_micronet.networks.topology import selected_edges
from q2_micronet.views import FORMAT_VERSION

EDGE_NUMBERS = ("weight", "score", "probability", "q_value", "mutual_information")
JSON_LISTS = ("samples", "left_out", "notes")


def by_feature(graph: nx.Graph) -> nx.Graph:
    """Return `graph`, or where needed a copy, with each node's ID as its name and its `Feature`."""
    if graph.is_directed() or graph.is_multigraph():
        raise InputError(f"A network has undirected edges, one a pair, but this is a {type(graph).__name__}.")
    if all(isinstance(node, str) and node == feature for node, feature in graph.nodes(data="Feature")):
        return graph
    features = {node: str(data.get("Feature", node)) for node, data in graph.nodes(data=True)}
    require_distinct(features)
    graph = nx.relabel_nodes(graph, features)
    nx.set_node_attributes(graph, {node: node for node in graph}, "Feature")
    return graph


def require_distinct(features: Mapping[Hashable, str]) -> None:
    """Refuse two nodes that stand for one feature."""
    repeated = [feature for feature, count in Counter(features.values()).items() if count > 1]
    if repeated:
        raise InputError(f"More than one node has the Feature {name_some(repeated)}.")


def check_header(attributes: dict) -> None:
    """Refuse a graph's own attributes if this release would misread them."""
    version = attributes.get("format_version", FORMAT_VERSION)
    if not isinstance(version, int | float) or version > FORMAT_VERSION:
        raise InputError(
            f"The network has format version {version!r}, and this release of q2-micronet reads up to "
            f"{FORMAT_VERSION}. Upgrade q2-micronet."
        )
    for name in JSON_LISTS:
        try:
            list(json.loads(attributes.get(name, "[]")))
        except (TypeError, ValueError) as error:
            raise InputError(f"The graph's attribute {name!r} must be a JSON list: {error}.") from error


def checked(graph: nx.Graph) -> nx.Graph:
    """Return `graph`, or refuse it with the cause."""
    check_header(graph.graph)
    if "" in graph:
        raise InputError("A node has an empty Feature.")
    if loops := list(nx.nodes_with_selfloops(graph)):
        raise InputError(f"An edge joins two different features, but {name_some(loops)} has one to itself.")
    for source, target, weight in graph.edges(data="weight", default=1.0):
        if not (isinstance(weight, float | Real) and math.isfinite(weight) and weight != 0):
            raise InputError(
                f"A weight is a finite number other than zero, but the edge between {source!r} and "
                f"{target!r} has {weight!r}."
            )
    return graph


def with_statistics(graph: nx.Graph) -> nx.Graph:
    """Give node statistics and coordinates to a network that came from elsewhere without them."""
    if not any({"module", "x"} & data.keys() for _, data in graph.nodes(data=True)):
        from q2_micronet.networks.node_statistics import annotate  # loads numba

        annotate(graph)
    return graph


def selected_part(graph: nx.Graph) -> nx.Graph:
    """Return what another program should show: every node, and the selected edges only."""
    drawn = nx.Graph()
    drawn.add_nodes_from(graph.nodes(data=True))
    drawn.add_edges_from(selected_edges(graph))
    for _, _, data in drawn.edges(data=True):
        data.pop("selected", None)
    return drawn
