"""How much correlations differ between groups, and what evidence that is.

To first order, a correlation is a sum of its samples' influences, whatever group they are put in. A
difference between groups is then linear in one matrix: the samples' products, weighted by a contrast.
Evidence is a Bayes factor, so that of a set of pairs is a mean. Its priors bear only on the test's power.
"""

import functools
import math

import numpy as np
import scipy.sparse
from scipy.special import expit

from q2_micronet.core.regression import regress
from q2_micronet.core.runtime import Workers, fast_kernel

_SIGNAL = 0.85  # the share of a changed pair's squared z-score that is not noise
_MOST_SQUARE = 150
_TYPICAL_DEGREE = 6
_UNLINKED_CHANGES = 0.2  # the share of the changes that show no association in all samples together
# Squared z-scores of variance v that are capped at 4 have a mean near 0.921 v^0.8.
_CAP, _CAPPED_MEAN, _CAPPED_POWER = 4, 0.921, 0.8
_STEADYING_PAIRS, _MOST_INFLATION = 30, 2.0


class Correlations:
    """The plain or `partial` correlations of `scores` (features, samples), worth `samples` independent ones.

    For partial ones, each feature is regressed once on its neighbors in all samples. The correlation of two
    residuals in a group then moves with that pair's partial correlation and, to first order, no other's.
    """

    def __init__(self, scores: np.ndarray, samples: float, partial: bool, pool: Workers) -> None:
        p, self._pool = len(scores), pool
        rows = scores / (lengths := _lengths(scores))
        slopes = scipy.sparse.csr_matrix((p, p), dtype=np.float32)
        if partial:
            slopes = regress(rows @ rows.T, np.full(p, samples), pool).matrix().astype(np.float32)
        spread = _lengths(rows := rows - slopes @ rows)
        transform = (scipy.sparse.identity(p, np.float32) - slopes).multiply(1 / spread / lengths.T).tocsr()
        entries = transform.tocoo()  # unsigned indexes need no test for a negative one
        self._transform = transform.indptr, *np.array(entries.coords, np.uint32), entries.data
        self._rows, self._slopes = rows / spread, slopes.toarray() * spread.T / spread
        self._pooled = self._rows @ self._rows.T
        pooled = self.within(slice(None)) * (1 - np.eye(p, dtype=np.float32))
        odds = _TYPICAL_DEGREE / max(p, 1) * math.sqrt(1 - _SIGNAL)
        linked = expit(pooled**2 * np.float32(_SIGNAL * samples / 2) + np.float32(math.log(odds)))
        self.linked, self.links = linked, pooled * linked
        self.prior = _UNLINKED_CHANGES + (1 - _UNLINKED_CHANGES) * linked * linked.size / linked.sum()
        np.fill_diagonal(self.prior, 0)

    def within(self, samples: np.ndarray | slice) -> np.ndarray:
        """Return the matrix of some of the samples. Two residuals get back what they took from each other."""
        products, slopes = self._rows[:, samples] @ self._rows[:, samples].T, self._slopes
        own = products.diagonal()
        variance = (own[:, None] + 2 * slopes * products + slopes**2 * own).clip(1e-12)
        shared = products * (1 + slopes * slopes.T) + slopes * own + (slopes * own).T
        return (shared / np.sqrt(variance * variance.T)).clip(-1, 1)

    def shift(self, products: np.ndarray) -> np.ndarray:
        """Return the summed influences on each pair, from the scores' `products` for each contrast."""
        return _shift(products, *self._transform, self._pooled)

    def variances(self, units: np.ndarray, squares: np.ndarray) -> np.ndarray:
        """Return (contrasts, features, features) for contrasts of the `units` with these `squares`."""
        columns, p = self._rows.T.copy(), len(self._rows)
        lower = np.zeros((len(squares), p, p), dtype=np.float32)

        def fill(j: int) -> None:
            lower[:, j, :j] = squares @ _squared_influences(columns, self._pooled[j, :j], units)

        self._pool.map(fill, range(p))
        return lower + lower.swapaxes(1, 2)

    def influences(self, links: np.ndarray) -> np.ndarray:
        """Return (features, samples), the influences on each feature's correlations summed by `links`."""
        scale, halves = links * self._pooled, self._rows**2 / 2
        return self._rows * (links @ self._rows) - halves * scale.sum(axis=1, keepdims=True) - scale @ halves


