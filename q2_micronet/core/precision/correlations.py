"""The scores' correlations, with the directions that the scores lack filled in."""

import numpy as np

from q2_micronet.core import constants as const
from q2_micronet.core.discretize.composition import Directions
from q2_micronet.core.discretize.noise import some_rows
from q2_micronet.core.discretize.scores import Scores
from q2_micronet.core.runtime import Workers, blocks, row_blocks

_TILE = 512


def cross_products(scores: Scores, pool: Workers) -> np.ndarray:
    """Return the scores' covariance (features, features), as float32."""
    p = len(scores.values)
    covariance, sides = np.empty((p, p), dtype=np.float32), blocks(p, _TILE)

    def fill(tile: tuple[slice, slice]) -> None:
        covariance[tile] = product = _product(scores, *tile)
        covariance[tile[::-1]] = product.T

    pool.map(fill, [(a, b) for i, a in enumerate(sides) for b in sides[: i + 1]], "Correlations, tiles")
    np.fill_diagonal(covariance, 1)
    return covariance


def update(covariance: np.ndarray, before: Scores, after: Scores, rows: np.ndarray) -> None:
    """Bring `covariance` into line with scores in which some `rows` have changed."""
    covariance[rows] += _product(after, rows, slice(None)) - _product(before, rows, slice(None))
    covariance[:, rows] = covariance[rows].T
    np.fill_diagonal(covariance, 1)


def complete(
    covariance: np.ndarray, directions: Directions, weights: np.ndarray, out: np.ndarray, pool: Workers
) -> np.ndarray:
    """Fill `out` with the correlations that `Directions.completion` gives; return each feature's spread."""
    return _add(covariance, *directions.completion(covariance, weights), out, pool)


def top_up(covariance: np.ndarray, directions: Directions, pool: Workers) -> np.ndarray:
    """Return the correlations with as much of each missing direction as unrelated features would have."""
    basis, correlation = directions.basis, np.empty_like(covariance)
    left = ((covariance @ basis.astype(np.float32)) * basis).sum(axis=0)
    _add(covariance, basis * np.maximum(1 - left, 0), basis, correlation, pool)
    return correlation


def _product(scores: Scores, rows: slice | np.ndarray, columns: slice) -> np.ndarray:
    values, shrinkage = scores.values, scores.directions.shrinkage.astype(np.float32)
    return values[rows] @ values[columns].T * np.outer(shrinkage[rows] / values.shape[1], shrinkage[columns])


def _add(
    covariance: np.ndarray, left: np.ndarray, right: np.ndarray, out: np.ndarray, pool: Workers
) -> np.ndarray:
    """Fill `out` with the correlations of `covariance + left @ right.T`, and return its spreads."""
    scale = np.sqrt(np.maximum(1 + (left * right).sum(axis=1), 1e-3))
    left, right, inverse = (array.astype(np.float32) for array in (left, right.T, 1 / scale))

    def fill(rows: slice) -> None:
        block = np.add(np.dot(left[rows], right), covariance[rows], out=out[rows])
        block *= inverse
        block *= inverse[rows, None]

    pool.map(fill, row_blocks(covariance))
    return scale


def is_drawn(directions: Directions) -> bool:
    """Say whether the taxa are so few that the one missing direction is drawn many times, not fitted."""
    return (
        directions.basis.shape[1] == 1
        and np.count_nonzero(directions.basis) == len(directions.basis) <= const.FEW_TAXA
    )


def direction_variance(scores: Scores) -> np.ndarray:
    """Return the variance that the missing directions add to each feature's correlations.

    No number of samples removes it. It matters where the taxa are few and strongly related.
    """
    sampled, touched = some_rows(scores.values), np.abs(scores.directions.basis) > 1e-12
    correlations = (sampled @ sampled.T / sampled.shape[1])[np.triu_indices(len(sampled), 1)]
    related = max(float(correlations.var()) - 1 / scores.effective_samples, 0.0) if len(correlations) else 0.0
    share = touched @ (1 / touched.sum(axis=0))
    error = const.DRAWN_DIRECTION_ERROR if is_drawn(scores.directions) else const.DIRECTION_ERROR
    return error**2 * related * share + (const.LEAST_DIRECTION_ERROR * share) ** 2
