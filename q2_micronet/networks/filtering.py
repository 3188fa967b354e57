"""Which edges a finished network has at another cut."""

import json

import networkx as nx

from q2_micronet.core.edges import cut_for
from q2_micronet.errors import InputError
from q2_micronet.networks.node_statistics import annotate
from q2_micronet.networks.topology import selected_edges, shape_of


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
    graph: nx.Graph, max_q_value: float | None, min_weight: float, max_weight: float | None, sign: str
) -> nx.Graph:
    """Return the network of the edges within the bounds, with its node statistics up to date."""
    edges = selected_edges(graph)
    notes, bounds, changes = [], [], {}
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
        edges = [item for item in edges if abs(item[2]["weight"]) >= min_weight]
        bounds.append(f"absolute weight at least {min_weight:g}")
    if max_weight is not None:
        if max_weight < min_weight:
            raise InputError(f"min_weight ({min_weight:g}) is above max_weight ({max_weight:g}).")
        _require(edges, "weight", "max_weight")
        edges = [item for item in edges if abs(item[2]["weight"]) <= max_weight]
        bounds.append(f"absolute weight at most {max_weight:g}")
    if sign != "any":
        edges = [item for item in edges if shape_of(item[2]) == sign]
        bounds.append(f"{sign} only")

    before = len(selected_edges(graph))
    notes.insert(0, f"Filtered from {before:,} edges to {len(edges):,}: {', '.join(bounds) or 'no bounds'}.")
    filtered = with_edges(graph, edges)
    nx.set_edge_attributes(filtered, True, "selected")
    filtered.graph.update(changes, notes=json.dumps([*json.loads(graph.graph.get("notes", "[]")), *notes]))
    filtered.graph.setdefault("edges_before_filtering", before)
    annotate(filtered)
    return filtered


def _require(edges: list[tuple[str, str, dict]], attribute: str, parameter: str) -> None:
    for u, v, edge in edges:
        if attribute not in edge:
            raise InputError(
                f"{parameter} cannot be applied: the edge between {u!r} and {v!r} has no {attribute}. "
                "Some methods and imported networks do not give one; filter by something else."
            )
