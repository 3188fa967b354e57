"""The other ways in which a study's samples could have been assigned to its groups."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from q2_micronet.core.study.design import Design
from q2_micronet.resampling.dependence import stretches, subjects_of
from q2_micronet.resampling.groups.labels import Groups

# So many samples of one subject are taken for a series, even without their times.
_LONG_SERIES = 25
# A trend is tested between subjects if they hold this share of the column's variance.
_BETWEEN_SUBJECTS = 0.75


@dataclass(frozen=True)
class Arrangements:
    """Labels of the units, which are the samples that change group as one. The first are the study's own."""

    units: np.ndarray  # (samples,), 0, 1, ...
    decks: np.ndarray  # (units,); labels move within a deck. Deck 0 is of whole subjects, any other of one
    labels: np.ndarray  # (arrangements, units)
    coding: np.ndarray  # (contrasts, labels): the trend, one group of two, or each of more against the rest
    exhaustive: bool  # whether there are no others

    def weights(self) -> np.ndarray:
        """Return each sample's weight. A unit is worth more than one of its samples, and less than all."""
        return np.bincount(self.units)[self.units] ** -0.5

    def contrasts(self, row: int) -> np.ndarray:
        """Return one arrangement's (contrasts, units), of length 1 and a weighted mean of 0 in every deck."""
        values, mass = self.coding[:, self.labels[row]], np.bincount(self.units, self.weights())
        means = [
            np.bincount(self.decks, own * mass) / np.bincount(self.decks, mass).clip(1) for own in values
        ]
        values = (values - np.array(means)[:, self.decks]).round(9)
        return (values / np.linalg.norm(values, axis=1, keepdims=True).clip(1e-9)).astype(np.float32)

    def smallest_p(self) -> float:
        """Return the p-value of the clearest difference. Groups that only swap names tie with it."""
        own = self.labels[0]
        if len(self.coding) == 1:
            mirror = (self.labels == own.max() - own).all(axis=1)
            return float(np.mean((self.labels == own).all(axis=1) | mirror))
        first_members = np.unique(own, return_index=True)[1]
        return float((self.labels[:, first_members[own]] == self.labels).all(axis=1).mean())


def arrange(groups: Groups, design: Design, permutations: int, rng: np.random.Generator) -> Arrangements:
    """Return the study's own arrangement and `permutations` random ones, or all if there are no more."""
    subjects, values = subjects_of(design), groups.codes if groups.trend is None else groups.trend
    sizes = np.bincount(subjects)
    means = (np.bincount(subjects, values) / sizes)[subjects]
    split = np.bincount(subjects, values != means) > 0
    if groups.trend is not None and means.var() > _BETWEEN_SUBJECTS * values.var():
        split[:] = False
    # Neighbors in a series are alike, so they move in stretches.
    series = (sizes >= _LONG_SERIES) | (design.times is not None)
    lengths = np.where(split, np.where(series, np.sqrt(sizes).astype(int), 1), sizes)
    cells = subjects * len(groups.names) + groups.codes * split[subjects]
    units = stretches(cells, design.times, lengths[subjects])
    decks = (np.cumsum(split) * split)[subjects[np.unique(units, return_index=True)[1]]]
    levels, own = np.unique(np.bincount(units, values) / np.bincount(units), return_inverse=True)
    coding = np.eye(len(levels)) if groups.trend is None and len(levels) > 2 else levels[None]

    members = [np.flatnonzero(decks == deck) for deck in np.unique(decks)]
    possible = math.prod(_count_orders(own[deck]) for deck in members)
    exhaustive = possible <= permutations + 1
    labels = np.tile(own.astype(np.min_scalar_type(own.max())), (min(possible, permutations + 1), 1))
    if exhaustive:
        for row, orders in enumerate(itertools.product(*(_orders(own[deck]) for deck in members))):
            labels[row, np.concatenate(members)] = np.concatenate(orders)
        labels = labels[np.argsort((labels != own).any(axis=1), kind="stable")]
    else:
        for deck in members:
            labels[1:, deck] = rng.permuted(labels[1:, deck], axis=1)
    return Arrangements(units, decks, labels, coding, exhaustive)


def within_declared(found: Design, declared: Design, groups: Groups) -> Design:
    """Return the `found` design, in which only a declared subject is in several groups.

    Samples that were found alike across groups may be two subjects', and then cannot change places.
    """
    if found.subjects is None:
        return found
    own = subjects_of(declared)
    spans = np.bincount(own, groups.codes != groups.codes[np.unique(own, return_index=True)[1]][own]) > 0
    codes = np.where(spans[own], -1 - own, found.subjects * len(groups.names) + groups.codes)
    return replace(found, subjects=np.unique(codes, return_inverse=True)[1])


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