def inflation(z2: np.ndarray) -> np.ndarray:
    """Return for each contrast the variance of most pairs' z-scores, from their squares.

    Covariates, heavy tails and dependence that nobody saw widen all of them alike, and more in the true
    groups than in permuted ones. So each arrangement's are scaled by their own spread.
    """
    capped, heard = np.array([capped_sums(own, _CAP, np.ones((1, len(own)), np.float32)) for own in z2]).T / 2
    spread = (capped / _CAPPED_MEAN + _STEADYING_PAIRS) / (heard + _STEADYING_PAIRS)
    return (spread ** (1 / _CAPPED_POWER)).clip(1 / _MOST_INFLATION, _MOST_INFLATION).astype(np.float32)


def bayes_factor(z2: np.ndarray) -> np.ndarray:
    """Return the evidence for a change along any one of the contrasts, which are the first axis."""
    factors = np.minimum(z2, _MOST_SQUARE) * (_SIGNAL / 2) + math.log(math.sqrt(1 - _SIGNAL) / len(z2))
    return functools.reduce(np.add, np.exp(factors, out=factors))


def least_evidence(n_pairs: int) -> float:
    """Return the evidence that chance gives to many of so many pairs."""
    return max(n_pairs / 500, 1)


def lowered(evidence: np.ndarray) -> np.ndarray:
    """Return what counts as equal evidence, since equal arrangements may differ by rounding."""
    return evidence - 1e-3 * np.abs(evidence)


def _lengths(rows: np.ndarray) -> np.ndarray:
    return np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), np.float32(1e-3))


@fast_kernel
def capped_sums(z2: np.ndarray, cap: int, weights: np.ndarray) -> tuple[float, float]:
    """Return the weighted sum of the capped squares, and the weight of those above 0. Weights repeat."""
    total = heard = 0.0
    for j in range(len(z2)):
        row, weight, own, own_heard = z2[j], weights[j % len(weights)], np.float32(0), np.float32(0)
        for k in range(len(row)):
            own += weight[k] * min(row[k], np.float32(cap))
            own_heard += weight[k] if row[k] > 0 else np.float32(0)
        total, heard = total + float(own), heard + float(own_heard)
    return total, heard


@fast_kernel
def _shift(
    products: np.ndarray,
    starts: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    entries: np.ndarray,
    pooled: np.ndarray,
) -> np.ndarray:
    """Apply a sparse matrix to both sides of the `products`, and take off what their diagonal explains."""
    p, shifts = len(pooled), np.zeros_like(products)
    for c in range(len(products)):
        for j in range(p):
            left, row = np.zeros(p, dtype=np.float32), shifts[c, j]
            for e in range(starts[j], starts[j + 1]):
                for k in range(p):
                    left[k] += entries[e] * products[c, columns[e], k]
            for e in range(len(entries)):
                row[rows[e]] += entries[e] * left[columns[e]]
        halves = np.diag(shifts[c]) / np.float32(2)
        for j in range(p):
            for k in range(p):
                shifts[c, j, k] -= pooled[j, k] * (halves[j] + halves[k])
    return shifts


@fast_kernel
def _squared_influences(columns: np.ndarray, pooled: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Return (units, j) for the correlations `pooled` of feature j with each of those before it."""
    j = len(pooled)
    influences = np.zeros((units.max() + 1, j), dtype=np.float32)
    for i in range(len(units)):
        one, others, row = columns[i, j], columns[i], influences[units[i]]
        for k in range(j):
            row[k] += one * others[k] - pooled[k] * (one * one + others[k] * others[k]) * np.float32(0.5)
    influences *= influences
    return influences
