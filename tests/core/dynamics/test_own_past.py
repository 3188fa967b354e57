import numpy as np
import scipy.linalg
from hypothesis import given, settings
from hypothesis import strategies as st

from q2_micronet.core.dynamics.own_past import _MODELS, filter_pasts
from q2_micronet.core.runtime import SERIAL


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([0.1, 1, 1, 2.5, 20]), min_size=5, max_size=20), st.integers(0, 99))
def test_surprises_are_the_changes_whitened_by_the_likeliest_covariance(gaps, seed):
    times = np.cumsum([0, *gaps])
    apart, changes = np.abs(times[:, None] - times), np.diff(np.eye(len(times)), axis=0)
    values = 3 + np.random.default_rng(seed).normal(size=len(times)).cumsum()
    fits = []
    for kept, noise, drift in _MODELS:
        covariance = (1 - noise) * kept**apart + drift * np.minimum.outer(times, times)
        factor = np.linalg.cholesky(changes @ (covariance + noise * np.eye(len(times))) @ changes.T)
        white = scipy.linalg.solve_triangular(factor, changes @ values, lower=True)
        fits.append((np.log(white @ white) + 2 * np.log(np.diag(factor)).mean(), white))
    own = filter_pasts(values[:, None].astype(np.float32), np.array([np.inf, *gaps]), SERIAL)
    best = min(deviance for deviance, _ in fits)
    assert any(
        np.allclose(own.surprises[1:, 0], white, atol=1e-3) for fit, white in fits if fit < best + 1e-4
    )
