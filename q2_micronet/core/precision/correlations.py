"""The scores' correlations, with the directions that the scores lack filled in."""

import numpy as np

from q2_micronet.core.discretize.composition import Directions
from q2_micronet.core.runtime import Workers, blocks, row_blocks


def cross_products(scores: np.ndarray, shrinkage: np.ndarray, pool: Workers) -> np.ndarray:
    """Return the covariance (features, features) of the `scores` times their `shrinkage`, as float32."""
    p, n = scores.shape
    covariance, sides = np.empty((p, p), dtype=np.float32), blocks(p, 512)
    scale = (shrinkage / np.sqrt(n)).astype(np.float32)

    def fill(tile: tuple[slice, slice]) -> None:
        rows, columns = tile
        covariance[tile] = product = scores[rows] @ scores[columns].T * np.outer(scale[rows], scale[columns])
        covariance[columns, rows] = product.T

    pool.map(fill, [(a, b) for i, a in enumerate(sides) for b in sides[: i + 1]], "Correlations, tiles")
    np.fill_diagonal(covariance, 1)
    return covariance


def complete(
    covariance: np.ndarray, directions: Directions, weights: np.ndarray, pool: Workers
) -> tuple[np.ndarray, np.ndarray]:
    """Return the correlations that `Directions.completion` gives, and each feature's spread."""
    return _add(covariance, *directions.completion(covariance, weights), pool)


def top_up(covariance: np.ndarray, directions: Directions, pool: Workers) -> np.ndarray:
    """Return the correlations with as much of each missing direction as unrelated features would have.

    This is for plain correlations, which no sparse network describes.
    """
    basis = directions.basis
    left = ((covariance @ basis.astype(np.float32)) * basis).sum(axis=0)
    return _add(covariance, basis * np.maximum(1 - left, 0) * (directions.removed > 0), basis, pool)[0]


def _add(
    covariance: np.ndarray, left: np.ndarray, right: np.ndarray, pool: Workers
) -> tuple[np.ndarray, np.ndarray]:
    """Return the correlations of `covariance + left @ right.T`, and its spreads."""
    spread = np.sqrt(np.maximum(1 + (left * right).sum(axis=1), 1e-3))
    left, right, inverse = (array.astype(np.float32) for array in (left, right.T, 1 / spread))
    correlation = np.empty_like(covariance)

    def fill(rows: slice) -> None:
        block = np.add(np.dot(left[rows], right), covariance[rows], out=correlation[rows])
        block *= inverse
        block *= inverse[rows, None]

    pool.map(fill, row_blocks(covariance))
    return correlation, spread
