import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from q2_micronet.core.schedule import Schedule
from q2_micronet.errors import InputError


def test_follows_algorithm_1():
    assert list(Schedule(10, 0.5, 24)) == [(10, 24), (5, 12), (2.5, 6), (1.25, 5)]
    assert Schedule(2, 0.5, 2).temperatures() == [2, 2, 1, 1, 1, 1, 1]


def test_only_given_values_override():
    assert Schedule(10, 0.5, 24).overridden(None, 0.8, None) == Schedule(10, 0.8, 24)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ((math.inf, 0.9, 5), "initial_temperature"),
        ((math.nan, 0.9, 5), "initial_temperature"),
        ((0.5, 0.9, 5), "initial_temperature"),
        ((10, 1, 5), "cooling_rate"),
        ((10, 0, 5), "cooling_rate"),
        ((10, 1 - 1e-12, 5), "the limit is 10,000"),
        ((10, 0.9, 0), "sweeps"),
        ((100, 0.999, 1_000_000), "over all its temperatures"),
    ],
)
def test_refuses_what_never_starts_or_ends(values, cause):
    with pytest.raises(InputError, match=cause):
        Schedule(*values)


@given(st.floats(1, 1e6), st.floats(0.01, 0.99), st.integers(1, 100))
def test_ends_at_the_last_temperature_of_at_least_one(temperature, rate, sweeps):
    last, _ = list(Schedule(temperature, rate, sweeps))[-1]
    assert last * rate < 1 <= last
