import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from q2_micronet.resampling.groups.arrangements import arrange


def arranged(groups, subjects, permutations=999):
    subjects = None if subjects is None else np.array(subjects)
    return arrange(np.array(groups), subjects, permutations, np.random.default_rng(0))


def test_few_arrangements_are_each_listed_once():
    found = arranged([1, 0, 0, 1, 0, 1, 1, 0, 0], None)
    assert found.exhaustive
    assert len(found.groups) == len(np.unique(found.groups, axis=0)) == math.comb(9, 4)
    assert found.smallest_p() == 1 / 126


def test_groups_that_only_swap_names_raise_the_smallest_p():
    assert arranged([0, 0, 0, 1, 1, 1], None).smallest_p() == 2 / 20
    assert arranged([0, 0, 1, 1, 2, 2], None).smallest_p() == 6 / 90


def test_a_mixed_design_moves_whole_subjects_and_the_samples_of_split_ones():
    found = arranged([0, 0, 1, 1, 1, 1, 0, 1, 0, 1, 1], [0, 0, 1, 1, 1, 2, 3, 3, 4, 4, 4])
    assert (found.whole_subjects, found.split_subjects) == (3, 2)
    assert len(np.unique(found.groups, axis=0)) == len(found.groups) == 3 * 2 * 3


def test_a_paired_design_swaps_within_pairs():
    found = arranged([0, 1] * 5, np.repeat(range(5), 2))
    assert (len(found.groups), found.whole_subjects, found.smallest_p()) == (32, 0, 2 / 32)


def test_many_arrangements_are_sampled():
    found = arranged([0, 1] * 50, None, 99)
    assert not found.exhaustive
    assert len(np.unique(found.groups, axis=0)) == 100
    assert found.smallest_p() == 0.01


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 7)), min_size=2, max_size=20), st.integers(1, 60))
def test_every_arrangement_keeps_the_design(samples, permutations):
    groups, subjects = (np.unique(column, return_inverse=True)[1] for column in zip(*samples, strict=True))

    def design(labels):
        own = [sorted(labels[subjects == subject].tolist()) for subject in range(subjects.max() + 1)]
        return sorted(o[0] for o in own if o[0] == o[-1]), [o if o[0] != o[-1] else None for o in own]

    found = arranged(groups, subjects, permutations)
    assert np.array_equal(found.groups[0], groups)
    assert len(found.groups) <= permutations + 1
    assert all(design(labels) == design(groups) for labels in found.groups)
