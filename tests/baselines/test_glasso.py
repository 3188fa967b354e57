import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.covariance import graphical_lasso

from q2_micronet import infer_baseline
from q2_micronet.baselines.glasso import GraphicalLasso
from q2_micronet.baselines.stars import stable_edges
from q2_micronet.core.runtime import SERIAL


def chain(n_features, n_samples, seed=0):
    values = np.random.default_rng(seed).normal(size=(n_features, n_samples))
    for j in range(1, n_features):
        values[j] += 0.6 * values[j - 1]
    return values


def loss(precision, correlation, penalty):
    return np.sum(precision * correlation + penalty * np.abs(precision)) - np.linalg.slogdet(precision)[1]


def test_warm_path_matches_scikit_learn():
    correlation = np.corrcoef(chain(25, 60))
    fit = GraphicalLasso(correlation, tolerance=1e-8)
    for penalty in (0.5, 0.3, 0.1, 0.03):
        graph = fit.lower_to(penalty)
        # scikit-learn leaves the diagonal unpenalized; adding the penalty to it is the same problem.
        shifted = correlation + penalty * np.eye(25)
        covariance, precision = graphical_lasso(shifted, penalty, tol=1e-9, enet_tol=1e-11, max_iter=1000)
        np.testing.assert_allclose(fit.covariance, covariance, atol=1e-3)
        np.testing.assert_allclose(fit.precision(), precision, atol=1e-3)
        assert loss(fit.precision(), correlation, penalty) <= loss(precision, correlation, penalty) + 1e-10
        np.testing.assert_array_equal(graph | np.eye(25, dtype=bool), precision != 0)


@given(st.integers(4, 40), st.integers(3, 20), st.floats(0.02, 0.9))
def test_singular_input_still_meets_the_optimality_conditions(n_features, n_samples, penalty):
    values = chain(n_features, n_samples)
    values[1] = values[0]
    fit = GraphicalLasso(np.corrcoef(values), tolerance=1e-7)
    graph = fit.lower_to(penalty)
    gap = np.linalg.inv(fit.precision()) - fit.correlation
    assert np.abs(gap).max() < penalty + 1e-3
    np.testing.assert_allclose(gap[graph], penalty * np.sign(fit.precision()[graph]), atol=1e-3)


def test_stars_finds_a_chain_and_ranks_it_first():
    edges = stable_edges(chain(40, 400), np.random.default_rng(0), SERIAL)
    true = edges.target == edges.source + 1
    assert edges.selected[true].all()
    assert (edges.weight[true] > 0).all()
    assert edges.selected[~true].sum() < true.sum()
    assert true[np.argsort(-edges.score)[:39]].all()


def test_allowing_more_instability_adds_edges():
    strict, loose = (
        stable_edges(chain(40, 100), np.random.default_rng(0), SERIAL, max_instability=limit).selected.sum()
        for limit in (0.02, 0.2)
    )
    assert strict < loose


def test_spiec_easi_finds_the_r_packages_count_and_scikit_learns_edges(public_table):
    table = public_table("amgut.tsv")
    network = infer_baseline(table, method="spiec-easi", min_prevalence=0)
    assert network.number_of_edges() == pytest.approx(178, abs=5)  # SpiecEasi 1.1.3

    logs = np.log(table.matrix_data.toarray() + 1)
    correlation = np.corrcoef(logs - logs.mean(axis=0))
    signs = np.sign(nx.to_numpy_array(network, table.ids("observation")))
    # A pair's correlation all but never falls short of the penalty at which it is an edge.
    penalty = np.abs(correlation[signs != 0]).min()
    _, precision = graphical_lasso(correlation + penalty * np.eye(len(logs)), penalty)
    np.fill_diagonal(precision, 0)
    assert np.count_nonzero(signs != -np.sign(precision)) / 2 <= 5
