"""The strongest principal components of some scores."""

import numpy as np
import scipy.linalg

_SPARE = 8
_ITERATIONS = 5


def leading_components(scores: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the `count` largest variances, and their directions (features, count), by subspace iteration."""
    width = min(count + _SPARE, *scores.shape)
    vectors = np.random.default_rng(0).standard_normal((len(scores), width), dtype=np.float32)
    for _ in range(_ITERATIONS):
        vectors = scipy.linalg.qr(scores @ (scores.T @ vectors), mode="economic", check_finite=False)[0]
    projected = vectors.T @ scores
    variances, rotation = np.linalg.eigh(projected @ projected.T / scores.shape[1])
    return np.maximum(variances[::-1][:count], 1e-9), vectors @ rotation[:, ::-1][:, :count]
