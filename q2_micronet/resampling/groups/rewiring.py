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

    No q-value is under the network's p-value, so nothing is named in a network that did not change.
    """
    first = batches[0]
    totals, modules, taxa = (
        np.hstack([first[name][:, :1], *(batch[name][:, 1:] for batch in batches)])
        for name in ("totals", "modules", "taxa")
    )
    count, pairs = totals.shape[1], first["pairs"]
    signs = np.vstack([totals, np.log(modules.sum(axis=0) + 1e-9), np.log(taxa.sum(axis=0))])
    totals = np.max(
        (signs - signs.mean(axis=1, keepdims=True)) / (signs.std(axis=1, keepdims=True) + 1e-2), axis=0
    )
    p_value = float(np.mean(totals >= totals[0] - 1e-3))

    def test(evidence: np.ndarray) -> Tests:
        as_large = np.count_nonzero(evidence[:, 1:] >= lowered(evidence[:, :1]), axis=1)
        return _test_family(evidence[:, 0], as_large, evidence[:, 1:].ravel(), count, p_value)

    as_large = np.sum([batch["pairs_as_large"] for batch in batches], axis=0)
    by_chance = np.concatenate([batch["pairs_by_chance"] for batch in batches])
    # Any change shows in the taxa too, so they count as the change only if the odds are against the others.
    change = np.array(CHANGES)[np.minimum(first["ways"], np.c_[[np.inf, np.inf, 1]]).argmax(axis=0)]
    facts: dict = {
        name.removeprefix("study_"): first[name][()] for name in first if name.startswith("study_")
    }
    return Rewiring(
        totals=totals,
        p_value=p_value,
        modules=test(modules),
        change=change,
        partner=np.array([row.argmax() for row in first["ties"]], dtype=int),
        taxa=test(taxa),
        pairs=_test_family(pairs, as_large, by_chance, count, p_value, least_evidence(len(pairs))),
        ends=np.tril_indices(len(taxa), -1),
        **facts,
    )


def _test_family(
    own: np.ndarray, as_large: np.ndarray, by_chance: np.ndarray, count: int, floor: float, least: float = 0
) -> Tests:
    """Test the study's `own` evidence against what the other of `count` arrangements gave `by_chance`.

    The false discovery rate at a cut is the mean number of statistics that an arrangement puts above it,
    over the study's own number. Pooled so, it is not held back by the smallest possible p-value. What
    chance gave was kept only above `least`, so no cut can lie below that.
    """
    order = np.argsort(own)
    found, false = (
        len(v) - np.searchsorted(v, lowered(own[order])) for v in (own[order], np.sort(by_chance))
    )
    # A finding does not count towards its own cut, or a short list would too often end in a false one.
    q_value, rates = np.empty(len(own)), (false + found) / count / np.maximum(found - 1, 1)
    q_value[order] = np.minimum.accumulate(np.where(lowered(own[order]) > least, rates, 1))
    p_value = (as_large + 1) / count
    return Tests(np.log(own.astype(float)).round(3), p_value, np.maximum(q_value, floor).clip(p_value, 1))
