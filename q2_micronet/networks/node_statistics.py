"""What a network says about each of its nodes.

Centralities and roles count the selected edges, without their weights. Modules weigh every pair by its
strength and its probability.
"""

import networkx as nx
import numpy as np

from q2_micronet.core.runtime import SERIAL, Workers
from q2_micronet.networks.consensus import consensus_modules
from q2_micronet.networks.layout import lay_out
from q2_micronet.networks.paths import shortest_paths
from q2_micronet.networks.roles import find_roles
from q2_micronet.networks.spectrum import eigenvector_centrality
from q2_micronet.networks.topology import Pairs, pairs_of

# What the networks of every release hold.
STATISTICS = ("degree", "closeness", "betweenness", "module", "zi", "pi", "role", "x", "y")


def annotate(graph: nx.Graph, pool: Workers = SERIAL, pairs: Pairs | None = None) -> None:
    """Set the `STATISTICS`, `eigenvector`, the confidences and, if directed, `in_degree` and `out_degree`.

    `pairs` are all that were scored, where the graph holds only some of them.
    """
    if not graph:
        return
    pairs = pairs or pairs_of(graph)
    topology = pairs.edges()
    paths, undirected = shortest_paths(topology, pool), topology.undirected()
    consensus = consensus_modules(pairs, pool)
    x, y = lay_out(undirected, consensus.modules, pool)
    columns = {
        "degree": topology.degree(),
        "closeness": paths.closeness,
        "betweenness": paths.betweenness,
        "eigenvector": eigenvector_centrality(undirected),
        "module": (consensus.modules + 1).astype(str),
        "module_confidence": consensus.confidence.round(3),
        **find_roles(pairs, consensus, pool),
        "x": x,
        "y": y,
    }
    # A treatment or a diagnosis is no member of the community, however many taxa follow it.
    variables = [graph.nodes[node].get("kind") == "variable" for node in sorted(graph, key=str)]
    columns["role"][variables], columns["role_confidence"][variables] = "peripheral", 1
    if topology.directed:
        columns["in_degree"] = np.bincount(topology.target, minlength=len(graph))
        columns["out_degree"] = np.bincount(topology.source, minlength=len(graph))
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    nodes = graph.nodes
    for node, row in zip(sorted(graph, key=str), rows, strict=True):
        nodes[node].update(zip(columns, row, strict=True))
