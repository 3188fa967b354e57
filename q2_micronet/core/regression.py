"""Regresses every feature on the few others that predict it best, from their correlations alone.

Row j of a precision matrix is the regression of feature j on the others. Forward selection fits each
row at the cost of the correlations, where a dense inverse would grow with the cube of the number of
features and would not exist when they outnumber the samples.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse

from q2_micronet.core import constants as const
from q2_micronet.core.runtime import Workers, blocks, kernel

_MOST_NEIGHBORS = 20


@dataclass(frozen=True)
class Regressions:
    """Each row is padded with coefficients of 0."""

    neighbors: np.ndarray  # (features, slots)
    coefficients: np.ndarray  # (features, slots)
    residual: np.ndarray  # (features,), the variance that the neighbors leave
    nominees: np.ndarray  # (features, 2 * count), the strongest by correlation and by partial correlation

    def matrix(self) -> scipy.sparse.csr_matrix:
        """Return the coefficients as (features, features)."""
        rows, slots = np.nonzero(self.coefficients)
        entries = self.coefficients[rows, slots], (rows, self.neighbors[rows, slots])
        return scipy.sparse.csr_matrix(entries, shape=(len(self.residual),) * 2)


def effect_to_noise(samples: Any) -> Any:
    """Return g, the prior variance of a true association in squared standard errors. Its ridge is 1 / g."""
    return const.LEAST_EFFECT + const.EFFECT_VARIANCE * samples


def nominees(p: int) -> int:
    """Return how many partners each of `p` features is tried with. A small table can afford more."""
    return min(max(const.NOMINEES, const.LEAST_NOMINATIONS // p), p - 1)


def regress(correlation: np.ndarray, sizes: np.ndarray, pool: Workers, count: int = 0) -> Regressions:
    """Fit each row, whose evidence counts for `sizes` samples, and nominate twice `count` partners."""
    p = len(correlation)
    neighbors = np.zeros((p, _MOST_NEIGHBORS), dtype=np.int64)
    coefficients, residual, ridge = np.zeros((p, _MOST_NEIGHBORS)), np.ones(p), 1 / effect_to_noise(sizes)
    chosen = np.empty((p, 2 * count), dtype=np.int64)
    # The evidence in nats that the best of p unrelated taxa seldom reaches.
    threshold = math.log(p) + 2

    def fit(rows: slice) -> None:
        out = (neighbors[rows], coefficients[rows], residual[rows])
        partial = _select_forward(correlation, np.arange(p)[rows], sizes[rows], ridge[rows], threshold, *out)
        if count:
            chosen[rows] = np.hstack(
                [strongest(values, rows.start, count) for values in (correlation[rows], partial)]
            )

    pool.map(fit, blocks(p, 64), "Precision matrix, blocks of features")
    return Regressions(neighbors, coefficients, residual, chosen)


def regress_on_candidates(
    correlation: np.ndarray, rows: np.ndarray, kept: np.ndarray, samples: float
) -> np.ndarray:
    """Return the chi-square of each of `kept` for each of `rows`, beside the neighbors that can compete."""
    neighbors = np.zeros((len(rows), _MOST_NEIGHBORS), dtype=np.int64)
    coefficients, sizes = np.zeros(neighbors.shape), np.full(len(rows), float(samples))
    threshold = math.log(len(correlation)) + 0.5
    _select_forward(
        correlation,
        rows,
        sizes,
        const.SEARCH_RIDGE / effect_to_noise(sizes),
        threshold,
        neighbors,
        coefficients,
        np.ones(len(rows)),
    )
    degree = np.count_nonzero(coefficients, axis=1).max()
    terms = np.column_stack([rows, np.tile(kept, (len(rows), 1)), neighbors[:, :degree]])
    used = np.ones(terms.shape, dtype=bool)
    used[:, 1:] = terms[:, 1:] != rows[:, None]
    used[:, 1 + len(kept) :] = ((coefficients != 0) & ~np.isin(neighbors, kept))[:, :degree]
    among = correlation[terms[:, :, None], terms[:, None, :]] * (used[:, :, None] & used[:, None, :])
    inverse = np.linalg.inv(among + 1e-3 * np.eye(terms.shape[1]))
    diagonal = np.einsum("jaa->ja", inverse)
    return (samples * inverse[:, 0] ** 2 / diagonal / diagonal[:, :1])[:, 1 : 1 + len(kept)]


@kernel
def strongest(values: np.ndarray, first_row: int, count: int) -> np.ndarray:
    """Return the `count` columns of largest size in each row of a block of a square matrix, but its own."""
    columns, sizes = np.zeros((len(values), count), dtype=np.int64), np.empty(count, dtype=np.float32)
    for j in range(len(values)):
        sizes[:] = -1
        for k in range(values.shape[1]):
            size = abs(values[j, k])
            if size > sizes[count - 1] and k != first_row + j:
                place = count - 1
                while place and sizes[place - 1] < size:
                    sizes[place], columns[j, place] = sizes[place - 1], columns[j, place - 1]
                    place -= 1
                sizes[place], columns[j, place] = size, k
    return columns


@kernel
def _select_forward(
    correlation: np.ndarray,
    rows: np.ndarray,
    sizes: np.ndarray,
    ridge: np.ndarray,
    threshold: float,
    neighbors: np.ndarray,
    coefficients: np.ndarray,
    residual: np.ndarray,
) -> np.ndarray:
    """Grow each row's regression by a partial Cholesky factor; return what each other taxon would add."""
    p = len(correlation)
    gains = np.empty((len(sizes), p), dtype=np.float32)
    factor = np.empty((_MOST_NEIGHBORS, p), dtype=np.float32)
    cross, variance = np.empty(p, dtype=np.float32), np.empty(p, dtype=np.float32)
    for j in range(len(sizes)):
        gain = gains[j]
        for k in range(p):
            cross[k], variance[k] = correlation[rows[j], k], 1 + ridge[j]
        variance[rows[j]] = math.inf
        least, degree = np.float32(ridge[j] / 2), 0
        while True:
            for k in range(p):
                gain[k] = cross[k] * cross[k] / max(variance[k], least)
            best = _largest(gain.view(np.int32))
            most = gain[best]
            left = 1 - most / residual[j]
            if degree == _MOST_NEIGHBORS or left < 1e-6 or -sizes[j] / 2 * math.log(left) < threshold:
                break
            pivot = np.float32(1 / math.sqrt(max(variance[best], least)))
            column, step = factor[degree], cross[best] * pivot
            for k in range(p):
                column[k] = correlation[best, k] * pivot
            for earlier in range(degree):
                weight = factor[earlier, best] * pivot
                for k in range(p):
                    column[k] -= weight * factor[earlier, k]
            column[best] = 1 / pivot
            for k in range(p):
                cross[k] -= step * column[k]
                variance[k] -= column[k] * column[k]
            variance[best] = math.inf
            neighbors[j, degree], coefficients[j, degree] = best, step
            residual[j] *= left
            degree += 1
        for a in range(degree - 1, -1, -1):
            for b in range(a + 1, degree):
                coefficients[j, a] -= factor[a, neighbors[j, b]] * coefficients[j, b]
            coefficients[j, a] /= factor[a, neighbors[j, a]]
            gain[neighbors[j, a]] = 1.0
    return gains


@kernel
def _largest(bits: np.ndarray) -> int:
    """Return the place of the largest. Floats that are not negative sort as their bits, which vectorize."""
    most = bits[0]
    for k in range(len(bits)):
        most = max(most, bits[k])
    place = 0
    while bits[place] != most:
        place += 1
    return place


def select_for_first(correlation: np.ndarray, samples: int, threshold: float) -> np.ndarray:
    """Return the rows that are selected to predict row 0, each of which adds `threshold` nats or more."""
    neighbors, coefficients = np.zeros((1, _MOST_NEIGHBORS), dtype=np.int64), np.zeros((1, _MOST_NEIGHBORS))
    first, sizes = np.zeros(1, dtype=np.int64), np.full(1, float(samples))
    ridge = 1 / effect_to_noise(sizes)
    _select_forward(correlation, first, sizes, ridge, threshold, neighbors, coefficients, np.ones(1))
    return neighbors[coefficients != 0]
