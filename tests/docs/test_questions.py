"""The README, and the pages that each answer one question, work as written and find what they say."""

import biom
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import qiime2

from q2_micronet import infer, simulate

PLANTED = {("F0000", "F0001"), ("F0002", "F0003")}


def graph_of(name):
    return qiime2.Artifact.load(name).view(nx.Graph)


def download(page, name):
    qiime2.Visualization.load(page).export_data("exported")
    return pd.read_table(f"exported/{name}", low_memory=False)


@pytest.mark.usefixtures("study")
def test_readme(run_page, edges_of):
    run_page("README.md")
    assert edges_of("core/direct_network.qza") == PLANTED


def test_tutorial(run_page, shared, edges_of):
    names = ("table.qza", "taxonomy.qza", "metadata.tsv")
    run_page("docs/tutorial.md", {name: shared / f"data/moving_pictures_{name}" for name in names})
    assert len(edges_of("core/direct_network.qza")) < 5
    assert len(pd.read_table("edges.tsv")) == pytest.approx(570, rel=0.1)
    assert 10 < len(edges_of("within-sites.qza")) < 57

    sites = qiime2.Metadata.load("metadata.tsv").get_column("BodySite").to_series()
    reads = qiime2.Artifact.load("core/module_table.qza").view(pd.DataFrame).groupby(sites).sum()
    assert reads.idxmax(axis=1).to_dict() == {
        "left palm": "module_1",
        "right palm": "module_1",
        "gut": "module_2",
        "tongue": "module_3",
    }
    properties = qiime2.Artifact.load("core/sample_properties.qza").view(qiime2.Metadata).to_dataframe()
    homes = properties.filter(like="factor").groupby(sites).mean().idxmax()
    assert sorted(homes.str.split().str[-1]) == ["gut", "palm", "tongue"]


def test_cohorts(run_page, shared):
    files = {"table.tsv": "proportions", "metadata.tsv": "metadata"}
    run_page("docs/cohorts.md", {name: shared / f"data/crc_cohorts.{own}.tsv" for name, own in files.items()})
    direct, associated, pooled = (
        graph_of(f"{name}.qza")["condition"]
        for name in ("cohorts/direct_network", "cohorts/associated_network", "pooled")
    )
    assert {"s__Porphyromonas_asaccharolytica", "s__Clostridium_symbiosum"} <= set(direct)
    edge = direct["s__Fusobacterium_nucleatum"]
    figures = [edge[name] for name in ("weight", "weight_low", "weight_high", "cohorts_agreeing")]
    assert figures == pytest.approx([0.22, 0.07, 0.31, 4], abs=0.03)
    assert edge["cohort_weights"].split(";")[1] == "nan"
    assert [len(associated), len(pooled)] == pytest.approx([40, 100], rel=0.15)
    assert associated["s__Gemella_morbillorum"]["link"] == "indirect"
    assert ["s__Dasheen_mosaic_virus" in near for near in (direct, associated, pooled)] == [
        False,
        False,
        True,
    ]
    assert {"weight_low", "heterogeneity", "cohorts_agreeing"} <= set(pd.read_table("edges.tsv"))


def test_small_study(run_page, study, save, edges_of):
    save("pilot.qza", simulate(n_samples=60, n_features=20, depth=2000)[0])
    qiime2.Artifact.import_data("Network", nx.Graph(list(PLANTED))).save("earlier.qza")
    run_page("docs/small-study.md")
    links = nx.get_edge_attributes(graph_of("associated.qza"), "link")
    assert {pair for pair, link in links.items() if link == "direct"} == PLANTED
    assert len(graph_of("genera.qza")) == 15
    assert edges_of("informed.qza") == PLANTED
    recall = qiime2.Artifact.load("power.qza").view(pd.DataFrame).groupby("n_samples")["recall"].mean()
    assert recall[800] > 0.5 > recall[50]


