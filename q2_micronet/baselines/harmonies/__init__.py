"""HARMONIES (Jiang et al. 2020): normalize by a Bayesian count model, then the graphical lasso with StARS."""

from typing import Any

import numpy as np

from q2_micronet.baselines.harmonies.posterior import sample_posterior
from q2_micronet.baselines.stars import stable_edges
from q2_micronet.core.edges import Edges
from q2_micronet.core.runtime import Workers
from q2_micronet.core.study.table import PreparedTable

_IMPUTATION_FDR = 0.05


def estimate(
    table: PreparedTable, rng: np.random.Generator, pool: Workers, sweeps: int = 10_000, **stars: Any
) -> Edges:
    """Score every pair by how often subsamples of the normalized abundances select it."""
    posterior = sample_posterior(table.values, sweeps, rng, pool)
    logs = np.log(posterior.abundance)
    zeros = table.values == 0
    logs[zeros] *= are_extra(posterior.extra_zero[zeros], _IMPUTATION_FDR)
    return stable_edges(logs, rng, pool, **stars)


def are_extra(probabilities: np.ndarray, fdr: float) -> np.ndarray:
    """Mark the likeliest extra zeros, as many as keep the expected false share within `fdr`."""
    ranked = np.sort(probabilities)[::-1]
    passing = ranked[np.cumsum(1 - ranked) <= fdr * np.arange(1, len(ranked) + 1)]
    return probabilities >= passing.min(initial=np.inf)
