"""`infer` with measurements, variables, ranks and prior knowledge."""

import json

import biom
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import qiime2
from qiime2.plugins import micronet

from q2_micronet import infer
from q2_micronet.errors import InputError
from q2_micronet.networks.taxonomy import labels

SAMPLES = pd.Index([f"S{i:04}" for i in range(300)], name="id")


def metadata(**columns):
    return qiime2.Metadata(pd.DataFrame(columns, SAMPLES))


def pairs(graph):
    return {tuple(sorted(edge[:2])): edge[2] for edge in graph.edges(data="shape")}


def sequence(hidden, rng):
    return rng.poisson(60 * np.exp(hidden + rng.normal(0, 0.5, hidden.shape[1]))).astype(float)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def hidden(rng):
    return rng.normal(size=(40, 300))


@pytest.fixture
def table(as_table, hidden, rng):
    return as_table(sequence(hidden, rng))


class TestMeasurements:
    @pytest.mark.parametrize("edges", ["direct", "associated"])
    def test_any_scale_with_gaps_and_limits_links_to_its_taxon(self, table, hidden, rng, edges):
        noisy = 0.6 * hidden[:4] + 0.8 * rng.normal(size=(4, 300))
        panel = metadata(
            scaled=-noisy[0],
            skewed=np.exp(9 + 2 * noisy[1]),
            gaps=np.where(rng.random(300) < 0.3, np.nan, noisy[2]),
            limit=[f"{np.exp(x):.3f}" if x > 0 else "<1" for x in noisy[3]],
            flat=np.ones(300),
        )
        artifact = qiime2.Artifact.import_data("FeatureTable[Frequency]", table)
        graph = micronet.actions.infer(artifact, measurements=panel, edges=edges, max_fdr=0.01).network.view(
            nx.Graph
        )

        expected = {("F0000", "scaled"): "negative", ("F0001", "skewed"): "positive"}
        assert pairs(graph) == expected | {("F0002", "gaps"): "positive", ("F0003", "limit"): "positive"}
        assert graph.graph["n_samples"] == 300
        assert (graph.nodes["gaps"]["kind"], graph.nodes["F0000"]["kind"]) == ("measurement", "taxon")
        assert "prevalence" not in graph.nodes["gaps"]
        assert json.loads(graph.graph["left_out"])[0]["ids"] == ["flat"]

    def test_molecules_measured_in_the_same_few_samples_are_not_linked(self, table, rng):
        values = np.where(np.arange(300) < 50, rng.normal(size=(30, 300)), np.nan)
        panel = metadata(**{f"m{k}": row for k, row in enumerate(values)})
        assert (
            sum(len(infer(table, measurements=panel, edges=e).edges) for e in ("direct", "associated")) <= 1
        )

    @pytest.mark.parametrize("size", [3, 5])
    def test_a_panel_given_as_an_extra_table_gets_no_size_factor(self, table, hidden, rng, size):
        acids = np.exp(5 + 0.75 * hidden[:size] + 0.66 * rng.normal(size=(size, 300)))
        panel = biom.Table(acids, [f"acid{k}" for k in range(size)], SAMPLES)
        graph = infer(table, extra_tables=[panel], table_names=["acids"], max_fdr=0.01)
        assert pairs(graph) == {(f"F000{k}", f"acid{k}"): "positive" for k in range(size)}
        assert graph.nodes["acid0"]["table"] == "acids"

    def test_variables_are_named_by_column_and_level(self, table, hidden, rng):
        noisy = hidden[:3] + 0.6 * rng.normal(size=(3, 300))
        diet = np.where(noisy[2] > 0.6, "vegan", np.where(rng.random(300) < 0.5, "fish", "meat"))
        columns = metadata(ph=7 - noisy[0], dx=np.where(noisy[1] > 0, "cancer", "normal"), diet=diet)
        graph = infer(table, metadata=columns, variables=["ph", "dx", "diet"])

        expected = {
            ("F0000", "ph"): "negative",
            ("F0001", "dx"): "positive",
            ("F0002", "diet=vegan"): "positive",
        }
        assert pairs(graph).items() >= expected.items()
        assert not any(u.startswith("diet") and v.startswith("diet") for u, v in graph.edges)
        assert (graph.nodes["dx"]["level"], graph.nodes["diet=fish"]["kind"]) == ("cancer", "variable")
        assert [labels(graph)[node] for node in ("dx", "diet=fish", "ph")] == ["dx=cancer", "diet=fish", "ph"]

    @pytest.mark.parametrize("two_levels", [False, True])
    def test_no_hidden_factor_swallows_a_variable(self, as_table, hidden, rng, two_levels):
        cause = 2.0 * (rng.random(300) < 0.5) if two_levels else rng.normal(size=300)
        table = as_table(sequence(hidden + np.outer(np.tile([1, -1, 0, 0], 10), cause), rng))
        graph = infer(table, metadata=metadata(cause=cause), variables=["cause"])

        assert infer(table).graph["factor_scores"] != "[]"
        assert sum(f"F{j:04}" in graph["cause"] for j in range(40) if j % 4 < 2) >= 18
        assert len(graph.edges) - graph.degree["cause"] <= 3

    @pytest.mark.parametrize(
        ("arguments", "message"),
        [
            (
                {"measurements": metadata(a=["high", *map(str, range(299))])},
                "'a' has 'high' for sample 'S0000'",
            ),
            ({"measurements": metadata(a=np.ones(300))}, "No column.*the same in every sample"),
            (
                {"measurements": qiime2.Metadata(pd.DataFrame({"a": range(300)}, SAMPLES + ".mzML"))},
                "Only 0 of.*'S0000'.*'S0000.mzML'",
            ),
            (
                {
                    "measurements": qiime2.Metadata(
                        pd.DataFrame({"a": range(300)}, SAMPLES.str.replace("S00", "s"))
                    )
                },
                "100 sample.*'S0000' is 's00' there",
            ),
            ({"metadata": metadata(a=["x"] * 300), "variables": ["a"]}, "Variable 'a' is constant"),
            ({"metadata": metadata(a=["old", *map(str, range(299))]), "variables": ["a"]}, "'a' has 'old'"),
            (
                {"metadata": metadata(a=np.arange(300)), "variables": ["a"], "covariates": ["a"]},
                "both a variable",
            ),
            ({"table_names": ["a", "b"]}, "one name for each"),
        ],
    )
    def test_an_error_names_the_cause(self, table, arguments, message):
        with pytest.raises(InputError, match=message):
            infer(table, **arguments)


