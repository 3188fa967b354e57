from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from q2_micronet.core.estimator import MicroNet
from q2_micronet.core.runtime import SERIAL, workers
from q2_micronet.core.study import prepare_study
from q2_micronet.resampling.groups import permute
from q2_micronet.resampling.groups.contrasts import Correlations
from q2_micronet.resampling.groups.labels import Groups
from q2_micronet.resampling.groups.matching import _reliability
from q2_micronet.resampling.groups.rewiring import _test_family, find_rewiring

GROUPS = Groups("group", ["a", "b"], np.repeat([0, 1], 300))


def rewiring(study, permutations, groups=GROUPS, **settings):
    with workers(1) as pool:
        return find_rewiring([permute(study, groups, MicroNet(**settings), permutations, slice(None), pool)])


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


def test_a_variable_cut_at_its_median_keeps_two_over_pi_of_a_normal_one(study_of):
    halves = np.random.default_rng(0).permuted(np.tile([0, 1], (30, 50)), axis=1)
    assert _reliability(replace(study_of(halves).tables[0], scale="variable")) == pytest.approx(2 / np.pi)


def test_zeros_at_random_leave_the_share_that_is_reckoned_with(study_of):
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(40, 5000))
    counts = np.rint(1e5 * np.exp(hidden)) * (rng.random(hidden.shape) < 0.7)
    scores = stats.norm.ppf(stats.rankdata(counts, axis=1) / 5001)
    kept = np.mean([np.corrcoef(pair)[0, 1] ** 2 for pair in zip(hidden, scores, strict=True)])
    assert _reliability(study_of(counts).tables[0]) == pytest.approx(kept, abs=0.04)


def correlations_of(values, partial):
    return Correlations(stats.zscore(values, axis=1).astype(np.float32), values.shape[1], partial, SERIAL)


def test_a_shift_is_what_leaving_some_samples_out_does_to_the_correlation():
    values = stats.zscore(chain(np.random.default_rng(0), 2000), axis=1)
    (shift,) = correlations_of(values, False).shift(np.float32([values[:, :5] @ values[:, :5].T]))
    assert shift == pytest.approx(np.corrcoef(values) - np.corrcoef(values[:, 5:]), rel=0.05, abs=5e-5)


def test_partial_correlations_match_those_of_the_inverse():
    hidden = chain(np.random.default_rng(0), 4000)
    found = correlations_of(hidden, True)
    precision = np.linalg.inv(np.cov(hidden[:, :2000]))
    expected = -precision / np.sqrt(np.outer(precision.diagonal(), precision.diagonal()))
    pairs = np.tril_indices(24, -1)
    assert found.within(np.arange(2000))[pairs] == pytest.approx(expected[pairs], abs=0.05)


def test_pooled_false_discovery_rates_by_hand():
    arguments = (np.array([9.0, 5.0, 1.0]), np.array([0, 0, 1]), np.array([6.0, 2.0, 2.0]), 10)
    tests = _test_family(*arguments, floor=0)
    assert tests.p_value == pytest.approx([0.1, 0.1, 0.2])
    assert tests.q_value == pytest.approx([0.1, 0.3, 0.6 / 2])
    assert _test_family(*arguments, floor=0.2).q_value == pytest.approx([0.2, 0.3, 0.3])


def test_no_cut_lies_below_the_evidence_that_chance_was_counted_from():
    own, by_chance = np.append(5.0, np.full(99, 0.1)), np.full(30, 6.0)
    assert _test_family(own, np.zeros(100), by_chance, 10, 0, least=1).q_value.min() == 1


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


def test_a_poor_group_hides_no_change_between_the_others_and_each_keeps_its_own_figures(study_of):
    rng = np.random.default_rng(0)
    hidden = np.hstack([chain(rng, 300), chain(rng, 300, broken=6), chain(rng, 60)])
    means = 100 * np.exp(hidden)
    means[:12, 600:] /= 300
    means[5, 600:] = 0
    groups = Groups("group", list("abc"), np.repeat([0, 1, 2], [300, 300, 60]))
    found = rewiring(study_of(rng.poisson(means)), 99, groups, edges="associated")
    pair = np.flatnonzero((found.ends[0] == 6) & (found.ends[1] == 5))[0]
    alone = [np.corrcoef(hidden[5:7, own])[0, 1] for own in groups.members()[:2]]
    assert found.pairs.q_value[pair] <= 0.05 and found.pairs.evidence.argmax() == pair
    assert found.correlations[:, pair] == pytest.approx([*alone, np.nan], abs=0.1, nan_ok=True)


@pytest.mark.parametrize("size", [300, 100])
def test_measurements_that_one_group_often_lacks_are_not_rewiring(as_table, size):
    p_values, groups = [], Groups("group", ["a", "b"], np.repeat([0, 1], [size, 600 - size]))
    for seed in range(30):
        rng = np.random.default_rng(seed)
        table = as_table(rng.poisson(30 * rng.lognormal(size=(12, 600))))
        values = rng.normal(size=(600, 10)) + rng.normal(size=(600, 1)) * np.repeat([1, -1], 5)
        values[: size * 6 // 10] = np.nan
        study = prepare_study(
            [table], 0.1, measurements=pd.DataFrame(values, table.ids(), list("abcdefghij"))
        )
        p_values.append(rewiring(study, 19, groups, find_structure=False, random_seed=seed).p_value)
    assert np.count_nonzero(np.array(p_values) <= 0.05) <= 4 and np.mean(p_values) > 0.3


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
