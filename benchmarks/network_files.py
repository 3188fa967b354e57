"""Times writing and reading `Network` files, beside networkx alone, which makes none of our checks.

Usage: .venv/bin/python benchmarks/network_files.py
"""

import tempfile
import time
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import qiime2
from qiime2.sdk import PluginManager

from q2_micronet.types.files import edge_list, gexf, graphml

SIZES = [(3_000, 15_000), (1_001, 200_000)]  # the second is stored as arrays


def network(n_nodes, n_edges):
    """Return a graph with the attributes that `infer` gives, and feature IDs as long as hashes."""
    rng = np.random.default_rng(0)
    ids = [rng.bytes(16).hex() for _ in range(n_nodes)]
    graph = nx.Graph(format_version=1)
    for feature in ids:
        numbers = dict(zip(("prevalence", "closeness", "x", "y"), rng.random(4).tolist(), strict=True))
        graph.add_node(feature, Feature=feature, module="1", **numbers)
    pairs = np.transpose(np.triu_indices(n_nodes, 1))
    pairs = pairs[rng.choice(len(pairs), n_edges, replace=False)].tolist()
    names = ("weight", "score", "probability", "q_value", "mutual_information")
    for rank, ((i, j), row) in enumerate(zip(pairs, rng.random((n_edges, 5)).tolist(), strict=True)):
        numbers = dict(zip(names, row, strict=True))
        graph.add_edge(ids[i], ids[j], **numbers, selected=rank < 15_000, shape="positive")
    return graph


def seconds(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def measure(graph, folder):
    file, archive = folder / "network.graphml", str(folder / "network.qza")
    return {
        "write GraphML": seconds(graphml.write, graph, file),
        "read GraphML": seconds(graphml.read, file),
        "write GraphML, networkx": seconds(nx.write_graphml, graph, folder / "theirs"),
        "read GraphML, networkx": seconds(nx.read_graphml, file),
        "graph to .qza": seconds(lambda: qiime2.Artifact.import_data("Network", graph).save(archive)),
        ".qza to graph": seconds(lambda: qiime2.Artifact.load(archive).view(nx.Graph)),
        ".qza to DataFrame": seconds(lambda: qiime2.Artifact.load(archive).view(pd.DataFrame)),
        "write GEXF": seconds(gexf.write, graph, folder / "gexf"),
        "write edge list": seconds(edge_list.write, graph, folder / "edges"),
        "read edge list": seconds(edge_list.read, folder / "edges"),
    }


if __name__ == "__main__":
    PluginManager()
    with tempfile.TemporaryDirectory() as folder:
        times = {f"{n:,} nodes, {m:,} pairs": measure(network(n, m), Path(folder)) for n, m in SIZES}
    print("CPU seconds", pd.DataFrame(times).round(2), sep="\n")
