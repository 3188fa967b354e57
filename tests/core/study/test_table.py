import biom
import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

from q2_micronet.core.edges import benjamini_hochberg
from q2_micronet.core.study import prepare_table
from q2_micronet.core.study import table as module
from q2_micronet.errors import InputError


@pytest.fixture
def values():
    return np.random.default_rng(0).poisson(200, (8, 30)).astype(float)


def test_what_carries_no_information_is_left_out_under_its_reason(as_table, values):
    values[0], values[1], values[2, 4:] = 0, 7, 0
    values[:, 0], values[:, 1] = 0, np.eye(8)[5] * 3

    prepared = prepare_table(as_table(values), 0.1)

    assert [(o.kind, o.reason.split()[0], o.ids) for o in prepared.left_out] == [
        ("samples", "empty", ("S0000",)),
        ("samples", "total", ("S0001",)),
        ("features", "absent", ("F0000",)),
        ("features", "found", ("F0002",)),
        ("features", "the", ("F0001",)),
    ]
    np.testing.assert_array_equal(prepared.values, values[3:, 2:])
    np.testing.assert_array_equal(prepared.totals, values[:, 2:].sum(axis=0))


def test_a_feature_at_exactly_the_least_prevalence_is_kept(as_table, values):
    values[0, 3:] = 0
    assert len(prepare_table(as_table(values), 0.1).feature_ids) == 8


def test_stored_zeros_are_zeros_and_the_table_is_not_changed(as_table, values):
    table = as_table(values)
    table.matrix_data.data[:30] = 0
    assert prepare_table(table, 0.1).left_out[0].ids == ("F0000",)
    assert len(table.matrix_data.data) == values.size


@pytest.mark.parametrize("bad", [-1, np.nan, np.inf])
def test_a_bad_value_is_named_by_feature_and_sample(as_table, values, bad):
    values[3, 7] = bad
    with pytest.raises(InputError, match=r"'F0003' has .* in sample 'S0007'"):
        prepare_table(as_table(values), 0.1)


def test_too_little_gives_the_minimum_both_dimensions_and_what_was_removed(as_table, values):
    values[3:, 1:] = 0
    message = (
        r"at least 4 features and 10 samples, but 3 features and 30 samples remain .* 5 features \(found"
    )
    with pytest.raises(InputError, match=message):
        prepare_table(as_table(values), 0.1)


def test_an_empty_table_is_too_little():
    with pytest.raises(InputError, match="0 features and 0 samples"):
        prepare_table(biom.Table(np.empty((0, 0)), [], []), 0.1)


def test_a_table_past_the_limit_is_refused_before_it_is_made_dense(as_table):
    size = module.MAX_FEATURES + 1
    with pytest.raises(InputError, match=r"limit is 20,000 features.*min_prevalence"):
        prepare_table(as_table(scipy.sparse.identity(size, format="csr")), 0)


@given(st.permutations(range(8)), st.permutations(range(30)))
def test_order_does_not_matter(as_table, rows, columns):
    table = as_table(np.random.default_rng(0).poisson(2, (8, 30)))
    shuffled = table.sort_order(table.ids()[columns]).sort_order(
        table.ids("observation")[rows], "observation"
    )
    np.testing.assert_array_equal(prepare_table(shuffled, 0.1).values, prepare_table(table, 0.1).values)


def test_benjamini_hochberg_on_a_worked_example():
    np.testing.assert_allclose(
        benjamini_hochberg(np.array([0.04, 0.01, 0.03, 0.5])), [0.16 / 3, 0.04, 0.16 / 3, 0.5]
    )
