import numpy as np
import pandas as pd
import pytest

from q2_micronet import MicroNet
from q2_micronet.core.study.columns import interpret, read_times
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
        (["NA", "EU", "not provided", "none"], ["NA", "EU", NAN, "none"]),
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


COVARIATES = {
    "curved": (lambda x: np.abs(x), lambda x: x),
    "skewed": (lambda x: x, lambda x: np.exp(2 * x)),
    "with a code": (lambda x: x, lambda x: np.where(np.arange(300) < 9, -999, x)),
    "with words": (lambda x: x, lambda x: ["not provided"] * 3 + [f"{value:.2f}" for value in x[3:]]),
    "dates": (lambda x: x, lambda x: [str(np.datetime64("2021-06-01") + int(60 * value)) for value in x]),
}


@pytest.mark.parametrize("kind", COVARIATES)
def test_a_covariate_is_adjusted_for_however_it_acts_and_is_written(chain, kind):
    effect, written = COVARIATES[kind]
    x = chain.rng.normal(size=300)
    model = MicroNet(find_structure=False).fit(
        chain.shifted(effect(x)).T, covariates=pd.DataFrame({"x": written(x)})
    )
    chain.check(model)
