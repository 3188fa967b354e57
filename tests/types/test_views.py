import biom
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import qiime2
from qiime2.plugin import ValidationError
from qiime2.sdk import PluginManager

from q2_micronet.types.formats import CytoscapeFormat, GEXFFormat


def stored(graph):
    return qiime2.Artifact.import_data("Network", graph)


def test_the_data_frame_holds_every_pair_and_says_which_are_edges(network):
    del network["NA"]["b"]["selected"]
    frame = stored(network).view(pd.DataFrame)
    assert frame.columns.tolist() == ["source", "target", "weight", "q_value", "shape", "selected"]
    assert frame[["source", "target", "weight", "selected"]].to_numpy().tolist() == [
        ["007", "=1+1", -0.5, True],
        ["007", "b", 0.01, False],
        ["NA", "b", 0.1 + 0.2, True],
    ]


def test_a_network_without_edges_has_both_tables():
    artifact = stored(nx.empty_graph(["a", "b"]))
    assert artifact.view(pd.DataFrame).to_dict("list") == {"source": [], "target": [], "weight": []}
    assert artifact.view(qiime2.Metadata).ids == ("a", "b")


def test_metadata_takes_values_and_names_that_it_would_refuse_as_they_are(network):
    network.nodes["007"].update(genus="", id="n0", flag=True, x=np.inf)
    network.nodes["NA"].update(genus=" 1e5 ")
    del network.nodes["lone"]["module"]
    metadata = stored(network).view(qiime2.Metadata)
    frame = metadata.to_dataframe()
    assert metadata.ids == tuple(network)
    assert (metadata.columns["module"].type, metadata.columns["degree"].type) == ("categorical", "numeric")
    assert frame["module"].dropna().tolist() == ["1", "1", "2", "2"]
    assert frame["genus"].dropna().to_dict() == {"NA": "1e5", "b": "<b>Bacteroidés"}
    assert frame.loc["007", ["node id", "flag"]].tolist() == ["n0", "True"]
    assert np.isnan(frame.loc["007", "x"])


@pytest.mark.parametrize("feature", ["#1", "a ", "ID"])
def test_an_id_that_metadata_would_refuse_or_alter_is_named(feature):
    with pytest.raises(ValidationError, match=repr(feature)):
        stored(nx.Graph([(feature, "b")])).view(qiime2.Metadata)


def test_a_table_is_filtered_and_grouped_by_module(network):
    actions = PluginManager().plugins["feature-table"].actions
    counts = biom.Table(np.arange(1, 13).reshape(6, 2), [*network, "rare"], ["s1", "s2"])
    table = qiime2.Artifact.import_data("FeatureTable[Frequency]", counts)
    metadata = stored(network).view(qiime2.Metadata)

    (first,) = actions["filter_features"](table, metadata=metadata, where="module='1'")
    assert set(first.view(biom.Table).ids("observation")) == {"007", "=1+1"}

    (known,) = actions["filter_features"](table, metadata=metadata)
    (grouped,) = actions["group"](known, axis="feature", metadata=metadata.get_column("module"), mode="sum")
    assert grouped.view(pd.DataFrame).loc["s1"].to_dict() == {"1": 4, "2": 12, "3": 9}


def test_gexf_has_selected_edges_with_positive_weights_and_the_sign_apart(network):
    file = stored(network).view(GEXFFormat)
    graph = nx.read_gexf(str(file))
    assert [(*edge[:2], edge[2]["weight"], edge[2]["sign"]) for edge in graph.edges(data=True)] == [
        ("007", "=1+1", 0.5, -1),
        ("NA", "b", 0.1 + 0.2, 1),
    ]
    assert [graph.nodes[node]["label"] for node in ("b", "lone")] == ["<b>Bacteroidés (b)", "lone"]
    assert graph.nodes["b"]["module"] == 2
    assert graph.nodes["b"]["viz"]["position"]["x"] > graph.nodes["NA"]["viz"]["position"]["x"]


def test_cytoscape_gets_selected_edges_names_and_coordinates(network):
    file = stored(network).view(CytoscapeFormat)
    graph = nx.read_graphml(str(file))
    assert list(graph.edges(data="weight")) == [("007", "=1+1", -0.5), ("NA", "b", 0.1 + 0.2)]
    assert "selected" not in file.path.read_text()
    assert graph.nodes["b"]["name"] == "<b>Bacteroidés (b)"
    assert graph.nodes["b"]["x"] > graph.nodes["NA"]["x"]


def test_a_network_from_another_tool_has_modules_as_metadata():
    metadata = stored(nx.Graph([("a", "b"), ("b", "c"), ("d", "e")])).view(qiime2.Metadata)
    assert metadata.get_ids("module='1'") == {"a", "b", "c"}
