"""How noisy correlations really are, against those of independent normal samples."""

import numpy as np

from q2_micronet.core.runtime import Workers, blocks, kernel

_FEATURES_SAMPLED = 96


def some_rows(scores: np.ndarray) -> np.ndarray:
    """Return enough rows, evenly spaced and standardized, to take a mean over pairs of features."""
    sampled = scores[:: -(-len(scores) // _FEATURES_SAMPLED)]
    spread = sampled.std(axis=1)
    return sampled[spread > 1e-4] / spread[spread > 1e-4, None]


def design_effect(scores: np.ndarray, subjects: np.ndarray | None, pool: Workers) -> float:
    """Return the pairs' mean cluster-robust variance over the usual one, or 1 if that is less.

    It counts what whitening leaves: a time series' autocorrelation, and samples that are more
    variable than others in all taxa at once.
    """
    sampled = some_rows(scores)
    p, n = sampled.shape
    if p < 2:
        return 1.0
    pairs, sizes = np.column_stack(np.triu_indices(p, 1)), np.ones(n, dtype=np.int64)
    if subjects is not None:
        sampled, sizes = sampled.take(np.argsort(subjects, kind="stable"), axis=1), np.bincount(subjects)
    parts = pool.map(lambda part: _pair_effects(sampled, pairs[part], sizes), blocks(len(pairs), 1024))
    return max(float(np.concatenate(parts).mean() / (1 - sizes @ sizes / n**2)), 1.0)


def overlap_effects(scores: np.ndarray, pairs: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """Return how many times noisier each pair's correlation is because both taxa vary in the same subjects.

    This is its variance if each subject's samples were shuffled, and its mean's sign drawn at random.
    """
    sizes = np.bincount(subjects)
    starts = np.cumsum(sizes) - sizes
    ordered = scores.take(np.argsort(subjects, kind="stable"), axis=1)
    between = np.add.reduceat(ordered, starts, axis=1) ** 2 / sizes
    within = (np.add.reduceat(ordered**2, starts, axis=1) - between) / np.sqrt(np.maximum(sizes - 1, 1))
    parts = np.hstack([between, within]).astype(np.float32)
    products = [np.einsum("ej,ej->e", *parts[pairs[part].T]) for part in blocks(len(pairs), 1024)]
    return np.concatenate(products, dtype=float) / scores.shape[1]


@kernel
def _pair_effects(scores: np.ndarray, pairs: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    n = scores.shape[1]
    effects = np.empty(len(pairs))
    size_squares = 0.0
    for size in sizes:
        size_squares += size * size
    for pair in range(len(pairs)):
        first, second = scores[pairs[pair, 0]], scores[pairs[pair, 1]]
        total = weighted = squares = 0.0
        start = 0
        for size in sizes:
            subtotal = 0.0
            for i in range(start, start + size):
                subtotal += first[i] * second[i]
            total, weighted, squares = total + subtotal, weighted + size * subtotal, squares + subtotal**2
            start += size
        r = total / n
        effects[pair] = (squares - 2 * r * weighted + r * r * size_squares) / (n * (1 + r * r))
    return effects
