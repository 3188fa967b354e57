"""Stage 3: the search over graphs, its priors, and the selection of edges."""

from dataclasses import replace

import numpy as np

from q2_micronet.core.edges import Edges
from q2_micronet.core.mmia.annealing import anneal
from q2_micronet.core.mmia.calibration import calibrate
from q2_micronet.core.mmia.neighborhoods import partial_correlations, plan_search
from q2_micronet.core.mmia.prior import edge_prior
from q2_micronet.core.mmia.selection import select_edges
from q2_micronet.core.precision import Precision
from q2_micronet.core.relations import PairClasses
from q2_micronet.core.runtime import Workers
from q2_micronet.core.schedule import Schedule


def search_graphs(
    precision: Precision,
    relations: PairClasses,
    max_fdr: float,
    schedule: Schedule,
    rng: np.random.Generator,
    pool: Workers,
) -> Edges:
    """Return the candidates' probabilities and weights, and select those that pass `max_fdr`."""
    pairs, errors, p = precision.candidates, precision.errors, len(precision.correlation)
    search = plan_search(
        precision.correlation, errors.samples, pairs, 1 / errors.of_pairs(*pairs.T).astype(float)
    )
    # A large table shares its sweeps among more chains, so that more threads can run them, as far as
    # memory allows.
    chains = 2 if p < 2_000 else min(max(32_000 // p, 2), 8)
    schedule = replace(schedule, sweeps=-(-2 * schedule.sweeps // chains))
    log_odds = anneal(search, chains, edge_prior(search, errors, relations, pool), schedule, rng, pool)
    weight = partial_correlations(search, log_odds > 0)
    score = calibrate(search, log_odds, weight, relations.families(*pairs.T))
    return select_edges(precision, relations, score, weight, max_fdr)
