import numpy as np
import pytest
from scipy.stats import binom

from q2_micronet.core.estimator import MicroNet
from q2_micronet.core.runtime import SERIAL
from q2_micronet.simulation.scoring import score_edges
from q2_micronet.simulation.study import Scenario, draw_study


def found(study, **settings):
    """Return {pair: shape} for the selected edges."""
    edges = MicroNet(**settings).estimate(study, SERIAL)
    shapes = np.where(edges.non_monotonic, "curved", np.where(edges.weight > 0, "+", "-"))
    return {(edges.source[i], edges.target[i]): shapes[i] for i in np.flatnonzero(edges.selected)}


def nearly(edges, expected):
    """Whether these are the edges, apart from one by chance, which a false discovery rate allows at times."""
    return expected.items() <= edges.items() and len(edges) <= len(expected) + 1


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_a_chain_has_no_edge_between_its_ends(study_of, sequence, rng):
    hidden = rng.normal(size=(40, 500))
    hidden[1] = 0.7 * hidden[0] + 0.7 * hidden[1]
    hidden[2] = -0.7 * hidden[1] + 0.7 * hidden[2]
    assert found(study_of(sequence(hidden, rng))) == {(0, 1): "+", (1, 2): "-"}


def test_two_followers_of_one_u_shape_are_not_linked_and_a_plateau_is_no_u(study_of, sequence, rng):
    hidden = rng.normal(size=(40, 500))
    hidden[1:3] = np.array([[0.5], [-0.5]]) * (hidden[0] ** 2 - 1) + 0.7 * hidden[1:3]
    hidden[4] = 1.3 * np.maximum(hidden[3], 0) + 0.6 * hidden[4]
    edges = found(study_of(sequence(hidden, rng)))
    assert nearly(edges, {(0, 1): "curved", (0, 2): "curved", (3, 4): "+"})
    assert (1, 2) not in edges


@pytest.mark.parametrize(("p", "n"), [(8, 30), (8, 2000), (60, 30), (60, 1000), (300, 40)])
@pytest.mark.parametrize("depth", [300, 20_000])
def test_tables_without_associations_stay_empty(study_of, sequence, rng, p, n, depth):
    assert sum(len(found(study_of(sequence(rng.normal(size=(p, n)), rng, depth)))) for _ in range(4)) <= 1


@pytest.mark.parametrize("p", [8, 50])
@pytest.mark.parametrize("shares", [(0.01, 0.99), (0.94, 0.96)])
def test_a_dominant_taxon_does_not_link_the_others(study_of, rng, p, shares):
    others = rng.lognormal(size=(p - 1, 500))
    share = rng.uniform(*shares, 500)
    abundances = np.vstack([others, (p - 1) * 1.6 * share / (1 - share)])
    assert found(study_of(rng.poisson(20_000 * abundances / abundances.sum(axis=0)))) == {}


@pytest.mark.parametrize("p", [8, 30, 100])
def test_a_spike_in_does_not_link_the_others(study_of, rng, p):
    abundances = rng.lognormal(rng.normal(size=(p, 1)), 1.3, (p, 2000))
    abundances[0] = 3
    assert len(found(study_of(rng.poisson(20_000 * abundances / abundances.sum(axis=0))))) <= 1


@pytest.mark.parametrize("p", [8, 60])
def test_the_false_share_holds(study_of, p):
    scenario = Scenario(n_features=p, mean_degree=2, min_strength=0.5, zero_inflation=0.1, depth=10_000)
    studies = [draw_study(scenario, seed) for seed in range(600 // p)]
    scores = [
        score_edges(s.truth, MicroNet().estimate(study_of(s.table.values), SERIAL), p)[0] for s in studies
    ]
    assert sum(s.false_edges for s in scores) <= binom.ppf(0.95, sum(s.edges for s in scores), 0.1)
    assert np.mean([s.recall for s in scores if s.true_edges]) > (0.1 if p == 8 else 0.5)


def test_covariates_remove_the_edges_that_batches_and_gradients_invent(study_of, sequence, rng):
    covariates = np.column_stack([np.eye(3)[rng.integers(3, size=300)], rng.normal(size=300)])
    hidden = rng.normal(size=(40, 300))
    hidden[1] = 0.7 * hidden[0] + 0.7 * hidden[1]
    counts = sequence(hidden + rng.normal(0, 0.7, (40, 4)) @ covariates.T, rng)
    counts[2:6, covariates[:, 0] == 1] = 0
    assert len(found(study_of(counts), find_structure=False)) > 10
    assert nearly(found(study_of(counts)), {(0, 1): "+"})
    assert found(study_of(counts, covariates)) == {(0, 1): "+"}


@pytest.mark.parametrize("autocorrelation", [0, 0.7])
def test_subjects_remove_the_edges_that_repeated_samples_invent(study_of, sequence, rng, autocorrelation):
    codes = np.repeat(np.arange(40), rng.integers(1, 25, 40))
    hidden = rng.normal(size=(40, len(codes)))
    for i in np.flatnonzero(codes[1:] == codes[:-1]):
        hidden[:, i + 1] = autocorrelation * hidden[:, i] + np.sqrt(1 - autocorrelation**2) * hidden[:, i + 1]
    hidden = 0.7 * hidden + rng.uniform(0.3, 1.2, (40, 1)) * rng.normal(size=(40, 40))[:, codes]
    hidden[1] = 0.7 * hidden[0] + 0.7 * hidden[1]
    counts = sequence(hidden, rng)
    assert len(found(study_of(counts), find_structure=False)) > 3
    assert nearly(found(study_of(counts)), {(0, 1): "+"})
    assert found(study_of(counts, subjects=codes)) == {(0, 1): "+"}


@pytest.mark.parametrize("p", [8, 30])
def test_a_feature_that_a_subset_of_the_samples_lacks_has_no_edges(study_of, sequence, rng, p):
    hidden = rng.normal(size=(p, 400))
    hidden[1] = 0.9 * hidden[0] + 0.4 * hidden[1]
    counts = sequence(hidden, rng)
    counts[2] = 0
    assert found(study_of(counts)) == {(0, 1): "+"}


def test_rare_taxa_are_linked_by_varying_together_and_not_by_sharing_subjects(study_of, sequence, rng):
    codes = np.arange(25).repeat(16)
    hidden = rng.normal(size=(40, 400))
    hidden[1] = 0.9 * hidden[0] + 0.4 * hidden[1]
    counts = sequence(hidden, rng)
    counts[:2, codes >= 5] = 0
    counts[2:30] *= (rng.random((28, 25)) < 0.2)[:, codes]
    assert found(study_of(counts, subjects=codes)) == {(0, 1): "+"}
