import json

import biom
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import qiime2
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from qiime2.sdk import PluginManager, usage

import q2_micronet
from q2_micronet.core.estimator import BASELINES, METHODS
from q2_micronet.errors import InputError

every_method = pytest.mark.parametrize("method", BASELINES)


def run(table, method, **options):
    brief = {"sweeps": 200} if method == "harmonies" else {}
    return q2_micronet.infer_baseline(table, method=method, **brief, **options)


def edges(network):
    return {frozenset((a, b)): data for a, b, data in network.edges(data=True)}


@every_method
def test_planted_pairs_rank_first_with_their_signs(method, planted_counts, as_table):
    network = run(as_table(planted_counts), method, keep_all_pairs=True)
    ranked = sorted(network.edges(data=True), key=lambda edge: -edge[2]["score"])
    assert len(ranked) == 30 * 29 / 2
    assert {(a, b, data["shape"]) for a, b, data in ranked[:2]} == {
        ("F0000", "F0001", "positive"),
        ("F0002", "F0003", "negative"),
    }
    selected = {pair: data for pair, data in edges(network).items() if data["selected"]}
    assert edges(run(as_table(planted_counts), method)) == selected


@every_method
def test_neither_order_nor_threads_nor_useless_rows_and_columns_matter(method, as_table):
    counts = np.random.default_rng(0).geometric(0.05, (70, 250)) - 1
    padded = np.pad(counts, ((0, 1), (0, 2)))
    padded[:3, -1] = 1
    other = as_table(padded)
    other = other.sort_order(other.ids()[::-1]).sort_order(other.ids("observation")[::-1], "observation")
    network = run(other, method, keep_all_pairs=True, threads=2)
    assert edges(network) == edges(run(as_table(counts), method, keep_all_pairs=True))
    assert [o["ids"] for o in json.loads(network.graph["left_out"])] == [["S0250"], ["S0251"], ["F0070"]]


@pytest.mark.parametrize("method", ["sparcc", "harmonies", "spiec-easi"])
def test_count_methods_follow_the_seed_and_refuse_proportions(method, planted_counts, as_table):
    first, second = (
        run(as_table(planted_counts), method, keep_all_pairs=True, random_seed=s) for s in (1, 2)
    )
    assert edges(first) != edges(second)
    with pytest.raises(InputError, match=f"'{method}' method needs counts"):
        run(as_table(planted_counts / planted_counts.sum(axis=0)), method)


@pytest.mark.parametrize("method", ["pearson", "spearman", "mena"])
def test_proportions_give_the_same_correlations_as_counts(method, planted_counts, as_table):
    first, second = (
        nx.to_numpy_array(run(as_table(values), method, keep_all_pairs=True))
        for values in (planted_counts, planted_counts / planted_counts.sum(axis=0))
    )
    np.testing.assert_allclose(first, second, atol=1e-12)


@pytest.mark.parametrize("method", ["sparcc", "harmonies", "spiec-easi"])
def test_compositional_methods_see_through_a_dominant_taxon(method, as_table):
    rng = np.random.default_rng(0)
    abundance = rng.lognormal(size=(30, 300))
    abundance[0] *= 600
    table = as_table(rng.poisson(100_000 * abundance / abundance.sum(axis=0)))
    assert run(table, "spearman").number_of_edges() > 400
    assert run(table, method).number_of_edges() <= 5


@every_method
def test_identical_features_among_more_features_than_samples(method, as_table):
    counts = np.random.default_rng(0).geometric(0.02, (120, 12)) - 1
    counts[1] = counts[0]
    network = run(as_table(counts), method, keep_all_pairs=True)
    assert np.isfinite([[data["weight"], data["score"]] for data in edges(network).values()]).all()
    assert network.edges["F0000", "F0001"]["weight"] > 0


