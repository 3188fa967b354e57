import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

from q2_micronet.core.discretize import discretize
from q2_micronet.core.discretize.counts import CountModel
from q2_micronet.core.discretize.levels import Levels
from q2_micronet.core.runtime import SERIAL
from q2_micronet.core.study.design import Design
from q2_micronet.core.study.table import PreparedTable
from q2_micronet.core.study.units import read_units


def levels_of(counts, size):
    counts = np.array(counts, dtype=np.float32)
    return Levels(counts, np.tile(size, (len(counts), 1)).astype(np.float32))


def fit_sizes(values):
    table = PreparedTable(values.astype(float), None, None, values.sum(axis=0), ())
    (p, n), model = values.shape, CountModel(table, SERIAL)
    reliability = model.read(Design(np.empty((n, 0))), np.empty((2, p, n)), np.empty((2, p)), np.empty(p))
    return model.size, reliability


def test_at_equal_depths_a_score_is_the_normal_mean_of_the_count_s_quantiles():
    values = np.repeat([0.0, 100, 10_000], [50, 30, 20])[None]
    scores, _ = levels_of(values, np.zeros(100)).read(0)

    cuts = scipy.stats.norm.ppf([0, 0.5, 0.8, 1])
    np.testing.assert_allclose(
        scores[0, [0, 50, 80]], scipy.stats.truncnorm.mean(cuts[:-1], cuts[1:]), atol=0.02
    )


def test_a_zero_says_more_in_a_deep_sample_and_nothing_as_a_dropout():
    rng = np.random.default_rng(0)
    size = np.repeat([0.0, 3.0], 1000)
    rare = rng.poisson(np.exp(size + rng.normal(-1, 2, 2000)))
    lost = rng.poisson(np.exp(size + rng.normal(6, 1, 2000))) * (rng.random(2000) < 0.7)
    levels = levels_of([rare, lost], size)

    shallow, deep = levels.read(0)[0][0, rare == 0][[0, -1]]
    assert deep < shallow - 0.5
    assert levels.read(0)[0][1, lost == 0].mean() == pytest.approx(-1.16, abs=0.1)  # the lowest 30%
    assert np.abs(levels.read(0.999)[0][1, lost == 0]).max() < 0.1


@pytest.mark.parametrize(("level", "absent"), [(2, 0), (-1, 0), (4, 0.5)])
def test_the_size_factor_is_recovered_whether_zeros_are_rare_or_absent_taxa(level, absent):
    rng = np.random.default_rng(0)
    size, hidden = rng.normal(size=300), rng.normal(size=(100, 300))
    values = rng.poisson(np.exp(level + size + 1.5 * hidden)) * (scipy.stats.norm.cdf(hidden) > absent)

    fitted, reliability = fit_sizes(values)

    assert np.std(fitted - size) < 0.25
    assert reliability > 0.9


def test_samples_of_one_size_are_left_alone():
    rng = np.random.default_rng(0)
    fitted, reliability = fit_sizes(rng.poisson(rng.lognormal(3, 1, (60, 300))))
    assert fitted.std() < 0.03
    assert reliability < 0.2


@given(st.integers(0, 1000), st.integers(0, 20))
def test_proportions_give_their_reads_back(seed, least):
    rng = np.random.default_rng(seed)
    counts = rng.poisson(rng.lognormal(3, 1.5, (60, 20))).astype(float)
    counts[counts < least] = 0
    shares = counts / counts.sum(axis=0)
    np.testing.assert_allclose(shares / read_units(shares, SERIAL), counts, rtol=1e-9)


def test_dropouts_are_told_from_low_abundance_by_the_taxa_s_partners(study_of, sequence):
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(40, 400))
    hidden[1::2] = 0.7 * hidden[::2] + 0.7 * hidden[1::2]
    counts = sequence(hidden, rng, depth=100_000)
    counts[:20] *= rng.random((20, 400)) > 0.35
    counts[20:] *= hidden[20:] > -0.4

    shares = discretize(study_of(counts), SERIAL).dropout_shares

    assert shares[:20].min() > 0.6
    assert shares[20:].max() < 0.4
