"""The modules of highest signed modularity in one graph, for comparing it with others.

A network's own modules are those of `consensus`. U-shaped edges count for neither.
"""

import numpy as np

from q2_micronet.networks.louvain import louvain
from q2_micronet.networks.topology import Topology


def find_modules(topology: Topology) -> np.ndarray:
    """Return each node's module, numbered from 0 by decreasing size."""
    topology = topology.undirected()
    ends, modules = np.array([topology.source, topology.target]), np.arange(topology.n_nodes)
    order = modules[None]
    # The second round starts from the first's modules, and frees nodes that were merged too early.
    for _ in range(2):
        (modules,) = louvain(ends, topology.sign[None], order, modules)
    inside = modules[topology.source] == modules[topology.target]
    return by_size(topology.only(inside & (topology.sign > 0)).components(), topology.degree())


def by_size(modules: np.ndarray, degree: np.ndarray) -> np.ndarray:
    """Renumber modules from 0 by decreasing size, with the nodes that have no edge last."""
    _, first, sizes = np.unique(modules, return_index=True, return_counts=True)
    return np.argsort(np.lexsort((first, degree[first] == 0, -sizes)))[modules]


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
