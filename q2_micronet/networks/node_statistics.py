"""What a network says about each of its nodes. Only selected edges count, and not their weights."""

import networkx as nx
import numpy as np
import scipy.sparse

from q2_micronet.core.runtime import SERIAL, Workers
from q2_micronet.networks.layout import lay_out
from q2_micronet.networks.modules import find_modules
from q2_micronet.networks.paths import shortest_paths
from q2_micronet.networks.spectrum import eigenvector_centrality
from q2_micronet.networks.topology import Topology, topology_of

STATISTICS = ("degree", "closeness", "betweenness", "module", "zi", "pi", "role", "x", "y")

# The bounds of Olesen et al. (2007).
HUB_ZI = 2.5
CONNECTOR_PI = 0.62
_ROLES = np.array(["peripheral", "connector", "module hub", "network hub"])


def annotate(graph: nx.Graph, pool: Workers = SERIAL) -> None:
    """Set the `STATISTICS`, `eigenvector` and, if it is directed, `in_degree` and `out_degree`."""
    if not graph:
        return
    nodes, topology = topology_of(graph)
    paths, pairs = shortest_paths(topology, pool), topology.undirected()
    modules = find_modules(pairs)
    zi, pi = _zi_pi(pairs, modules)
    x, y = lay_out(pairs, modules)
    role = _ROLES[2 * (zi > HUB_ZI) + (pi > CONNECTOR_PI)]
    values = (
        topology.degree(),
        paths.closeness,
        paths.betweenness,
        (modules + 1).astype(str),
        zi,
        pi,
        role,
        x,
        y,
    )
    columns = dict(zip(STATISTICS, values, strict=True), eigenvector=eigenvector_centrality(pairs))
    if topology.directed:
        columns["in_degree"] = np.bincount(topology.target, minlength=len(nodes))
        columns["out_degree"] = np.bincount(topology.source, minlength=len(nodes))
    for node, *row in zip(nodes, *(column.tolist() for column in columns.values()), strict=True):
        graph.nodes[node].update(zip(columns, row, strict=True))


def closeness(topology: Topology) -> np.ndarray:
    """Return each node's closeness, as networkx defines it by default."""
    return shortest_paths(topology).closeness


def _zi_pi(topology: Topology, modules: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return Guimerà and Amaral's within-module degree z-score and participation coefficient.

    Zi is 0 in a module whose nodes all have one degree, and Pi is 0 for a node without edges.
    """
    inner = topology.only(modules[topology.source] == modules[topology.target]).degree()
    sizes = np.bincount(modules)
    excess = inner - (np.bincount(modules, inner) / sizes)[modules]
    spread = np.sqrt(np.bincount(modules, excess**2) / sizes)[modules]
    zi = excess / np.where(spread > 0, spread, 1)

    start, end = topology.both_ways()
    by_module = scipy.sparse.csr_matrix(
        (np.ones(len(start)), (start, modules[end])), (len(modules), len(sizes))
    )
    squared = topology.degree() ** 2
    pi = (squared - by_module.power(2) @ np.ones(len(sizes))) / np.maximum(squared, 1)
    return zi, pi
