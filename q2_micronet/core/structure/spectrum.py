"""The principal components that stand above noise."""

import numpy as np
import scipy.linalg

from q2_micronet.core import constants as const


def strong_components(correlation: np.ndarray, samples: float, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Return up to `most` components (features, k), and their variances over the largest that noise gives.

    They are found by subspace iteration. The largest variance of noise is Marchenko and Pastur's.
    """
    p = len(correlation)
    count = min(most, p // 8, int(samples) // 8)
    vectors = np.random.default_rng(0).standard_normal((p, min(count + 8, p)), dtype=np.float32)
    for _ in range(5):
        vectors = scipy.linalg.qr(correlation @ vectors, mode="economic", check_finite=False)[0]
    variances, rotation = np.linalg.eigh(vectors.T @ correlation @ vectors)
    strengths = variances[::-1][:count] / (1 + np.sqrt(p / samples)) ** 2
    count = int(np.sum(strengths > const.ABOVE_NOISE))
    return vectors @ rotation[:, ::-1][:, :count], strengths[:count]


def components_of(scores: np.ndarray, most: int) -> np.ndarray:
    """Return the strong components (features, k) of standardized `scores`."""
    return strong_components(scores @ scores.T / np.float32(scores.shape[1]), scores.shape[1], most)[0]