@every_method
@settings(max_examples=15)
@given(counts=arrays(int, st.tuples(st.integers(4, 8), st.integers(10, 14)), elements=st.integers(0, 10**7)))
def test_any_small_table_gives_a_finite_network_or_our_error(method, as_table, counts):
    try:
        network = run(as_table(counts), method, keep_all_pairs=True)
    except InputError as error:
        assert "needs at least 4 features and 10 samples" in str(error)
    else:
        assert all(
            0 < abs(data["weight"]) <= 1 and np.isfinite(data["score"]) for data in edges(network).values()
        )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "mena", "max_fdr": 0.05}, "'mena' method does not use max_fdr.*'pearson'"),
        ({"method": "pearson", "draws": 5}, "does not use draws.*'sparcc'"),
        ({"method": "spiec-easi", "sweeps": 500}, "does not use sweeps"),
        ({"method": "sparcc", "max_fdr": 0.05}, "only with permutations"),
        ({"method": "sparcc", "draws": 0}, "draws must be from 1 to 1,000"),
        ({"method": "kendall"}, "no method 'kendall'"),
    ],
)
def test_refuses_what_it_cannot_honour(options, cause, planted_counts, as_table):
    with pytest.raises(InputError, match=cause):
        q2_micronet.infer_baseline(as_table(planted_counts), **options)


def test_cuts_of_the_correlations(planted_counts, as_table):
    table = as_table(planted_counts)
    assert run(table, "spearman").graph["max_fdr"] == 0.1
    assert "max_fdr" not in run(table, "sparcc").graph
    assert edges(run(table, "spearman", max_fdr=1)) == edges(run(table, "spearman", keep_all_pairs=True))
    assert run(table, "spearman", min_correlation=0.5).number_of_edges() == 2
    assert run(table, "spearman", max_fdr=0.9).number_of_edges() > run(table, "spearman").number_of_edges()


@every_method
def test_refuses_a_table_past_the_limit(method, as_table):
    limit = METHODS[method].max_features
    with pytest.raises(InputError, match=f"at most {limit:,} features.*min_prevalence"):
        run(as_table(np.random.default_rng(0).poisson(9, (limit + 1, 10))), method)


def test_refuses_a_network_past_the_limit(as_table):
    rng = np.random.default_rng(0)
    table = as_table(rng.poisson(1000 * np.exp(np.outer(np.resize([1, -1], 2100), rng.normal(size=12)))))
    with pytest.raises(InputError, match="Keeping all pairs takes at most 2,000 features"):
        run(table, "pearson", keep_all_pairs=True)
    with pytest.raises(InputError, match="Lower draws"):
        run(table, "sparcc", draws=1000)
    with pytest.raises(InputError, match="the limit is 2,000,000"):
        run(table, "spearman")


def test_a_negative_value_is_named(planted_counts, as_table):
    with pytest.raises(InputError, match=r"'F0000' has -\d+ in sample 'S0000'"):
        run(as_table(-1 - planted_counts), "pearson")


def test_artifact_keeps_ids_and_taxonomy(planted_counts):
    ids = ["007", "=1+1", "<b>", "NA", *(f"F{j}" for j in range(26))]
    table = biom.Table(planted_counts, ids, [f"S{i}" for i in range(300)])
    taxonomy = pd.Series(["k__Bacteria; g__Blautia"], pd.Index(["<b>"], name="Feature ID"), name="Taxon")
    (network,) = (
        PluginManager()
        .plugins["micronet"]
        .actions["infer_baseline"](
            qiime2.Artifact.import_data("FeatureTable[Frequency]", table),
            qiime2.Artifact.import_data("FeatureData[Taxonomy]", taxonomy),
        )
    )
    graph = network.view(nx.Graph)
    assert set(edges(graph)) == {frozenset(ids[:2]), frozenset(ids[2:4])}
    assert "Blautia" in graph.nodes["<b>"]["taxon"]


@pytest.mark.parametrize("action", ["discretize", "infer_baseline"])
def test_usage_examples(action):
    examples = PluginManager().plugins["micronet"].actions[action].examples
    assert examples
    for example in examples.values():
        example(usage.ExecutionUsage())
