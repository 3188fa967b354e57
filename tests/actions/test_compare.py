import itertools

import biom
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import qiime2
from hypothesis import given, settings
from hypothesis import strategies as st

from q2_micronet import compare_groups, compare_networks, infer_groups, stability
from q2_micronet.core import runtime
from q2_micronet.errors import InputError

ODD = ["007", "1e5", "<img src=x onerror=alert(1)>", "=1+1", "NA", "Müller's"]
TAXA = ODD + [f"taxon {j}" for j in range(14)]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """A function that runs a visualizer, and returns its folder and its tables by name."""

    def call(action, *arguments, **options):
        folder = tmp_path_factory.mktemp("page")
        action(str(folder), *arguments, **options)
        text = dict.fromkeys(("id", "label", "source", "target", "network"), str)
        read = {"sep": "\t", "dtype": text, "keep_default_na": False, "na_values": [""]}
        return {path.stem: pd.read_csv(path, **read) for path in folder.glob("*.tsv")} | {"folder": folder}

    return call


def counts(n=160, changed=slice(0, 80)):
    """Taxa 0 and 1 rise together in every sample, and 2 and 3 only in the `changed` ones."""
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(len(TAXA), n))
    hidden[1] = 0.9 * hidden[0] + 0.4 * hidden[1]
    hidden[3, changed] = 0.9 * hidden[2, changed] + 0.4 * hidden[3, changed]
    return rng.poisson(30 * np.exp(hidden)).astype(float)


def table_of(values):
    return biom.Table(values, TAXA[: len(values)], [f"S{i:03}" for i in range(values.shape[1])])


def metadata_of(**columns):
    frame = pd.DataFrame(columns)
    return qiime2.Metadata(frame.set_index(pd.Index([f"S{i:03}" for i in frame.index], name="id")))


def network(edges, nodes=()):
    graph = nx.Graph()
    graph.add_nodes_from(nodes)
    graph.add_weighted_edges_from(edges)
    return graph


HALVES = np.repeat(["<b>ill", "=well"], 80)


@pytest.fixture(scope="module")
def two_groups(run):
    return run(compare_groups, table_of(counts()), metadata_of(group=HALVES), "group", permutations=39)


def test_the_published_networks_give_the_known_values(run, shared):
    paths = sorted((shared / "data/published").glob("Table_S*.csv"))
    networks = [
        qiime2.Artifact.import_data("Network", str(p), "EdgeListFormat").view(nx.Graph) for p in paths
    ]
    found = run(compare_networks, networks, labels=["Healthy", "IBD"])

    assert found["networks"][["taxa", "edges"]].to_numpy().tolist() == [[53, 161], [75, 162]]
    assert found["networks"]["mean_degree"].round(2).tolist() == [6.08, 4.32]
    assert found["networks"]["negative_share"].isna().all()
    assert (round(found["overlap"]["degree_ks"][0], 3), found["overlap"]["closeness_u"][0]) == (0.370, 3739)
    taxon = found["taxa"].set_index("id").loc["Clostridiales_noname"]
    assert (taxon["degree (Healthy)"], taxon["degree (IBD)"]) == (8, 0)


def test_edges_are_matched_by_id_and_only_selected_ones_count(run):
    first = network([("a", "b", 1), ("b", "c", 1), ("c", "d", 1)])
    second = network([("c", "b", -1), ("b", "a", 1), ("a", "e", 1)])
    second.add_edge("c", "e", weight=1, selected=False)
    found = run(compare_networks, [first, second])

    overlap = found["overlap"].iloc[0]
    assert overlap[["shared_edges", "other_shape", "only_first", "only_second"]].tolist() == [2, 1, 1, 1]
    assert overlap["jaccard"] == 0.5
    taxa = found["taxa"].set_index("id")
    assert taxa["closeness (Network 1)"].dropna().to_dict() == pytest.approx(nx.closeness_centrality(first))
    assert taxa["degree_difference"].dropna().to_dict() == {"a": 1, "b": 0, "c": 1}


@pytest.mark.parametrize("count", [1, 11])
def test_the_number_of_networks_is_checked(run, count):
    with pytest.raises(InputError, match=f"2 to 10 networks to compare, not {count}"):
        run(compare_networks, [network([("a", "b", 1)])] * count)


