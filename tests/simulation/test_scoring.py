import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from q2_micronet.core.edges import Edges
from q2_micronet.errors import InputError
from q2_micronet.simulation.scoring import edges_of, score_edges

ROWS = {name: row for row, name in enumerate("abcde")}


def scored(truth, found):
    return score_edges(edges_of(nx.Graph(truth), ROWS), edges_of(nx.Graph(found), ROWS), len(ROWS))[0]


@given(seed=st.integers(0, 10**6), levels=st.sampled_from([1, 3, 1000]), listed=st.sampled_from([0, 0.4, 1]))
def test_measures_match_scikit_learn_with_ties_and_unlisted_pairs(seed, levels, listed):
    rng = np.random.default_rng(seed)
    source, target = np.triu_indices(12, 1)
    true = rng.permutation(len(source)) < rng.integers(1, 60)
    score = rng.integers(levels, size=len(true)) + true * (levels // 3)
    kept = rng.random(len(true)) < listed
    selected = kept & (score > levels / 2)
    ones = np.ones(len(true))
    order = rng.permutation(np.flatnonzero(kept))
    found = Edges(*(column[order] for column in (source, target, ones, score, selected)))

    scores, curves = score_edges(Edges(source, target, ones, ones, true), found, 12)

    ranks = np.where(kept, score, -1)
    assert scores.auc == pytest.approx(metrics.roc_auc_score(true, ranks))
    assert scores.average_precision == pytest.approx(metrics.average_precision_score(true, ranks))
    assert scores.mcc == pytest.approx(metrics.matthews_corrcoef(true, selected))
    assert scores.recall == pytest.approx(metrics.recall_score(true, selected))
    assert scores.false_edges == (selected & ~true).sum()
    np.testing.assert_allclose(curves.roc(), metrics.roc_curve(true, ranks, drop_intermediate=False)[:2])


def test_signs_are_judged_on_reported_true_monotonic_edges():
    truth = [("a", end, {"weight": weight}) for end, weight in zip("bcde", [1, -1, 1, 1], strict=True)]
    truth.append(("b", "c", {"weight": 1, "shape": "non-monotonic"}))
    found = [(end, "a", {"weight": weight}) for end, weight in zip("bcd", [2, -2, -2], strict=True)]
    found += [("a", "e", {"weight": -1, "selected": False}), ("b", "c", {"weight": -1}), ("d", "e", {})]
    scores = scored(truth, found)
    assert scores.sign_accuracy == pytest.approx(2 / 3)
    assert (scores.u_shaped_recall, scores.false_share, scores.recall) == (1, 0.2, 0.8)


def test_a_truth_without_weights_has_no_signs():
    scores = scored([("a", "b")], [("a", "b", {"weight": -1})])
    assert (scores.auc, scores.mcc) == (1, 1)
    assert math.isnan(scores.sign_accuracy)


def test_a_truth_without_edges_only_counts_false_ones():
    scores = scored([], [("a", "b")])
    assert (scores.false_edges, scores.false_share) == (1, 1)
    assert np.isnan([scores.auc, scores.average_precision, scores.mcc, scores.recall]).all()


def test_a_foreign_graph_is_ranked_by_weight():
    graph = nx.Graph()
    graph.add_weighted_edges_from([("c", "a", -3), ("b", "b", 1), ("b", "z", 1)])
    edges = edges_of(graph, ROWS)
    assert list(zip(edges.source, edges.target, edges.score, strict=True)) == [(0, 2, 3)]


def test_a_directed_edge_that_points_the_wrong_way_is_false():
    truth, found = nx.DiGraph(["ab", "ba", "cd"]), nx.DiGraph(["ba", "dc"])
    scores, ranking = score_edges(edges_of(truth, ROWS), edges_of(found, ROWS), len(ROWS))
    assert (scores.true_edges, scores.edges, scores.false_edges) == (3, 2, 1)
    assert ranking.hits[-1] + ranking.misses[-1] == 5 * 4


@pytest.mark.parametrize(
    ("kinds", "cause"), [((nx.DiGraph, nx.Graph), "truth"), ((nx.Graph, nx.DiGraph), "network")]
)
def test_a_directed_and_an_undirected_network_are_not_scored_together(kinds, cause):
    with pytest.raises(InputError, match=f"The {cause} is directed"):
        score_edges(*(edges_of(kind(["ab"]), ROWS) for kind in kinds), len(ROWS))
