"""Every release must open the artifacts in data/, one of each format version. Never replace them."""

import json
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import qiime2
from qiime2.sdk import PluginManager

KEPT = Path(__file__).with_name("data") / "network-version-1.qza"


def opened_whole(path, same, folder):
    """Return an artifact and its graph, once that is found to hold all that networkx reads in its file."""
    artifact = qiime2.Artifact.load(path)
    artifact.validate()
    artifact.export_data(str(folder))
    stored = nx.read_graphml(folder / "network.graphml")
    del stored.graph["node_default"], stored.graph["edge_default"]
    same(graph := artifact.view(nx.Graph), stored)
    return artifact, graph


def test_a_network_of_format_version_1_opens_whole(same, tmp_path):
    artifact, graph = opened_whole(KEPT, same, tmp_path)
    assert (graph.graph["format_version"], len(json.loads(graph.graph["samples"]))) == (1, 200)
    assert graph["F01"]["F08"]["weight"] == 0.30110203391759993
    assert artifact.view(pd.DataFrame)["selected"].value_counts().to_dict() == {False: 58, True: 8}
    nodes = artifact.view(qiime2.Metadata).to_dataframe()
    assert nodes.loc["F01", ["genus", "module", "degree"]].tolist() == ["Genus 1", "1", 2]


def test_the_actions_take_it():
    actions = PluginManager().plugins["micronet"].actions
    (positive,) = actions["filter_edges"](qiime2.Artifact.load(KEPT), sign="positive")
    assert positive.view(nx.Graph).has_edge("F01", "F08")
    assert "html" in actions["visualize"](qiime2.Artifact.load(KEPT)).visualization.get_index_paths()


def test_a_directed_network_of_format_version_2_opens_whole(same, tmp_path):
    _, graph = opened_whole(KEPT.with_name("network-version-2.qza"), same, tmp_path)
    assert (type(graph), graph.graph["format_version"], graph.graph["forecast_gain"]) == (
        nx.DiGraph,
        2,
        0.125,
    )
    assert (graph["b"]["007"]["weight"], graph["007"]["b"]["weight"]) == (0.5, -0.25)
    assert (graph["diet"]["b"]["lag"], graph.nodes["b"]["in_degree"]) == (7, 2)


def test_benchmark_results_open_whole_and_are_summarized(tmp_path):
    artifact = qiime2.Artifact.load(KEPT.with_name("benchmark-version-1.qza"))
    artifact.validate()
    artifact.export_data(str(tmp_path))
    stored, trials = pd.read_table(tmp_path / "trials.tsv", index_col="id"), artifact.view(pd.DataFrame)
    assert stored.shape == (4, 32)
    pd.testing.assert_frame_equal(trials[stored.columns], stored.fillna({"error": ""}), check_dtype=False)
    (page,) = PluginManager().plugins["micronet"].actions["summarize_benchmark"](artifact)
    assert "html" in page.get_index_paths()


def test_a_network_of_format_version_3_opens_whole(network, same):
    artifact = qiime2.Artifact.load(KEPT.with_name("network-version-3.qza"))
    artifact.validate()
    same(artifact.view(nx.Graph), network)


def test_sample_properties_open_whole(tmp_path):
    artifact = qiime2.Artifact.load(KEPT.with_name("sample-properties-version-1.qza"))
    artifact.validate()
    artifact.export_data(str(tmp_path))
    stored = pd.read_table(tmp_path / "sample-properties.tsv", index_col=0, skiprows=[1])
    assert len(stored) == 60 and "module_1" in stored
    pd.testing.assert_frame_equal(artifact.view(qiime2.Metadata).to_dataframe(), stored, check_dtype=False)


@pytest.mark.parametrize("step", ["permutations", "splits"])
def test_a_batch_opens_whole(step, tmp_path):
    artifact = qiime2.Artifact.load(KEPT.with_name(f"batch-of-{step}-version-1.qza"))
    artifact.validate()
    artifact.export_data(str(tmp_path))
    batch = artifact.view(dict)
    assert batch["run"] == json.loads((tmp_path / "run.json").read_text())
    with np.load(tmp_path / "arrays.npz") as stored:
        assert len(stored) > 1
        np.testing.assert_equal(batch["arrays"], dict(stored))
