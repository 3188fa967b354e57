"""Scores values that have only an order: measurements, variables, and presence or absence.

A value is an interval of a standard normal, cut at the feature's own quantiles. Ties, as at a detection
limit, share one wide interval, and a missing value says nothing.
"""

import math

import numpy as np
from scipy.special import ndtri

from q2_micronet.core import constants as const
from q2_micronet.core.runtime import Workers, kernel, row_blocks
from q2_micronet.core.study.design import Design


def read_ordinal(
    table: np.ndarray,
    composition: bool,
    design: Design,
    pool: Workers,
    values: np.ndarray,
    slopes: np.ndarray,
    noise: np.ndarray,
) -> None:
    """Fill in a table's readings, by an ordered probit. In a `composition`, samples differ in richness."""
    bounds = np.concatenate(pool.map(lambda rows: _bounds(table[rows]), row_blocks(table)), axis=1)
    basis = design.basis()
    scores, fitted = _fit(bounds, basis, pool)
    for _ in range(2 if composition else 0):
        size = (scores + fitted).mean(axis=0)
        size -= basis @ (basis.T @ size)
        scores, fitted = _fit(bounds, design.given(size).basis(), pool)
    values[:], slopes[:] = scores, composition * scores.var(axis=1)
    noise[:] = composition * (1 - scores.var(axis=1)) / 2


def _fit(bounds: np.ndarray, basis: np.ndarray, pool: Workers) -> tuple[np.ndarray, np.ndarray]:
    """Return each cell's expected residual, and what `basis` predicts of it, in residual deviations."""
    scores, predicted = np.empty((2, *bounds.shape[1:]), dtype=np.float32)

    def fit(rows: slice) -> None:
        lower, upper = bounds[:, rows]
        fitted, spread = np.zeros(lower.shape), np.ones(len(lower))
        for _ in range(const.EM_STEPS if basis.shape[1] > 1 else 1):
            residuals, squares = _expect(lower, upper, fitted, spread)
            change = residuals @ basis @ basis.T
            fitted += change
            spread = np.sqrt(np.maximum(squares - (change**2).mean(axis=1), 0.04))
        residuals = _expect(lower, upper, fitted, spread)[0]
        scores[rows] = (residuals - residuals @ basis @ basis.T) / spread[:, None]
        predicted[rows] = fitted / spread[:, None]

    pool.map(fit, row_blocks(scores))
    return scores, predicted


def _bounds(values: np.ndarray) -> np.ndarray:
    """Return the lower and upper bounds of each cell, (2, features, samples)."""
    shares = np.empty((2, *values.shape))
    for j, (row, ordered) in enumerate(zip(values, np.sort(values, axis=1), strict=True)):
        known = ~np.isnan(row)
        shares[:, j] = [
            np.searchsorted(ordered, row, side) / max(known.sum(), 1) for side in ("left", "right")
        ]
        shares[0, j, ~known], shares[1, j, ~known] = 0, 1
    return ndtri(shares).clip(-20, 20)


@kernel
def _expect(
    lower: np.ndarray, upper: np.ndarray, fitted: np.ndarray, spread: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean of each cell's residual within its bounds, and each row's mean squared residual."""
    p, n = lower.shape
    means, squares = np.empty((p, n)), np.zeros(p)
    for j in range(p):
        for i in range(n):
            a, b = (lower[j, i] - fitted[j, i]) / spread[j], (upper[j, i] - fitted[j, i]) / spread[j]
            mass = (math.erf(b / math.sqrt(2)) - math.erf(a / math.sqrt(2))) / 2 if b - a > 0.2 else 0.0
            if mass > 1e-8:
                at_a, at_b = math.exp(-a * a / 2), math.exp(-b * b / 2)
                mass *= math.sqrt(2 * math.pi)
                mean, square = (at_a - at_b) / mass, 1 + (a * at_a - b * at_b) / mass
            else:
                mean = (a + b) / 2 if b - a <= 0.2 else min(max(a, 0.0), b)
                square = mean * mean
            means[j, i] = mean * spread[j]
            squares[j] += square * spread[j] ** 2 / n
    return means, squares