def test_the_changed_edge_and_its_taxa_are_named(two_groups):
    edges, taxa = two_groups["edges"], two_groups["taxa"]
    assert two_groups["global"]["p_value"][0] == 1 / 40
    assert edges.loc[edges["q_value"] <= 0.05, ["source", "target"]].values.tolist() == [[ODD[2], "'=1+1"]]
    assert set(taxa.loc[taxa["q_value"] <= 0.05, "id"]) == {ODD[2], "'=1+1"}
    shared = edges.set_index(["source", "target"]).loc["007", "1e5"]
    assert shared["shape (<b>ill)"] == shared["shape (=well)"] == "positive"
    modules = two_groups["modules"]
    assert modules.loc[modules["q_value"] <= 0.05, "features"].tolist() == [f"{ODD[2]};=1+1"]
    assert list(modules["change"] == "none") == list(modules["q_value"] > 0.05)
    assert set(taxa["id"]) >= {"007", "1e5", "NA", "Müller's"}


def test_order_and_threads_do_not_matter_and_progress_is_shown(run, two_groups, monkeypatch, capsys):
    monkeypatch.setattr(runtime, "_SECONDS_BETWEEN_REPORTS", 0)
    table = table_of(counts())
    table = table.sort_order(table.ids()[::-1]).sort_order(TAXA[::-1], axis="observation")
    again = run(compare_groups, table, metadata_of(group=HALVES), "group", permutations=39, threads=2)
    for name in ("global", "modules", "edges", "taxa"):
        assert again[name].equals(two_groups[name])
    assert "Permutations, in fifties: 1 of 1" in capsys.readouterr().err


def test_a_covariate_that_acts_in_one_group_is_adjusted_for(run):
    values, batch = counts(changed=slice(0)), np.tile(["x", "y"], 80)
    values[4:8, :80:2] *= 100
    metadata = metadata_of(group=HALVES, batch=batch, copy=HALVES)

    def p_value(**options):
        found = run(compare_groups, table_of(values), metadata, "group", permutations=39, **options)
        return found["global"]["p_value"][0]

    assert p_value(find_structure=False) <= 0.05
    assert p_value(covariates=["batch", "copy"], find_structure=False) > 0.1


def test_few_subjects_are_enumerated(run):
    subjects = np.repeat(list("abcdef"), [76, 2, 2, 2, 2, 76])  # some arrangements leave a group 6 samples
    metadata = metadata_of(group=HALVES, subject=subjects)
    found = run(compare_groups, table_of(counts()), metadata, "group", subject_column="subject")

    whole = found["global"].iloc[0]
    assert (whole["arrangements"], whole["all_enumerated"], whole["smallest_possible_p"]) == (20, True, 0.1)
    assert whole["p_value"] >= 0.1


def test_three_numbered_groups_of_proportions_with_an_absent_taxon_and_an_empty_sample(run):
    values = counts(180, slice(0, 60))
    values[0, 120:] = values[:, 5] = 0
    table = table_of(values / np.maximum(values.sum(axis=0), 1))
    found = run(compare_groups, table, metadata_of(week=np.repeat([2, 10, 30], 60)), "week", permutations=19)

    assert found["networks"][["network", "samples"]].values.tolist() == [["2", 59], ["10", 60], ["30", 60]]
    assert found["global"]["p_value"][0] == 0.05
    pair = found["edges"].set_index(["source", "target"]).loc["007", "1e5"]
    assert pair["q_value"] > 0.05 and np.isnan(pair["partial_correlation (30)"])
    assert pair["partial_correlation (10)"] == pytest.approx(pair["weight (10)"], abs=0.1)


def test_a_number_is_tested_as_a_trend(run):
    found = run(
        compare_groups, table_of(counts()), metadata_of(age=np.arange(160) / 2), "age", permutations=39
    )
    assert found["global"][["test", "p_value"]].values.tolist() == [["trend", 0.025]]
    assert found["networks"]["network"].tolist() == ["0 to 26", "26.5 to 53", "53.5 to 79.5"]
    assert found["edges"].iloc[0][["source", "q_value"]].tolist() == [ODD[2], 0.025]


def test_a_taxon_in_every_sample_of_a_small_group_is_tested(run):
    values = counts(300)
    values[6, 8:288] = values[7, 5:] = values[8, 20:] = 0
    earlier = network([(TAXA[0], TAXA[1], 1), (TAXA[7], TAXA[9], 1), (TAXA[9], TAXA[10], 1)])
    metadata = metadata_of(group=["large"] * 288 + ["small"] * 12)
    found = run(compare_groups, table_of(values), metadata, "group", permutations=5, prior=earlier)
    p_values = found["taxa"].set_index("id")["p_value"]
    assert p_values[TAXA[6]] > 0 and not {TAXA[7], TAXA[8]} & set(p_values.index)


GENERA = pd.Series([f"k__B; p__P; c__C; o__O; f__F; g__G{min(j, 17)}" for j in range(20)], TAXA)


