import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import betaln, expit, logit, softmax

from q2_micronet.core.constants import IMAGINED_EDGES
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
    return plan_search(correlation.astype(np.float32), np.broadcast_to(sizes, p).astype(float), pairs)


def regression(search, present, j):
    """Return taxon j's residual variance and its neighbors' ridged correlations, by a direct solve."""
    neighbors = [a + b - j for a, b in search.pairs[present] if j in (a, b)]
    block = search.correlation[np.ix_(neighbors, neighbors)] + search.ridge[j] * np.eye(len(neighbors))
    cross = search.correlation[j, neighbors].astype(float)
    return 1 - cross @ np.linalg.solve(block, cross), block


def log_posterior(search, prior, present):
    total = np.log(prior.factors[present]).sum()
    for j, n in enumerate(search.sizes):
        residual, block = regression(search, present, j)
        total += (-n * np.log(residual) - np.linalg.slogdet(block / search.ridge[j])[1]) / 4
    edges = np.bincount(prior.kinds[present], minlength=2)
    return total + betaln(edges + IMAGINED_EDGES, prior.chances - edges + 1).sum()


@pytest.mark.parametrize("sizes", [40, [30, 30, 60, 60, 60]])
def test_edge_probabilities_match_those_of_all_1024_graphs(sizes):
    search = all_pairs_search(5, sizes, seed=1)
    prior = EdgePrior((search.marginal() > 0).astype(int), np.array([11.0, 14.0]), np.linspace(0.5, 1.5, 10))
    graphs = np.array(list(itertools.product([False, True], repeat=10)))
    exact = softmax([log_posterior(search, prior, graph) for graph in graphs]) @ graphs
    assert ((exact > 0.1) & (exact < 0.9)).sum() >= 4

    sampled = anneal([search] * 2, prior, Schedule(8, 0.8, 10_000), np.random.default_rng(0), SERIAL)

    np.testing.assert_allclose(expit(sampled), exact, atol=0.01)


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


def test_a_q_value_is_the_mean_doubt_of_the_edges_at_least_as_probable():
    np.testing.assert_allclose(q_values(logit([0.5, 1.0, 0.8, 0.8])), [0.225, 0, 0.4 / 3, 0.4 / 3])
