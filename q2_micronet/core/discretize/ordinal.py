"""Scores values that have only an order: measurements, variables, and presence or absence.

A value is an interval of a standard normal, cut at the feature's own quantiles. Ties, as at a detection
limit, share one wide interval, and a missing value says nothing.
"""

import math

import numpy as np
from scipy.special import ndtri

from q2_micronet.core.discretize.scores import Readings
from q2_micronet.core.runtime import Workers, kernel, row_blocks
from q2_micronet.core.study.design import Design

_EM_STEPS = 8


class OrdinalModel:
    """An ordered probit for each row of `values`. In a `composition`, the samples differ in richness."""

    def __init__(self, values: np.ndarray, composition: bool, pool: Workers) -> None:
        self._pool, self._composition = pool, composition
        self._bounds = np.concatenate(
            pool.map(lambda rows: _bounds(values[rows]), row_blocks(values)), axis=1
        )

    def read(self, design: Design, factors: np.ndarray, out: Readings) -> float:
        """Fill in the table's rows of the readings, and return its size factors' reliability."""
        basis = design.basis()
        scores, fitted = self._fit(basis)
        out.slopes[:] = 0
        for _ in range(2 if self._composition else 0):
            size = (scores + fitted).mean(axis=0)
            size -= basis @ (basis.T @ size)
            scores, fitted = self._fit(design.given(size).basis())
            out.slopes[:] = scores.var(axis=1)
        out.values[:], out.loadings[:] = scores, scores.var(axis=1)[:, None] * (fitted @ factors)
        out.noise[:] = self._composition * (1 - scores.var(axis=1)) / 2
        return 1.0

    def _fit(self, basis: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each cell's expected residual, and what `basis` predicts of it, in residual deviations."""
        scores, predicted = np.empty((2, *self._bounds.shape[1:]), dtype=np.float32)

        def fit(rows: slice) -> None:
            lower, upper = self._bounds[:, rows]
            fitted, spread = np.zeros(lower.shape), np.ones(len(lower))
            for _ in range(_EM_STEPS if basis.shape[1] > 1 else 1):
                residuals, squares = _expect(lower, upper, fitted, spread)
                change = residuals @ basis @ basis.T
                fitted += change
                spread = np.sqrt(np.maximum(squares - (change**2).mean(axis=1), 0.04))
            residuals = _expect(lower, upper, fitted, spread)[0]
            scores[rows] = (residuals - residuals @ basis @ basis.T) / spread[:, None]
            predicted[rows] = fitted / spread[:, None]

        self._pool.map(fit, row_blocks(scores))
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
