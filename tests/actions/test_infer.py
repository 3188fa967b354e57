import json
import subprocess
import sys
from pathlib import Path

import biom
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import qiime2
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from q2_micronet import infer
from q2_micronet.errors import InputError

PLANTED = {("F0000", "F0001"): "positive", ("F0002", "F0003"): "negative"}
METHODS = ["adaptive", "published"]


def shapes(graph):
    return {tuple(sorted((u, v))): e["shape"] for u, v, e in graph.edges(data=True) if e["selected"]}


def contents(graph):
    return graph.graph, list(graph.nodes(data=True)), list(graph.edges(data=True))


def artifact(table, kind="Frequency"):
    return qiime2.Artifact.import_data(f"FeatureTable[{kind}]", table)


def through_qiime(table, **arguments):
    from qiime2.plugins import micronet

    return micronet.actions.infer(table, **arguments).network


def metadata(n=300, **columns):
    return qiime2.Metadata(pd.DataFrame(columns, pd.Index([f"S{i:04}" for i in range(n)], name="id")))


@pytest.fixture
def table(as_table, planted_counts):
    return as_table(planted_counts)


@pytest.mark.parametrize("method", METHODS)
def test_the_artifact_holds_the_planted_edges_with_taxonomy_and_citations(table, method):
    lineages = pd.Series({"F0000": "k__Bacteria; g__Blautia"}, name="Taxon").rename_axis("Feature ID")
    taxonomy = qiime2.Artifact.import_data("FeatureData[Taxonomy]", lineages)

    network = through_qiime(artifact(table), taxonomy=taxonomy, method=method)

    graph = network.view(nx.Graph)
    assert shapes(graph) == PLANTED
    assert graph.nodes["F0000"]["genus"] == "Blautia"
    assert (graph.graph["method"], graph.graph["n_samples"], len(graph)) == (method, 300, 30)
    assert any("MicroNet-MIMRF" in entry.fields["title"] for entry in network.citations.values())


def test_max_fdr_1_keeps_the_scored_pairs_and_selects_as_usual(table):
    graph = infer(table, max_fdr=1)
    assert graph.number_of_edges() == 30 * 29 / 2
    assert shapes(graph) == PLANTED
    assert dict(graph.nodes(data=True)) == dict(infer(table).nodes(data=True))


@pytest.mark.parametrize("p", [10, 700])
def test_threads_and_order_change_nothing(as_table, p):
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(p, 80))
    table = as_table(rng.poisson(np.exp(1 + hidden + np.roll(hidden, 1, axis=0))))
    shuffled = table.sort_order(rng.permutation(table.ids()))
    shuffled = shuffled.sort_order(rng.permutation(table.ids("observation")), "observation")
    design = {"metadata": metadata(80, ph=rng.random(80), who=list("abcdefghijklmnopqrst") * 4)}
    design |= {"covariates": ["ph"], "subject_column": "who", "max_fdr": 1}

    assert contents(infer(shuffled, threads=3, **design)) == contents(infer(table, threads=1, **design))


def test_relative_frequencies_give_the_network_of_their_counts(table):
    shares = artifact(table.norm(inplace=False), "RelativeFrequency")
    graph = through_qiime(shares).view(nx.Graph)
    assert shapes(graph) == PLANTED
    assert graph.edges["F0000", "F0001"]["weight"] == pytest.approx(
        infer(table).edges["F0000", "F0001"]["weight"], 0.01
    )
    with pytest.raises(InputError, match="'published' method needs counts"):
        through_qiime(shares, method="published")


def test_fractions_that_are_not_counts_work(as_table, planted_counts):
    values = planted_counts * np.random.default_rng(0).uniform(0.9, 1.1, planted_counts.shape)
    assert shapes(infer(as_table(values))) == shapes(infer(as_table(values / values.sum(axis=0)))) == PLANTED


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("reads", [3, 30, 120])
def test_shallow_samples_among_deep_ones_cause_no_edges(as_table, planted_counts, method, reads):
    rng = np.random.default_rng(0)
    planted_counts[:, :40] = rng.poisson(planted_counts[:, :40] / planted_counts[:, :40].sum(axis=0) * reads)
    found, without = (shapes(infer(as_table(planted_counts[:, start:]), method=method)) for start in (0, 40))
    assert PLANTED.items() <= found.items() <= without.items()


def test_identical_features_among_more_features_than_samples_have_finite_weights(as_table):
    values = np.random.default_rng(0).negative_binomial(1, 0.02, (400, 40))
    values[1] = values[2] = values[0]
    graph = infer(as_table(values), max_fdr=1)
    assert all(0 < abs(weight) < 1 for *_, weight in graph.edges(data="weight"))
    assert set(shapes(graph)) and {node for pair in shapes(graph) for node in pair} <= {
        "F0000",
        "F0001",
        "F0002",
    }


