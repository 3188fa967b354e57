"""Finds the third feature, or hidden factor, through which two features are associated."""

import math

import numpy as np

from q2_micronet.core import constants as const
from q2_micronet.core.regression import strongest
from q2_micronet.core.runtime import Workers, blocks, kernel


def find_mediators(
    pairs: np.ndarray, correlation: np.ndarray, loadings: np.ndarray, samples: float, pool: Workers
) -> np.ndarray:
    """Return what best explains each pair: a feature, then a column of `loadings`, or -1 for nothing.

    It must take away most of the pair's correlation, and be tied to each end given the other.
    """
    p, count = len(correlation), min(const.NOMINEES, len(correlation) - 1)
    partners = pool.map(lambda rows: strongest(correlation[rows], rows.start, count), blocks(p, 128))
    fixed = (
        np.vstack(partners),
        correlation,
        np.ascontiguousarray(loadings, dtype=np.float32),
        const.LEAST_Z**2 / max(samples - 3, 1),
    )
    return np.concatenate(
        [
            np.empty(0, dtype=np.int64),
            *pool.map(lambda part: _best(pairs[part], *fixed), blocks(len(pairs), 4096)),
        ]
    )


@kernel
def _best(
    pairs: np.ndarray, partners: np.ndarray, correlation: np.ndarray, loadings: np.ndarray, least: float
) -> np.ndarray:
    p, count = partners.shape
    mediators = np.full(len(pairs), -1)
    for pair in range(len(pairs)):
        j, k = pairs[pair, 0], pairs[pair, 1]
        r, best = correlation[j, k], const.MOST_UNMEDIATED
        for turn in range(2 * count + loadings.shape[1]):
            if turn < 2 * count:
                m = partners[pairs[pair, turn // count], turn % count]
                a, b = correlation[j, m], correlation[k, m]
            else:
                m = p + turn - 2 * count
                a, b = loadings[j, m - p], loadings[k, m - p]
            if m in (j, k):
                continue
            left = (r - a * b) / math.sqrt((1 - a * a) * (1 - b * b)) / r
            paths = min((a - r * b) ** 2 / (1 - b * b), (b - r * a) ** 2 / (1 - a * a)) / (1 - r * r)
            # A factor that explains enough is the simpler account, whatever taxa also follow it.
            if paths > least and (left < best or (m >= p > mediators[pair] and left < const.MOST_UNMEDIATED)):
                best, mediators[pair] = left, m
    return mediators
