"""The pairs that go together, directly or not, given depth, composition and the covariates.

Dependent samples are not whitened here, since that throws away what differs between subjects. Each
correlation is kept as it is, and its standard error is widened.
"""

import math

import numpy as np
from scipy.special import log_ndtr, ndtr

from q2_micronet.core import constants as const
from q2_micronet.core.discretize.scores import Scores
from q2_micronet.core.discretize.tails import skewness, tail_factor
from q2_micronet.core.edges import Edges
from q2_micronet.core.precision.correlations import direction_variance
from q2_micronet.core.relations import PairClasses
from q2_micronet.core.runtime import Workers, blocks, kernel
from q2_micronet.core.study.limits import MAX_EDGES
from q2_micronet.errors import InputError

_STEP, _BINS = 0.02, 500
# Beyond those that pass the cut, the best of this many pairs are scored.
_SCORED_PAIRS = 100_000


class AssociationTest:
    """Fisher's z for every pair, with a false discovery rate read off their histograms.

    Each class of `PairClasses` has a histogram for each sign. Its p-values are weighted by how many of its
    pairs seem associated (Hu, Zhao and Zhou 2010), and its unrelated pairs are counted as Storey (2002) did.
    """

    def __init__(
        self, scores: Scores, correlation: np.ndarray, inflation: float, relations: PairClasses, pool: Workers
    ) -> None:
        self._scores, self._correlation, self._relations, self._pool = scores, correlation, relations, pool
        self._inflation = inflation
        self._skew, self._extra = skewness(scores.values, pool), direction_variance(scores)
        self._heard, self._tasks = scores.values.any(axis=1), blocks(len(correlation), 128)
        counts = np.sum(pool.map(lambda rows: self._cells(rows)[2], self._tasks), axis=0)
        by_sign = counts.reshape(-1, 2, _BINS)
        totals, tails = by_sign.sum(axis=(1, 2)), 2 * ndtr(-_STEP * np.arange(_BINS + 1))
        quiet = round(0.67 / _STEP)  # half of all unrelated pairs lie below it
        unrelated = np.minimum(
            (by_sign[:, :, :quiet].sum(axis=(1, 2)) + np.sqrt(totals)) / (1 - tails[quiet]), totals
        )
        unrelated = unrelated.repeat(2) / 2
        excess = np.maximum(by_sign.sum(axis=2).ravel() - unrelated - np.sqrt(unrelated), 0)
        self._weights = const.LEAST_CLASS_WEIGHT + excess / (unrelated + 10)

        expected = np.outer(unrelated, -np.diff(tails)).ravel()
        used = np.flatnonzero(expected > 0)
        order = used[np.argsort(np.outer(1 / self._weights, tails[:-1]).ravel()[used], kind="stable")]
        self._counts, (self._q, self._local, self._rank) = counts, np.ones((3, len(counts)))
        self._rank[order] = np.cumsum(counts[order])
        rates = np.cumsum(expected[order]) / np.maximum(self._rank[order], 1)
        self._q[order] = np.minimum.accumulate(rates[::-1])[::-1].clip(max=1)
        self._local[order[::-1]] = _falling_ratio(expected[order[::-1]], counts[order[::-1]]).clip(max=1)

    def count(self, max_fdr: float) -> int:
        """Return the number of pairs that pass `max_fdr`."""
        return int(self._counts[self._q <= max_fdr].sum())

    def strongest(self, max_fdr: float) -> Edges:
        """Return the pairs that pass `max_fdr`, and the best of the rest."""
        if self.count(max_fdr) > MAX_EDGES:
            raise InputError(
                f"{self.count(max_fdr):,} pairs are associated, and the limit is {MAX_EDGES:,}. Raise "
                "min_prevalence, lower max_fdr, or set `rank`."
            )
        wanted = np.append((self._q <= max_fdr) | (self._rank <= _SCORED_PAIRS), False)

        def find(rows: slice) -> tuple[np.ndarray, ...]:
            z, cells, _ = self._cells(rows)
            first, second = np.nonzero(wanted[cells])
            return first + rows.start, second + rows.start, z[first, second], cells[first, second]

        first, second, z, cells = map(np.concatenate, zip(*self._pool.map(find, self._tasks), strict=True))
        score = np.log(self._weights[cells // _BINS] / 2) - log_ndtr(-z.astype(float))
        correlation = self._correlation[first, second].astype(float).clip(-0.9999, 0.9999)
        q_value, information = self._q[cells], -0.5 * np.log1p(-(correlation**2))
        return Edges(
            first,
            second,
            correlation,
            score,
            q_value <= max_fdr,
            q_value,
            1 - self._local[cells],
            information,
        )

    def _cells(self, rows: slice) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Test `rows` against the features from their first on: return |z|, its bin or -1, and the counts."""
        scores, later, features = self._scores, slice(rows.start, None), np.arange(len(self._heard))
        correlation = self._correlation[rows, later]
        noise = np.full(correlation.shape, self._inflation / scores.effective_samples, np.float32)
        noise *= scores.noise(lambda overlap: overlap[rows] @ overlap[later].T)
        pairs = features[rows, None], features[later]
        tested = np.outer(self._heard[rows], self._heard[later]) & ~self._relations.exclusive(*pairs)
        cells = np.where(tested, self._relations.classes(*pairs), -1).astype(np.int32)
        z, counts = (
            np.zeros(noise.shape, dtype=np.float32),
            np.zeros(2 * self._relations.count * _BINS, dtype=np.int64),
        )
        _fisher(
            np.ascontiguousarray(correlation),
            noise,
            self._skew[later],
            self._extra[later],
            z,
            cells,
            counts,
        )
        return z, cells, counts


@kernel
def _fisher(
    correlation: np.ndarray,
    noise: np.ndarray,
    skew: np.ndarray,
    extra: np.ndarray,
    z: np.ndarray,
    cells: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Fill in `z`, and turn each pair's class in `cells` into its bin."""
    for j in range(len(z)):
        cells[j, : j + 1] = -1
        for k in range(j + 1, z.shape[1]):
            if cells[j, k] >= 0:
                r = min(max(correlation[j, k], -0.9999), 0.9999)
                variance = 1 / max(1 / noise[j, k] - 2, 0.5) + (extra[j] + extra[k]) / 2
                tail = tail_factor(r, max(skew[j] * skew[k] * r, 0.0) / (r + 1e-30))
                fisher = r + r**3 / 3 if abs(r) < 0.1 else math.atanh(r)
                z[j, k] = abs(fisher) * math.sqrt(tail / variance)
                cells[j, k] = (2 * cells[j, k] + (r > 0)) * _BINS + min(int(z[j, k] / _STEP), _BINS - 1)
                counts[cells[j, k]] += 1


def _falling_ratio(expected: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """Return `expected / observed` with neighboring bins pooled until it never rises, as Grenander did."""
    pools: list[list] = []
    for pool in map(list, zip(expected.tolist(), observed.tolist(), [1] * len(expected), strict=True)):
        while pools and (not pools[-1][1] or pool[0] * pools[-1][1] > pools[-1][0] * pool[1] > 0):
            pool = [a + b for a, b in zip(pools.pop(), pool, strict=True)]
        pools.append(pool)
    sums = np.array(pools).reshape(-1, 3)
    return np.minimum.accumulate(np.repeat(sums[:, 0] / sums[:, 1].clip(1), sums[:, 2].astype(int)))
