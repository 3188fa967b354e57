"""The evidence that correlations differ between groups, for many arrangements at once.

To first order, a correlation is a sum of its samples' influences, whatever group they are put in. A
difference between groups is then a contrast of the influences, and all arrangements are one matrix product.
Evidence is a Bayes factor, so that of a set of pairs is a mean. Its priors bear only on the test's power.
"""

import math
from dataclasses import dataclass

import numpy as np
import scipy.sparse
from scipy.special import expit

from q2_micronet.core.regression import regress
from q2_micronet.core.runtime import Workers, blocks, kernel

_SIGNAL = 0.85  # the share of a changed pair's squared z-score that is not noise
_MOST_SQUARE = 150
_TYPICAL_DEGREE = 6
_UNLINKED_CHANGES = 0.2  # the share of the changes that show no association in all samples together
_CHANGES_A_FEATURE = 0.25
# Squared z-scores of variance v that are capped at 4 have a mean near 0.921 v^0.8.
_CAP, _CAPPED_MEAN, _CAPPED_POWER = 4, 0.921, 0.8
_STEADYING_PAIRS, _MOST_INFLATION = 30, 2.0
_PAIRS_A_BLOCK, _ROWS_A_BLOCK, _TASKS = 5_000, 100, 16


@dataclass(frozen=True)
class PairScan:
    """The pairs' evidence. The last axis is the arrangements, of which the first is the study's own."""

    own: np.ndarray  # (pairs,), the study's evidence
    as_large: np.ndarray  # (pairs,), how many of the other arrangements have as much
    by_chance: np.ndarray  # their evidence of any pair, where it is above `least_evidence`
    features: np.ndarray  # (features, arrangements), the mean over a feature's pairs
    total: np.ndarray  # (arrangements,), the log likelihood ratio of a network with some pairs changed
    inflation: np.ndarray  # (arrangements, contrasts), the variance of most pairs' z-scores


def least_evidence(n_pairs: int) -> float:
    """Return the evidence that chance gives to many of so many pairs."""
    return max(n_pairs / 500, 1)


