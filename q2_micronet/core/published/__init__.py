"""The `published` method: section 2 of the paper, one file a stage."""

import numpy as np

from q2_micronet.core.edges import Edges, cut_for
from q2_micronet.core.published.discretize import binary_states, fit_zip, redraw_chances
from q2_micronet.core.published.intersect import intersect
from q2_micronet.core.published.mmia import anneal, mutual_information
from q2_micronet.core.published.precision import partial_correlations
from q2_micronet.core.runtime import Workers
from q2_micronet.core.schedule import Schedule
from q2_micronet.core.study.table import PreparedTable


def estimate(
    table: PreparedTable, *, max_fdr: float, schedule: Schedule, rng: np.random.Generator, pool: Workers
) -> Edges:
    """Score every pair of features."""
    fit = fit_zip(table.values)
    states = binary_states(table.values, fit)
    partial = partial_correlations(states)
    observed = mutual_information(states, pool)
    annealed = anneal(states, observed, redraw_chances(table.values, fit, states), schedule, rng)
    return intersect(partial, observed, mutual_information(annealed, pool), states.shape[1], cut_for(max_fdr))
