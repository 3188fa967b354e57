"""A large network keeps its edges beside the GraphML."""

import itertools

import networkx as nx
import pandas as pd
import pytest
import qiime2
from qiime2.plugin import ValidationError
from qiime2.sdk import parse_format

from q2_micronet.types.files import edge_arrays


@pytest.fixture
def large(network, monkeypatch):
    monkeypatch.setattr(edge_arrays, "MOST_EDGES_IN_GRAPHML", 2)
    return qiime2.Artifact.import_data("Network", network)


def test_only_a_network_of_over_20_000_pairs_has_a_second_file(tmp_path):
    graph = nx.Graph(itertools.islice(itertools.combinations(map(str, range(201)), 2), 20_000))
    qiime2.Artifact.import_data("Network", graph).export_data(tmp_path / "ordinary")
    assert [path.name for path in (tmp_path / "ordinary").iterdir()] == ["network.graphml"]
    graph.add_edge("199", "200")
    artifact = qiime2.Artifact.import_data("Network", graph)
    artifact.export_data(tmp_path / "large")
    assert nx.read_graphml(tmp_path / "large" / "network.graphml").graph["format_version"] == 3
    assert artifact.view(nx.Graph).edges == graph.edges


@pytest.mark.parametrize("name", ["NetworkFormat", "GraphModelingLanguageFormat", "NetworkDirectoryFormat"])
def test_an_export_holds_it_whole(large, network, name, same):
    export = large.view(parse_format(name))
    same(qiime2.Artifact.import_data("Network", str(export), name).view(nx.Graph), network)


def test_every_other_view_has_its_edges(large):
    assert nx.read_graphml(str(file := large.view(parse_format("NetworkFormat")))).size() == 3
    assert "edges.npz" not in [path.name for path in file.path.parent.iterdir()]
    folder = large.view(parse_format("GraphModelingLanguageDirectoryFormat"))
    assert nx.read_gml(folder.path / "network.gml", label=None).size() == 3
    assert large.view(pd.DataFrame)["selected"].tolist() == [True, False, True]


def test_a_part_of_it_is_refused(large, tmp_path):
    large.export_data(tmp_path)
    with pytest.raises(ValidationError, match="only the nodes of a large network"):
        qiime2.Artifact.import_data("Network", tmp_path / "network.graphml")
    arrays = tmp_path / "edges.npz"
    arrays.write_bytes(arrays.read_bytes().replace(b"given_1", b"other_1"))
    with pytest.raises(ValidationError, match="damaged"):
        qiime2.Artifact.import_data("Network", tmp_path)
    arrays.unlink()
    with pytest.raises(ValidationError, match=r"needs its edges\.npz"):
        qiime2.Artifact.import_data("Network", tmp_path)
