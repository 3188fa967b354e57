import numpy as np
import pandas as pd
import pytest

from q2_micronet.resampling.groups.labels import read_groups


def read(values):
    ids = np.array([f"S{i}" for i in range(len(values))], dtype=object)
    return read_groups(pd.DataFrame({"age": values}, ids), "age", ids)


@pytest.mark.parametrize(
    "names",
    [["0–5", "6–11", "12+"], ["<1", "1-5", "6-20", ">20"], ["day 2", "Day 10"], ["-10", "-2", "0.5", "3"]],
)
def test_names_keep_their_natural_order(names):
    groups = read(names[::-1] * 4)
    assert (groups.names, groups.trend) == (names, None)
    assert groups.codes[: len(names)].tolist() == list(range(len(names)))[::-1]


def test_many_numbers_are_a_trend_in_three_ranges():
    groups = read(np.arange(30.0) / 2)
    assert groups.names == ["0 to 4.5", "5 to 9.5", "10 to 14.5"]
    assert np.array_equal(groups.trend, np.arange(1, 31))


def test_a_number_that_most_samples_share_is_a_range_of_its_own():
    assert read([0.0] * 70 + list(range(1, 31))).names == ["0", "1 to 30"]


def test_dates_name_their_groups_as_written():
    assert read(["2021-03-01", "2020-11-01"] * 4).names == ["2020-11-01", "2021-03-01"]
