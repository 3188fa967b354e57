"""A few numbers that describe a whole network."""

import networkx as nx
import numpy as np

from q2_micronet.core.runtime import SERIAL, Workers
from q2_micronet.networks.modules import find_modules, modularity
from q2_micronet.networks.paths import shortest_paths
from q2_micronet.networks.spectrum import natural_connectivity
from q2_micronet.networks.structure import clustering
from q2_micronet.networks.topology import Topology, topology_of

SUMMARIES = ("edges", "mean_degree", "mean_closeness", "clustering", "modularity", "negative_share")


def summarize(topology: Topology) -> np.ndarray:
    """Return the `SUMMARIES`. Without edges, all are 0."""
    edges = len(topology.source)
    if not edges:
        return np.zeros(len(SUMMARIES))
    return np.array(
        [
            edges,
            2 * edges / topology.n_nodes,
            shortest_paths(topology).closeness.mean(),
            clustering(topology),
            modularity(topology, find_modules(topology)),
            np.mean(topology.sign < 0),
        ]
    ).round(12)


def describe_network(graph: nx.Graph, pool: Workers = SERIAL) -> dict[str, float]:
    """Return the figures that papers print of a network. One that is not defined for it is NaN.

    Paths and density heed direction. `modularity` is the highest found, as for a rewired network, and
    `modules` counts the stored modules of two nodes or more.
    """
    nodes, topology = topology_of(graph)
    n, edges, degree = len(nodes), len(topology.source), topology.degree()
    paths, pairs = shortest_paths(topology, pool), topology.undirected()
    best = find_modules(pairs) if n else degree
    stored = [module for _, module in graph.nodes(data="module") if module is not None]
    components = np.bincount(pairs.components()[degree > 0]) if edges else degree[:0]
    exponent, fit = _power_law(degree)
    counts = {
        "nodes": n,
        "connected_nodes": np.count_nonzero(degree),
        "edges": edges,
        "positive_edges": np.count_nonzero(topology.sign > 0),
        "negative_edges": np.count_nonzero(topology.sign < 0),
        "non_monotonic_edges": np.count_nonzero(topology.sign == 0),
        "components": np.count_nonzero(components),
        "largest_component": components.max(initial=0),
        "modules": np.sum(np.unique(np.array(stored or best.tolist(), dtype=str), return_counts=True)[1] > 1),
        "max_degree": degree.max(initial=0),
    }
    figures = {
        "mean_degree": 2 * edges / max(n, 1),
        "density": edges * (1 if topology.directed else 2) / max(n * (n - 1), 1),
        "negative_share": counts["negative_edges"] / edges if edges else np.nan,
        "mean_path_length": paths.mean_length if edges else np.nan,
        "diameter": paths.diameter if edges else np.nan,
        "mean_closeness": paths.closeness.sum() / max(n, 1),
        "mean_betweenness": paths.betweenness.sum() / max(n, 1),
        "clustering": clustering(pairs) if edges else np.nan,
        "modularity": modularity(pairs, best) if edges else np.nan,
        "assortativity": _correlation(*(pairs.degree()[ends] for ends in pairs.both_ways())),
        "power_law_exponent": exponent,
        "power_law_r2": fit,
        "natural_connectivity": natural_connectivity(pairs),
    }
    return {k: int(v) for k, v in counts.items()} | {k: float(v) for k, v in figures.items()}


def _power_law(degree: np.ndarray) -> tuple[float, float]:
    """Return the exponent and R² of a line through log(nodes) against log(degree), as MENA fits it."""
    x, y = np.log(np.unique(degree[degree > 0], return_counts=True))
    if len(x) < 3:
        return np.nan, np.nan
    return -np.polyfit(x, y, 1)[0], _correlation(x, y) ** 2


def _correlation(x: np.ndarray, y: np.ndarray) -> float:
    return np.corrcoef(x, y)[0, 1] if len(x) and np.ptp(x) and np.ptp(y) else np.nan
