"""How noisy correlations really are, against those of independent normal samples."""

import numpy as np

from q2_micronet.core.runtime import Workers, blocks, kernel
from q2_micronet.core.study import Study

_FEATURES_SAMPLED = 96
# So few groups are large, and each shows its variance well enough.
_FEW_GROUPS = 10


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


def group_overlap(scores: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return the matrix of `Scores.overlaps` for taxa that vary in the same `groups` of samples.

    It gives a correlation's variance if each group's samples were shuffled, and its mean's sign drawn at
    random.
    """
    sizes = np.bincount(groups)
    starts = np.cumsum(sizes) - sizes
    ordered = scores.take(np.argsort(groups, kind="stable"), axis=1)
    several = sizes > 1
    between = (np.add.reduceat(ordered, starts, axis=1) ** 2 / sizes)[:, several]
    freedom = sizes[several] - 1
    within = (np.add.reduceat(ordered**2, starts, axis=1)[:, several] - between) / freedom
    # Lone samples say nothing of this, and count at their expected value.
    lone = np.full((len(scores), 1), np.sqrt(np.sum(~several)))
    if len(freedom) > _FEW_GROUPS:
        between, within = _steadied(between, np.ones(len(freedom))), _steadied(within, freedom)
    parts = np.hstack([between, within * np.sqrt(freedom), lone])
    return (parts / np.sqrt(scores.shape[1])).astype(np.float32)


def _steadied(variances: np.ndarray, freedom: np.ndarray) -> np.ndarray:
    """Draw each row of mean squares towards its mean, as far as normal values would scatter so by chance."""
    mean = (variances @ freedom / max(freedom.sum(), 1))[:, None]
    scatter = ((variances - mean) ** 2 @ freedom)[:, None]
    real = np.maximum(1 - 2 * len(freedom) * mean**2 / (scatter + 1e-12), 0)
    return mean + real * (variances - mean)


def missing_overlap(study: Study) -> tuple[np.ndarray, ...]:
    """Return the matrix of `Scores.overlaps` for features that were measured in the same samples, if any."""
    if not any(np.isnan(table.values).any() for table in study.tables if not table.composition):
        return ()
    measured = np.vstack([~np.isnan(table.values) for table in study.tables])
    weights = np.sqrt(measured.shape[1]) / measured.sum(axis=1, keepdims=True).clip(1)
    return (measured * weights.astype(np.float32),)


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