def test_samples_without_a_covariate_are_left_out_and_named(table):
    graph = infer(table, metadata=metadata(bmi=["not provided", *map(str, range(299))]), covariates=["bmi"])
    assert json.loads(graph.graph["left_out"]) == [
        {"kind": "samples", "reason": "no value in column 'bmi'", "ids": ["S0000"]}
    ]


def test_a_table_of_presence_is_accepted_as_such(as_table, hidden):
    hidden[1] = 0.8 * hidden[0] + 0.6 * hidden[1]
    artifact = qiime2.Artifact.import_data("FeatureTable[PresenceAbsence]", as_table((hidden > 0) * 1.0))
    assert pairs(micronet.actions.infer(artifact).network.view(nx.Graph)) == {("F0000", "F0001"): "positive"}


class TestLineages:
    LINEAGES = tuple(f"k__B|f__F{j // 8}|g__G{j // 2:02}|s__S{j:02}" for j in range(40))

    @pytest.fixture
    def taxonomy(self):
        return pd.Series([text.replace("|", "; ") for text in self.LINEAGES], [f"F{j:04}" for j in range(40)])

    def test_rank_sums_the_features(self, table, taxonomy):
        graph = infer(table, taxonomy, rank="genus")
        node = graph.nodes["k__B;f__F0;g__G01"]
        assert (len(graph), node["genus"], json.loads(node["members"])) == (20, "G01", ["F0002", "F0003"])
        whole = infer(table)
        assert node["mean_abundance"] == pytest.approx(
            sum(whole.nodes[f]["mean_abundance"] for f in ("F0002", "F0003"))
        )

    def test_stacked_ranks_are_refused_or_cut_to_one(self, table):
        species = pd.DataFrame(table.matrix_data.toarray(), self.LINEAGES, SAMPLES)
        higher = [species.groupby(lambda name, k=k: "|".join(name.split("|")[:k])).sum() for k in (1, 2, 3)]
        frame = pd.concat([*higher, species])
        stacked = biom.Table(frame.to_numpy(), frame.index, SAMPLES)

        with pytest.raises(InputError, match=r"stacks several ranks.*Set `rank`"):
            infer(stacked)
        assert set(infer(stacked, rank="species")) == set(self.LINEAGES)
        assert set(infer(stacked, rank="genus")) == set(higher[2].index)
        with pytest.raises(InputError, match="No feature has a known genus"):
            infer(table, rank="genus")

    @pytest.mark.parametrize("unnamed", ["G_unclassified", ""])
    def test_stacked_ranks_may_have_unclassified_levels(self, table, unnamed):
        ids = [f"k__B|f__F{j // 8}|g__G{j // 2:02}|s__{f'S{j}' if j % 2 else unnamed}" for j in range(40)]
        ids[:2] = [f"k__B|f__F0|g__{unnamed}|s__{name}" for name in (unnamed, "S1")]
        species = pd.DataFrame(table.matrix_data.toarray(), ids, SAMPLES)
        genera = species.groupby(lambda name: name.rpartition("|")[0]).sum()
        frame = pd.concat([genera, species])
        stacked = biom.Table(frame.to_numpy(), frame.index, SAMPLES)

        with pytest.raises(InputError, match="stacks several ranks"):
            infer(stacked)
        assert set(infer(stacked, rank="genus")) == set(genera.index)
        assert set(infer(stacked, rank="species")) == set(ids)

    def test_each_extra_table_takes_its_own_taxonomy(self, table, taxonomy, as_table, rng):
        fungi = as_table(sequence(rng.normal(size=(20, 300)), rng))
        own = pd.Series("k__Fungi; g__Candida", taxonomy.index[:20])
        graph = infer(
            table, taxonomy, extra_tables=[fungi], extra_taxonomies=[own], table_names=["16S", "ITS"]
        )
        assert (graph.nodes["16S:F0000"]["genus"], graph.nodes["ITS:F0000"]["genus"]) == ("G00", "Candida")

    def test_relatives_and_an_earlier_network_lend_power_and_wrong_ones_add_no_false_edges(
        self, as_table, taxonomy, rng
    ):
        true = {(f"F{j:04}", f"F{j + 1:04}") for j in range(0, 40, 2)}
        wrong = nx.Graph((f"F{j:04}", f"F{j + 7:04}", {"weight": 0.5}) for j in range(33))
        given = {
            "nothing": {},
            "taxonomy": {"taxonomy": taxonomy},
            "prior": {"prior": nx.Graph(true)},
            "wrong": {"prior": wrong},
        }
        nx.set_edge_attributes(given["prior"]["prior"], 0.5, "weight")
        right, false = dict.fromkeys(given, 0), dict.fromkeys(given, 0)
        for _ in range(6):
            hidden = rng.normal(size=(40, 60))
            hidden[1::2] = 0.4 * hidden[::2] + 0.92 * hidden[1::2]
            table = as_table(sequence(hidden, rng))
            for name, arguments in given.items():
                graph = infer(table, **arguments)
                right[name] += len(true & pairs(graph).keys())
                false[name] += len(pairs(graph).keys() - true)
                if name == "taxonomy":
                    assert all(graph.edges[pair]["within"] == "genus" for pair in true & pairs(graph).keys())

        assert min(right["taxonomy"], right["prior"]) > 1.5 * right["nothing"]
        assert false["wrong"] <= false["nothing"] + 1
        assert false["prior"] <= 0.15 * (right["prior"] + false["prior"])

    def test_a_prior_about_other_features_is_refused(self, table):
        with pytest.raises(InputError, match="none of the table's features"):
            infer(table, prior=nx.Graph([("a", "b")]))

    def test_a_prior_from_the_same_samples_is_refused_even_if_they_were_rarefied(self, table):
        rarefied = table.subsample(int(table.sum("sample").min()), seed=0)
        with pytest.raises(InputError, match="300 of these very samples"):
            infer(table, prior=infer(rarefied))

    def test_a_prior_from_other_samples_may_have_the_same_ids(self, table):
        others = biom.Table(table.matrix_data[:, ::-1], table.ids("observation"), table.ids())
        assert infer(table, prior=infer(others)).graph["n_samples"] == 300
