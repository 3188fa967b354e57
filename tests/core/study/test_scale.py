import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

from q2_micronet import MicroNet
from q2_micronet.core.study.scale import has_depth, restore
from q2_micronet.errors import InputError


def reads(seed):
    rng = np.random.default_rng(seed)
    return rng.poisson(
        rng.lognormal(rng.normal(1, 1.5, (50, 1)), 1.3, (50, 40)) * rng.lognormal(0, 0.5, 40)
    ).astype(float)


def shares(values):
    return values / values.sum(axis=0)


def restored(values):
    matrix, scale, notes = restore(scipy.sparse.csr_matrix(values))
    return matrix.toarray(), scale, notes


SPOILED = {
    "plus 1": lambda x: x + 1,
    "plus 1, as shares": lambda x: shares(x + 1),
    "zeros as 0.65 reads": lambda x: shares(np.where(x == 0, 0.65, x)),
    "zeros as 1e-6": lambda x: np.where(x == 0, 1e-6, shares(x)),
    "shares plus 1e-6": lambda x: shares(x) + 1e-6,
    "log2 of counts": lambda x: np.log2(x + 1),
    "ln of counts": np.log1p,
    "log10 per million": lambda x: np.log10(1e6 * shares(x) + 1),
    "log2 per million, rounded": lambda x: np.log2(1e6 * shares(x) + 1).round(4),
}


@pytest.mark.parametrize("how", SPOILED)
@given(st.integers(0, 1000))
def test_the_shares_come_back(how, seed):
    values, scale, notes = restored(SPOILED[how](reads(seed)))
    np.testing.assert_allclose(shares(values), shares(reads(seed)), rtol=1e-3, atol=2e-6)
    np.testing.assert_array_equal(values == 0, reads(seed) == 0)
    assert (scale, len(notes)) == ("abundance", 1)


@given(
    st.integers(0, 1000),
    st.sampled_from(
        [
            lambda x: x,
            shares,
            lambda x: 100 * shares(x),
            lambda x: x + 50 + np.arange(50)[:, None] * 9,
            lambda x: 0.37 * x,
        ]
    ),
)
def test_other_tables_are_left_as_they_are(seed, how):
    values, scale, notes = restored(how(reads(seed)))
    np.testing.assert_array_equal(values, how(reads(seed)))
    assert (scale, notes) == ("abundance", ())


def test_a_logarithm_that_cannot_be_undone_is_refused():
    values = np.random.default_rng(0).normal(9, 1.5, (50, 40)).clip(0)
    with pytest.raises(InputError, match="look log-scaled"):
        restored(values)


def test_presence_gives_the_network(chain):
    assert restored(1.0 * (reads(0) > 0))[1] == "presence"
    richness = chain.rng.normal(0, 0.6, 300)
    weights = MicroNet().fit((chain.hidden + richness > 0).T).weights_
    assert np.count_nonzero(np.diag(weights, 1)) >= max(25, 0.8 * np.count_nonzero(weights) / 2)


def test_reads_have_a_depth_and_concentrations_have_none():
    acids = np.random.default_rng(0).lognormal(6, 1, (5, 200))
    tables = [
        reads(0),
        shares(reads(0)),
        reads(0)[:8] * 3 * np.geomspace(1, 50, 40).round(),
        acids,
        acids.round(),
    ]
    assert [has_depth(scipy.sparse.csr_matrix(values)) for values in tables] == [
        True,
        True,
        True,
        False,
        False,
    ]
