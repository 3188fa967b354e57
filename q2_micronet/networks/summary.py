"""A few numbers that describe a whole network."""

import numpy as np

from q2_micronet.networks.modules import find_modules, modularity
from q2_micronet.networks.node_statistics import closeness
from q2_micronet.networks.structure import clustering
from q2_micronet.networks.topology import Topology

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
            closeness(topology).mean(),
            clustering(topology),
            modularity(topology, find_modules(topology)),
            np.mean(topology.sign < 0),
        ]
    ).round(12)
