"""Every action that takes a table, or a network made from one, on every public table."""

import biom
import pandas as pd
import pytest
import qiime2

import q2_micronet as micronet
from q2_micronet.errors import InputError
from q2_micronet.traits.overview import is_sparse

# Name -> min_prevalence, raised for the largest tables to keep the test quick.
TABLES = {
    "amgut.tsv": 0.1,
    "baxter_crc.tsv": 0.6,
    "hmp1_1000.tsv": 0.2,
    "hmp1_16s.biom": 0.3,
    "hmp2_ibd_genus.proportions.tsv": 0.1,
    "hmp2_ibd_genus.tsv": 0.1,
    "hmp2_ibd_mpa4_species.tsv": 0.3,
    "moving_pictures_table.qza": 0.1,
    "soils88.biom": 0.3,
    "sparcc/fake_data.tsv": 0.1,
}


@pytest.mark.parametrize(("name", "min_prevalence"), TABLES.items())
def test_every_action_runs(shared, public_table, tmp_path, name, min_prevalence):
    is_artifact = name.endswith(".qza")
    table = (
        qiime2.Artifact.load(str(shared / "data" / name)).view(biom.Table)
        if is_artifact
        else public_table(name)
    )
    if table.shape[1] > 500:  # one run on all samples is enough
        assert micronet.infer(table, min_prevalence=min_prevalence).size() > 0
        table = table.filter(table.ids()[:: table.shape[1] // 250], inplace=False)
    given = {"table": table, "min_prevalence": min_prevalence}

    network = micronet.infer(**given)
    other = micronet.infer_baseline(**given, method="spearman", min_correlation=0.5)
    assert set(other) == set(network) <= set(table.ids("observation"))
    assert set(micronet.filter_edges(network, max_q_value=0.01).edges) <= set(network.edges)
    assert len(micronet.simulate(table, min_prevalence=min_prevalence, depth=10_000)[1]) == len(network)
    if "proportions" in name:
        with pytest.raises(InputError, match="needs counts"):
            micronet.discretize(**given)
    else:
        assert micronet.discretize(**given).shape == table.shape
        assert set(micronet.infer(**given, method="published")) == set(network)

    def page(action, file, **arguments):
        action(str(tmp_path / action.__name__), **arguments)
        return pd.read_csv(tmp_path / action.__name__ / file, sep="\t", dtype={"source": str, "target": str})

    edges, others = pairs(network.edges), pairs(other.edges)
    drawn = page(micronet.visualize, "edges.tsv", network=network, table=table)
    assert pairs(drawn[["source", "target"]].to_numpy()) == edges
    scores = page(micronet.evaluate, "scores.tsv", truth=network, networks=[other])
    assert scores["false_edges"].item() == len(others - edges)
    overlap = page(micronet.compare_networks, "overlap.tsv", networks=[network, other])
    assert overlap["only_first"].item() == len(edges - others)
    found = page(micronet.stability, "frequencies.tsv", **given, splits=1).query("in_whole_study")
    assert pairs(found[["source", "target"]].to_numpy()) == edges

    ids = pd.Index(table.ids(), name="id")
    groups = qiime2.Metadata(pd.DataFrame({"group": ["ab"[i % 2] for i in range(len(ids))]}, ids))
    grouped = {**given, "metadata": groups, "group_column": "group"}
    sizes = page(micronet.compare_groups, "networks.tsv", **grouped, permutations=3)
    assert sizes["samples"].sum() == network.graph["n_samples"]
    assert list(sizes["edges"]) == [part.size() for part in micronet.infer_groups(**grouped).values()]

    associated = micronet.infer(**given, edges="associated")
    assert associated.size() >= network.graph["associated_pairs"] > 0
    modules = page(
        micronet.summarize_study, "modules.tsv", direct_network=network, associated_network=associated
    )
    modular = associated if is_sparse(network) else network
    summed, properties = micronet.summarize_modules(table, modular), micronet.describe_samples(table, modular)
    assert set(summed.ids("observation")) - {"unassigned"} == set(modules["module"]) != set()
    assert summed.sum("sample") == pytest.approx(table.sum("sample"))
    # A module's own score, given as a variable, must go with that module best.
    score = qiime2.Metadata(properties[["module_1"]].set_axis(["score"], axis=1))
    tested = {"table": table, "network": modular, "metadata": score, "variables": ["score"]}
    effects = page(micronet.relate, "effects.tsv", **tested).set_index("module")["effect"]
    assert effects["module_1"] == effects.max() > 0.999


def pairs(edges):
    return set(map(frozenset, edges))
