"""Permutation tests of the whole network, each pair and each taxon."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from q2_micronet.core.runtime import Workers
from q2_micronet.resampling.groups.arrangements import Arrangements, members_of, share_as_large
from q2_micronet.resampling.groups.contrasts import Residuals

# A taxon's edges are expected to hold this many changes, if the groups differ at all.
_CHANGES_A_TAXON = 0.25
_LEAST_TOTAL = 0.1

# Positions, and their evidence; that of the others is 0.
_Evidence = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Tests:
    """One family of tests."""

    evidence: np.ndarray
    p_value: np.ndarray
    q_value: np.ndarray


@dataclass(frozen=True)
class Rewiring:
    """The tests of the tested features. Pairs are all of theirs, in the order of `ends`."""

    totals: (
        np.ndarray
    )  # (arrangements,), the evidence over all pairs, about 1 by chance; the study's is first
    p_value: float
    ends: tuple[np.ndarray, np.ndarray]
    partial: np.ndarray  # (groups, pairs)
    pairs: Tests
    taxa: Tests


def find_rewiring(direct: Residuals, plain: Residuals, arrangements: Arrangements, pool: Workers) -> Rewiring:
    """Set the study's own evidence of change against that of every arrangement.

    Pairs and taxa are judged by their `direct` associations. The whole network is judged by its `plain`
    correlations too, which show a guild that forms in one group better than its many faint edges do.
    """
    ends, n_taxa = direct.ends, direct.n_features

    def gains(evidence: np.ndarray) -> np.ndarray:
        """These add up to the log likelihood ratio of a network whose pairs each may have changed."""
        return np.logaddexp(0, evidence.astype(float) + np.log(_CHANGES_A_TAXON / n_taxa))

    def weigh(groups: np.ndarray) -> tuple[_Evidence, _Evidence, list[float]]:
        own, marginal = (residuals.contrast(members_of(groups)) for residuals in (direct, plain))
        gain = gains(own.evidence)
        of_taxa = np.bincount(np.append(ends[0][own.pairs], ends[1][own.pairs]), np.tile(gain, 2), n_taxa)
        totals = [gain.sum(), gains(marginal.evidence).sum()]
        return (own.pairs.astype(np.int32), own.evidence), (np.arange(n_taxa), of_taxa), totals

    by_pair, by_taxon, sums = zip(
        *pool.map(weigh, arrangements.groups, "Permutations of the edges"), strict=True
    )
    totals = np.mean(sums / np.maximum(np.median(sums, axis=0), _LEAST_TOTAL), axis=1)
    partial = direct.contrast(members_of(arrangements.groups[0])).partial.clip(-1, 1)
    pair_tests, taxon_tests = _test_family(by_pair, len(ends[0])), _test_family(by_taxon, n_taxa)
    return Rewiring(totals, float(share_as_large(totals)), ends, partial, pair_tests, taxon_tests)


def _test_family(arrangements: Sequence[_Evidence], size: int) -> Tests:
    """Test the `size` positions of the first arrangement.

    The false discovery rate at a cut is the mean number of statistics that an arrangement puts above it,
    over the study's own number. Pooled so, it is not held back by the smallest possible p-value.
    """
    own = np.zeros(size)
    own[arrangements[0][0]] = arrangements[0][1]
    cuts = own * (1 - 1e-5)  # equal arrangements may differ by rounding
    found = np.flatnonzero(own > 0)
    found = found[np.argsort(own[found])]
    rising = cuts[found]
    matched, passed = np.zeros(size), np.zeros(len(found) + 1)
    for positions, evidence in arrangements:
        matched[positions] += evidence >= cuts[positions]
        passed += np.bincount(np.searchsorted(rising, evidence, side="right"), minlength=len(passed))
    by_chance = np.cumsum(passed[::-1])[::-1][1:] / len(arrangements)
    # A finding does not count towards its own cut, or a short list would too often end in a false one.
    rates = by_chance / np.maximum(len(found) - np.searchsorted(rising, rising) - 1, 1)
    p_value, q_value = np.ones((2, size))
    p_value[found] = matched[found] / len(arrangements)
    q_value[found] = np.minimum.accumulate(rates).clip(p_value[found], 1)
    return Tests(own, p_value, q_value)