def test_odd_ids_are_kept_exactly(planted_counts):
    ids = ["007", "1e5", "NA", "=1+1", "<b>", "k__A; p__B", "ACGT" * 60, *(f"x{j}" for j in range(23))]
    table = biom.Table(planted_counts, ids, [f"{i:03}" for i in range(300)])
    graph = through_qiime(artifact(table)).view(nx.Graph)
    assert sorted(graph) == sorted(ids)
    assert set(shapes(graph)) == {("007", "1e5"), ("=1+1", "NA")}


class TestMetadata:
    def test_it_stays_aligned_by_id_when_samples_are_left_out(self, as_table, planted_counts):
        run = np.random.default_rng(0).choice(["a", "b"], 310)
        planted_counts[4:8, run[:300] == "a"] *= 20
        planted_counts[:, 5] = 0
        graph = through_qiime(
            artifact(as_table(planted_counts)), metadata=metadata(310, run=run), covariates=["run"]
        ).view(nx.Graph)
        assert shapes(graph) == PLANTED
        assert json.loads(graph.graph["left_out"]) == [
            {"kind": "samples", "reason": "empty", "ids": ["S0005"]}
        ]

    def test_harmless_columns_are_dropped_with_a_note(self, table):
        columns = {"run": ["a", "b"] * 150, "copy": [1.0, 2.0] * 150, "site": "x", "one": 1.0}
        columns["who"] = [f"p{i}" for i in range(300)]
        design = {"metadata": metadata(**columns), "subject_column": "who"}
        graph = infer(table, covariates=["run", "copy", "site", "one"], **design)
        assert [note.split("'")[1] for note in json.loads(graph.graph["notes"])] == [
            "copy",
            "site",
            "one",
            "who",
        ]
        assert contents(graph)[1:] == contents(infer(table, covariates=["run"], **design))[1:]

    @pytest.mark.parametrize(
        ("arguments", "message"),
        [
            ({"covariates": ["PH"]}, "no column 'PH'.*'ph'"),
            ({"subject_column": "nobody"}, "no column 'nobody'"),
            (
                {"covariates": ["ph"], "metadata": metadata(ph=[*range(200), *[np.nan] * 100])},
                "'ph' has no value for 100 sample.*'S0200'",
            ),
            ({"subject_column": "ph"}, "'ph' has no value"),
            ({"covariates": ["tube"]}, "'tube' has a different value for every sample"),
            ({"covariates": ["box"]}, "With covariate 'box'.*294 of the 300"),
            (
                {"covariates": ["box"], "metadata": metadata(298, box="a")},
                "not in the metadata: 'S0298', 'S0299'",
            ),
            ({"covariates": ["box"], "metadata": None}, "none was given"),
            ({}, "nothing would be adjusted for"),
            ({"covariates": ["box"], "method": "published"}, "cannot take 'covariates'"),
            ({"subject_column": "box", "method": "published"}, "cannot take 'subject_column'"),
        ],
    )
    def test_an_error_names_the_cause(self, table, arguments, message):
        columns = {"tube": [f"t{i}" for i in range(300)], "box": [f"b{i % 295}" for i in range(300)]}
        with pytest.raises(InputError, match=message):
            infer(table, **{"metadata": metadata(ph=[*range(299), np.nan], **columns), **arguments})


