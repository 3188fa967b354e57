"""The strongest principal components of some scores."""

import numpy as np
import scipy.linalg

from q2_micronet.core.runtime import Workers, blocks

_SPARE = 8
_ITERATIONS = 5


def leading_components(scores: np.ndarray, count: int, pool: Workers) -> tuple[np.ndarray, np.ndarray]:
    """Return the `count` largest variances, and their directions (features, count), by subspace iteration."""
    p, n = scores.shape
    covariance = sum(pool.map(lambda part: scores[:, part] @ scores[:, part].T, blocks(n, 256))) / np.float32(
        n
    )
    vectors = np.random.default_rng(0).standard_normal((p, min(count + _SPARE, p, n)), dtype=np.float32)
    for _ in range(_ITERATIONS):
        vectors = scipy.linalg.qr(covariance @ vectors, mode="economic", check_finite=False)[0]
    variances, rotation = np.linalg.eigh(vectors.T @ covariance @ vectors)
    return np.maximum(variances[::-1][:count], 1e-9), vectors @ rotation[:, ::-1][:, :count]
