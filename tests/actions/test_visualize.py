import json

import biom
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import qiime2

from q2_micronet import filter_edges, visualize
from q2_micronet.errors import InputError


@pytest.fixture
def network():
    graph = nx.Graph(["ab", "bc", "ca", "cd"], samples='["s1", "s2", "-3"]')
    nx.set_edge_attributes(graph, 0.5, "weight")
    return graph


def metadata_of(ids, **columns):
    return qiime2.Metadata(pd.DataFrame(columns, index=pd.Index(ids, name="id")))


def test_stored_modules_are_kept_and_the_input_is_left_alone(network, tmp_path):
    network = filter_edges(network)
    network.nodes["d"]["module"] = "mine"
    del network.nodes["d"]["eigenvector"]
    before = network.copy()
    visualize(tmp_path, network, pd.Series({"a": "k__Bacteria; g__Blautia"}))
    nodes = pd.read_csv(tmp_path / "nodes.tsv", sep="\t", index_col="id")
    assert nodes["module"]["d"] == "mine" and nodes["eigenvector"].notna().all()
    assert nx.utils.graphs_equal(network, before)


def test_the_properties_of_the_whole_network_are_one_file(network, tmp_path):
    visualize(tmp_path, network)
    found = pd.read_csv(tmp_path / "properties.tsv", sep="\t", index_col="property")["value"]
    expected = [4, nx.density(network), nx.average_shortest_path_length(network), nx.diameter(network)]
    assert found[["edges", "density", "mean_path_length", "diameter"]].tolist() == pytest.approx(expected)


def test_sample_scores_load_as_metadata(network, tmp_path):
    network.graph.update(factor_scores=json.dumps([[-1.5, 0, 2]]), sample_groups="[0, -1, 0]")
    visualize(tmp_path, network)
    found = qiime2.Metadata.load(str(tmp_path / "sample-metadata.tsv")).to_dataframe()
    assert found["factor_1"].to_dict() == {"s1": -1.5, "s2": 0, "-3": 2}
    assert found["sample_group"]["s1"] == found["sample_group"]["-3"] != found["sample_group"]["s2"]


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"metadata": metadata_of(["s1"], age=[3])}, r"'s1'.*one row a feature"),
        ({"table": biom.Table(np.ones((1, 1)), ["z"], ["s1"])}, "none of the network's taxa"),
        ({"table": biom.Table(np.ones((1, 1)), ["a"], ["z"])}, "`table` has none of the network's samples"),
        ({"measurements": metadata_of(["s1"], age=[3])}, "`measurements` has none of the network's nodes"),
    ],
)
def test_inputs_of_another_study_are_refused(network, tmp_path, inputs, message):
    with pytest.raises(InputError, match=message):
        visualize(tmp_path, network, **inputs)
    assert not list(tmp_path.iterdir())


def test_a_table_is_refused_for_lagged_edges(network, tmp_path):
    with pytest.raises(InputError, match="joins two time points"):
        visualize(tmp_path, network.to_directed(), table=biom.Table(np.ones((1, 1)), ["a"], ["s1"]))
