import numpy as np
import pandas as pd
import pytest

from q2_micronet import MicroNet
from q2_micronet.core.study.columns import interpret, levels, lookup, read_column, read_times
from q2_micronet.core.study.design import read_design
from q2_micronet.errors import InputError

NAN = np.nan


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["21.5", "not provided", " 30 ", "NA", "missing: control sample"], [21.5, NAN, 30, NAN, NAN]),
        (["1970-01-03", "1970-01-01T12:00", "not collected", "1970-02"], [2, 0.5, NAN, 31]),
        ([5.5, -999, 7, 8], [5.5, NAN, 7, 8]),
        ([25, 9999, 61, 40], [25, NAN, 61, 40]),
        ([400, 999, 20, 850], [400, 999, 20, 850]),
        (["1", "2", "2"], ["1", "2", "2"]),
        (["mild", "not provided", "none"], ["mild", NAN, "none"]),
        (["NA", "EU", "AS"], ["NA", "EU", "AS"]),
        (
            ["yes", "NA", "No", "Yes", "no", "yes", "no", "#N/A"],
            ["yes", NAN, "no", "yes", "no", "yes", "no", NAN],
        ),
        (["AA", "Aa", "aa"], ["AA", "Aa", "aa"]),
        (["São Paulo", "Sa\u0303o\u00a0Paulo", "São  Paulo.", "São Paulo"], ["São Paulo"] * 4),
        (["２５．５", "3"], [25.5, 3]),
        (["Infinity", "3"], [NAN, 3]),
        (["missing teeth", "caries", "missing"], ["missing teeth", "caries", NAN]),
        ([120, 150, 200, 987], [120, 150, 200, 987]),
        ([-999, 5, -888, 7], [NAN, 5, NAN, 7]),
        ([-9, 0, 12, 25], [-9, 0, 12, 25]),
        (["ND", "0.4", "<0.01", "-999", "2", ">5"], [0, 0.4, 0, NAN, 2, 5]),
        (["<30", ">30"], ["<30", ">30"]),
        (["6,5", "1.234,5", "−2"], [6.5, 1234.5, -2]),
        (["1,234.5", "12 %", "2\u00a0000"], [1234.5, 12, 2000]),
        ([19700131, 19700201], [30, 31]),
        (["31.01.1970", "01.02.1970"], [30, 31]),
        (["1/31/1970", "2/1/1970"], [30, 31]),
        (["31-Jan-70", "1-Feb-70"], [30, 31]),
        (["03/04/2021", "05/04/2021"], ["03/04/2021", "05/04/2021"]),
    ],
)
def test_a_column_is_read_as_it_was_meant(cells, expected):
    pd.testing.assert_series_equal(interpret(pd.Series(cells)), pd.Series(expected), check_dtype=False)


@pytest.mark.parametrize(
    ("cell", "message"), [("03/04/2021", "'03/04/2021' for sample 'b'"), ("2021-02-30", "no date")]
)
def test_a_time_that_is_no_number_and_no_iso_date_is_named(cell, message):
    metadata = pd.DataFrame({"day": ["2021-01-01", cell]}, ["a", "b"])
    with pytest.raises(InputError, match=message):
        read_times(metadata, "day", np.array(["a", "b"], dtype=object))


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1,234", "987", "2,500"], "'1,234' for sample 's0', and the comma"),
        (["old", *map(str, range(20)), "3"], "'old' for sample 's0', which is not a number"),
    ],
)
def test_doubtful_numbers_are_refused(cells, message):
    with pytest.raises(InputError, match=message):
        ids = np.array([f"s{i}" for i in range(len(cells))], dtype=object)
        lookup(pd.DataFrame({"x": cells}, ids), "x", ids)


def test_samples_without_a_subject_are_not_one_subject():
    with pytest.raises(InputError, match="no value for 2 sample"):
        read_column(pd.DataFrame({"who": ["p1", "not provided", "not provided"]}), "who", np.arange(3))


@pytest.mark.parametrize(
    ("low", "high"),
    [("control", "CRC"), ("pre", "post"), ("before", "after"), ("absent", "present"), ("day 9", "day 10")],
)
def test_the_reference_level_is_low(low, high):
    assert levels(pd.Series([low, high])) == levels(pd.Series([high, low])) == [high]


@pytest.mark.parametrize(
    ("name", "values", "terms"),
    [
        ("x", np.arange(96) % 12 + 1, 11),
        ("seq_run", np.arange(96) % 24 * 7, 23),
        ("x", np.arange(96) + 20, 3),
    ],
)
def test_codes_get_a_term_each_and_a_gradient_does_not(name, values, terms):
    design = read_design(pd.DataFrame({name: values}), np.arange(96), [name], None)
    assert design.covariates.shape[1] == terms


COVARIATES = {
    "curved": (lambda x: np.abs(x), lambda x: x),
    "skewed": (lambda x: x, lambda x: np.exp(2 * x)),
    "with a code": (lambda x: x, lambda x: np.where(np.arange(300) < 9, -999, x)),
    "with words": (lambda x: x, lambda x: ["not provided"] * 3 + [f"{value:.2f}" for value in x[3:]]),
    "dates": (
        lambda x: x,
        lambda x: [str(np.datetime64("2021-06-01") + np.timedelta64(int(60 * value), "D")) for value in x],
    ),
}


@pytest.mark.parametrize("kind", COVARIATES)
def test_a_covariate_is_adjusted_for_however_it_acts_and_is_written(chain, kind):
    effect, written = COVARIATES[kind]
    x = chain.rng.normal(size=300)
    model = MicroNet(find_structure=False).fit(
        chain.shifted(effect(x)).T, covariates=pd.DataFrame({"x": written(x)})
    )
    chain.check(model)