@pytest.mark.parametrize("option", ["associated", "presence", "measurements", "variables", "rank", "time"])
def test_a_change_is_found_with_each_of_infers_parameters(run, option):
    values, groups = counts(400, slice(0, 200)), np.repeat(["a", "b"], 200)
    columns = {"group": groups, "day": np.arange(400), "acid": -np.log1p(values[3])}
    columns["acid"][:5] = np.nan
    others = np.delete(values, 3, axis=0)
    values, options = {
        "associated": (values, {"edges": "associated"}),
        "presence": (values > 30, {}),
        "measurements": (others, {"measurements": metadata_of(acid=columns["acid"])}),
        "variables": (others, {"variables": ["acid", "group"]}),
        "rank": (values, {"taxonomy": GENERA, "rank": "genus"}),
        "time": (values, {"time_column": "day"}),
    }[option]
    table, metadata = table_of(values.astype(float)), metadata_of(**columns)
    edges = run(compare_groups, table, metadata, "group", permutations=39, **options)["edges"]
    ((*ends,),) = edges.loc[edges["q_value"] <= 0.05, ["source", "target"]].to_numpy()
    assert set(ends) <= {ODD[2], "'=1+1", "acid"} or [end[-2:] for end in ends] == ["G2", "G3"]

    first, second = infer_groups(table, metadata, "group", **options).values()
    ends = [end.lstrip("'") for end in ends]
    assert first.has_edge(*ends) and not second.has_edge(*ends)
    metadata = metadata if option in ("variables", "time") else None
    found = run(stability, table, metadata=metadata, splits=2, **options)
    assert found["frequencies"]["frequency"].max() >= 0.75


def test_each_groups_network_has_the_same_features_and_layout():
    table, metadata = (
        table_of(counts(180, slice(0, 60))),
        metadata_of(age=np.repeat(["0–5", "6–11", "12+"], 60)),
    )
    networks = infer_groups(table, metadata, "age")
    assert [graph.graph["group"] for graph in networks.values()] == list(networks) == ["0–5", "6–11", "12+"]
    assert [graph.has_edge(ODD[2], ODD[3]) for graph in networks.values()] == [True, False, False]
    places = [{node: (own["x"], own["y"]) for node, own in g.nodes(data=True)} for g in networks.values()]
    assert places[0] == places[1] == places[2] and len(set(places[0].values())) == len(TAXA)


@pytest.mark.parametrize(
    ("groups", "keys"),
    [
        (["007", "../a", "left palm"], ["007", "_._a", "left_palm"]),
        (["a b", "a/b", "A_B"], ["1_a_b", "2_a_b", "3_A_B"]),
    ],
)
def test_the_action_saves_every_groups_network_whatever_its_name(groups, keys, tmp_path):
    from qiime2.plugins.micronet import actions

    # The biom-format of QIIME 2's distributions cannot read back an ID that is not ASCII.
    table = table_of(counts(180, slice(0, 60)))
    plain = {id_: f"t{j}" for j, id_ in enumerate(table.ids("observation"))}
    table = qiime2.Artifact.import_data("FeatureTable[Frequency]", table.update_ids(plain, "observation"))
    (networks,) = actions.infer_groups(table, metadata_of(site=np.repeat(groups, 60)), "site")
    saved = qiime2.ResultCollection.load(networks.save(str(tmp_path / "networks")))
    assert list(saved.keys()) == keys
    assert [network.view(nx.Graph).graph["group"] for network in saved.values()] == groups


def test_a_change_between_two_tables_is_found(run):
    values = counts()
    main, extra = table_of(values[0::2]), table_of(values[1::2])
    found = run(
        compare_groups, main, metadata_of(group=HALVES), "group", extra_tables=[extra], permutations=19
    )
    assert found["edges"].iloc[0][["source", "target", "q_value"]].tolist() == [
        "extra1:1e5",
        "main:1e5",
        0.05,
    ]


def test_the_published_method_makes_the_networks(run, two_groups):
    arguments = (table_of(counts()), metadata_of(group=HALVES), "group")
    found = run(compare_groups, *arguments, method="published", permutations=39)
    assert found["global"].equals(two_groups["global"])
    assert found["edges"]["weight (<b>ill)"][0] != two_groups["edges"]["weight (<b>ill)"][0]
    with pytest.raises(InputError, match="cannot take 'covariates'"):
        run(compare_groups, *arguments, method="published", covariates=["group"])


@pytest.mark.parametrize(
    ("groups", "options", "message"),
    [
        (HALVES, {"group_column": "diet"}, "no column 'diet'"),
        (HALVES[:-1], {}, "not in the metadata: 'S159'"),
        ([np.nan, *HALVES[1:]], {}, "'group' has no value for 1 sample.*'S000'"),
        (["a"] * 160, {}, "2 to 10 groups, but it has 1 value"),
        (np.arange(160).astype(str), {}, "2 to 10 groups, but it has 160 value"),
        (["a"] * 157 + ["b"] * 3, {}, "at least 4 usable samples.*'b'"),
        (HALVES, {"permutations": 10**9}, "permutations must be from 1 to 20,000"),
        (HALVES, {"significance": 5}, "significance must be above 0 and below 1"),
    ],
)
def test_bad_groups_are_refused(tmp_path, groups, options, message):
    with pytest.raises(InputError, match=message):
        compare_groups(
            str(tmp_path),
            table_of(counts()),
            metadata_of(group=groups),
            **{"group_column": "group"} | options,
        )
    assert not list(tmp_path.iterdir())


