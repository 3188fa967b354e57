import json

import biom
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import qiime2
from qiime2.sdk import PluginManager

from q2_micronet import describe_samples, infer, relate, summarize_modules
from q2_micronet.errors import InputError

ACTIONS = PluginManager().plugins["micronet"].actions
TAXA, SAMPLES = [f"t{j:02}" for j in range(30)], [f"{i:03}" for i in range(80)]
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    columns = {
        "ph": rng.normal(size=80),
        "sick": ["no", "yes"] * 40,
        MARKUP: rng.choice(["a", "=b", MARKUP], 80),
    }
    columns["person"] = [f"p{i // 4}" for i in range(80)]
    return pd.DataFrame(columns, pd.Index(SAMPLES, name="id"))


@pytest.fixture
def table(frame):
    """The first four taxa rise with pH, and three others fall with illness."""
    rng = np.random.default_rng(1)
    hidden = rng.normal(size=(30, 80))
    hidden[:4] += frame["ph"].to_numpy()
    hidden[10:13] -= 1.5 * (frame["sick"] == "yes").to_numpy()
    return biom.Table(rng.poisson(4 * np.exp(hidden + rng.normal(0, 0.5, 80))), TAXA, SAMPLES)


@pytest.fixture
def network():
    graph = nx.empty_graph(TAXA)
    pairs = [
        (0, 1, 0.2),
        (1, 2, 0.4),
        (2, 3, 0.6),
        (10, 11, 0.5),
        (11, 12, 0.5),
        (20, 21, 0.3),
        (1, 10, -0.3),
    ]
    graph.add_weighted_edges_from((TAXA[u], TAXA[v], weight) for u, v, weight in pairs)
    graph.add_edge("t28", "t29", weight=0.9, selected=False)
    return graph


@pytest.fixture
def effects(tmp_path, table, network, frame):
    def run(*variables, **options):
        relate(str(tmp_path), table, network, qiime2.Metadata(frame), list(variables), **options)
        return pd.read_table(tmp_path / "effects.tsv", index_col=["module", "variable"]).sort_index()

    return run


def test_modules_are_summed_and_totals_kept(table, network):
    counts, summed = (
        table.to_dataframe(dense=True),
        summarize_modules(table, network).to_dataframe(dense=True),
    )
    assert list(summed.index) == ["module_1", "module_2", "module_3", "unassigned"]
    assert summed.loc["module_2"].equals(counts.iloc[10:13].sum())
    assert summed.sum().equals(counts.sum())
    assert summarize_modules(table, network, min_module_size=4).shape == (2, 80)


def test_the_given_table_is_matched_among_several_and_measurements():
    graph = nx.Graph(main_table="16S")
    for name, feature, module in [("16S", "a", 1), ("16S", "b", 1), ("ITS", "a", 2), ("ITS", "c", 1)]:
        graph.add_node(f"{name}:{feature}", table=name, original_id=feature, module=module)
    graph.add_node("d", kind="measurement", module=2)
    summed = summarize_modules(biom.Table(np.array([[1], [2], [4]]), list("acd"), ["s"]), graph)
    assert summed.to_dataframe(dense=True)["s"].to_dict() == {"module_1": 2, "module_2": 1, "unassigned": 4}


def test_subnetworks_and_cohesion_follow_their_definitions(table, network):
    counts = table.matrix_data.toarray()
    counts[25] += counts.sum(axis=0).max() - counts.sum(axis=0)  # at one depth, no reads are dropped
    table = biom.Table(counts, TAXA, SAMPLES)
    found = describe_samples(table, network)
    network.remove_edge("t28", "t29")
    for sample, counts in table.to_dataframe(dense=True).items():
        part = network.subgraph(counts.index[counts > 0])
        sizes = np.array([len(component) for component in nx.connected_components(part)])
        expected = {
            "subnetwork_nodes": len(part),
            "subnetwork_edges": part.size(),
            "subnetwork_components": len(sizes),
            "subnetwork_density": nx.density(part),
            "subnetwork_connectedness": sizes @ (sizes - 1) / (len(part) * (len(part) - 1)),
            "positive_cohesion": counts.iloc[[0, 1, 2, 3, 10, 11, 12, 20, 21]]
            @ [0.2, 0.3, 0.5, 0.6, 0.5, 0.5, 0.5, 0.3, 0.3]
            / counts.sum(),
            "negative_cohesion": -0.3 * counts.iloc[[1, 10]].sum() / counts.sum(),
        }
        assert found.loc[sample, list(expected)].to_dict() == pytest.approx(expected)


@pytest.mark.parametrize("as_shares", [False, True])
def test_subnetworks_do_not_follow_depth(as_shares):
    rng, depth = np.random.default_rng(0), np.tile([300, 3000], 40)
    shares = rng.lognormal(rng.normal(0, 2, 30), 1, (80, 30))
    counts = rng.multinomial(depth, shares / shares.sum(axis=1, keepdims=True)).T
    table = biom.Table(counts / depth if as_shares else counts, TAXA, SAMPLES)
    found = describe_samples(table, nx.path_graph(TAXA)).filter(like="subnetwork")
    assert np.corrcoef((counts > 0).sum(axis=0), depth)[0, 1] > 0.7
    assert found.shape[1] == 6 and found.corrwith(pd.Series(depth, SAMPLES)).abs().max() < 0.3
    assert "subnetwork_nodes" not in describe_samples(table.pa(), nx.path_graph(TAXA))


