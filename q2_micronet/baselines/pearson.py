"""Pearson's correlation of relative abundances, with Benjamini–Hochberg on the t-test."""

import math

import numpy as np
import scipy.special

from q2_micronet.core.correlation import correlate, standardize
from q2_micronet.core.edges import DEFAULT_FDR, Edges, benjamini_hochberg, cut_for
from q2_micronet.core.runtime import Workers, blocks
from q2_micronet.core.study.limits import MAX_EDGES, MAX_FEATURES_WITH_ALL_PAIRS
from q2_micronet.core.study.table import PreparedTable
from q2_micronet.errors import InputError

_PAIRS_A_TASK = 100_000
_ROWS_A_TASK = 256


def estimate(table: PreparedTable, rng: np.random.Generator, pool: Workers, **cuts: float) -> Edges:
    """Score every pair by its absolute correlation."""
    return correlation_edges(table.values / table.totals, pool, **cuts)


def correlation_edges(
    values: np.ndarray, pool: Workers, max_fdr: float = DEFAULT_FDR, min_correlation: float = 0.0
) -> Edges:
    """Correlate the rows of `values`, and select the pairs that pass both cuts.

    Of many features only the likely pairs are listed, unless `max_fdr` is 1.
    """
    n_features, n_samples = values.shape
    n_pairs, half, cut = math.comb(n_features, 2), (n_samples - 2) / 2, cut_for(max_fdr)
    if n_features <= MAX_FEATURES_WITH_ALL_PAIRS or max_fdr == 1:
        source, target = np.triu_indices(n_features, 1)
        weight = correlate(values)[source, target]
    else:
        source, target, weight = _likely_pairs(standardize(values), half, cut, min_correlation, pool)

    def t_test(pairs: slice) -> np.ndarray:
        return scipy.special.betainc(half, 0.5, 1 - weight[pairs] ** 2)

    p_value = np.concatenate([[], *pool.map(t_test, blocks(len(weight), _PAIRS_A_TASK))])
    q_value = np.minimum(benjamini_hochberg(p_value) * (n_pairs / max(len(weight), 1)), 1)
    score = np.abs(weight)
    return Edges(
        source, target, weight, score, (q_value <= cut) & (score >= min_correlation), q_value=q_value
    )


def _likely_pairs(
    rows: np.ndarray, half: float, cut: float, min_correlation: float, pool: Workers
) -> tuple[np.ndarray, ...]:
    """Return the pairs that pass both cuts, and those that bear on their q-values, without testing any."""

    def least_size(p_value: float) -> float:
        return math.sqrt(1 - scipy.special.betaincinv(half, 0.5, min(p_value, 1))) * (1 - 1e-9)

    parts, n_pairs = blocks(len(rows), _ROWS_A_TASK), math.comb(len(rows), 2)
    products = pool.map(
        lambda block: np.clip(rows[block] @ rows[block.start :].T, -1, 1), parts, "Correlations"
    )
    sizes = np.concatenate([block[np.triu(block >= least_size(cut), 1)] for block in map(np.abs, products)])
    # Benjamini and Hochberg keep the most pairs whose p-values are all within `cut` times their share.
    while len(passed := sizes[sizes >= least_size(cut * len(sizes) / n_pairs)]) < len(sizes):
        sizes = passed
    n_edges = np.count_nonzero(sizes >= min_correlation)
    if n_edges > MAX_EDGES:
        raise InputError(
            f"{n_edges:,} correlations pass the cut, and the limit is {MAX_EDGES:,} edges. Raise "
            "min_correlation or min_prevalence."
        )
    # A pair too weak to be an edge may still lower the q-value of one that is.
    weakest = scipy.special.betainc(half, 0.5, 1 - min_correlation**2) * len(sizes) / max(n_edges, 1)
    size = max(sizes.min(initial=1), least_size(weakest) if n_edges else 2)
    found = []
    for block, product in zip(parts, products, strict=True):
        j, k = np.nonzero(np.triu(np.abs(product) >= size, 1))
        found.append((j + block.start, k + block.start, product[j, k]))
    return tuple(map(np.concatenate, zip(*found, strict=True)))
