"""The pairs that go together, directly or not, given depth, composition and the covariates.

Dependent samples are not whitened here, since that throws away what differs between subjects. Each
correlation is kept as it is, and its standard error is widened.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from q2_micronet.core.discretize.scores import Scores
from q2_micronet.core.discretize.tails import skewness, tail_factor
from q2_micronet.core.precision.correlations import direction_variance
from q2_micronet.core.relations import Relations
from q2_micronet.core.runtime import Workers, blocks, kernel
from q2_micronet.core.study.limits import MAX_EDGES
from q2_micronet.errors import InputError

_STEP, _BINS = 0.01, 1_000
_SCORED_PAIRS = 100_000
_NULL_Z = 0.67


@dataclass(frozen=True)
class Associations:
    """Some pairs' tests. Every array has one entry a pair."""

    pairs: np.ndarray  # (pairs, 2), sorted
    correlation: np.ndarray
    z: np.ndarray
    q_value: np.ndarray
    probability: np.ndarray


class AssociationTest:
    """Fisher's z for every pair, with a false discovery rate read off their histogram."""

    def __init__(self, scores: Scores, correlation: np.ndarray, relations: Relations, pool: Workers) -> None:
        self._scores, self._correlation, self._relations, self._pool = scores, correlation, relations, pool
        self._skew, self._extra = skewness(scores.values), direction_variance(scores)
        self._heard = scores.values.any(axis=1)
        self._tasks = blocks(len(correlation), 128)
        self._counts = np.sum(pool.map(lambda rows: self._z(rows)[1], self._tasks), axis=0)
        total, edges = max(self._counts.sum(), 1), _STEP * np.arange(_BINS + 1)
        # Storey's estimate of the pairs that are unrelated, from those that look it.
        quiet = round(_NULL_Z / _STEP)
        expected = 2 * ndtr(-edges)
        null = min((self._counts[:quiet].sum() + 1 + math.sqrt(total)) / (1 - expected[quiet]), total)
        self._above = np.cumsum(self._counts[::-1])[::-1]
        self._q = np.minimum.accumulate(np.minimum(null * expected[:-1] / np.maximum(self._above, 1), 1))
        self._local = _falling_ratio(-null * np.diff(expected), self._counts).clip(0, 1)

    def count(self, max_fdr: float) -> int:
        """Return the number of pairs that pass `max_fdr`."""
        return int(self._counts[self._q <= max_fdr].sum())

    def strongest(self, max_fdr: float) -> Associations:
        """Return the pairs that pass `max_fdr`, and the best of the rest."""
        if self.count(max_fdr) > MAX_EDGES:
            raise InputError(
                f"{self.count(max_fdr):,} pairs are associated, and the limit is {MAX_EDGES:,}. Raise "
                "min_prevalence, lower max_fdr, or set `rank`."
            )
        least = np.argmax(
            (self._q <= max_fdr) | (self._above <= _SCORED_PAIRS) | (np.arange(_BINS) == _BINS - 1)
        )

        def find(rows: slice) -> tuple[np.ndarray, ...]:
            z = self._z(rows)[0]
            first, second = np.nonzero((z > 0) & (z * np.float32(1 / _STEP) >= least))
            return first + rows.start, second + rows.start, z[first, second]

        first, second, z = map(np.concatenate, zip(*self._pool.map(find, self._tasks), strict=True))
        bins = np.minimum((z * np.float32(1 / _STEP)).astype(int), _BINS - 1)
        z = z.astype(float)
        beyond = ndtr(-z.clip(max=37)) / ndtr(-_STEP * (_BINS - 1))
        q_value = self._q[bins] * np.where(bins == _BINS - 1, beyond, 1)
        correlation = self._correlation[first, second].astype(float).clip(-0.9999, 0.9999)
        return Associations(np.column_stack([first, second]), correlation, z, q_value, 1 - self._local[bins])

    def _z(self, rows: slice) -> tuple[np.ndarray, np.ndarray]:
        """Return |z| for `rows` against the features from their first on, and its histogram."""
        scores, later, features = self._scores, slice(rows.start, None), np.arange(len(self._heard))
        noise = np.full(
            self._correlation[rows, later].shape, scores.freedom / scores.effective_samples, np.float32
        )
        for overlap in scores.overlaps:
            np.maximum(noise, overlap[rows] @ overlap[later].T, out=noise)
        skipped = ~np.outer(self._heard[rows], self._heard[later])
        skipped |= self._relations.exclusive(features[rows, None], features[later])
        z, counts = np.zeros(noise.shape, dtype=np.float32), np.zeros(_BINS, dtype=np.int64)
        correlation = self._correlation[rows, later]
        _fisher(
            correlation,
            noise,
            skipped,
            self._skew[later],
            self._extra[later],
            float(scores.freedom),
            z,
            counts,
        )
        return z, counts


@kernel
def _fisher(
    correlation: np.ndarray,
    noise: np.ndarray,
    skipped: np.ndarray,
    skew: np.ndarray,
    extra: np.ndarray,
    freedom: float,
    z: np.ndarray,
    counts: np.ndarray,
) -> None:
    for j in range(len(z)):
        for k in range(j + 1, z.shape[1]):
            if not skipped[j, k]:
                r = min(max(correlation[j, k], -0.9999), 0.9999)
                variance = 1 / max(freedom / noise[j, k] - 2, 0.5) + (extra[j] + extra[k]) / 2
                tail = min(tail_factor(r, skew[j] * skew[k]), 1.0)
                z[j, k] = abs(math.log((1 + r) / (1 - r))) / 2 * math.sqrt(tail / variance)
                counts[min(int(z[j, k] * np.float32(1 / _STEP)), _BINS - 1)] += 1


def _falling_ratio(expected: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """Return `expected / observed` with neighboring bins pooled until it never rises, as Grenander did."""
    pools: list[list] = []
    for pool in map(list, zip(expected.tolist(), observed.tolist(), [1] * len(expected), strict=True)):
        while pools and (not pools[-1][1] or pool[0] * pools[-1][1] > pools[-1][0] * pool[1] > 0):
            pool = [a + b for a, b in zip(pools.pop(), pool, strict=True)]
        pools.append(pool)
    sums = np.array(pools)
    return np.minimum.accumulate(np.repeat(sums[:, 0] / sums[:, 1].clip(1), sums[:, 2].astype(int)))