def test_groups_without_common_taxa_and_huge_tables_are_refused(run, as_table):
    values = counts()
    values[:10, :80] = values[10:, 80:] = 0
    with pytest.raises(InputError, match="too little in common"):
        run(compare_groups, table_of(values), metadata_of(group=HALVES), "group")
    wide = as_table(np.random.default_rng(0).poisson(9, (2001, 20)))
    metadata = qiime2.Metadata(pd.DataFrame({"group": ["a", "b"] * 10}, pd.Index(wide.ids(), name="id")))
    with pytest.raises(InputError, match="at most 2,000 features"):
        run(compare_groups, wide, metadata, "group")


@settings(max_examples=12)
@given(
    st.integers(4, 12), st.integers(10, 40), st.sampled_from([0.5, 3, 100]), st.integers(0, 2**16), st.data()
)
def test_any_small_study_gives_valid_p_values_or_our_error(run, p, n, mean, seed, data):
    rng = np.random.default_rng(seed)
    values = rng.poisson(mean * rng.lognormal(size=(p, n)))
    values[1] = values[0]
    levels = {"group": 2, "batch": 4, "who": 6}
    columns = {name: rng.integers(k, size=n).astype(str) for name, k in levels.items()}
    designs = itertools.product([None, ["batch"]], [None, "who"])
    covariates, subject = data.draw(st.sampled_from(list(designs)))
    options = {"covariates": covariates, "subject_column": subject, "permutations": 5}
    try:
        found = run(compare_groups, table_of(values), metadata_of(**columns), "group", **options)
    except InputError:
        return
    (p_value,) = found["global"]["p_value"]
    assert 1 / 6 - 1e-9 < p_value <= 1
    for name in ("modules", "taxa", "edges"):
        assert found[name]["q_value"].dropna().between(p_value, 1).all()


def test_stability_finds_a_true_edge_in_every_half(run):
    found = run(stability, table_of(counts(changed=slice(0))), splits=5)
    first = found["frequencies"].iloc[0]
    assert first[["source", "target", "frequency", "in_whole_study"]].tolist() == ["007", "1e5", 1, True]
    assert (found["frequencies"]["frequency"][1:] < 0.5).all()
    assert (found["splits"][["first_samples", "second_samples", "shared_edges"]] == [80, 80, 1]).all(
        axis=None
    )
    assert found["splits"]["jaccard"][0] == found["overlap"]["jaccard"][0]
    assert found["splits"]["degree_ks"][0] == found["overlap"]["degree_ks"][0]


def test_stability_keeps_subjects_whole(run):
    """An edge of one subject alone is in one half of a split at most. Split by sample, it is in both."""
    table = table_of(counts(600, changed=slice(0, 300)))

    def frequency(**options):
        edges = run(stability, table, splits=4, **options)["frequencies"]
        return edges.set_index(["source", "target"])["frequency"][ODD[2], "'=1+1"]

    metadata = metadata_of(subject=np.repeat(list("abcd"), [300, 100, 100, 100]))
    assert frequency(metadata=metadata, subject_column="subject") <= 0.5
    assert frequency() == 1


def test_stability_keeps_undeclared_replicates_whole(run, as_table):
    """Split by sample, both halves would hold the same 30 people, and agree on their chance correlations."""
    rng = np.random.default_rng(0)
    table = as_table(rng.poisson(100 * np.repeat(rng.lognormal(size=(80, 30)), 6, axis=1)))
    found = run(stability, table, splits=3)["splits"]
    assert not found["shared_edges"].any() and not (found["first_samples"] % 6).any()


@pytest.mark.parametrize(
    ("n", "options", "message"),
    [
        (19, {}, "needs 10 samples.*19 usable samples, one half would have 9"),
        (30, {"subject_column": "who"}, "one half would have 4"),
        (30, {"covariates": []}, "nothing would be adjusted for"),
        (30, {"covariates": ["who"], "splits": 0}, "splits must be from 1"),
    ],
)
def test_stability_refuses(run, n, options, message):
    metadata = metadata_of(who=["a"] * 26 + ["b"] * 4) if options else None
    with pytest.raises(InputError, match=message):
        run(stability, table_of(counts(n)), metadata=metadata, **options)
