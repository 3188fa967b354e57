"""Stage 3: anneal over graphs, for the most mutual information between taxa and their neighbors.

The chains cool to T = 1, where they sample the posterior over graphs. An edge's probability is the
mean of its conditional probability along them.
"""

import numpy as np

from q2_micronet.core import constants as const
from q2_micronet.core.mmia.neighborhoods import Neighborhoods, Search, bayes_factor, empty_graph, flip
from q2_micronet.core.mmia.prior import EdgePrior
from q2_micronet.core.runtime import Workers, blocks, lean_kernel, progress
from q2_micronet.core.schedule import Schedule

_SETTLING_SWEEPS = 6
# Sampling goes in rounds of this many sweeps. An edge whose probability so far is under `_UNLIKELY`,
# as most are, is visited in the first sweep of a round only.
_ROUND = 13
_UNLIKELY = 0.04


class _Chain:
    def __init__(self, search: Search, prior: EdgePrior, rng: np.random.Generator) -> None:
        self._fixed = (search, empty_graph(search), prior, np.zeros(len(prior.chances)))
        self._rng = rng
        self.sums = np.zeros((2, len(search.pairs)))  # of the chances that each edge is absent, and present

    def run(self, edges: np.ndarray, temperatures: np.ndarray) -> None:
        """Sweep over `edges` once at each of `temperatures`."""
        uniforms = self._rng.random((len(temperatures), len(edges)))
        _sweep(*self._fixed, edges, temperatures, uniforms, self.sums)


def anneal(
    search: Search, count: int, prior: EdgePrior, schedule: Schedule, rng: np.random.Generator, pool: Workers
) -> np.ndarray:
    """Return each candidate's log odds, from `count` chains of `schedule.sweeps` sweeps."""
    seeds = rng.integers(2**63, size=count)
    chains = pool.map(lambda k: _Chain(search, prior, np.random.default_rng(seeds[k])), range(len(seeds)))
    everything = np.arange(len(prior.kinds))

    def odds() -> np.ndarray:
        absent, present = sum(chain.sums for chain in chains)  # type: ignore[misc]
        return present / absent

    def advance(edges: np.ndarray, temperatures: np.ndarray, afresh: bool) -> None:
        for chain in chains if afresh else ():
            chain.sums[:] = 0
        pool.map(lambda chain: chain.run(edges, temperatures), chains)

    def sample(sweeps: int, afresh: bool) -> None:
        likely = np.flatnonzero(odds() > _UNLIKELY)
        advance(np.append(everything, np.tile(likely, sweeps - 1)), np.ones(1), afresh)

    # Heat only weakens evidence, so a pair that is unlikely on its own stays out until the chains are cool.
    alone = search.marginal() ** 2 * search.samples
    cooling = np.array([temperature for temperature, _ in schedule])
    strong = np.flatnonzero(alone > 2 * np.log(len(search.correlation)))
    for steps in blocks(len(cooling), _ROUND):
        advance(strong, cooling[steps], afresh=True)
    advance(everything, np.ones(1), afresh=True)
    sample(_SETTLING_SWEEPS, afresh=True)
    rounds = blocks(schedule.sweeps, _ROUND)
    for sweeps in progress(rounds, len(rounds), "Annealing, rounds"):
        sample(sweeps.stop - sweeps.start, afresh=sweeps.start == 0)
    return np.log(np.maximum(odds(), 1e-300))


@lean_kernel
def _sweep(
    search: Search,
    state: Neighborhoods,
    prior: EdgePrior,
    present_of_kind: np.ndarray,
    edges: np.ndarray,
    temperatures: np.ndarray,
    uniforms: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Visit `edges` in turn, once at each temperature, flipping each by Metropolis' rule.

    Heat weakens the evidence and not the prior, so hot graphs are small and their sweeps cheap.
    """
    for sweep in range(len(uniforms)):
        for turn in range(len(edges)):
            edge = edges[turn]
            present, kind = state.pivot[search.slots[edge, 0]] < 0, prior.kinds[edge]
            others = present_of_kind[kind] - present
            odds = bayes_factor(search, state, edge, temperatures[sweep]) * prior.factors[edge]
            odds *= (others + const.IMAGINED_EDGES) / (prior.chances[kind] - others)
            sums[0, edge] += 1 / (1 + odds)
            sums[1, edge] += odds / (1 + odds)
            if uniforms[sweep, turn] * (odds if present else 1.0) < (1.0 if present else odds):
                flip(search, state, edge)
                present_of_kind[kind] = others + (not present)
