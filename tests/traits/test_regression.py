import numpy as np
import pytest
import scipy.linalg
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

from q2_micronet.traits import regression
from q2_micronet.traits.regression import regress


@given(st.integers(0, 99), st.integers(1, 4))
def test_the_test_is_that_of_the_full_matrices(seed, visits):
    rng = np.random.default_rng(seed)
    subjects = np.unique(rng.integers(40 // visits, size=40), return_inverse=True)[1]
    subjects = subjects if visits > 1 else np.arange(40)
    x, z = rng.normal(size=(2, 40))
    y = z + x * rng.normal(size=40)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(regression, "_intraclass", lambda *_: 0.4)
        found = regress(y[:, None], x, z[:, None], subjects)

    same = subjects[:, None] == subjects
    whiten = scipy.linalg.fractional_matrix_power(0.4 * same + 0.6 * np.eye(40), -0.5).real
    design, y = whiten @ np.column_stack([np.ones(40), z, x]), whiten @ y
    row = np.linalg.pinv(design)[-1]
    leftover = np.eye(40) - design @ np.linalg.pinv(design)
    weights = scipy.linalg.fractional_matrix_power(leftover * same, -0.5).real @ row
    parts = leftover @ (weights[:, None] * np.eye(subjects.max() + 1)[subjects])
    variance = max(np.square(y @ parts).sum(), y @ leftover @ y / 37 * (row @ row))
    degrees = np.trace(parts.T @ parts) ** 2 / np.square(parts.T @ parts).sum()
    assert found["slope"] == pytest.approx(row @ y)
    assert found["p_value"] == pytest.approx(2 * scipy.stats.t.sf(abs(row @ y) / variance**0.5, degrees))


def test_the_effect_is_pearsons_without_covariates():
    x, y = np.random.default_rng(0).normal(size=(2, 50))
    found, line = (
        regress(y[:, None], 7 * x, np.empty((50, 0)), np.arange(50)),
        scipy.stats.linregress(7 * x, y),
    )
    assert (found["effect"][0], found["slope"][0]) == pytest.approx((line.rvalue, line.slope))


@pytest.mark.parametrize("design", ["between subjects", "drift", "unequal spread"])
def test_the_level_holds(design):
    rng = np.random.default_rng(0)
    subjects, time = np.divmod(np.arange(120), 10)
    noise, own = rng.normal(size=(120, 4_000)), rng.normal(size=(12, 4_000))[subjects]
    outcomes, variable, units = {
        "between subjects": (noise + own, subjects < 4, subjects),
        "drift": (noise + own * time[:, None] / 3, time, subjects),
        "unequal spread": (noise * (1 + 2 * (time == 0))[:, None], time == 0, np.arange(120)),
    }[design]
    p_values = regress(outcomes, variable.astype(float), np.empty((120, 0)), units)["p_value"]
    assert 0.015 < np.mean(p_values < 0.05) < 0.06
