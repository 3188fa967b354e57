"""The network as a whole: how it falls apart, and how it differs from chance."""

import numpy as np

from q2_micronet.core.runtime import lean_kernel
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
    largest = np.zeros(count + 1, dtype=np.int64)
    _put_back(*_later_neighbors(topology, turn), np.arange(count), np.ones(count, dtype=np.int64), largest)
    return largest[np.round(REMOVED_SHARES * count).astype(int)] / count


def _later_neighbors(topology: Topology, turn: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows and columns of a sparse matrix of each node's later neighbours, numbered by `turn`."""
    ends = turn[topology.source], turn[topology.target]
    keys = np.sort(np.minimum(*ends) << 32 | np.maximum(*ends))
    return np.searchsorted(keys, np.arange(topology.n_nodes + 1) << 32), keys & (2**32 - 1)


@lean_kernel
def _put_back(
    starts: np.ndarray, later: np.ndarray, parents: np.ndarray, sizes: np.ndarray, largest: np.ndarray
) -> None:
    """Undo the removals, last first, joining components as in union-find, and note the largest."""
    for node in range(len(parents) - 1, -1, -1):
        for k in range(starts[node], starts[node + 1]):
            root = later[k]
            while parents[root] != root:
                parents[root] = parents[parents[root]]
                root = parents[root]
            if root != node:
                parents[root] = node
                sizes[node] += sizes[root]
        largest[node] = max(largest[node + 1], sizes[node])


def clustering(topology: Topology) -> float:
    """Return the mean clustering coefficient of the nodes that have an edge."""
    topology = topology.undirected()
    degree = topology.degree()
    # With each edge pointing to its end of higher degree, no step visits all pairs of a hub's neighbours.
    turn = np.argsort(np.argsort(degree))
    triangles, marks = np.zeros((2, topology.n_nodes), dtype=np.int64)
    _count_triangles(*_later_neighbors(topology, turn), marks, triangles)
    return float(np.mean((2 * triangles[turn] / np.maximum(degree * (degree - 1), 1))[degree > 0]))


@lean_kernel
def _count_triangles(starts: np.ndarray, later: np.ndarray, marks: np.ndarray, triangles: np.ndarray) -> None:
    for first in range(len(marks)):
        for k in range(starts[first], starts[first + 1]):
            marks[later[k]] = first + 1
        for k in range(starts[first], starts[first + 1]):
            second, count = later[k], 0
            for j in range(starts[second], starts[second + 1]):
                closed = marks[later[j]] == first + 1
                triangles[later[j]] += closed
                count += closed
            triangles[first] += count
            triangles[second] += count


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
    is_linked = topology.degree() > 0
    linked, order = np.flatnonzero(is_linked), np.argsort(topology.sign, kind="stable")
    ends = (np.cumsum(is_linked) - 1).astype(np.uint32)[
        np.stack([topology.source, topology.target], 1)[order]
    ]
    joined = np.zeros((len(linked), len(linked) // 8 + 1), dtype=np.uint8)  # a bit a pair
    for one, other in (ends.T.astype(int), ends.T[::-1].astype(int)):
        np.add.at(joined.ravel(), one * joined.shape[1] + (other >> 3), (1 << (other & 7)).astype(np.uint8))
    for alike in np.split(ends, np.flatnonzero(np.diff(topology.sign[order])) + 1):
        picks = rng.integers(alike.size, size=(_SWAPS_AN_EDGE * len(alike), 2), dtype=np.uint32)
        _swap_ends(alike.ravel(), joined, picks)
    return Topology(topology.n_nodes, linked[ends[:, 0]], linked[ends[:, 1]], topology.sign[order])


@lean_kernel
def _swap_ends(ends: np.ndarray, joined: np.ndarray, picks: np.ndarray) -> None:
    """Turn a–b and c–d into a–d and c–b for each pick of b and d, unless a loop or a double edge results."""
    for k in range(len(picks)):
        one, other = picks[k, 0], picks[k, 1]
        a, b, c, d = ends[one ^ 1], ends[one], ends[other ^ 1], ends[other]
        if not ((a == d) | (c == b) | (joined[a, d >> 3] >> (d & 7) | joined[c, b >> 3] >> (b & 7)) & 1):
            for u, v in ((a, b), (c, d), (a, d), (c, b)):
                joined[u, v >> 3] ^= 1 << (v & 7)
                joined[v, u >> 3] ^= 1 << (u & 7)
            ends[one], ends[other] = d, b
