import numpy as np
import pytest
import scipy.linalg
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

from q2_micronet.traits import regression
from q2_micronet.traits.regression import Regression


@given(st.integers(0, 99), st.integers(1, 4))
def test_the_test_is_that_of_the_full_matrices(seed, visits):
    rng = np.random.default_rng(seed)
    subjects = np.unique(rng.integers(40 // visits, size=40), return_inverse=True)[1]
    subjects = subjects if visits > 1 else np.arange(40)
    x, z = rng.normal(size=(2, 40))
    y = z + x * rng.normal(size=40)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(regression, "_intraclass", lambda *_: 0.4)
        found = Regression(y[:, None], z[:, None], [subjects]).fit(x)

    same = subjects[:, None] == subjects
    whiten = scipy.linalg.fractional_matrix_power(0.4 * same + 0.6 * np.eye(40), -0.5).real
    design, y = whiten @ np.column_stack([np.ones(40), z, x]), whiten @ y
    row = np.linalg.pinv(design)[-1]
    leftover = np.eye(40) - design @ np.linalg.pinv(design)
    others = np.eye(40) - design[:, :2] @ np.linalg.pinv(design[:, :2])
    weights = scipy.linalg.fractional_matrix_power(others * same, -0.5).real @ row
    # Each subject's part of the sandwich is unbiased if the model holds, as in Bell and McCaffrey's.
    weights *= np.sqrt((same @ row**2) / (same @ (weights * ((leftover * same) @ weights))))
    parts = leftover @ (weights[:, None] * np.eye(subjects.max() + 1)[subjects])
    variance = max(np.square(y @ parts).sum(), y @ leftover @ y / 37 * (row @ row))
    degrees = np.trace(parts.T @ parts) ** 2 / np.square(parts.T @ parts).sum()
    assert (found.effect / found.unit, found.error / found.unit) == pytest.approx((row @ y, variance**0.5))
    assert found.degrees == pytest.approx(degrees)


def test_the_effect_is_pearsons_without_covariates():
    x, y = np.random.default_rng(0).normal(size=(2, 50))
    found = Regression(y[:, None], np.empty((50, 0)), [np.arange(50)]).fit(7 * x)
    line, correlation = (
        scipy.stats.linregress(7 * x, y),
        found.effect / np.hypot(found.effect, found.unexplained**0.5),
    )
    assert (correlation[0], found.effect[0] / found.unit) == pytest.approx((line.rvalue, line.slope))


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
    found = Regression(outcomes, np.empty((120, 0)), [units]).fit(variable.astype(float))
    p_values = 2 * scipy.stats.t.sf(np.abs(found.effect) / found.error, found.degrees)
    assert 0.015 < np.mean(p_values < 0.05) < 0.06
