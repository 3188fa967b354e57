"""Directions, and every attribute that the actions give, pass through each format and view."""

import networkx as nx
import pandas as pd
import pytest
import qiime2
from qiime2.plugin import ValidationError
from qiime2.sdk import PluginManager, parse_format

FACTS = {
    "associated_pairs": 12,
    "samples": '["s1", "s2"]',
    "factor_scores": "[]",
    "sample_groups": "[0, -1]",
    "effective_samples": 1.5,
    "forecast_gain": -0.01,
    "notes": "[]",
}
NODE = {"kind": "taxon", "table": "16S", "module_confidence": 0.5, "role_confidence": 1.0, "eigenvector": 0.1}
NODE |= {"module": "1", "degree": 2, "in_degree": 1, "out_degree": 1, "x": 1.0, "y": 2.0}
EDGE = {"score": -1.5, "q_value": 1e-300, "link": "indirect", "via": "007", "within": "genus", "lag": 2.0}
EDGE |= {"linear_weight": 0.1, "curved_weight": -0.4}


@pytest.fixture(params=[nx.Graph, nx.DiGraph])
def whole(request):
    directed = request.param is nx.DiGraph
    graph = request.param(
        **FACTS, format_version=1 + directed, edge_type="lagged" if directed else "associated"
    )
    graph.add_nodes_from((node, {"Feature": node, **NODE}) for node in ("007", "b", "pH"))
    graph.nodes["pH"].update(kind="measurement", factor_1=-0.5)
    graph.add_edge("pH", "b", weight=0.25, **EDGE)
    graph.add_edge("b", "007", weight=0.5, **EDGE)
    graph.add_edge("007", "b", weight=-0.5, **EDGE)
    return graph


def again(graph, format_name, change=lambda path: None):
    file = qiime2.Artifact.import_data("Network", graph).view(parse_format(format_name))
    change(file.path)
    return qiime2.Artifact.import_data("Network", str(file), format_name).view(nx.Graph)


@pytest.mark.parametrize("format_name", ["NetworkFormat", "GraphModelingLanguageFormat"])
def test_the_stored_formats_keep_everything(whole, format_name, same):
    same(again(whole, format_name), whole)


@pytest.mark.parametrize("format_name", ["EdgeListFormat", "GEXFFormat", "CytoscapeFormat"])
def test_an_export_keeps_directions_signs_and_attributes(whole, format_name):
    back = again(whole, format_name)
    assert (type(back), set(back.edges)) == (type(whole), set(whole.edges))
    assert all(back[u][v].items() >= edge.items() for u, v, edge in whole.edges(data=True))
    if format_name != "EdgeListFormat":
        assert all(back.nodes[node].items() >= own.items() for node, own in whole.nodes.items())


def through_cytoscape(path):
    """Change a file as Cytoscape's reader and writer of GraphML do between them."""
    opened = nx.read_graphml(path)
    saved = nx.DiGraph(**opened.graph, selected=True)
    suid = {node: 60 + 2 * number for number, node in enumerate(opened)}
    for node, own in opened.nodes.items():
        saved.add_node(suid[node], **{"name": node} | own, SUID=suid[node], selected=False)
    for u, v, own in opened.edges(data=True):
        saved.add_edge(
            suid[u], suid[v], **own | {"name": f"{u} (-) {v}", "interaction": "-", "selected": False}
        )
    nx.write_graphml(saved, path)


def test_the_export_survives_cytoscape(whole):
    nx.set_edge_attributes(whole, 0.5, "weight")  # so that only Cytoscape's "-" could make one negative
    nx.set_edge_attributes(whole, "positive", "shape")
    back = again(whole, "CytoscapeFormat", through_cytoscape)
    assert (type(back), set(back.edges(data="weight"))) == (type(whole), set(whole.edges(data="weight")))
    assert not nx.get_edge_attributes(back, "selected")


def test_the_stored_file_of_all_pairs_survives_cytoscape(network, tmp_path):
    network.graph["max_fdr"] = 1.0
    nx.write_graphml(network, tmp_path / "n")
    through_cytoscape(tmp_path / "n")
    back = qiime2.Artifact.import_data("Network", str(tmp_path / "n")).view(nx.Graph)
    assert all(back[u][v]["selected"] == selected for u, v, selected in network.edges(data="selected"))


def test_the_tables_have_each_direction_and_attribute(whole):
    artifact = qiime2.Artifact.import_data("Network", whole)
    rows = [{"source": u, "target": v, **edge} for u, v, edge in whole.edges(data=True)]
    assert artifact.view(pd.DataFrame).to_dict("records") == rows
    assert artifact.view(qiime2.Metadata).to_dataframe().loc["pH"].to_dict() == whole.nodes["pH"]


def test_only_a_directed_network_bears_version_2_and_views_as_a_digraph():
    directed = qiime2.Artifact.import_data("Network", nx.DiGraph([("b", "a")], format_version=1))
    assert directed.view(nx.DiGraph).graph["format_version"] == 2
    undirected = qiime2.Artifact.import_data("Network", directed.view(nx.Graph).to_undirected())
    assert undirected.view(nx.Graph).graph["format_version"] == 1
    with pytest.raises(ValidationError, match="not directed"):
        undirected.view(nx.DiGraph)


def test_a_method_takes_and_returns_a_directed_network():
    graph = nx.DiGraph([("b", "a", {"weight": 0.5}), ("a", "b", {"weight": -0.5})])
    filter_edges = PluginManager().plugins["micronet"].actions["filter_edges"]
    (positive,) = filter_edges(qiime2.Artifact.import_data("Network", graph), sign="positive")
    assert list(positive.view(nx.Graph).edges) == [("b", "a")]
