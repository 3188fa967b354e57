import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from q2_micronet.actions.dynamics import simulate_series
from q2_micronet.errors import InputError
from q2_micronet.simulation.series import DYNAMICS


def test_least_squares_on_a_long_linear_series_gives_the_true_weights():
    table, truth, _ = simulate_series(
        n_subjects=1, n_visits=20_000, n_features=10, missed_visits=0, depth=10**8
    )
    # Reads show only ratios, so each feature is taken relative to one that has no edges.
    ids = list(table.ids("observation"))
    lone = ids.index(next(nx.isolates(truth)))
    logs = np.log(table.matrix_data.toarray())
    ratios = np.delete(logs - logs[lone], lone, axis=0).T
    ratios -= ratios.mean(axis=0)
    fitted = np.linalg.lstsq(ratios[:-1], ratios[1:], rcond=None)[0]
    np.fill_diagonal(fitted, 0)
    true = nx.to_numpy_array(truth, np.delete(ids, lone))
    assert np.abs(true).max() > 0.2 and np.abs(fitted - true).max() < 0.1


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.sampled_from(DYNAMICS), st.integers(2, 30), st.floats(0, 1), st.integers(0, 99))
def test_any_network_gives_a_table_that_its_samples_describe(dynamics, n_features, density, seed):
    options = {"n_features": n_features, "mean_degree": density * (n_features - 1), "random_seed": seed}
    table, truth, samples = simulate_series(dynamics, **options)
    assert list(table.ids()) == list(samples.index) and not samples.duplicated().any()
    assert truth.is_directed() and set(truth) == set(table.ids("observation"))
    assert 5_000 < np.median(table.sum("sample")) < 20_000
    assert set(simulate_series(dynamics, n_visits=4, **options)[1].edges) == set(truth.edges)


@pytest.mark.parametrize("options", [{"n_visits": 10**7}, {"dynamics": "logistic"}, {"mean_degree": 99}])
def test_what_cannot_be_simulated_is_refused(options):
    with pytest.raises(InputError):
        simulate_series(**options)
