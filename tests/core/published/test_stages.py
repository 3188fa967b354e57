import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.covariance import ledoit_wolf_shrinkage
from sklearn.metrics import mutual_info_score

from q2_micronet.core.correlation import standardize
from q2_micronet.core.published.discretize import ZipFit, binary_states, fit_zip, redraw_chances
from q2_micronet.core.published.mmia import anneal, mutual_information
from q2_micronet.core.published.precision import ledoit_wolf, partial_correlations
from q2_micronet.core.runtime import SERIAL
from q2_micronet.core.schedule import Schedule

binary_matrices = arrays(bool, st.tuples(st.integers(4, 7), st.integers(10, 140)))


def test_zip_fit_recovers_known_parameters():
    rng = np.random.default_rng(0)
    phi, size, mu = rng.uniform(0, 0.6, 400), rng.lognormal(0, 0.5, 400), rng.lognormal(1, 0.7, 1000)
    size /= size.mean()
    fit = fit_zip(rng.poisson(np.outer(mu, size)) * (rng.random((1000, 400)) > phi) * 1.0)
    assert np.abs(fit.inflation - phi).mean() < 0.025
    assert abs(np.mean(fit.inflation - phi)) < 0.005
    assert np.abs(fit.size / size - 1).mean() < 0.04
    assert np.abs(fit.abundance / mu - 1).mean() < 0.04


def test_a_count_is_one_from_its_expectation_up():
    fit = ZipFit(inflation=np.array([0.5, 0.5, 0, 0]), size=np.array([1, 1, 1, 0]), abundance=np.array([10]))
    assert binary_states(np.array([[4, 5, 9, 0]]), fit).tolist() == [[False, True, False, False]]


def test_only_zeros_are_redrawn_and_more_so_where_a_count_was_expected():
    fit = ZipFit(inflation=np.full(4, 0.2), size=np.array([1, 1, 0.001, 1]), abundance=np.array([50]))
    counts = np.array([[60, 3, 0, 0]])
    chances = redraw_chances(counts, fit, binary_states(counts, fit))
    assert chances[0] == pytest.approx([0, 0, 0.5 * 0.2 / (0.2 + 0.8 * np.exp(-0.05)), 0.5])


@given(binary_matrices)
def test_mutual_information_matches_scikit_learn(states):
    expected = np.array([[mutual_info_score(a, b) for b in states] for a in states])
    np.fill_diagonal(expected, 0)
    np.testing.assert_allclose(mutual_information(states, SERIAL), expected, atol=1e-12)


def related_states(n_features, n_samples):
    rng = np.random.default_rng(1)
    return rng.normal(size=(n_features, n_samples)) + rng.normal(size=n_samples) > 0


def test_shrinkage_matches_scikit_learn():
    rows = standardize(related_states(30, 60) * 1.0)
    assert ledoit_wolf(rows, rows @ rows.T) == pytest.approx(ledoit_wolf_shrinkage(rows.T))


def test_without_shrinkage_partial_correlations_are_the_textbook_ones():
    states = related_states(6, 80)
    precision = np.linalg.inv(np.cov(states))
    expected = -precision / np.sqrt(np.outer(precision.diagonal(), precision.diagonal()))
    found = partial_correlations(states, shrinkage=0)
    np.testing.assert_allclose(found.values, expected[np.triu_indices(6, 1)])
    assert found.degrees_of_freedom == pytest.approx(80 - 6)


@pytest.mark.parametrize("shape", [(60, 300), (300, 40)])
def test_shrunk_partial_correlations_have_the_stated_null_variance(shape):
    found = partial_correlations(np.random.default_rng(2).random(shape) < 0.4, shrinkage=0.7)
    assert found.values.var() * (found.degrees_of_freedom + 1) == pytest.approx(1, abs=0.1)


@given(binary_matrices)
def test_partial_correlations_are_finite_for_constant_and_identical_rows(states):
    assert np.all(np.abs(partial_correlations(states).values) <= 1)


def test_annealing_restores_the_ones_that_dropouts_hid():
    truth = related_states(4, 70)
    truth[1] = truth[0]
    states, redraw = truth.copy(), np.zeros(truth.shape)
    doubtful = np.r_[np.flatnonzero(truth[0])[-3:], np.flatnonzero(~truth[0])[-3:]]
    states[0, doubtful], redraw[0, doubtful] = False, 0.5
    start = mutual_information(states, SERIAL)
    annealed = anneal(states, start, redraw, Schedule(10, 0.99, 5), np.random.default_rng(0))
    annealed = mutual_information(annealed, SERIAL)
    assert annealed[0, 1] > start[0, 1]
    np.testing.assert_allclose(annealed, mutual_information(truth, SERIAL), atol=1e-12)
