import numpy as np
import scipy.linalg
from hypothesis import given, settings
from hypothesis import strategies as st

from q2_micronet.core.dynamics import constants as const
from q2_micronet.core.dynamics.own_past import _MODELS, Filters
from q2_micronet.core.runtime import SERIAL


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([0.1, 1, 1, 2.5, 20, np.inf]), min_size=5, max_size=20), st.integers(0, 99))
def test_surprises_are_the_values_whitened_by_the_likeliest_covariance(gaps, seed):
    gaps = np.array([np.inf, *gaps])
    times = np.cumsum(np.minimum(gaps, 1e4))
    apart = np.abs(times[:, None] - times)
    values = np.random.default_rng(seed).normal(size=len(gaps)).cumsum()
    fits = []
    for kept, noise, drift in _MODELS:
        covariance = (1 - noise) * kept**apart + drift * const.DRIFT_PERSISTENCE**apart
        factor = np.linalg.cholesky(covariance + noise * np.eye(len(gaps)))
        white = scipy.linalg.solve_triangular(factor, values, lower=True)
        fits.append((np.log(white @ white) + 2 * np.log(np.diag(factor)).mean(), white))
    found = Filters(gaps).run(values[:, None].astype(np.float32), SERIAL).surprises[:, 0]
    best = min(deviance for deviance, _ in fits)
    assert any(np.allclose(found, white, atol=1e-3) for deviance, white in fits if deviance < best + 1e-4)
