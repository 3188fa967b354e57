"""The pairs that go together, directly or not, given depth, composition and the covariates.

Dependent samples are not whitened here, since that throws away what differs between subjects. Each
correlation is kept as it is, and its standard error follows how its two features vary among and within them.
"""

import math

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import log_ndtr, ndtr

from q2_micronet.core import constants as const
from q2_micronet.core.edges import Edges
from q2_micronet.core.precision.errors import Errors
from q2_micronet.core.relations import KINSHIPS, PairClasses
from q2_micronet.core.runtime import Workers, blocks, kernel
from q2_micronet.core.study.limits import MAX_EDGES
from q2_micronet.core.tails import tail_factor
from q2_micronet.errors import InputError

# Histograms of |z| up to 10.
_BINS = 500


class AssociationTest:
    """Fisher's z for every pair, with a false discovery rate for each family read off their histograms.

    Each class of `PairClasses` has a histogram for each sign. Its p-values are weighted by how many of its
    pairs seem associated (Hu, Zhao and Zhou 2010), and its unrelated pairs are counted as Storey (2002) did.
    """

    def __init__(
        self, correlation: np.ndarray, errors: Errors, relations: PairClasses, pool: Workers
    ) -> None:
        self._correlation, self._errors, self._relations, self._pool = correlation, errors, relations, pool
        self._tasks = blocks(len(correlation), 128)
        self._counts = np.sum(pool.map(lambda rows: self._cells(rows)[2], self._tasks), axis=0)
        by_sign = self._counts.reshape(-1, 2, _BINS)
        totals, tails = by_sign.sum(axis=(1, 2)), 2 * ndtr(-np.linspace(0, 10, _BINS + 1))
        quiet = np.argmax(tails < 0.5)
        unrelated = (by_sign[:, :, :quiet].sum(axis=(1, 2)) + np.sqrt(totals)) / (1 - tails[quiet])
        unrelated = np.minimum(unrelated, totals).repeat(2) / 2
        excess = np.maximum(by_sign.sum(axis=2).ravel() - unrelated - np.sqrt(unrelated), 0)
        self._weights = const.LEAST_CLASS_WEIGHT + excess / (unrelated + 10)

        expected = np.outer(unrelated, -np.diff(tails)).ravel()
        weighted, used = np.outer(1 / self._weights, tails[:-1]).ravel(), np.flatnonzero(expected > 0)
        self._q, self._local, self._rank = np.ones((3, len(expected)))
        families = used // (2 * KINSHIPS * _BINS)
        for cells in np.split(used, np.flatnonzero(np.diff(families)) + 1):
            order = cells[np.argsort(weighted[cells], kind="stable")]
            counts = self._counts[order]
            self._rank[order] = np.cumsum(counts)
            rates = np.cumsum(expected[order]) / np.maximum(self._rank[order], 1)
            self._q[order] = np.minimum.accumulate(rates[::-1])[::-1].clip(max=1)
            # Grenander's estimate of the density of the p-values.
            density = isotonic_regression(
                counts / expected[order], weights=expected[order], increasing=False
            ).x
            self._local[order] = 1 / density.clip(1)

    def count(self, max_fdr: float) -> int:
        """Return the number of pairs that pass `max_fdr`."""
        return int(self._counts[self._q <= max_fdr].sum())

    def strongest(self, max_fdr: float) -> Edges:
        """Return the pairs that pass `max_fdr`, and the best 100,000 of each family."""
        if self.count(max_fdr) > MAX_EDGES:
            raise InputError(
                f"{self.count(max_fdr):,} pairs are associated, and the limit is {MAX_EDGES:,}. Raise "
                "min_prevalence, lower max_fdr, or set `rank`."
            )
        wanted = np.append((self._q <= max_fdr) | (self._rank <= 100_000), False)

        def find(rows: slice) -> tuple[np.ndarray, ...]:
            z, cells, _ = self._cells(rows)
            first, second = np.nonzero(wanted[cells])
            return first + rows.start, second + rows.start, z[first, second], cells[first, second]

        first, second, z, cells = map(np.concatenate, zip(*self._pool.map(find, self._tasks), strict=True))
        score = np.log(self._weights[cells // _BINS] / 2) - log_ndtr(-z.astype(float))
        weight = self._correlation[first, second].astype(float).clip(-0.9999, 0.9999)
        q_value, information = self._q[cells], -0.5 * np.log1p(-(weight**2))
        return Edges(
            first, second, weight, score, q_value <= max_fdr, q_value, 1 - self._local[cells], information
        )

    def _cells(self, rows: slice) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Test `rows` against the features from their first on: return |z|, its bin or -1, and the counts."""
        later, varying = slice(rows.start, None), self._errors.varying()
        pairs = np.arange(len(varying))[rows, None], np.arange(len(varying))[later]
        tested = np.outer(varying[rows], varying[later]) & ~self._relations.exclusive(*pairs)
        cells = np.where(tested, self._relations.classes(*pairs), -1).astype(np.int32)
        z, counts = np.zeros(cells.shape, np.float32), np.zeros(2 * self._relations.count * _BINS, np.int64)
        correlation, variance = self._correlation[rows, later].copy(), self._errors.of_block(rows, later)
        _fisher(correlation, variance, self._errors.skew[later], z, cells, counts)
        return z, cells, counts


@kernel
def _fisher(
    correlation: np.ndarray,
    variance: np.ndarray,
    skew: np.ndarray,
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
                tail = tail_factor(r, max(skew[j] * skew[k] * r, 0.0) / (r + 1e-30))
                fisher = r + r**3 / 3 if abs(r) < 0.1 else math.atanh(r)
                z[j, k] = abs(fisher) * math.sqrt(tail * max(1 / variance[j, k] - 2, 0.5))
                cells[j, k] = (2 * cells[j, k] + (r > 0)) * _BINS + min(int(z[j, k] * _BINS / 10), _BINS - 1)
                counts[cells[j, k]] += 1
