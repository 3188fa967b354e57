"""Spearman's correlation of relative abundances: Pearson's, on their ranks."""

import numpy as np
import pandas as pd

from q2_micronet.baselines.pearson import correlation_edges
from q2_micronet.core.edges import Edges
from q2_micronet.core.runtime import Workers
from q2_micronet.core.study.table import PreparedTable


def estimate(table: PreparedTable, rng: np.random.Generator, pool: Workers, **cuts: float) -> Edges:
    """Score every pair by its absolute rank correlation."""
    return correlation_edges(ranks(table), pool, **cuts)


def ranks(table: PreparedTable) -> np.ndarray:
    """Rank the samples by each feature's relative abundance; ties share their mean rank."""
    # Single precision keeps a tie a tie when a table of proportions sums to one only up to rounding.
    return pd.DataFrame((table.values / table.totals).astype(np.float32)).rank(axis=1).to_numpy()