class TestExtraTables:
    @pytest.fixture
    def fungi(self, planted_counts):
        """Depths of their own, and a first feature that follows the main table's sixth."""
        rng = np.random.default_rng(1)
        abundances = rng.lognormal(0, 0.7, (20, 300))
        abundances[0] *= planted_counts[5] / np.median(planted_counts, axis=0)
        return rng.poisson(abundances * rng.lognormal(3, 1.2, 300)).astype(float)

    def test_each_has_its_own_size_factor_and_equal_ids_stay_apart(self, as_table, table, fungi):
        graph = through_qiime(artifact(table), extra_tables=[artifact(as_table(fungi))]).view(nx.Graph)
        assert set(shapes(graph)) == {
            ("main:F0000", "main:F0001"),
            ("main:F0002", "main:F0003"),
            ("extra1:F0000", "main:F0005"),
        }
        tables = pd.DataFrame(dict(graph.nodes(data=True))).T.groupby("table")
        assert tables.size().to_dict() == {"main": 30, "extra1": 20}
        assert list(tables.mean_abundance.sum()) == pytest.approx([1, 1])
        assert graph.nodes["extra1:F0000"]["original_id"] == "F0000"
        assert graph.nodes["F0029"]["table"] == "main"

    def test_every_sample_is_used_unless_the_shared_ones_are_asked_for(self, as_table, table, fungi):
        fungi[:, 0] = 0
        extra = [as_table(fungi[:, :200])]
        graph = infer(table, extra_tables=extra, max_fdr=0.01)
        assert graph.graph["n_samples"] == 300
        assert [set(edge) for edge in graph.edges if "extra1" in str(edge)] == [
            {"extra1:F0000", "main:F0005"}
        ]
        node = graph.nodes["extra1:F0000"]
        assert (node["kind"], node["prevalence"]) == (
            "taxon",
            pytest.approx(np.mean(fungi[0, 1:200] > 0), abs=0.01),
        )
        left_out = json.loads(infer(table, extra_tables=extra, shared_samples_only=True).graph["left_out"])
        assert left_out[0]["reason"] == "missing or empty in 'extra1'"
        assert left_out[0]["ids"] == [f"S{i:04}" for i in (0, *range(200, 300))]

    def test_an_error_names_the_table_or_the_method(self, as_table, table, fungi):
        with pytest.raises(InputError, match=r"In table 'extra1'.*3 features.*17 features .absent"):
            infer(table, extra_tables=[as_table(fungi * (np.arange(20) < 3)[:, None] > 0)])
        with pytest.raises(InputError, match="cannot take 'extra_tables'"):
            infer(table, extra_tables=[as_table(fungi)], method="published")


CELLS = st.one_of(st.integers(0, 3), st.integers(0, 10**9))
SHAPES = st.tuples(st.integers(3, 20), st.integers(9, 25))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=150, phases=[Phase.generate])
@given(arrays(float, SHAPES, elements=CELLS), st.sampled_from([1, 1, 0.37, 1e-12]), st.integers(0, 2))
def test_any_small_table_gives_a_valid_network_or_our_own_error(as_table, values, scale, design):
    n = values.shape[1]
    columns = metadata(n, run=(["a", "a", "b", "c"] * n)[:n])
    arguments = [
        {},
        {"metadata": columns, "covariates": ["run"]},
        {"metadata": columns, "subject_column": "run"},
    ]
    try:
        graph = infer(as_table(values * scale), max_fdr=1, **arguments[design])
    except InputError:
        # Only a table with little in it may be refused.
        values = values * (values > values.min(axis=0)) if values.all() else values  # a floor is read as zero
        deep = values[:, values.sum(axis=0) >= max(0.05 * values.sum(axis=0).max(), 1)]
        assert (
            deep.shape[1] < 12 or np.sum((np.ptp(deep, axis=1) > 0) & (np.mean(deep > 0, axis=1) > 0.3)) < 4
        )
        return
    for *_, edge in graph.edges(data=True):
        assert 0 < abs(edge["weight"]) < 1
        assert 0 <= edge["q_value"] <= 1 - edge["probability"] + 1e-9 <= 1 + 1e-9
        assert np.isfinite([edge["score"], edge["mutual_information"]]).all()
    assert np.isfinite(graph.graph["effective_samples"])


class TestPublicTables:
    def test_two_seeds_agree_on_american_gut(self, public_table):
        first, second = (set(shapes(infer(public_table("amgut.tsv"), random_seed=seed))) for seed in (0, 1))
        assert len(first & second) / len(first | second) >= 0.9

    def test_ibd_counts_and_proportions_give_largely_one_network(self, shared, public_table):
        subjects = qiime2.Metadata.load(str(shared / "data" / "hmp2_ibd_genus.metadata.tsv"))
        first, second = (
            set(
                shapes(
                    infer(
                        public_table(f"hmp2_ibd_genus{kind}.tsv"), metadata=subjects, subject_column="subject"
                    )
                )
            )
            for kind in ("", ".proportions")
        )
        assert len(first & second) >= 0.75 * max(len(first), len(second)) > 15

    @pytest.mark.parametrize(
        ("name", "edges"), [("moving_pictures_table.qza", "associated"), ("amgut.tsv", "direct")]
    )
    def test_the_command_line_and_the_api_agree(self, shared, public_table, tmp_path, name, edges):
        path = str(shared / "data" / name)
        if name.endswith(".tsv"):
            path = artifact(public_table(name)).save(str(tmp_path / "table.qza"))
        command = [Path(sys.executable).with_name("qiime"), "micronet", "infer", "--i-table", path]
        subprocess.run([*command, "--p-edges", edges, "--o-network", tmp_path / "network.qza"], check=True)

        graph = qiime2.Artifact.load(str(tmp_path / "network.qza")).view(nx.Graph)

        assert graph.number_of_edges()
        assert contents(graph) == contents(
            through_qiime(qiime2.Artifact.load(path), edges=edges).view(nx.Graph)
        )
