"""Stage 2: the scores' correlations, a sparse precision matrix, and the pairs worth searching.

Row j of a precision matrix is the regression of taxon j on the others. Fitting each row by forward
selection costs no more than the correlations do, where a dense inverse would grow with the cube of
the number of taxa and would not exist when they outnumber the samples.
"""

import math
from dataclasses import dataclass

import numpy as np
import scipy.sparse

from q2_micronet.core.discretize import Scores
from q2_micronet.core.discretize.composition import Direction
from q2_micronet.core.mmia.neighborhoods import ridge_for
from q2_micronet.core.precision.few_taxa import draw_directions
from q2_micronet.core.runtime import Workers, blocks, kernel, row_blocks

# Rounds in which the network so far fills in the size factor's direction.
_ROUNDS = 3
_MOST_NEIGHBORS = 20
# Each taxon nominates this many partners by correlation, and as many by partial correlation.
_NOMINEES = 25
# A small table can afford more: this many in all.
_LEAST_NOMINATIONS = 3_000
_CHAINS = 2
_TILE = 512
_BLOCK = 64


@dataclass(frozen=True)
class Precision:
    """A first, greedy reading of the network."""

    covariance: np.ndarray  # (features, features), float32, of the scores as they are
    correlation: np.ndarray  # the same with the size factor's direction filled in
    precision_slopes: np.ndarray  # what it was filled in from: see `Direction.completion`
    coefficients: scipy.sparse.csr_matrix  # row j regresses taxon j on its neighbors
    candidates: np.ndarray  # (pairs, 2), each pair once with its lower feature first


def fit_precision(scores: Scores, pool: Workers) -> Precision:
    """Alternate between the taxa's regressions and the direction that the size factor hides."""
    p, slopes = len(scores.values), scores.direction.slopes
    covariance, sides = np.empty((p, p), dtype=np.float32), blocks(p, _TILE)
    tiles = [(a, b) for i, a in enumerate(sides) for b in sides[: i + 1]]
    pool.map(lambda tile: _correlate(scores, *tile, covariance), tiles, "Correlations, tiles")
    np.fill_diagonal(covariance, 1)

    precision_slopes = slopes
    for _ in range(_ROUNDS):
        correlation, scale = _complete(covariance, scores.direction, precision_slopes, pool)
        coefficients, residual, _nominees = _regress(correlation, scores.sizes, 0, pool)
        scaled = slopes / scale[:, None]
        precision_slopes = (scaled - coefficients @ scaled) / (residual * scale)[:, None]
    return _nominate(scores, covariance, precision_slopes, pool)


def refit_precision(precision: Precision, scores: Scores, changed: np.ndarray, pool: Workers) -> Precision:
    """Bring `precision`, which is used up, into line with `scores` whose `changed` rows are new."""
    _correlate(scores, changed, slice(None), precision.covariance)
    np.fill_diagonal(precision.covariance, 1)
    return _nominate(scores, precision.covariance, precision.precision_slopes, pool)


def completions(
    scores: Scores, precision: Precision, rng: np.random.Generator, pool: Workers
) -> list[np.ndarray]:
    """Return the correlation matrix that each chain of the search is to use."""
    direction, covariance = scores.direction, precision.covariance
    if not direction.composition.is_drawn():
        return [precision.correlation] * _CHAINS
    draws = draw_directions(covariance, direction.slopes, max(scores.sizes[0], 2 * len(covariance)), rng)
    return [_complete(covariance, direction, draw, pool)[0] for draw in draws]


def _correlate(scores: Scores, rows: slice | np.ndarray, columns: slice, covariance: np.ndarray) -> None:
    """Fill in the scores' mean cross-products, each taxon's shrunk as far as it is not trusted."""
    values, trust = scores.values, scores.direction.trust.astype(np.float32)
    product = values[rows] @ values[columns].T * np.outer(trust[rows] / values.shape[1], trust[columns])
    covariance[rows, columns], covariance[columns, rows] = product, product.T


def _complete(
    covariance: np.ndarray, direction: Direction, precision_slopes: np.ndarray, pool: Workers
) -> tuple[np.ndarray, np.ndarray]:
    """Return the correlations with the size factor's direction filled in, and each taxon's new spread."""
    left, right = direction.completion(covariance, precision_slopes)
    scale = np.sqrt(np.maximum(1 + (left * right).sum(axis=1), 1e-3))
    left, right, inverse = (array.astype(np.float32) for array in (left, right.T, 1 / scale))
    correlation = np.empty_like(covariance)

    def fill(rows: slice) -> None:
        block = np.add(left[rows] @ right, covariance[rows], out=correlation[rows])
        block *= inverse
        block *= inverse[rows, None]

    pool.map(fill, row_blocks(covariance))
    return correlation, scale


def _nominate(
    scores: Scores, covariance: np.ndarray, precision_slopes: np.ndarray, pool: Workers
) -> Precision:
    p = len(covariance)
    correlation, _scale = _complete(covariance, scores.direction, precision_slopes, pool)
    count = min(max(_NOMINEES, _LEAST_NOMINATIONS // p), p - 1)
    coefficients, _residual, nominees = _regress(correlation, scores.sizes, count, pool)
    rows = np.arange(p)[:, None]
    keys = np.unique(np.minimum(rows, nominees) * p + np.maximum(rows, nominees))
    return Precision(
        covariance, correlation, precision_slopes, coefficients, np.column_stack(np.divmod(keys, p))
    )


def _regress(
    correlation: np.ndarray, sizes: np.ndarray, count: int, pool: Workers
) -> tuple[scipy.sparse.csr_matrix, np.ndarray, np.ndarray]:
    """Return every taxon's coefficients, its residual variance, and its 2 * `count` nominees."""
    p = len(correlation)
    neighbors = np.zeros((p, _MOST_NEIGHBORS), dtype=np.int64)
    coefficients, residual, ridge = np.zeros((p, _MOST_NEIGHBORS)), np.ones(p), ridge_for(sizes)
    nominees = np.empty((p, 2 * count), dtype=np.int64)
    # The evidence in nats that the best of p unrelated taxa seldom reaches.
    threshold = math.log(p) + 2

    def fit(rows: slice) -> None:
        out = (neighbors[rows], coefficients[rows], residual[rows])
        partial = _select_forward(correlation, rows.start, sizes[rows], ridge[rows], threshold, *out)
        if count:
            strengths = np.stack([np.abs(correlation[rows]), partial], axis=1)
            strengths[np.arange(len(partial)), :, np.arange(p)[rows]] = -1
            nominees[rows] = np.argpartition(strengths, -count)[:, :, -count:].reshape(-1, 2 * count)

    pool.map(fit, blocks(p, _BLOCK), "Precision matrix, blocks of features")
    rows, slots = np.nonzero(coefficients)
    matrix = scipy.sparse.csr_matrix(
        (coefficients[rows, slots], (rows, neighbors[rows, slots])), shape=(p, p)
    )
    return matrix, residual, nominees


@kernel
def _select_forward(
    correlation: np.ndarray,
    first_row: int,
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
            cross[k], variance[k] = correlation[first_row + j, k], 1 + ridge[j]
        variance[first_row + j] = math.inf
        least, degree = np.float32(ridge[j] / 2), 0
        while True:
            for k in range(p):
                gain[k] = cross[k] * cross[k] / max(variance[k], least)
            best, most = 0, gain[0]
            for k in range(p):
                if gain[k] > most:
                    best, most = k, gain[k]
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
