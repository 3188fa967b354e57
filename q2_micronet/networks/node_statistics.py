"""What a network says about each of its nodes. Only selected edges count, and not their weights."""

import math

import networkx as nx
import numpy as np
import rustworkx
import scipy.sparse

from q2_micronet.networks.layout import lay_out
from q2_micronet.networks.modules import find_modules
from q2_micronet.networks.topology import Topology, topology_of

STATISTICS = ("degree", "closeness", "betweenness", "module", "zi", "pi", "role", "x", "y")

# The bounds of Olesen et al. (2007).
HUB_ZI = 2.5
CONNECTOR_PI = 0.62
_ROLES = np.array(["peripheral", "connector", "module hub", "network hub"])

# Above this many nodes rustworkx would start a thread on every core.
_NEVER_PARALLEL = 2**31


def annotate(graph: nx.Graph) -> None:
    """Set the `STATISTICS` on every node."""
    if not graph:
        return
    nodes, topology = topology_of(graph)
    modules = find_modules(topology)
    centralities = (topology.degree(), closeness(topology), _betweenness(topology))
    zi, pi = _zi_pi(topology, modules)
    x, y = lay_out(topology, modules)
    role = _ROLES[2 * (zi > HUB_ZI) + (pi > CONNECTOR_PI)]
    columns = (*centralities, (modules + 1).astype(str), zi, pi, role, x, y)
    for node, *values in zip(nodes, *(column.tolist() for column in columns), strict=True):
        graph.nodes[node].update(zip(STATISTICS, values, strict=True))


def closeness(topology: Topology) -> np.ndarray:
    """Return each node's closeness, as networkx defines it by default."""
    values = np.zeros(topology.n_nodes)
    connected, graph = _connected_part(topology)
    if len(connected):
        # Summing the matrix of distances is several times faster than rustworkx's own closeness.
        distances = rustworkx.distance_matrix(graph, parallel_threshold=_NEVER_PARALLEL).sum(axis=1)
        components = topology.components()
        reached = np.bincount(components)[components[connected]] - 1
        values[connected] = reached / distances * reached / (topology.n_nodes - 1)
    return values


def _betweenness(topology: Topology) -> np.ndarray:
    values = np.zeros(topology.n_nodes)
    connected, graph = _connected_part(topology)
    paths = rustworkx.betweenness_centrality(graph, normalized=False, parallel_threshold=_NEVER_PARALLEL)
    values[connected[list(paths.keys())]] = list(paths.values())
    return values / max(math.comb(topology.n_nodes - 1, 2), 1)


def _connected_part(topology: Topology) -> tuple[np.ndarray, rustworkx.PyGraph]:
    """Return the nodes that have an edge, and their graph: a search from each of the rest is wasted."""
    connected, ends = np.unique(np.concatenate([topology.source, topology.target]), return_inverse=True)
    graph = rustworkx.PyGraph()
    graph.extend_from_edge_list(list(zip(*ends.reshape(2, len(topology.source)).tolist(), strict=True)))
    return connected, graph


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
