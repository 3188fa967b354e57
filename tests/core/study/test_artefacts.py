"""Measurements and extra tables as they really come, up to the study that an estimator is given."""

import biom
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from q2_micronet.core.study import prepare_study
from q2_micronet.core.study.artefacts import belongs_to_groups
from q2_micronet.errors import InputError

N = 300
SAMPLES = [f"s{i:03}" for i in range(N)]
HIDDEN = np.random.default_rng(1000).normal(size=(30, N))
COUNTS = np.random.default_rng(1001).poisson(50 * np.exp(HIDDEN))


def table(values, ids=None):
    return biom.Table(values, ids or [f"f{j:02}" for j in range(len(values))], SAMPLES[: values.shape[1]])


def sheet(values):
    return pd.DataFrame(values.T, SAMPLES[: values.shape[1]], [f"m{j:02}" for j in range(len(values))])


def read(measurements):
    return prepare_study([table(COUNTS)], 0.1, measurements=measurements).tables[1]


def correlations(values):
    return pd.DataFrame(values.T).corr("spearman").to_numpy()[np.triu_indices(len(values), 1)]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@given(st.integers(0, 999), st.integers(4, 20), st.sampled_from([0, 0.4]), st.sampled_from([0, 0.2]))
def test_a_dilution_leaves_unrelated_measurements_unrelated(seed, size, undetected, missing):
    rng = np.random.default_rng(seed)
    values = np.exp(rng.normal(size=(size, N)) + rng.normal(0, 0.8, N))
    values[values < np.quantile(values, undetected)] = 0
    values[rng.random(values.shape) < missing] = np.nan
    assert correlations(values).mean() > 0.2
    assert abs(correlations(read(sheet(values)).values).mean()) < 0.06


def test_taking_out_a_dilution_does_not_depend_on_the_columns_names(rng):
    values = np.exp(rng.normal(size=(8, N)) + rng.normal(size=N))
    values[values < 0.4] = 0
    np.testing.assert_allclose(read(sheet(values[::-1])).values[::-1], read(sheet(values)).values, atol=1e-6)


def test_what_one_taxon_makes_of_a_whole_panel_is_no_dilution(rng):
    values = read(sheet(np.exp(HIDDEN[0] + rng.normal(size=(6, N))))).values
    assert np.corrcoef(HIDDEN[0], values)[0, 1:].min() > 0.6


def test_what_a_disease_makes_of_a_whole_panel_is_no_dilution(rng):
    ill = np.arange(N) % 2
    panel, metadata = sheet(np.exp(2 * ill + rng.normal(size=(6, N)))), sheet(ill[None])
    values = (
        prepare_study([table(COUNTS)], 0.1, metadata, measurements=panel, variables=["m00"]).tables[1].values
    )
    assert np.corrcoef(ill, values)[0, 1:].min() > 0.6


def test_measurements_without_an_artefact_are_left_as_they_are(rng):
    values = rng.lognormal(size=(12, N))
    values[1] *= values[0]
    found = read(sheet(values))
    np.testing.assert_array_equal(found.values, values)
    assert not found.notes


def test_shares_of_a_total_are_a_composition_and_a_soils_texture_beside_its_ph_is_not(rng):
    found = read(sheet(rng.dirichlet(np.ones(8), N).T))
    assert (found.scale, found.node_kind()) == ("abundance", "measurement")
    soil = np.vstack([100 * rng.dirichlet(np.ones(3), N).T, rng.normal(6, 1, N)])
    assert read(sheet(soil)).scale == "measurement"


@pytest.mark.parametrize("code", [0, -1, -999])
def test_samples_with_one_value_throughout_were_not_measured(rng, code):
    values = rng.lognormal(size=(6, N))
    values[:, :30] = code
    assert np.flatnonzero(np.isnan(read(sheet(values)).values).any(axis=0)).tolist() == list(range(30))


