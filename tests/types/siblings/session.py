"""What a user does with a sibling installed. Arguments: its name, and the plugin to load first."""

import pickle
import sys
from pathlib import Path

import networkx as nx
import pandas as pd
import qiime2
from qiime2.sdk import PluginManager, parse_format

from q2_micronet.types.transformers import GraphView

name, first = sys.argv[1:]
manager = PluginManager(add_plugins=False)
for entry_point in sorted(manager.iter_entry_points(), key=lambda entry: first not in entry.name):
    if name in entry_point.name or "micronet" in entry_point.name:
        manager.add_plugin(entry_point.load(), project_name=entry_point.name)

(theirs,) = manager.plugins[name].actions["build_network"]()
theirs.save("theirs.qza")
ours = qiime2.Artifact.load("saved-alone.qza")
ours.validate()
qiime2.Artifact.import_data("Network", ours.view(GraphView)).save("saved-beside.qza")
listed = qiime2.Artifact.import_data("Network", ours.view(parse_format("EdgeListFormat")))
(filtered,) = manager.plugins["micronet"].actions["filter_edges"](theirs, sign="negative")
seen = {
    "owner": manager.type_fragments["Network"].plugin.name,
    "filtered": filtered.view(GraphView).graph,
    "directed": qiime2.Artifact.import_data("Network", nx.DiGraph([("b", "a")])).view(GraphView).graph,
    "ours": ours.view(GraphView).graph,
    "ours as networkx": ours.view(nx.Graph),
    "theirs": theirs.view(GraphView).graph,
    "their edges": theirs.view(pd.DataFrame).to_dict("list"),
    "their nodes": theirs.view(qiime2.Metadata).ids,
    "listed": listed.view(GraphView).graph,
}
Path("seen.pickle").write_bytes(pickle.dumps(seen))
