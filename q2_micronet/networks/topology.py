"""A network's selected edges as arrays, in an order that depends on the node IDs alone."""

from dataclasses import dataclass, replace

import networkx as nx
import numpy as np
import scipy.sparse
from scipy.sparse.csgraph import connected_components

SIGNS = {"positive": 1, "negative": -1, "non-monotonic": 0}
# Less probable pairs than this say nothing of modules.
LEAST_PROBABILITY = 0.1


@dataclass(frozen=True)
class Topology:
    """Who is joined to whom, with nodes as positions. Each edge is listed once."""

    n_nodes: int
    source: np.ndarray
    target: np.ndarray
    sign: np.ndarray  # 1, -1, or 0 for a U-shaped edge
    directed: bool = False  # if so, a pair may have an edge each way

    def degree(self) -> np.ndarray:
        return np.bincount(np.concatenate([self.source, self.target]), minlength=self.n_nodes)

    def only(self, kept: np.ndarray) -> "Topology":
        """Return the same nodes with the edges that `kept` marks."""
        return Topology(self.n_nodes, self.source[kept], self.target[kept], self.sign[kept], self.directed)

    def undirected(self) -> "Topology":
        """Return the network with one edge for each pair that is joined. Opposite signs cancel."""
        if not self.directed:
            return self
        low, high = np.sort([self.source, self.target], axis=0)
        _, first, pair = np.unique(low * self.n_nodes + high, return_index=True, return_inverse=True)
        sign = np.sign(np.bincount(pair, self.sign)).astype(np.int64)
        return Topology(self.n_nodes, low[first], high[first], sign)

    def both_ways(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the start and the end of every edge, taken in each direction."""
        return np.concatenate([self.source, self.target]), np.concatenate([self.target, self.source])

    def adjacency(self, values: np.ndarray | None = None) -> scipy.sparse.csr_matrix:
        """Return the symmetric matrix of one value an edge, by default 1."""
        values = np.ones(len(self.source)) if values is None else values.astype(float)
        return scipy.sparse.csr_matrix((np.tile(values, 2), self.both_ways()), shape=(self.n_nodes,) * 2)

    def components(self) -> np.ndarray:
        """Return the number of each node's connected component."""
        order = np.argsort(self.source, kind="stable")
        rows = np.searchsorted(self.source[order], np.arange(self.n_nodes + 1))
        matrix = scipy.sparse.csr_matrix((np.ones(len(order)), self.target[order], rows), (self.n_nodes,) * 2)
        return connected_components(matrix, directed=False)[1]


@dataclass(frozen=True)
class Pairs:
    """The edges, and the other pairs that may be real."""

    all: Topology
    selected: np.ndarray
    strength: np.ndarray  # the absolute weight
    probability: np.ndarray  # 1 where the method gives none

    def only(self, kept: np.ndarray) -> "Pairs":
        return Pairs(self.all.only(kept), self.selected[kept], self.strength[kept], self.probability[kept])

    def edges(self) -> Topology:
        return self.all.only(self.selected)


def scored_pairs(
    topology: Topology, selected: np.ndarray, weight: np.ndarray, probability: np.ndarray
) -> Pairs:
    """Return the pairs in the order of their ends, without the improbable. NaN is for a value not given."""
    ends = (topology.source, topology.target)
    source, target = ends if topology.directed else (np.minimum(*ends), np.maximum(*ends))
    kept = np.flatnonzero((selected | (probability > LEAST_PROBABILITY)) & (source != target))
    kept = kept[np.unique(source[kept] * topology.n_nodes + target[kept], return_index=True)[1]]
    pairs = Pairs(replace(topology, source=source, target=target), selected, weight, probability).only(kept)
    strength = np.abs(pairs.strength, dtype=float)
    given = np.isfinite(strength)
    return replace(
        pairs,
        strength=np.where(given, strength, np.median(strength[given]) if given.any() else 1),
        probability=np.nan_to_num(pairs.probability.astype(float), nan=1).clip(LEAST_PROBABILITY, 1),
    )


def shape_of(edge: dict) -> str:
    """Return an edge's shape, which other tools' networks leave to the weight, or do not give."""
    if edge.get("shape") in SIGNS:
        return edge["shape"]
    return "negative" if edge.get("weight", 1) < 0 else "positive"


def selected_edges(graph: nx.Graph) -> list[tuple[str, str, dict]]:
    """Return the edges between two different nodes that pass the method's cut."""
    return [(u, v, edge) for u, v, edge in graph.edges(data=True) if edge.get("selected", True) and u != v]


def topology_of(graph: nx.Graph) -> tuple[list[str], Topology]:
    """Return the sorted node IDs, and the selected edges among them."""
    return sorted(graph, key=str), pairs_of(graph).edges()


def pairs_of(graph: nx.Graph) -> Pairs:
    """Return the graph's pairs, with nodes as positions among the sorted IDs."""
    position = {node: i for i, node in enumerate(sorted(graph, key=str))}
    rows = [
        (
            position[u],
            position[v],
            SIGNS[shape_of(edge)],
            bool(edge.get("selected", True)),
            edge.get("weight", np.nan),
            edge.get("probability", np.nan),
        )
        for u, v, edge in graph.edges(data=True)
    ]
    columns = np.array(rows, dtype=float).reshape(-1, 6).T
    source, target, sign, selected = columns[:4].astype(np.int64)
    topology = Topology(len(position), source, target, sign, graph.is_directed())
    return scored_pairs(topology, selected > 0, *columns[4:])