class Correlations:
    """The plain or `partial` correlations of `scores` (features, samples).

    For partial ones, each feature is regressed once on its neighbors in all samples. The correlation of two
    residuals in a group then moves with that pair's partial correlation and, to first order, no other's.
    """

    def __init__(
        self, scores: np.ndarray, units: np.ndarray, weights: np.ndarray, partial: bool, pool: Workers
    ) -> None:
        p, self._units, self._pool = len(scores), units, pool
        rows, _ = _unit_rows(scores * np.sqrt(weights, dtype=np.float32))
        self._plain, self._removed = rows @ rows.T, np.zeros((p, p), dtype=np.float32)
        if partial:
            coefficients = regress(self._plain, np.full(p, weights.sum()), pool).matrix().astype(np.float32)
            rows, spread = _unit_rows(rows - coefficients @ rows)
            # Regressing on each other takes a pair's association out of its residuals twice over.
            removed = coefficients.toarray() * spread.T / spread
            self._plain, self._removed = rows @ rows.T, removed + removed.T
        self._values = np.ascontiguousarray(rows)
        self._halves = self._values**2 / 2
        self._to_units = scipy.sparse.csr_matrix(
            (np.ones(len(units), np.float32), (units, range(len(units))))
        )
        pooled = (self._plain + self._removed) * (1 - np.eye(p, dtype=np.float32))
        odds = _TYPICAL_DEGREE / p * math.sqrt(1 - _SIGNAL)
        linked = expit(pooled**2 * np.float32(_SIGNAL * weights.sum() / 2) + np.float32(math.log(odds)))
        self.ends, self._links = np.tril_indices(p, -1), pooled * linked
        linked = linked[self.ends]
        self._prior = _UNLINKED_CHANGES + (1 - _UNLINKED_CHANGES) * linked / linked.mean()

    def within(self, samples: np.ndarray) -> np.ndarray:
        """Return the matrix of some of the samples."""
        rows, _ = _unit_rows(self._values[:, samples])
        return (rows @ rows.T + self._removed).clip(-1, 1)

    def on_strength(self, among: np.ndarray | bool = True) -> np.ndarray:
        """Return (features, units), the influences on how strong each feature's links `among` others are."""
        links = self._links * among
        scale = links * self._plain
        spread = self._halves * scale.sum(axis=1, keepdims=True) + scale @ self._halves
        return self._by_unit(self._values * (links @ self._values) - spread)

    def on_pairs(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return (pairs, units), the influences on the correlations."""
        return self._by_unit(_influences(self._values, self._plain, first, second))

    def scan(
        self, contrasts: np.ndarray, extra_variance: float, known_inflation: np.ndarray | None = None
    ) -> PairScan:
        """Weigh every pair in every arrangement.

        Covariates, heavy tails and dependence that nobody saw widen all pairs' z-scores alike, and more in
        the true groups than in permuted ones. So each arrangement's are scaled by their own spread, and
        the study's have the share `extra_variance` more variance.
        """
        p, n_pairs, count = len(self._values), len(self._prior), len(contrasts)
        n_blocks = -(-n_pairs // _PAIRS_A_BLOCK)
        own, as_large = np.zeros(n_pairs, dtype=np.float32), np.zeros(n_pairs, dtype=np.int32)

        def weigh(task: int) -> tuple:
            features, total, inflation = np.zeros((p, count)), np.zeros(count), np.zeros(contrasts.shape[:2])
            by_chance = [own[:0]]
            for block in range(task, n_blocks, _TASKS):
                pairs = slice(block, None, n_blocks)  # spread out, so that each block is like the whole
                ends = np.array([end[pairs] for end in self.ends])
                influences = self.on_pairs(*ends)
                squares, size = influences**2, len(influences)
                heard = np.count_nonzero(squares.any(axis=1))
                touching = scipy.sparse.csc_matrix(
                    (np.ones(2 * size, np.float32), ends.T.ravel(), np.arange(0, 2 * size + 1, 2)), (p, size)
                )
                for rows in (
                    slice(0, 1),
                    *(slice(b.start + 1, b.stop + 1) for b in blocks(count - 1, _ROWS_A_BLOCK)),
                ):
                    z2 = squared_z(influences, contrasts[rows], squares)
                    if known_inflation is None:
                        spread = _inflation(z2, int(heard)) * (1 if rows.start else 1 + extra_variance)
                    else:
                        spread = known_inflation[rows]
                    evidence = bayes_factor(z2, spread) * self._prior[pairs, None]
                    inflation[rows] += spread / n_blocks
                    features[:, rows] += touching @ evidence / (p - 1)
                    total[rows] += np.log(1 + evidence * np.float32(_CHANGES_A_FEATURE / p)).sum(0, float)
                    if rows.start:
                        as_large[pairs] += np.count_nonzero(evidence >= lowered(own[pairs, None]), axis=1)
                        by_chance.append(evidence[evidence > least_evidence(n_pairs)])
                    else:
                        own[pairs] = evidence[:, 0]
            return np.concatenate(by_chance), features, total, inflation

        by_chance, *sums = zip(
            *self._pool.map(weigh, range(min(n_blocks, _TASKS)), "Permutations, blocks of pairs"), strict=True
        )
        return PairScan(own, as_large, np.concatenate(by_chance), *(np.sum(parts, axis=0) for parts in sums))

    def _by_unit(self, influences: np.ndarray) -> np.ndarray:
        if self._to_units.shape[0] == len(self._units):
            return influences.take(self._to_units.indices, axis=1)
        return (self._to_units @ influences.T).T


def squared_z(influences: np.ndarray, contrasts: np.ndarray, squares: np.ndarray | None = None) -> np.ndarray:
    """Return (statistics, arrangements, contrasts). Each arrangement's variance comes from its own groups."""
    flat = contrasts.reshape(-1, contrasts.shape[2]).T
    variance = (influences**2 if squares is None else squares) @ flat**2
    return (np.square(influences @ flat) / (variance + np.float32(1e-14))).reshape(
        len(influences), *contrasts.shape[:2]
    )


def bayes_factor(z2: np.ndarray, inflation: np.ndarray) -> np.ndarray:
    """Return (statistics, arrangements), for a change along any one of the contrasts."""
    factors = np.exp(np.minimum(z2 / inflation, _MOST_SQUARE) * (_SIGNAL / 2))
    return factors.sum(axis=2) * (math.sqrt(1 - _SIGNAL) / z2.shape[2])


def lowered(evidence: np.ndarray) -> np.ndarray:
    """Return what counts as equal evidence, since equal arrangements may differ by rounding."""
    return evidence - 1e-3 * np.abs(evidence)


def _inflation(z2: np.ndarray, n_pairs: int) -> np.ndarray:
    spread = (np.minimum(z2, _CAP).sum(axis=0) / _CAPPED_MEAN + _STEADYING_PAIRS) / (
        n_pairs + _STEADYING_PAIRS
    )
    return (spread ** (1 / _CAPPED_POWER)).clip(1 / _MOST_INFLATION, _MOST_INFLATION)


def _unit_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    lengths = np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), np.float32(1e-3))
    return rows / lengths, lengths


@kernel
def _influences(
    values: np.ndarray, correlation: np.ndarray, first: np.ndarray, second: np.ndarray
) -> np.ndarray:
    """Return each sample's influence on each pair's correlation."""
    out = np.empty((len(first), values.shape[1]), dtype=np.float32)
    for pair in range(len(first)):
        one, other, row = values[first[pair]], values[second[pair]], out[pair]
        half = correlation[first[pair], second[pair]] / np.float32(2)
        for i in range(len(row)):
            row[i] = one[i] * other[i] - half * (one[i] * one[i] + other[i] * other[i])
    return out
