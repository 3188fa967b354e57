import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit

from q2_micronet.core import constants as const
from q2_micronet.core.mmia.annealing import anneal
from q2_micronet.core.mmia.neighborhoods import empty_graph, flip, partial_correlations, plan_search
from q2_micronet.core.mmia.prior import EdgePrior
from q2_micronet.core.mmia.selection import q_values
from q2_micronet.core.runtime import SERIAL
from q2_micronet.core.schedule import Schedule


def all_pairs_search(p, sizes, seed):
    rng = np.random.default_rng(seed)
    correlation = np.corrcoef((np.eye(p) + rng.normal(0, 0.25, (p, p))) @ rng.normal(size=(p, 200)))
    pairs = np.column_stack(np.triu_indices(p, 1))
    return plan_search(correlation.astype(np.float32), np.mean(sizes), pairs, np.ones(len(pairs)) * sizes)


def regression(search, present, j):
    """Return taxon j's residual variance and its neighbors' ridged correlations, by a direct solve."""
    neighbors = [a + b - j for a, b in search.pairs[present] if j in (a, b)]
    block = search.correlation[np.ix_(neighbors, neighbors)] + search.ridge * np.eye(len(neighbors))
    cross = search.correlation[j, neighbors].astype(float)
    return 1 - cross @ np.linalg.solve(block, cross), block


def conditional_odds(search, prior, present, edge):
    """Return an edge's odds given the others, from direct solves and the moment prior's integral."""
    on, off = present.copy(), present.copy()
    on[edge], off[edge] = True, False
    j, k = search.pairs[edge]
    size, g = search.samples[edge], search.effect[edge]
    chi2 = (
        size
        / 2
        * sum(np.log(regression(search, off, end)[0] / regression(search, on, end)[0]) for end in (j, k))
    )
    effects = np.linspace(-40, 40, 801)
    density = effects**2 * np.exp(-(effects**2) / (2 * g))
    bayes = density @ np.exp(np.sqrt(chi2) * effects - effects**2 / 2) / density.sum()
    others = np.sum(off & (prior.kinds == prior.kinds[edge]))
    return (
        bayes
        * prior.factors[edge]
        * (others + const.IMAGINED_EDGES)
        / (prior.chances[prior.kinds[edge]] - others)
    )


@pytest.mark.parametrize("sizes", [40, [30, 30, 30, 60, 60, 60]])
def test_edge_probabilities_match_the_stationary_distribution_over_all_graphs(sizes):
    search = all_pairs_search(4, sizes, seed=1)
    prior = EdgePrior((search.marginal() > 0).astype(int), np.array([7.0, 9.0]), np.linspace(2, 8, 6))
    graphs = np.array(list(itertools.product([False, True], repeat=6)))
    odds = np.array([[conditional_odds(search, prior, graph, edge) for edge in range(6)] for graph in graphs])
    steps = np.zeros((64, 64))
    for (state, edge), value in np.ndenumerate(odds):
        chance = min(1 / value if graphs[state, edge] else value, 1) / 6
        steps[state, state ^ 32 >> edge] += chance
        steps[state, state] += 1 / 6 - chance
    exact = np.linalg.matrix_power(steps, 4096)[0] @ graphs
    assert ((exact > 0.1) & (exact < 0.9)).sum() >= 2

    sampled = anneal(search, 2, prior, Schedule(8, 0.8, 10_000), np.random.default_rng(0), SERIAL)

    np.testing.assert_allclose(expit(sampled), exact, atol=0.02)


@given(st.lists(st.integers(0, 14), max_size=60), st.integers(0, 100))
def test_any_series_of_flips_leaves_the_regressions_of_the_final_graph(edges, seed):
    search = all_pairs_search(6, 100, seed)
    state = empty_graph(search)
    for edge in edges:
        flip(search, state, edge)

    present = np.bincount(edges, minlength=15) % 2 == 1
    np.testing.assert_array_equal(state.pivot[search.slots[:, 0]] < 0, present)
    np.testing.assert_allclose(
        state.residual, [regression(search, present, j)[0] for j in range(6)], atol=1e-5
    )


def test_the_weights_of_a_complete_graph_are_the_inverse_matrix_s_partial_correlations():
    search = all_pairs_search(6, 1e8, seed=2)
    inverse = np.linalg.inv(search.correlation)
    expected = -inverse / np.sqrt(np.outer(np.diag(inverse), np.diag(inverse)))

    weights = partial_correlations(search, np.ones(15, dtype=bool))

    np.testing.assert_allclose(weights, expected[np.triu_indices(6, 1)], atol=1e-4)


def test_a_q_value_is_the_false_share_of_the_edges_of_its_family_that_are_as_probable():
    rates = q_values(logit([0.5, 1.0, 0.7, 0.8, 0.8]), families=np.array([0, 0, 1, 0, 0]))
    np.testing.assert_allclose(rates, [0.225, 0, 0.3, 0.4 / 3, 0.4 / 3])
