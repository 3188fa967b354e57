import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from q2_micronet.core.study.design import Design
from q2_micronet.resampling.groups.arrangements import arrange, within_declared
from q2_micronet.resampling.groups.labels import Groups


def design_of(n, subjects=None, times=None):
    return Design(np.empty((n, 0)), None if subjects is None else np.array(subjects), times=times)


def groups_of(codes, trend=None):
    return Groups("group", list("abc")[: max(codes) + 1], np.array(codes), trend)


def arranged(codes, subjects, permutations=999, times=None, trend=None):
    design = design_of(len(codes), subjects, times)
    return arrange(groups_of(codes, trend), design, permutations, np.random.default_rng(0))


def test_few_arrangements_are_each_listed_once():
    found = arranged([1, 0, 0, 1, 0, 1, 1, 0, 0], None)
    assert found.exhaustive
    assert len(found.labels) == len(np.unique(found.labels, axis=0)) == math.comb(9, 4)
    assert found.smallest_p() == 1 / 126


def test_groups_that_only_swap_names_raise_the_smallest_p():
    assert arranged([0, 0, 0, 1, 1, 1], None).smallest_p() == 2 / 20
    assert arranged([0, 0, 1, 1, 2, 2], None).smallest_p() == 6 / 90


def test_a_mixed_design_moves_whole_subjects_and_the_samples_of_split_ones():
    found = arranged([0, 0, 1, 1, 1, 1, 0, 1, 0, 1, 1], [0, 0, 1, 1, 1, 2, 3, 3, 4, 4, 4])
    assert np.bincount(found.decks).tolist() == [3, 2, 3]
    assert len(np.unique(found.labels, axis=0)) == len(found.labels) == 3 * 2 * 3


def test_a_paired_design_swaps_within_pairs():
    found = arranged([0, 1] * 5, np.repeat(range(5), 2))
    assert (len(found.labels), found.decks.min(), found.smallest_p()) == (32, 1, 2 / 32)


def test_many_arrangements_are_sampled():
    found = arranged([0, 1] * 50, None, 99)
    assert not found.exhaustive
    assert len(np.unique(found.labels, axis=0)) == 100
    assert found.smallest_p() == 0.01


def test_a_series_moves_in_stretches_of_time():
    times = np.random.default_rng(0).permutation(100)
    found = arranged(times // 50, None, times=times)
    assert np.array_equal(found.units, times // 10)


def test_a_trend_moves_whole_subjects_if_they_hold_most_of_it():
    subjects, visits = np.repeat(range(8), 3), np.tile([0.0, 1, 2], 8)
    ages = arranged(subjects // 4, subjects, trend=10 * subjects + visits)
    assert np.array_equal(ages.units, subjects) and not ages.decks.any()
    assert np.array_equal(arranged(visits.astype(int), subjects, trend=visits).decks, subjects + 1)


def test_only_a_declared_subject_is_in_two_groups():
    declared, found = design_of(6, [0, 0, 1, 2, 3, 4]), design_of(6, [0, 0, 1, 1, 1, 2])
    subjects = within_declared(found, declared, groups_of([0, 1, 0, 0, 1, 1])).subjects
    assert subjects.tolist() == [0, 0, 1, 1, 2, 3]


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 7)), min_size=2, max_size=20), st.integers(1, 60))
def test_every_arrangement_keeps_the_design(samples, permutations):
    groups, subjects = (np.unique(column, return_inverse=True)[1] for column in zip(*samples, strict=True))

    def design(labels):
        own = [sorted(labels[subjects == subject].tolist()) for subject in range(subjects.max() + 1)]
        return sorted(o[0] for o in own if o[0] == o[-1]), [o if o[0] != o[-1] else None for o in own]

    found = arranged(groups, subjects, permutations)
    assert np.array_equal(found.labels[0, found.units], groups)
    assert len(found.labels) <= permutations + 1
    assert all(design(labels) == design(groups) for labels in found.labels[:, found.units])
    contrasts = np.array([found.contrasts(row) for row in range(len(found.labels))])
    assert contrasts[..., found.units] @ found.weights() == pytest.approx(0, abs=1e-4)
