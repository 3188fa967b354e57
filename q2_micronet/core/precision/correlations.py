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
    tiles = [(a, b) for i, a in enumerate(sides) for b in sides[: i + 1]]
    pool.map(lambda tile: fill_in(covariance, scores, *tile), tiles, "Correlations, tiles")
    np.fill_diagonal(covariance, 1)
    return covariance


def fill_in(covariance: np.ndarray, scores: Scores, rows: slice | np.ndarray, columns: slice) -> None:
    """Fill in some of `cross_products`, on both sides of the diagonal."""
    values, shrinkage = scores.values, scores.directions.shrinkage.astype(np.float32)
    product = (
        values[rows] @ values[columns].T * np.outer(shrinkage[rows] / values.shape[1], shrinkage[columns])
    )
    covariance[rows, columns], covariance[columns, rows] = product, product.T


def complete(
    covariance: np.ndarray, directions: Directions, weights: np.ndarray, pool: Workers
) -> tuple[np.ndarray, np.ndarray]:
    """Return the correlations that `Directions.completion` gives, and each feature's new spread."""
    return _add(covariance, *directions.completion(covariance, weights), pool)


def top_up(covariance: np.ndarray, directions: Directions, pool: Workers) -> np.ndarray:
    """Return the correlations with as much of each missing direction as unrelated features would have."""
    basis = directions.basis
    left = ((covariance @ basis.astype(np.float32)) * basis).sum(axis=0)
    return _add(covariance, basis * np.maximum(1 - left, 0), basis, pool)[0]


def _add(
    covariance: np.ndarray, left: np.ndarray, right: np.ndarray, pool: Workers
) -> tuple[np.ndarray, np.ndarray]:
    """Return the correlations and the spreads of `covariance + left @ right.T`."""
    scale = np.sqrt(np.maximum(1 + (left * right).sum(axis=1), 1e-3))
    left, right, inverse = (array.astype(np.float32) for array in (left, right.T, 1 / scale))
    correlation = np.empty_like(covariance)

    def fill(rows: slice) -> None:
        block = np.add(left[rows] @ right, covariance[rows], out=correlation[rows])
        block *= inverse
        block *= inverse[rows, None]

    pool.map(fill, row_blocks(covariance))
    return correlation, scale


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
