import shlex

import biom
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import qiime2
from qiime2.sdk import PluginManager

import q2_micronet as micronet
from q2_micronet.errors import InputError
from q2_micronet.traits.observations import observe
from q2_micronet.traits.overview import match_columns

ACTIONS = PluginManager().plugins["micronet"].actions
TAXA, SAMPLES = [f"t{j:02}" for j in range(40)], pd.Index([f"s{i:03}" for i in range(120)], name="id")
LINEAGES = pd.Series([f"k__K;p__P;c__C;o__O;f__F{j // 20};g__G{j // 2}" for j in range(40)], TAXA)
MARKUP = "<img src=x onerror=alert(1)>"


def counts(linked=True, batch=0.0, seed=0):
    """In each four taxa of the first twenty, all rise together. A batch moves every taxon its own way."""
    rng = np.random.default_rng(seed)
    hidden = rng.normal(size=(40, 120))
    hidden[:20] += 1.3 * linked * np.repeat(rng.normal(size=(5, 120)), 4, axis=0)
    hidden[:, ::2] += batch * rng.normal(size=(40, 1))
    return biom.Table(rng.poisson(30 * np.exp(hidden)), TAXA, SAMPLES)


def metadata(**columns):
    return qiime2.Metadata(pd.DataFrame(columns, SAMPLES))


def run(table, kind="Frequency", **arguments):
    return ACTIONS["core_network"](qiime2.Artifact.import_data(f"FeatureTable[{kind}]", table), **arguments)


def exported(visualization, folder):
    visualization.export_data(folder)
    return folder


def test_a_batch_is_named_by_its_column_and_the_advice_removes_it(tmp_path, open_page):
    table, noise = counts(batch=2), np.random.default_rng(1).normal(size=120)
    given = metadata(**{MARKUP: ["a", "b"] * 60, "age": noise, "barcode": list(SAMPLES)})
    results = run(table, metadata=given)
    direct = results.direct_network.view(nx.Graph)
    assert set(direct.edges) == set(micronet.infer(table).edges)
    assert results.associated_network.view(nx.Graph).size() > 2 * direct.size() > 20
    assert results.module_table.view(biom.Table) == micronet.summarize_modules(table, direct)
    assert "factor_1" in results.sample_properties.view(qiime2.Metadata).columns

    page = open_page(exported(results.summary, tmp_path), charts=False, width=720)
    assert f"It supports {direct.size()} direct edges" in page.inner_text("#supports")
    assert f"It goes with “{MARKUP}” (100%)." in page.inner_text("#hidden")
    assert (tmp_path / "methods.txt").read_text("utf-8").strip() == page.inner_text("#methods p")
    assert page.evaluate("document.documentElement.scrollWidth") == 720
    option, *columns = shlex.split(page.inner_text("#steps pre"))
    assert (option, columns) == ("--p-covariates", [MARKUP])
    assert micronet.infer(table, metadata=given, covariates=columns).graph["factor_scores"] == "[]"


def test_a_study_with_nothing_to_find(tmp_path, open_page):
    results = run(counts(linked=False, seed=1), max_fdr=0.001)
    assert list(results.module_table.view(biom.Table).ids("observation")) == ["unassigned"]
    page = open_page(exported(results.summary, tmp_path), charts=False)
    assert "No pair of taxa" in page.inner_text("#supports") and page.is_hidden("#modules")


def test_a_rank_with_measurements_and_variables(tmp_path):
    table = counts()
    genus = np.log1p(table.data("t00", "observation") + table.data("t01", "observation"))
    results = run(
        table,
        taxonomy=qiime2.Artifact.import_data(
            "FeatureData[Taxonomy]", LINEAGES.rename("Taxon").rename_axis("Feature ID")
        ),
        rank="genus",
        measurements=metadata(acid=genus + np.random.default_rng(1).normal(0, 0.5, 120)),
        metadata=metadata(sick=np.where(genus > np.median(genus), "yes", "no")),
        variables=["sick"],
    )
    assert results.direct_network.view(nx.Graph).has_edge("acid", LINEAGES["t00"])
    assert results.module_table.view(biom.Table).sum("sample") == pytest.approx(table.sum("sample"))
    methods = (exported(results.summary, tmp_path) / "methods.txt").read_text("utf-8")
    assert "20 features, 1 measurement and 1 variable in 120 samples, at the rank of genus" in methods