def test_columns_are_read_as_infer_reads_them(effects, frame):
    frame["coded"] = frame["ph"].mask(np.arange(80) < 5, -999)
    frame["dx"] = frame["sick"].map({"no": "control", "yes": "CRC"})
    found = effects("coded", "dx")
    assert found.loc[("module_1", "coded"), "samples"] == 75
    assert found.loc[("module_2", "dx=CRC"), "effect"] < -0.3
    assert set(effects("dx", covariates=["coded"])["samples"]) == {75}


def test_properties_view_as_metadata_with_what_inference_found(table, network, frame):
    network.graph.update(
        samples=json.dumps(SAMPLES[2::-1]), factor_scores="[[0.5, 1.5, 2.5]]", sample_groups="[0, 0, -1]"
    )
    table = table.concat([biom.Table(np.zeros((30, 1)), TAXA, ["empty"])])
    inputs = map(qiime2.Artifact.import_data, ("FeatureTable[Frequency]", "Network"), (table, network))
    found = ACTIONS["describe_samples"](*inputs)[0].view(qiime2.Metadata).to_dataframe()
    assert found["factor_1"].dropna().to_dict() == {"000": 2.5, "001": 1.5, "002": 0.5}
    assert found["sample_group"].dropna().tolist() == ["alone_2", "group_0", "group_0"]
    assert found["module_1"].corr(frame["ph"]) > 0.7
    assert found.loc["empty"].isna().all()


def test_a_module_table_has_the_type_of_its_input(table, network):
    shares = qiime2.Artifact.import_data("FeatureTable[RelativeFrequency]", table.norm(inplace=False))
    (summed,) = ACTIONS["summarize_modules"](shares, qiime2.Artifact.import_data("Network", network))
    assert summed.type == shares.type
    assert summed.view(biom.Table).sum("sample") == pytest.approx(1)


def test_planted_effects_are_found_and_a_covariate_takes_its_own_away(effects, frame):
    frame["proxy"] = frame["ph"] + np.random.default_rng(2).normal(0, 0.5, 80)
    frame.iloc[:7, -1] = np.nan
    found = effects("proxy", "sick", MARKUP)
    assert found.loc[("module_1", "proxy"), "samples"] == 73 and len(found) == 15
    signs = np.sign(found.loc[found["q_value"] < 0.01, "effect"]).to_dict()
    assert signs == {("module_1", "proxy"): 1, ("module_2", "sick=yes"): -1}
    assert effects("proxy", covariates=["ph"])["q_value"].min() > 0.05


def test_subjects_are_taken_from_the_network_unless_named(effects, network):
    plain, named = effects("ph"), effects("ph", subject_column="person")
    assert not np.allclose(plain["p_value"], named["p_value"])
    network.graph.update(samples=json.dumps(SAMPLES), sample_groups=json.dumps([i // 4 for i in range(80)]))
    pd.testing.assert_frame_equal(effects("ph"), named)
    network.graph.update(sample_groups="[]", subject_column="person")
    pd.testing.assert_frame_equal(effects("ph"), named)


def test_two_subjects_are_compared_within_but_not_with_each_other(effects, frame):
    frame["person"] = frame["diet"] = ["a"] * 40 + ["b"] * 40
    assert effects("ph", subject_column="person").loc[("module_1", "ph"), "q_value"] < 0.001
    with pytest.raises(InputError, match=r"'diet' cannot be tested.*subjects determine it"):
        effects("diet", subject_column="person")


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([1.0] * 80, "'x' is constant"),
        ([*map(str, range(79)), "old"], "'old' for sample '079'"),
        (np.repeat([6.123, 7.456], 40), "each group counts once"),
        ([1.0, 2.0] + [np.nan] * 78, "has a value for 2 sample"),
        ([f"s{i}" for i in range(80)], "80 categories"),
        (["a"] * 79 + ["b"], "sets under 3 samples"),
    ],
)
def test_unusable_variables(effects, frame, values, message):
    frame["x"] = values
    with pytest.raises(InputError, match=message):
        effects("x")


def test_unknown_columns_and_samples(effects, frame):
    with pytest.raises(InputError, match="no column 'pH'"):
        effects("pH")
    frame.drop("007", inplace=True)
    with pytest.raises(InputError, match="not in the metadata: '007'"):
        effects("ph")


@pytest.mark.parametrize("action", [summarize_modules, describe_samples])
def test_unusable_networks(action, table, network):
    with pytest.raises(InputError, match="directed"):
        action(table, nx.DiGraph(network))
    with pytest.raises(InputError, match="none of the network's taxa"):
        action(table, nx.path_graph("ab"))


def test_a_network_without_edges(effects, table, network, tmp_path, open_page):
    network.clear_edges()
    assert list(summarize_modules(table, network).ids("observation")) == ["unassigned"]
    assert not describe_samples(table, network)["positive_cohesion"].any()
    assert effects("ph").empty
    assert len(pd.read_table(tmp_path / "taxa.tsv")) == 30
    assert "no module to test" in open_page(tmp_path).inner_text("#verdict")


def test_the_oral_cluster_goes_with_cancer(shared, public_table, tmp_path):
    table = public_table("baxter_crc.tsv")
    network = infer(table)
    metadata = qiime2.Metadata.load(str(shared / "data" / "baxter_crc.metadata.tsv"))
    relate(str(tmp_path), table, network, metadata, ["dx"])
    found = pd.read_csv(tmp_path / "effects.tsv", sep="\t", index_col=["module", "variable"])
    cell = found.loc[(f"module_{network.nodes['Otu000281']['module']}", "dx=cancer")]  # Parvimonas
    assert cell["effect"] > 0 and cell["q_value"] < 0.05
