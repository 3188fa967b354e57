import numpy as np
import pandas as pd
import pytest
import scipy.linalg
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

from q2_micronet.baselines import mena, pearson, sparcc, spearman
from q2_micronet.core.edges import benjamini_hochberg
from q2_micronet.core.runtime import SERIAL
from q2_micronet.core.study import prepare_table


def run(method, table, **options):
    return method.estimate(prepare_table(table, 0), np.random.default_rng(0), SERIAL, **options)


@pytest.mark.parametrize(
    ("method", "reference"), [(pearson, scipy.stats.pearsonr), (spearman, scipy.stats.spearmanr)]
)
def test_correlations_and_their_tests_match_scipy(method, reference, as_table):
    counts = np.random.default_rng(0).geometric(0.3, (8, 40)) - 1
    shares = counts / counts.sum(axis=0)
    edges = run(method, as_table(counts))
    r, p = np.transpose(
        [reference(shares[j], shares[k]) for j, k in zip(*np.triu_indices(8, 1), strict=True)]
    )
    np.testing.assert_allclose(edges.weight, r)
    np.testing.assert_allclose(edges.q_value, benjamini_hochberg(p))


def test_a_feature_with_a_constant_share_correlates_with_nothing(as_table):
    counts = np.random.default_rng(0).integers(1, 50, (5, 30)) * 1.0
    counts[0] = counts[1:].sum(axis=0) * 0.3
    for method in (pearson, spearman):
        assert not run(method, as_table(counts)).weight[:4].any()


def test_sparcc_agrees_with_fastspar(shared, public_table):
    table = public_table("sparcc/fake_data.tsv")
    edges, ids = run(sparcc, table), prepare_table(table, 0).feature_ids
    reference = pd.read_table(shared / "data" / "sparcc" / "fake_data_cor.tsv", index_col=0).rename(index=str)
    assert np.abs(edges.weight - reference.loc[ids, ids].values[edges.source, edges.target]).mean() < 0.02


@given(st.integers(15, 30), st.integers(0, 1000))
def test_sparcc_updates_solve_the_papers_equations(n_features, seed):
    rng = np.random.default_rng(seed)
    logs = rng.normal(size=(n_features, 100))
    logs[1] += logs[0]
    variation = np.var(logs[:, None] - logs, axis=2, ddof=1)
    kept = 1 - np.eye(n_features)
    for _ in range(11):
        w = np.linalg.solve(kept + np.diag(kept.sum(axis=1)), (kept * variation).sum(axis=1))
        rho = (w[:, None] + w - variation) / (2 * np.sqrt(np.outer(w, w)))
        j, k = np.unravel_index(np.argmax(np.abs(rho) * kept), rho.shape)
        kept[j, k] = kept[k, j] = abs(rho[j, k]) <= 0.1
    found = np.empty(n_features * (n_features - 1) // 2, np.float32)
    assert sparcc._solve(np.cov(logs - logs.mean(axis=0)), found)
    np.testing.assert_allclose(found, rho[np.triu_indices(n_features, 1)], atol=1e-6)


def test_sparcc_says_when_it_falls_back_on_the_clr(as_table):
    rng = np.random.default_rng(0)
    logs = 12 + np.outer([2, 1, -1, -2], rng.normal(size=50)) + rng.normal(0, 0.3, (4, 50))
    edges = run(sparcc, as_table(np.exp(logs).round()))
    assert "20 of 20 draws" in edges.notes[0]
    expected = np.corrcoef(logs - logs.mean(axis=0))[np.triu_indices(4, 1)]
    np.testing.assert_allclose(edges.weight, expected, atol=0.01)


def test_sparcc_permutations_never_give_zero(planted_counts, as_table):
    edges = run(sparcc, as_table(planted_counts[:10, :80]), permutations=499, draws=3, min_correlation=0)
    assert edges.q_value.min() == pytest.approx(45 / 500 / 2)
    assert edges.source[edges.selected].tolist() == [0, 2]
    assert "smallest p-value is 0.002" in edges.notes[-1]


@pytest.mark.parametrize(("size", "power"), [(80, 0.5), (300, 1)])
def test_spacing_test_tells_wigner_from_poisson(size, power):
    noise = np.random.default_rng(0).normal(size=(20, size, size))
    assert np.mean([mena.poisson_misfit(np.linalg.eigvalsh(m + m.T)) > 1 for m in noise]) >= power
    assert all(mena.poisson_misfit(np.sort(m[0])) < 1 for m in noise)


def test_mena_threshold_falls_where_noise_joins_the_modules():
    rng = np.random.default_rng(0)
    modules = scipy.linalg.block_diag(*rng.uniform(0.7, 0.9, (60, 5, 5)))
    similarity = np.triu(np.maximum(modules, rng.uniform(0, 0.5, modules.shape)), 1)
    assert mena.find_threshold(similarity + similarity.T + np.eye(300), SERIAL) == 0.5


def test_mena_says_when_no_threshold_passes(planted_counts, as_table):
    edges = run(mena, as_table(planted_counts))
    assert not edges.selected.any()
    assert edges.notes[0].startswith("No threshold")


@given(seed=st.integers(0, 99), shared=st.sampled_from([0, 0.3, 1]), least=st.sampled_from([0, 0.45, 0.99]))
def test_of_many_features_the_likely_pairs_give_the_same_edges(seed, shared, least):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(300, 40)) + shared * rng.normal(size=(300, 1)) * rng.normal(size=40)
    whole = pearson.correlation_edges(values, SERIAL, min_correlation=least)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pearson, "MAX_FEATURES_WITH_ALL_PAIRS", 10)
        likely = pearson.correlation_edges(values, SERIAL, min_correlation=least)
    assert len(likely.weight) < len(whole.weight)
    for name in ("source", "target", "weight", "q_value"):
        np.testing.assert_allclose(
            getattr(likely, name)[likely.selected], getattr(whole, name)[whole.selected]
        )