def test_presence_gives_the_number_of_each_modules_taxa():
    values = counts().matrix_data.toarray() > 30
    table = biom.Table(values * 1.0, TAXA, SAMPLES)
    results = run(table, "PresenceAbsence")
    assert str(results.module_table.type) == "FeatureTable[Frequency]"
    summed = results.module_table.view(biom.Table)
    assert summed.shape[0] > 3 and list(summed.sum("sample")) == list(values.sum(axis=0))
    shares = observe(results.direct_network.view(nx.Graph), table, None).shares
    assert list(shares["t00"] == "present") == list(values[0])


@pytest.mark.parametrize("stacked", [False, True])
def test_the_original_table_serves_a_network_of_genera(stacked):
    table = counts()
    genera = table.to_dataframe(dense=True).groupby(LINEAGES).sum()
    if stacked:
        families = genera.groupby(lambda lineage: lineage.rpartition(";")[0]).sum()
        rows = pd.concat([families, genera])
        table = biom.Table(rows.to_numpy(), rows.index, SAMPLES)
    network = micronet.infer(table, None if stacked else LINEAGES, rank="genus")
    collapsed = biom.Table(genera.to_numpy(), genera.index, SAMPLES)
    summed = micronet.summarize_modules(table, network)
    assert summed.shape[0] > 5 and list(summed.sum("sample")) == list(genera.sum())
    pd.testing.assert_frame_equal(*(micronet.describe_samples(t, network) for t in (table, collapsed)))
    assert observe(network, table, None).shares[genera.index].to_numpy() == pytest.approx(
        (genera / genera.sum()).T.to_numpy()
    )


def test_groups_go_with_their_finest_column_and_a_factor_with_its_closest():
    rng, person = np.random.default_rng(0), np.arange(120) // 4
    factor = rng.normal(size=120)
    hidden = pd.DataFrame({"factor_1": factor, "sample_group": [f"g{k}" for k in person]}, SAMPLES)
    columns = {
        "sex": person % 2,
        "person": person,
        "near": factor + rng.normal(size=120),
        "ph": np.exp(factor),
    }
    columns |= {f"noise{k}": rng.integers(k + 2, size=120).astype(str) for k in range(30)}
    found = match_columns(hidden, pd.DataFrame(columns | {"empty": np.nan, "day": "2020-13-45"}, SAMPLES))
    assert list(found["sample_group"].items()) == [("person", 1), ("sex", 1)]
    assert list(found["factor_1"]) == ["ph", "near"]


def test_declared_subjects_are_not_reported_as_a_discovery(tmp_path):
    given = {"metadata": metadata(mouse=[f"m{i // 4}" for i in range(120)]), "subject_column": "mouse"}
    networks = (micronet.infer(counts(), edges=edges, **given) for edges in ("direct", "associated"))
    micronet.summarize_study(str(tmp_path), *networks, given["metadata"])
    assert "with the declared design, 30 groups" in (tmp_path / "methods.txt").read_text("utf-8")
    assert "--p-subject-column" not in (tmp_path / "index.html").read_text("utf-8")


def test_networks_or_metadata_of_another_study_are_refused(tmp_path):
    direct, associated = (micronet.infer(counts(), edges=edges) for edges in ("direct", "associated"))
    strangers = qiime2.Metadata(pd.DataFrame({"x": [1]}, pd.Index(["other"], name="id")))
    for arguments, message in (
        ((associated, direct), "`edges` set to 'direct'"),
        ((direct, associated.subgraph(TAXA[1:])), "differ in their samples or features"),
        ((direct, associated, strangers), "none of the table's samples"),
    ):
        with pytest.raises(InputError, match=message):
            micronet.summarize_study(str(tmp_path), *arguments)
