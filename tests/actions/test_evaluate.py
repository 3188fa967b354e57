import networkx as nx
import numpy as np
import pandas as pd
import pytest

from q2_micronet import evaluate, simulate
from q2_micronet.errors import InputError

MARKUP = "<b>x</b></script>"


@pytest.fixture(scope="module")
def truth():
    return simulate(n_samples=5, n_features=120, u_shaped=0.1)[1]


def blurred(truth, noise):
    """Every pair, ranked by its true weight plus noise."""
    rng = np.random.default_rng(0)
    graph = nx.complete_graph(truth.nodes)
    for a, b, edge in graph.edges(data=True):
        weight = truth.get_edge_data(a, b, {"weight": 0})["weight"] + rng.normal(0, noise)
        edge.update(weight=weight, score=abs(weight), selected=abs(weight) > 3 * noise)
    return graph


def scores(folder):
    return pd.read_csv(folder / "scores.tsv", sep="\t", index_col="network")


def test_scores_and_curves(truth, tmp_path):
    evaluate(tmp_path, truth, [truth, blurred(truth, 0.02), blurred(truth, 0.1)], [MARKUP, "007", "=1+1"])
    table = scores(tmp_path)
    assert list(table.index) == [MARKUP, "007", "'=1+1"]
    assert 1 == table["auc"].iloc[0] > table["auc"].iloc[1] > table["auc"].iloc[2] > 0.6

    curve = pd.read_csv(tmp_path / "curves.tsv", sep="\t").query("network == '007'")
    assert len(curve) < 120 * 119 / 4
    area = np.diff(curve["false_positive_rate"]) @ curve["recall"].iloc[1:]
    assert area == pytest.approx(table["auc"].iloc[1], abs=0.002)


def test_missing_features_count_as_missed(tmp_path):
    evaluate(tmp_path, nx.path_graph("abcde"), [nx.path_graph("abc")])
    assert scores(tmp_path)["recall"].item() == 0.5


@pytest.mark.parametrize(("ignore", "false_edges"), [(False, 2), (True, 0)])
def test_edges_of_unknown_features_are_false_unless_ignored(tmp_path, ignore, false_edges):
    evaluate(tmp_path, nx.path_graph("abc"), [nx.path_graph("abcde")], ignore_unknown_features=ignore)
    assert scores(tmp_path)["false_edges"].item() == false_edges


def test_networks_without_edges(tmp_path):
    empty, path = nx.empty_graph("abcd"), nx.path_graph("abcd")
    evaluate(tmp_path / "found", path, [empty])
    assert scores(tmp_path / "found")[["auc", "mcc", "edges"]].to_numpy().tolist() == [[0.5, 0, 0]]
    evaluate(tmp_path / "null", empty, [path, empty])
    assert scores(tmp_path / "null")["false_edges"].tolist() == [3, 0]


def test_an_arrow_must_point_the_right_way(tmp_path):
    truth, found = nx.DiGraph(["ab", "bc"]), nx.DiGraph(["ab", "cb"], forecast_gain=0.2)
    evaluate(tmp_path, truth, [found])
    assert scores(tmp_path)[["recall", "false_edges", "forecast_gain"]].to_numpy().tolist() == [[0.5, 1, 0.2]]


@pytest.mark.parametrize(
    ("networks", "labels", "message"),
    [
        (["xyz"], ["mine"], "'mine' shares no pair of features with the truth. It has 'x'"),
        (["abc", "abc"], ["one"], "2 networks and 1 label"),
        (["abc", "abc"], ["one", "one"], "repeated: 'one'"),
        ([], None, "at least"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(tmp_path, networks, labels, message):
    with pytest.raises(InputError, match=message):
        evaluate(tmp_path, nx.path_graph("abc"), [nx.path_graph(nodes) for nodes in networks], labels)
    assert not list(tmp_path.iterdir())
