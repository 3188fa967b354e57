"""The other ways in which a study's samples could have been assigned to its groups."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Arrangements:
    """Assignments of the samples to groups. The first is the study's own."""

    groups: np.ndarray  # (arrangements, samples)
    exhaustive: bool  # whether there are no others
    whole_subjects: int  # subjects, or lone samples, that change group as one
    split_subjects: int  # subjects in several groups, whose samples change places among themselves

    def smallest_p(self) -> float:
        """Return the p-value of the clearest difference. Groups that only swap names tie with it."""
        own = self.groups[0]
        first_members = np.unique(own, return_index=True)[1]
        return float((self.groups[:, first_members[own]] == self.groups).all(axis=1).mean())


def arrange(
    groups: np.ndarray, subjects: np.ndarray | None, permutations: int, rng: np.random.Generator
) -> Arrangements:
    """Return the study's own arrangement and `permutations` random ones, or all if there are no more."""
    if subjects is None:
        subjects = np.arange(len(groups))
    first_samples = np.unique(subjects, return_index=True)[1][subjects]
    split = np.bincount(subjects, groups != groups[first_samples]) > 0
    # Labels are shuffled within each deck; then every sample copies its leader's.
    leaders = np.where(split[subjects], np.arange(len(groups)), first_samples)
    decks = [np.unique(first_samples[~split[subjects]])]
    decks += [np.flatnonzero(subjects == subject) for subject in np.flatnonzero(split)]

    possible = math.prod(_count_orders(groups[deck]) for deck in decks)
    exhaustive = possible <= permutations + 1
    labels = np.tile(groups.astype(np.int8), (min(possible, permutations + 1), 1))
    if exhaustive:
        for row, orders in enumerate(itertools.product(*(_orders(groups[deck]) for deck in decks))):
            labels[row, np.concatenate(decks)] = np.concatenate(orders)
        labels = labels[np.argsort((labels[:, leaders] != groups).any(axis=1), kind="stable")]
    else:
        for deck in decks:
            labels[1:, deck] = rng.permuted(labels[1:, deck], axis=1)
    return Arrangements(labels[:, leaders], exhaustive, len(decks[0]), len(decks) - 1)


def members_of(groups: np.ndarray) -> list[np.ndarray]:
    """Return the samples of each group."""
    return [np.flatnonzero(groups == group) for group in range(groups.max() + 1)]


def share_as_large(statistics: np.ndarray) -> np.ndarray:
    """Return the p-values of `statistics` (arrangements, ...), which are not negative."""
    return np.mean(statistics >= statistics[0] * (1 - 1e-5), axis=0)


def _count_orders(labels: np.ndarray) -> int:
    counts = np.bincount(labels).tolist()
    return math.prod(map(math.comb, itertools.accumulate(counts), counts))


def _orders(labels: np.ndarray) -> Iterator[np.ndarray]:
    """Yield each distinct order of `labels` once."""
    if not len(labels):
        yield labels
        return
    rest = labels[labels != labels[0]]
    for places in itertools.combinations(range(len(labels)), len(rest)):
        for order in _orders(rest):
            result = np.full_like(labels, labels[0])
            result[list(places)] = order
            yield result
