"""From the permutations' evidence to what changed: the network, then its modules, taxa and pairs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from q2_micronet.resampling import Batch
from q2_micronet.resampling.groups.contrasts import least_evidence, lowered

CHANGES = ("cohesion", "ties", "taxa")


@dataclass(frozen=True)
class Tests:
    """One family of tests."""

    evidence: np.ndarray  # log Bayes factors
    p_value: np.ndarray
    q_value: np.ndarray


@dataclass(frozen=True)
class Rewiring:
    """The tests of the tested features. Pairs are all of theirs, in the order of `ends`."""

    tested: np.ndarray  # (features of the study,), bool
    totals: np.ndarray  # (arrangements,), in standard deviations above chance; the study's own is first
    p_value: float
    smallest_p: float
    exhaustive: bool
    decks: np.ndarray  # as in `Arrangements`
    subjects: np.ndarray  # (samples,), declared or found
    found_subjects: bool
    found_batches: bool
    modules: Tests
    members: np.ndarray  # (modules, features), bool
    cohesion: np.ndarray  # (groups, modules), the mean correlation of the members
    change: np.ndarray  # (modules,), the likeliest of `CHANGES`
    partner: np.ndarray  # (modules,), the module to which its ties changed most
    taxa: Tests
    pairs: Tests
    ends: tuple[np.ndarray, np.ndarray]
    correlations: np.ndarray  # (groups, pairs), plain or partial

    def monte_carlo_error(self) -> float:
        """Return the standard error that `p_value` has from trying only some of the arrangements."""
        return 0.0 if self.exhaustive else (self.p_value * (1 - self.p_value) / (len(self.totals) - 1)) ** 0.5


def find_rewiring(batches: Sequence[Batch]) -> Rewiring:
    """Set the study's own evidence against that of all batches of `permute`.

    No q-value is under that of the level above, so nothing is named in a network that did not change.
    """
    first = batches[0]
    totals, modules, taxa = (
        np.hstack([first[name][:, :1], *(batch[name][:, 1:] for batch in batches)])
        for name in ("totals", "modules", "taxa")
    )
    count, members = totals.shape[1], first["members"]
    signs = np.vstack([totals, np.log(modules.sum(axis=0) + 1e-9), np.log(taxa.sum(axis=0))])
    totals = np.max(
        (signs - signs.mean(axis=1, keepdims=True)) / (signs.std(axis=1, keepdims=True) + 1e-2), axis=0
    )
    p_value = float(np.mean(totals >= totals[0] - 1e-3))

    def test(evidence: np.ndarray, floor: np.ndarray | float) -> Tests:
        as_large = np.count_nonzero(evidence[:, 1:] >= lowered(evidence[:, :1]), axis=1)
        return _test_family(evidence[:, 0], as_large, evidence[:, 1:].ravel(), count, floor)

    module_tests = test(modules, p_value)
    taxon_tests = test(taxa, np.maximum(module_tests.q_value @ members, p_value))
    ends, pairs = np.tril_indices(len(taxa), -1), first["pairs"]
    floor = np.minimum(*(taxon_tests.q_value[end] for end in ends))
    floor[lowered(pairs) <= least_evidence(len(pairs))] = 1
    as_large = np.sum([batch["pairs_as_large"] for batch in batches], axis=0)
    by_chance = np.concatenate([batch["pairs_by_chance"] for batch in batches])
    # Any change shows in the taxa too, so they count as the change only if the odds are against the others.
    change = np.array(CHANGES)[np.minimum(first["ways"], np.c_[[np.inf, np.inf, 1]]).argmax(axis=0)]
    return Rewiring(
        first["tested"],
        totals,
        p_value,
        float(first["smallest_p"]),
        bool(first["exhaustive"]),
        first["decks"],
        first["subjects"],
        bool(first["found_subjects"]),
        bool(first["found_batches"]),
        module_tests,
        members,
        first["cohesion"],
        change,
        np.array([row.argmax() for row in first["ties"]], dtype=int),
        taxon_tests,
        _test_family(pairs, as_large, by_chance, count, floor),
        ends,
        first["correlations"],
    )


def _test_family(
    own: np.ndarray, as_large: np.ndarray, by_chance: np.ndarray, count: int, floor: np.ndarray | float
) -> Tests:
    """Test the study's `own` evidence against what the other of `count` arrangements gave `by_chance`.

    The false discovery rate at a cut is the mean number of statistics that an arrangement puts above it,
    over the study's own number. Pooled so, it is not held back by the smallest possible p-value.
    """
    order = np.argsort(own)
    found, false = (
        len(v) - np.searchsorted(v, lowered(own[order])) for v in (own[order], np.sort(by_chance))
    )
    # A finding does not count towards its own cut, or a short list would too often end in a false one.
    q_value = np.empty(len(own))
    q_value[order] = np.minimum.accumulate((false + found) / count / np.maximum(found - 1, 1))
    p_value = (as_large + 1) / count
    return Tests(np.log(own.astype(float)).round(3), p_value, np.maximum(q_value, floor).clip(p_value, 1))
