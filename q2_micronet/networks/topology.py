"""A network's selected edges as arrays, in an order that depends on the node IDs alone."""

from dataclasses import dataclass

import networkx as nx
import numpy as np
import scipy.sparse
from scipy.sparse.csgraph import connected_components

SIGNS = {"positive": 1, "negative": -1, "non-monotonic": 0}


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
        return connected_components(self.adjacency(), directed=False)[1]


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
    nodes = sorted(graph, key=str)
    position = {node: i for i, node in enumerate(nodes)}
    rows = [(position[u], position[v], SIGNS[shape_of(edge)]) for u, v, edge in selected_edges(graph)]
    u, v, sign = np.array(rows, dtype=np.int64).reshape(-1, 3).T
    source, target = (u, v) if graph.is_directed() else (np.minimum(u, v), np.maximum(u, v))
    order = np.unique(source * len(nodes) + target, return_index=True)[1]
    return nodes, Topology(len(nodes), source[order], target[order], sign[order], graph.is_directed())