def test_rare_molecules_may_all_be_absent(rng):
    values = rng.lognormal(size=(4, N)) * (rng.random((4, N)) < 0.3)
    np.testing.assert_array_equal(read(sheet(values)).values, values)


def test_empty_cells_are_below_detection_only_where_the_lower_tail_is_cut(rng):
    values = rng.lognormal(size=(12, N))
    cut = read(sheet(np.where(values < 0.7, np.nan, values)))
    np.testing.assert_array_equal(cut.values, values * (values >= 0.7))
    values[rng.random(values.shape) < 0.3] = np.nan
    at_random = read(sheet(values))
    np.testing.assert_array_equal(at_random.values, values)
    assert "write 0 or ND" in at_random.notes[0]


def test_a_groups_mean_counts_once(rng):
    values = read(sheet(rng.normal(size=(2, 20))[:, np.arange(N) % 20])).values
    assert np.isfinite(values).sum(axis=1).tolist() == [20, 20]
    with pytest.raises(InputError, match="under 10 groups"):
        prepare_study([table(COUNTS)], 0.1, sheet(np.resize([1.234, 5.678, 3.21], (1, N))), variables=["m00"])


@given(st.integers(0, 999))
def test_ties_from_rounding_or_a_design_are_not_groups(seed):
    rng = np.random.default_rng(seed)
    ages = rng.normal(50, 10, N).round()
    for values in (
        ages,
        (ages - ages.mean()) / ages.std(),
        rng.normal(7, 0.5, N).round(1),
        np.log1p(rng.poisson(8, N)),
        rng.lognormal(0, 1, N).round(1),
        10 * 2.0 ** rng.integers(0, 12, N),
        rng.choice([0, 0.1, 2.5, 100], N),
        rng.lognormal(size=N) * (rng.random(N) < 0.2),
    ):
        assert not belongs_to_groups(values, None)
    days = np.tile([1, 3, 7, 14, 30, 45, 90, 100, 180, 365], 30)
    assert not belongs_to_groups(days, np.arange(N) // 10)


def test_a_sheet_may_be_turned_and_lack_samples(rng):
    values = rng.lognormal(size=(5, 80))
    turned = read(sheet(values).T.assign(formula="C2H4O2"))
    np.testing.assert_array_equal(turned.values, np.hstack([values, np.full((5, N - 80), np.nan)]))
    assert turned.notes[0].startswith("220 sample(s) are missing")


def test_a_column_of_remarks_is_left_out_and_listed(rng):
    found = read(sheet(rng.lognormal(size=(2, N))).assign(remarks=np.resize(["checked", "redo", "ok"], N)))
    assert (found.feature_ids.tolist(), found.left_out[0].ids) == (["m00", "m01"], ("remarks",))


def test_two_words_are_a_measurement(rng):
    found = read(pd.DataFrame({"flare": ["Yes", "No"] * (N // 2)}, SAMPLES))
    assert (found.values[0, :2].tolist(), found.attributes) == ([1, 0], {"level": ["Yes"]})


@pytest.mark.parametrize("mean", [0, 9])
def test_stabilised_genes_are_measurements(rng, mean):
    genes = rng.normal(mean, 1, (60, 1)) + rng.normal(0, 0.5, (60, N))
    found = prepare_study([table(COUNTS), table(genes)], 0.1).tables[1]
    assert found.scale == "measurement"
    np.testing.assert_array_equal(found.values, genes)


def test_strata_are_left_out_of_their_totals_and_refused_alone():
    totals = [f"PWY-{k}: route" for k in range(10)]
    strata = [f"{name}|{part}" for name in totals for part in ("g__Blautia.s__Blautia_obeum", "unclassified")]
    (found,) = prepare_study([table(COUNTS, totals + strata)], 0.1).tables
    assert found.feature_ids.tolist() == totals
    np.testing.assert_array_equal(found.totals, COUNTS[:10].sum(axis=0))
    with pytest.raises(InputError, match="unstratified"):
        prepare_study([table(COUNTS[10:], strata)], 0.1)
