"""Modules of a signed network: the Louvain method on the modularity of Gómez et al. (2009).

Positive edges draw taxa into one module and negative edges keep them apart; U-shaped edges do
neither. The graph libraries under a BSD-like licence have no signed modularity.
"""

import numpy as np
import scipy.sparse

from q2_micronet.core.runtime import kernel
from q2_micronet.networks.topology import Topology

_LEAST_GAIN = 1e-9


def find_modules(topology: Topology) -> np.ndarray:
    """Return each node's module, numbered from 0 by decreasing size."""
    topology = topology.undirected()
    modules = np.arange(topology.n_nodes)
    # The second round starts from the first's modules, and frees nodes that were merged too early.
    for _ in range(2):
        modules = _louvain(topology, modules)
    inside = modules[topology.source] == modules[topology.target]
    modules = topology.only(inside & (topology.sign > 0)).components()
    _, first, sizes = np.unique(modules, return_index=True, return_counts=True)
    unconnected = topology.degree()[first] == 0
    return np.argsort(np.lexsort((first, unconnected, -sizes)))[modules]


def modularity(topology: Topology, modules: np.ndarray) -> float:
    """Return the signed modularity, which is Newman's where every edge is positive."""
    topology = topology.undirected()
    inside = modules[topology.source] == modules[topology.target]
    positive, negative = (np.square(np.bincount(modules, k)).sum() for k in _scaled_degrees(topology))
    ends = 2 * np.count_nonzero(topology.sign)
    return float(2 * topology.sign[inside].sum() - positive + negative) / ends if ends else 0.0


def _scaled_degrees(topology: Topology) -> list[np.ndarray]:
    """Return positive and negative degrees, scaled so that a product is the edges expected by chance."""
    degrees = (topology.only(topology.sign == sign).degree() for sign in (1, -1))
    return [degree / np.sqrt(max(degree.sum(), 1)) for degree in degrees]


def _louvain(topology: Topology, labels: np.ndarray) -> np.ndarray:
    """Move nodes, merge each module into one node, and repeat until nothing merges."""
    start, end = topology.both_ways()
    signs = np.tile(topology.sign, 2).astype(float)
    degrees = _scaled_degrees(topology)
    merged = np.arange(topology.n_nodes)
    while True:
        count = len(labels)
        links = scipy.sparse.csr_matrix((signs, (merged[start], merged[end])), shape=(count, count))
        positive, negative = (np.bincount(merged, k).astype(float) for k in degrees)
        room = np.zeros((4, count))
        _move_nodes(links.indptr, links.indices, links.data, positive, negative, labels, room)
        used, labels = np.unique(labels, return_inverse=True)
        merged = labels[merged]
        if len(used) == count:
            return merged
        labels = np.arange(len(used))


@kernel
def _move_nodes(
    starts: np.ndarray,
    neighbors: np.ndarray,
    links: np.ndarray,
    positive: np.ndarray,
    negative: np.ndarray,
    labels: np.ndarray,
    room: np.ndarray,
) -> None:
    """Give each node the label that raises modularity most, until no move raises it."""
    sizes, all_positive, all_negative, pull = room[0], room[1], room[2], room[3]
    for i in range(len(labels)):
        sizes[labels[i]] += 1
        all_positive[labels[i]] += positive[i]
        all_negative[labels[i]] += negative[i]
    moved = True
    while moved:
        moved = False
        for i in range(len(labels)):
            best = labels[i]
            sizes[best] -= 1
            all_positive[best] -= positive[i]
            all_negative[best] -= negative[i]
            for k in range(starts[i], starts[i + 1]):
                if neighbors[k] != i:
                    pull[labels[neighbors[k]]] += links[k]
            most = pull[best] - positive[i] * all_positive[best] + negative[i] * all_negative[best]
            if most < -_LEAST_GAIN:  # better off alone, under a label that no node has
                best, most = 0, 0.0
                while sizes[best] > 0:
                    best += 1
            for k in range(starts[i], starts[i + 1]):
                label = labels[neighbors[k]]
                gain = pull[label] - positive[i] * all_positive[label] + negative[i] * all_negative[label]
                if pull[label] > 0 and gain > most + _LEAST_GAIN:
                    best, most = label, gain
                pull[label] = 0
            moved |= best != labels[i]
            labels[i] = best
            sizes[best] += 1
            all_positive[best] += positive[i]
            all_negative[best] += negative[i]
