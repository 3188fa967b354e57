"""The network as a whole: how it falls apart, and how it differs from chance."""

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components

from q2_micronet.core.runtime import kernel
from q2_micronet.networks.modules import find_modules, modularity
from q2_micronet.networks.topology import Topology

REMOVED_SHARES = np.linspace(0, 1, 41)
_SWAPS_AN_EDGE = 10


def robustness(topology: Topology, order: np.ndarray) -> np.ndarray:
    """Return the share of the nodes in `order` left in the largest component, at each of `REMOVED_SHARES`.

    `order` lists every node that has an edge, in the order of removal.
    """
    count = len(order)
    turn = np.zeros(topology.n_nodes, dtype=np.int64)
    turn[order] = np.arange(count)
    source, target = turn[topology.source], turn[topology.target]
    removed = np.round(REMOVED_SHARES * count)
    # One search over a graph that holds a copy of the network for each step.
    step, edge = np.nonzero(np.minimum(source, target) >= removed[:, None])
    ends = (step * count + source[edge], step * count + target[edge])
    copies = csr_matrix((np.ones(len(edge)), ends), shape=(len(removed) * count,) * 2)
    components = connected_components(copies, directed=False)[1]
    largest = np.bincount(components)[components].reshape(-1, count).max(axis=1)
    return np.minimum(largest, count - removed) / count


def clustering(topology: Topology) -> float:
    """Return the mean clustering coefficient of the nodes that have an edge."""
    topology = topology.undirected()
    degree = topology.degree()
    # With each edge pointing to its end of higher degree, no product holds all pairs of a hub's neighbours.
    ends = np.sort(np.argsort(np.argsort(degree))[np.stack([topology.source, topology.target])], axis=0)
    up = csr_matrix((np.ones(ends.shape[1]), tuple(ends)), shape=(topology.n_nodes,) * 2)
    outer, upper = (up @ up).multiply(up), (up.T @ up).multiply(up)
    ones = np.ones(topology.n_nodes)
    closed = np.empty(topology.n_nodes)
    closed[np.argsort(degree)] = 2 * (outer @ ones + outer.T @ ones + upper @ ones)
    return float(np.mean((closed / np.maximum(degree * (degree - 1), 1))[degree > 0]))


def random_statistics(topology: Topology, count: int, rng: np.random.Generator) -> dict[str, list[float]]:
    """Return the clustering and the modularity of `count` rewired copies."""
    statistics: dict[str, list[float]] = {"clustering": [], "modularity": []}
    for _ in range(count):
        topology = rewire(topology, rng)
        statistics["clustering"].append(clustering(topology))
        statistics["modularity"].append(modularity(topology, find_modules(topology)))
    return statistics


def rewire(topology: Topology, rng: np.random.Generator) -> Topology:
    """Return a random graph in which every node keeps its number of edges of each shape."""
    topology = topology.undirected()
    linked, ends = np.unique(np.stack([topology.source, topology.target], axis=1), return_inverse=True)
    ends = ends.reshape(-1, 2)
    joined = np.zeros((len(linked), len(linked) // 8 + 1), dtype=np.uint8)  # a bit a pair
    for one, other in (ends.T, ends.T[::-1]):
        np.bitwise_or.at(joined, (one, other >> 3), (1 << (other & 7)).astype(np.uint8))
    for sign in np.unique(topology.sign):
        edges = np.flatnonzero(topology.sign == sign)
        pairs = rng.choice(edges, (_SWAPS_AN_EDGE * len(edges), 2))
        _swap_ends(ends, joined, pairs, rng.integers(2, size=len(pairs)))
    return Topology(topology.n_nodes, linked[ends[:, 0]], linked[ends[:, 1]], topology.sign)


@kernel
def _swap_ends(ends: np.ndarray, joined: np.ndarray, pairs: np.ndarray, sides: np.ndarray) -> None:
    """Turn each pair of edges a–b, c–d into a–d, c–b, unless that makes a loop or a double edge."""
    for k in range(len(pairs)):
        one, other, side = pairs[k, 0], pairs[k, 1], sides[k]
        a, b, c, d = ends[one, 0], ends[one, 1], ends[other, side], ends[other, 1 - side]
        if a != d and c != b and not (joined[a, d >> 3] >> (d & 7) | joined[c, b >> 3] >> (b & 7)) & 1:
            for u, v in ((a, b), (c, d), (a, d), (c, b)):
                joined[u, v >> 3] ^= 1 << (v & 7)
                joined[v, u >> 3] ^= 1 << (u & 7)
            ends[one, 1], ends[other, 1 - side] = d, b
