from collections import Counter

import numpy as np
import pytest
from scipy import stats

from q2_micronet.core.estimator import MicroNet
from q2_micronet.core.runtime import SERIAL, workers
from q2_micronet.core.study import prepare_study
from q2_micronet.resampling.groups import GroupTest
from q2_micronet.resampling.groups.contrasts import Correlations
from q2_micronet.resampling.groups.labels import Groups
from q2_micronet.resampling.groups.matching import _match_counts, _quality
from q2_micronet.resampling.groups.rewiring import _test_family, find_rewiring
from q2_micronet.resampling.groups.zeros import match_zeros

GROUPS = Groups("group", ["a", "b"], np.repeat([0, 1], 300))


def rewiring(study, permutations, groups=GROUPS, **settings):
    with workers(1) as pool:
        return find_rewiring([GroupTest(study, groups, MicroNet(**settings), permutations, pool).run(0, 999)])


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
    matched, _ = _match_counts(study.tables[0], GROUPS.members(), study.design, rng)

    values = matched.values
    assert (values <= study.tables[0].values).all()
    assert (values[:, :300] > 0).mean(axis=1) == pytest.approx((values[:, 300:] > 0).mean(axis=1), abs=0.08)
    assert stats.ks_2samp(values[0, :300], values[0, 300:], method="asymp").statistic < 0.08
    assert values[2:].sum() > 0.85 * study.tables[0].values[2:].sum()


def test_presence_at_the_median_keeps_two_over_pi_of_a_normal_variable(study_of):
    present = np.random.default_rng(0).permuted(np.tile([0, 1], (30, 50)), axis=1)
    assert _quality(study_of(present).tables[0]) == pytest.approx(2 / np.pi)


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


def correlations_of(values, partial, units=None):
    scores = stats.zscore(values, axis=1).astype(np.float32)
    n = values.shape[1]
    return Correlations(scores, np.arange(n) if units is None else units, np.ones(n), partial, SERIAL)


def test_an_influence_is_what_leaving_a_subject_out_does_to_the_correlation():
    values, subjects = chain(np.random.default_rng(0), 2000), np.arange(2000) % 1000
    found = correlations_of(values, False, subjects).on_pairs(np.array([1]), np.array([0]))[0, :20]
    without = [np.corrcoef(values[:2, subjects != k])[0, 1] for k in range(20)]
    assert found == pytest.approx(np.corrcoef(values[:2])[0, 1] - np.array(without), rel=0.05, abs=1e-5)


def test_partial_correlations_match_those_of_the_inverse():
    hidden = chain(np.random.default_rng(0), 4000)
    found = correlations_of(hidden, True)
    precision = np.linalg.inv(np.cov(hidden[:, :2000]))
    expected = -precision / np.sqrt(np.outer(precision.diagonal(), precision.diagonal()))
    assert found.within(np.arange(2000))[found.ends] == pytest.approx(expected[found.ends], abs=0.05)


def test_pooled_false_discovery_rates_by_hand():
    arguments = (np.array([9.0, 5.0, 1.0]), np.array([0, 0, 1]), np.array([6.0, 2.0, 2.0]), 10)
    tests = _test_family(*arguments, floor=0)
    assert tests.p_value == pytest.approx([0.1, 0.1, 0.2])
    assert tests.q_value == pytest.approx([0.1, 0.3, 0.6 / 2])
    assert _test_family(*arguments, floor=0.2).q_value == pytest.approx([0.2, 0.3, 0.3])


def test_a_broken_link_is_named_and_the_links_around_it_are_not(study_of):
    pairs, taxa = Counter(), Counter()
    for seed in range(10):
        rng = np.random.default_rng(seed)
        hidden = np.hstack([chain(rng, 300), chain(rng, 300, broken=6)])
        found = rewiring(study_of(rng.poisson(30 * np.exp(hidden))), 99)
        assert found.p_value <= found.modules.q_value.min() <= 0.05
        pairs.update(map(tuple, np.transpose(found.ends)[found.pairs.q_value <= 0.05].tolist()))
        taxa.update(np.flatnonzero(found.taxa.q_value <= 0.05).tolist())
    assert min(pairs.pop((6, 5)), taxa.pop(5), taxa.pop(6)) >= 8
    assert pairs.total() <= 3 and taxa.total() <= 5


@pytest.mark.parametrize("edges", ["direct", "associated"])
def test_a_loosened_guild_and_a_new_tie_between_two_are_named(study_of, edges):
    rng = np.random.default_rng(0)
    guilds, loadings = rng.normal(size=(4, 600)), np.ones((4, 600))
    loadings[0, 300:] = 0.4
    guilds[2, 300:] = 0.8 * guilds[2, 300:] - 0.6 * guilds[1, 300:]
    hidden = rng.normal(size=(80, 600))
    hidden[:24] += np.repeat(guilds * loadings, 6, axis=0)
    found = rewiring(study_of(rng.poisson(30 * np.exp(hidden))), 99, edges=edges)

    loose, one, other, steady = found.members[:, :24:6].argmax(axis=0)
    assert np.flatnonzero(found.members[loose, :24]).tolist() == list(range(6))
    assert set(np.flatnonzero(found.modules.q_value <= 0.05)) == {loose, one, other}
    assert found.change[[loose, one]].tolist() == ["cohesion", "ties"] and found.partner[one] == other
    assert found.cohesion[1, loose] < found.cohesion[0, loose] / 2
    assert found.cohesion[1, steady] == pytest.approx(found.cohesion[0, steady], abs=0.1)


def test_the_seed_moves_the_permutations_and_not_the_evidence(study_of):
    rng = np.random.default_rng(0)
    study = study_of(rng.poisson(np.repeat([30, 3], 300) * np.exp(chain(rng, 600))))
    first, second = (rewiring(study, 19, random_seed=seed) for seed in (1, 2))
    assert np.array_equal(first.pairs.evidence, second.pairs.evidence)
    assert not np.array_equal(first.pairs.p_value, second.pairs.p_value)


def test_rarer_taxa_and_shallow_reads_are_not_rewiring(study_of):
    p_values = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        means = 50 * np.exp(chain(rng, 600))
        means[:, 300:] /= 5
        means[:12:2, 300:] /= 30
        p_values.append(rewiring(study_of(rng.poisson(means)), 19, random_seed=seed).p_value)
    assert np.count_nonzero(np.array(p_values) <= 0.05) <= 3
    assert np.mean(p_values) > 0.38


def test_undeclared_replicates_are_permuted_as_one(study_of):
    rng, people = np.random.default_rng(0), np.repeat(np.arange(40), 4)
    study = study_of(rng.poisson(100 * np.exp(chain(rng, 40, p=80))[:, people]))
    groups = Groups("group", ["a", "b"], people // 20)
    found = rewiring(study, 39, groups)
    assert found.found_subjects and not np.ptp(found.subjects.reshape(40, 4), axis=1).any()
    assert found.p_value > 0.05 >= rewiring(study, 39, groups, find_structure=False).p_value


def test_an_undeclared_batch_within_one_group_is_adjusted_for(study_of):
    rng = np.random.default_rng(0)
    hidden = chain(rng, 600, p=80)
    hidden[:, :150] += rng.normal(size=(80, 1))
    study = study_of(rng.poisson(30 * np.exp(hidden)))
    found = rewiring(study, 39)
    assert found.found_batches and found.p_value > 0.05 >= rewiring(study, 39, find_structure=False).p_value
