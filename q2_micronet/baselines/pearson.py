"""Pearson's correlation of relative abundances, with Benjamini–Hochberg on the t-test."""

import numpy as np
import scipy.special

from q2_micronet.core.correlation import correlate
from q2_micronet.core.edges import DEFAULT_FDR, Edges, benjamini_hochberg, cut_for
from q2_micronet.core.runtime import Workers, blocks
from q2_micronet.core.study.table import PreparedTable

_PAIRS_A_TASK = 100_000


def estimate(table: PreparedTable, rng: np.random.Generator, pool: Workers, **cuts: float) -> Edges:
    """Score every pair by its absolute correlation."""
    return correlation_edges(table.values / table.totals, pool, **cuts)


def correlation_edges(
    values: np.ndarray, pool: Workers, max_fdr: float = DEFAULT_FDR, min_correlation: float = 0.0
) -> Edges:
    """Correlate the rows of `values`, and select the pairs that pass both cuts."""
    n_features, n_samples = values.shape
    source, target = np.triu_indices(n_features, 1)
    weight = correlate(values)[source, target]

    def t_test(pairs: slice) -> np.ndarray:
        return scipy.special.betainc((n_samples - 2) / 2, 0.5, 1 - weight[pairs] ** 2)

    q_value = benjamini_hochberg(np.concatenate(pool.map(t_test, blocks(len(weight), _PAIRS_A_TASK))))
    score = np.abs(weight)
    selected = (q_value <= cut_for(max_fdr)) & (score >= min_correlation)
    return Edges(source, target, weight, score, selected, q_value=q_value)
