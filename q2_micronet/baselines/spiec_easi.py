"""SPIEC-EASI (Kurtz et al. 2015): the graphical lasso of centred log-ratios, with StARS."""

from typing import Any

import numpy as np

from q2_micronet.baselines.stars import stable_edges
from q2_micronet.core.edges import Edges
from q2_micronet.core.runtime import Workers
from q2_micronet.core.study.table import PreparedTable


def estimate(table: PreparedTable, rng: np.random.Generator, pool: Workers, **stars: Any) -> Edges:
    """Score every pair by how often subsamples select it."""
    logs = np.log1p(table.values)
    return stable_edges(logs - logs.mean(axis=0), rng, pool, **stars)
