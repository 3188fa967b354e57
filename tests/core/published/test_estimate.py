import biom
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from q2_micronet.core.estimator import MicroNet
from q2_micronet.core.runtime import workers
from q2_micronet.core.study import prepare_study, prepare_table
from q2_micronet.errors import InputError


def estimate(table, max_fdr=0.1, threads=1):
    with workers(threads) as pool:
        return MicroNet("published", max_fdr).estimate(prepare_study([table], 0.1), pool)


def chosen(edges):
    return {
        (j, k): np.sign(weight)
        for j, k, weight in zip(
            *(a[edges.selected] for a in (edges.source, edges.target, edges.weight)), strict=True
        )
    }


def test_finds_planted_edges_with_their_signs(planted_counts, as_table):
    edges = estimate(as_table(planted_counts))
    assert chosen(edges) == {(0, 1): 1, (2, 3): -1}
    assert len(edges.score) == 30 * 29 / 2


def test_neither_threads_nor_keeping_all_pairs_change_the_result(planted_counts, as_table):
    first, second = estimate(as_table(planted_counts)), estimate(as_table(planted_counts), 1, threads=2)
    assert chosen(first) == chosen(second)
    np.testing.assert_array_equal(first.mutual_information, second.mutual_information)


@pytest.mark.parametrize("n_features", [5, 8, 30])
def test_a_dominant_taxon_makes_no_edges(n_features, as_table):
    rng = np.random.default_rng(0)
    abundance = rng.lognormal(size=(n_features, 500))
    abundance[0] = 19 * abundance[1:].sum(axis=0).mean() * rng.lognormal(0, 1.5, 500)
    assert chosen(estimate(as_table(rng.poisson(30_000 * abundance / abundance.sum(axis=0))))) == {}


def test_identical_features_among_more_features_than_samples(as_table):
    counts = np.random.default_rng(0).geometric(0.1, (200, 40)) - 1
    counts[1] = counts[0]
    edges = estimate(as_table(counts))
    assert np.isfinite([edges.weight, edges.score]).all()
    assert chosen(edges) == {(0, 1): 1}


def test_refuses_proportions_and_too_many_features(planted_counts, as_table):
    with pytest.raises(InputError, match="'published' method needs counts"):
        estimate(as_table(planted_counts / planted_counts.sum(axis=0)))
    with pytest.raises(InputError, match=r"at most 5,000 features.*min_prevalence"):
        estimate(as_table(np.random.default_rng(0).poisson(9, (5001, 10))))


def test_accuracy_on_the_papers_simulation(shared):
    areas = []
    for case in (shared / "yardstick" / "cases").glob("paper_*_500"):
        table = biom.load_table(str(case / "counts.tsv"))
        truth = {frozenset(pair) for pair in pd.read_table(case / "truth.tsv")[["source", "target"]].values}
        edges, ids = estimate(table), prepare_table(table, 0.1).feature_ids
        true = [frozenset(pair) in truth for pair in zip(ids[edges.source], ids[edges.target], strict=True)]
        areas.append(roc_auc_score(true, edges.score))
    assert np.mean(areas) >= 0.70


@pytest.mark.parametrize("family", ["compositional", "dropout", "real-margins", "sparse"])
@pytest.mark.parametrize("n_samples", [100, 500])
def test_no_edges_without_associations(shared, family, n_samples):
    case = shared / "yardstick" / "cases" / f"null-{family}_none_{n_samples}"
    assert chosen(estimate(biom.load_table(str(case / "counts.tsv")))) == {}
