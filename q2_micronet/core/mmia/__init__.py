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
from q2_micronet.core.runtime import Workers, blocks
from q2_micronet.core.schedule import Schedule

# A large table shares its sweeps among more chains, so that more threads can run them, as far as the
# chains' memory allows: chains times features stay within the last number.
_CHAINS, _MOST_CHAINS, _LARGE, _MOST_NODES = 2, 8, 2_000, 32_000


def search_graphs(
    precision: Precision,
    relations: PairClasses,
    max_fdr: float,
    schedule: Schedule,
    rng: np.random.Generator,
    pool: Workers,
) -> Edges:
    """Return the candidates' probabilities and weights, and select those that pass `max_fdr`."""
    draws = precision.correlations
    pairs = precision.candidates

    def product(overlap: np.ndarray) -> np.ndarray:
        return np.concatenate(
            pool.map(lambda part: np.einsum("ej,ej->e", *overlap[pairs[part].T]), blocks(len(pairs), 1024))
        )

    mean = draws[0] if len(draws) == 1 else np.mean(draws, axis=0)
    search = plan_search(mean, precision.sizes, pairs, precision.scores.noise(product))
    searches = [search._replace(correlation=draw) for draw in draws] if len(draws) > 1 else [search] * _CHAINS
    if len(mean) >= _LARGE:
        searches = [search] * min(max(_MOST_NODES // len(mean), _CHAINS), _MOST_CHAINS)
        schedule = replace(schedule, sweeps=-(-schedule.sweeps * _CHAINS // len(searches)))
    log_odds = anneal(searches, edge_prior(search, precision.scores, relations, pool), schedule, rng, pool)
    weight = partial_correlations(search, log_odds > 0)
    return select_edges(
        precision, calibrate(search, log_odds, weight, precision.scores.reliability), weight, max_fdr
    )
