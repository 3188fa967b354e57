from collections import Counter

import numpy as np
import pytest
from scipy import stats

from q2_micronet.core.discretize import discretize
from q2_micronet.core.estimator import MicroNet
from q2_micronet.core.precision import fit_precision
from q2_micronet.core.runtime import SERIAL
from q2_micronet.core.study import prepare_study
from q2_micronet.resampling.groups import GroupTest
from q2_micronet.resampling.groups.arrangements import members_of
from q2_micronet.resampling.groups.contrasts import Residuals, _add_influences
from q2_micronet.resampling.groups.matching import match_groups
from q2_micronet.resampling.groups.rewiring import _test_family
from q2_micronet.resampling.groups.zeros import match_zeros

GROUPS = np.repeat([0, 1], 300)


def chain(rng, n, broken=None, p=24):
    """Hidden values in which each of the first 12 taxa follows the one before, but for the `broken` one."""
    hidden = rng.normal(size=(p, n))
    for j in range(1, 12):
        if j != broken:
            hidden[j] = 0.6 * hidden[j - 1] + 0.8 * hidden[j]
    return hidden


@pytest.fixture
def study_of(as_table):
    return lambda counts: prepare_study([as_table(counts)], 0.1)


def test_matching_gives_a_rarer_taxon_the_same_counts_in_both_groups(study_of):
    rng = np.random.default_rng(0)
    means = 10 * np.exp(rng.normal(size=(12, 600)))
    means[0, :300] /= 10
    means[1, 300:] = 0
    study = study_of(rng.poisson(means))
    matched, tested = match_groups(study, GROUPS, rng)

    assert np.flatnonzero(~tested).tolist() == [1]
    values = matched.tables[0].values
    assert (values <= study.tables[0].values[tested]).all()
    assert (values[:, :300] > 0).mean(axis=1) == pytest.approx((values[:, 300:] > 0).mean(axis=1), abs=0.08)
    assert stats.ks_2samp(values[0, :300], values[0, 300:], method="asymp").statistic < 0.06
    assert values[1:].sum() > 0.85 * study.tables[0].values[2:].sum()


@pytest.mark.parametrize("kind", ["lowest", "random", "subjects"])
def test_added_zeros_are_of_the_sparser_groups_kind(kind):
    rng = np.random.default_rng(0)
    subjects = np.repeat(np.arange(60), 5)
    full, sparse = np.rint(1000 * rng.lognormal(size=(2, 40, 300))).astype(int)
    lost = {
        "lowest": sparse < 1000,
        "random": rng.random(sparse.shape) < 0.5,
        "subjects": rng.random((40, 60))[:, subjects] < 0.5,
    }[kind]
    sparse[lost] = 0
    matched, same = match_zeros([full, sparse], [subjects, subjects], rng)

    def traits(counts):
        absent = (counts == 0).reshape(40, 60, 5)
        return absent.mean(), absent.all(axis=2).mean(), np.mean(counts[counts > 0] < 1000)

    assert np.array_equal(same, sparse)
    assert traits(matched) == pytest.approx(traits(sparse), abs=0.1)


def test_variances_are_the_sums_of_squared_influences_of_subjects():
    values = stats.zscore(np.random.default_rng(0).gamma(2, size=(9, 4))).astype(np.float32)
    correlation, found = np.corrcoef(values.T).astype(np.float32), np.zeros(6, dtype=np.float32)
    _add_influences(values, np.array([1, 5, 3]), correlation, found)

    j, k = np.tril_indices(4, -1)
    influence = values[:, j] * values[:, k] - correlation[j, k] * (values[:, j] ** 2 + values[:, k] ** 2) / 2
    assert found == pytest.approx((np.add.reduceat(influence, [0, 1, 6]) ** 2).sum(axis=0), rel=1e-4)


def test_partial_correlations_match_those_of_the_hidden_values(study_of):
    rng = np.random.default_rng(0)
    hidden = chain(rng, 4000, p=60)
    study = study_of(rng.poisson(500 * np.exp(hidden)))
    scores = discretize(study, SERIAL)
    residuals = Residuals(
        scores.values,
        fit_precision(study, scores, np.random.default_rng(0), SERIAL).coefficients,
        study.design,
    )
    found = residuals.contrast(members_of(np.repeat([0, 1], 2000))).partial[0]

    precision = np.linalg.inv(np.cov(hidden[:, :2000]))
    expected = -precision / np.sqrt(np.outer(precision.diagonal(), precision.diagonal()))
    assert found == pytest.approx(expected[residuals.ends], abs=0.08)


def test_pooled_false_discovery_rates_by_hand():
    own = (np.array([0, 1, 2]), np.array([9.0, 5.0, 1.0]))
    others = [(np.array([3]), np.array([6.0])), (np.array([2, 3]), np.array([2.0, 2.0]))]
    tests = _test_family([own, *others, *[(np.array([], dtype=int), np.array([]))] * 7], 4)
    assert tests.p_value == pytest.approx([0.1, 0.1, 0.2, 1])
    assert tests.q_value == pytest.approx([0.1, 0.3, 0.6 / 2, 1])


def test_a_broken_link_is_named_and_the_links_around_it_are_not(study_of):
    pairs, taxa = Counter(), Counter()
    for seed in range(10):
        rng = np.random.default_rng(seed)
        hidden = np.hstack([chain(rng, 300), chain(rng, 300, broken=6)])
        found = GroupTest(study_of(rng.poisson(30 * np.exp(hidden))), GROUPS, 99, 0, SERIAL).rewiring()
        assert found.p_value <= 0.05
        pairs.update(map(tuple, np.transpose(found.ends)[found.pairs.q_value <= 0.05].tolist()))
        taxa.update(np.flatnonzero(found.taxa.q_value <= 0.05).tolist())
    assert min(pairs.pop((6, 5)), taxa.pop(5), taxa.pop(6)) >= 8
    assert pairs.total() <= 3 and taxa.total() <= 5


def test_rarer_taxa_and_shallow_reads_are_not_rewiring(study_of):
    p_values = []
    for seed in range(30):
        rng = np.random.default_rng(seed)
        means = 50 * np.exp(chain(rng, 600))
        means[:, 300:] /= 5
        means[:12:2, 300:] /= 30
        p_values.append(GroupTest(study_of(rng.poisson(means)), GROUPS, 19, seed, SERIAL).rewiring().p_value)
    assert np.count_nonzero(np.array(p_values) <= 0.05) <= 4
    assert np.mean(p_values) > 0.38


def test_the_edge_count_allows_for_group_size_and_sees_a_lost_network(study_of):
    rng = np.random.default_rng(0)

    def edges(other):
        hidden = np.hstack([chain(rng, 200), other])
        groups = np.repeat([0, 1], [200, other.shape[1]])
        test = GroupTest(study_of(rng.poisson(30 * np.exp(hidden))), groups, 39, 0, SERIAL)
        found = test.summaries(MicroNet())
        return found.observed[:, 0], found.p_value[0]

    (large, small), p_value = edges(chain(rng, 15))
    assert large > 2 * small and p_value > 0.05
    (linked, unlinked), p_value = edges(rng.normal(size=(24, 200)))
    assert linked >= 11 > 2 > unlinked and p_value <= 0.05