def test_case_control(run_page, shared, public_table, save):
    save("table.qza", public_table("baxter_crc.tsv"))
    save("taxonomy.qza", pd.read_table(shared / "data/baxter_crc.taxonomy.tsv", index_col=0)["Taxon"])
    run_page("docs/case-control.md", {"metadata.tsv": shared / "data/baxter_crc.metadata.tsv"})
    near = graph_of("cancer.qza")
    assert "Porphyromonas" in {near.nodes[node]["genus"] for node in near["dx=cancer"]}
    effects = download("relate.qzv", "effects.tsv").query("variable == 'dx=cancer' and effect > 0")
    module = effects.nsmallest(1, "p_value")["module"].item().removeprefix("module_")
    nodes = qiime2.Artifact.load("taxa.qza").view(qiime2.Metadata).to_dataframe()
    oral = {"Porphyromonas", "Fusobacterium", "Parvimonas", "Peptostreptococcus"}
    assert set(nodes.loc[nodes["module"] == module, "genus"].dropna()) >= oral
    taxa = pd.read_table("results/taxa.tsv").query("variable == 'dx=cancer'").head(4)
    assert set(nodes.loc[taxa["feature"], "genus"]) == oral and (taxa["effect_low"] > 0).all()
    assert 0 < taxa["shortlist"].sum() < 4


def test_several_omics(run_page, shared, study, planted_counts, save, edges_of):
    rng, shares = np.random.default_rng(2), planted_counts / planted_counts.sum(axis=0)
    fungi = rng.poisson(40 * np.exp(rng.normal(0, 0.7, (20, 300)) + rng.normal(0, 0.4, 300)))
    fungi[0] = rng.poisson(fungi.mean(axis=0) * 30 * shares[10])
    ids = [f"ITS{j}" for j in range(20)]
    save("fungi.qza", biom.Table(fungi, ids, study.ids()))
    save("fungi-taxonomy.qza", pd.Series("k__Fungi", ids))
    acids = {"butyrate": np.log(shares[20] + 1e-3) + rng.normal(0, 0.5, 300), "acetate": rng.normal(size=300)}
    save("metabolites.tsv", pd.DataFrame(acids, study.ids()))
    links = {"bacteria.qza": "table.qza", "bacteria-taxonomy.qza": "taxonomy.qza"}
    run_page("docs/several-omics.md", links | {path.name: path for path in shared.glob("data/kim.*")})
    found = download("metabolites.qzv", "taxa.tsv")
    assert (found["q_value"] <= 0.05).sum() == pytest.approx(4_000, rel=0.25)
    assert found["shortlist"].sum() == pytest.approx(550, rel=0.2)
    arginine = found.query("shortlist and variable_label == 'arginine'").set_index("feature")["effect"]
    assert arginine["Collinsella"] == pytest.approx(-0.55, abs=0.06)
    assert edges_of("between.qza") == {("F0010", "ITS0"), ("F0020", "butyrate")}
    nodes = graph_of("network.qza").nodes
    assert (nodes["ITS0"]["table"], nodes["ITS0"]["kingdom"]) == ("fungi", "Fungi")
    assert [nodes[node]["kind"] for node in ("F0000", "acetate", "ph")] == [
        "taxon",
        "measurement",
        "variable",
    ]


def test_hidden_structure(run_page, study, planted_counts, as_table, save, edges_of):
    rng, second_run = np.random.default_rng(3), np.arange(300) % 2
    batched = as_table(rng.poisson(planted_counts * np.exp(np.outer(rng.normal(size=30), second_run))))
    save("table.qza", batched)
    run_page("docs/hidden-structure.md")
    assert edges_of("network.qza") == edges_of("declared.qza") == PLANTED
    assert infer(batched, find_structure=False).number_of_edges() > 2 * len(PLANTED)
    scores = qiime2.Metadata.load("page/sample-metadata.tsv").get_column("factor_1").to_series()
    assert abs(np.corrcoef(scores[study.ids()], second_run)[0, 1]) > 0.9
