import json

import biom
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import qiime2

from q2_micronet.actions.infer import infer
from q2_micronet.actions.modules import relate
from q2_micronet.errors import InputError


def table_of(values):
    n, p = values.shape
    return biom.Table(values.T, [f"t{j}" for j in range(p)], [f"s{i}" for i in range(n)])


def columns(**named):
    return qiime2.Metadata(pd.DataFrame(named).rename("s{}".format).rename_axis("id"))


def sequenced(rng, cells):
    depths = rng.lognormal(10, 0.5, len(cells)).astype(int)
    return table_of(rng.multinomial(depths, cells / cells.sum(axis=1, keepdims=True)))


def independent(rng, p, n=200):
    return 1e8 * np.exp(rng.normal(0, 1, p) + rng.normal(size=(n, p)))


@pytest.mark.parametrize("edges", ["direct", "associated"])
@pytest.mark.parametrize("error", [0.1, 0.3])
@pytest.mark.parametrize("p", [10, 80])
def test_the_error_of_the_load_makes_no_edges(p, error, edges):
    found = []
    for rng in map(np.random.default_rng, range(4)):
        cells = independent(rng, p, 400)
        loads = columns(qpcr=cells.sum(axis=1) * rng.lognormal(0, error, 400))
        found.append(len(infer(sequenced(rng, cells), metadata=loads, load_column="qpcr", edges=edges).edges))
    assert sum(found) <= 2, found


@pytest.fixture(scope="module")
def treated():
    """A drug lowers 14 of 20 taxa. The last feature is a spike-in."""
    rng = np.random.default_rng(0)
    cells, drug = independent(rng, 20), np.arange(200) % 2
    cells[:, :14] *= np.exp(-1.5 * drug)[:, None]
    metadata = columns(drug=drug, qpcr=cells.sum(axis=1) * rng.lognormal(0, 0.1, 200))
    return {
        "load_column": ("qpcr", sequenced(rng, cells)),
        "spike_ins": (["t20"], sequenced(rng, np.column_stack([cells, np.full(200, 1e8)]))),
        "concentrations": (True, table_of(cells / 1e9)),
    }, metadata


@pytest.mark.parametrize("way", ["load_column", "spike_ins", "concentrations"])
def test_what_lowers_most_taxa_does_not_raise_the_rest(treated, way, tmp_path):
    (value, table), options = treated[0][way], {"metadata": treated[1], "variables": ["drug"]}
    lowered = {f"t{j}" for j in range(14)}
    graph = infer(table, edges="associated", **options, **{way: value})
    assert graph.graph["scale"] == "absolute" and "t20" not in graph
    assert lowered <= set(graph["drug"]) and len(graph["drug"]) <= 15
    relate(str(tmp_path), table, graph, **options, **{way: value})
    found = pd.read_csv(tmp_path / "taxa.tsv", sep="\t").query("q_value <= 0.01")
    assert set(found["feature"]) == lowered and (found["effect"] < 0).all()


def test_without_loads_the_scale_is_relative(treated):
    assert infer(treated[0]["load_column"][1]).graph["scale"] == "relative"


def test_a_few_samples_without_a_load_are_left_out_and_the_unit_is_free(treated):
    table, loads = treated[0]["load_column"][1], treated[1].to_dataframe()["qpcr"].to_numpy().copy()
    loads[:2] = np.nan, 0
    first, second = (
        infer(table, metadata=columns(qpcr=loads * unit), load_column="qpcr", max_fdr=1) for unit in (1, 1e-9)
    )
    assert first.graph["n_samples"] == 198 and "no load" in json.dumps(first.graph["left_out"])
    assert nx.to_numpy_array(first) == pytest.approx(nx.to_numpy_array(second), abs=1e-3)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (np.log10, {}, "logarithms"),
        (np.log, {}, "logarithms"),
        (lambda x: x - np.median(x), {}, "negative"),
        (lambda x: x * (np.arange(200) % 2), {}, "100 sample.*no load"),
        (lambda x: np.where(x > np.median(x), "high", "low"), {}, "number"),
        (np.abs, {"concentrations": True}, "only one"),
        (np.abs, {"method": "published"}, "load_column"),
        (np.abs, {"load_column": None, "variables": ["qpcr"], "spike_ins": ["x"]}, "lacks the spike-in"),
    ],
)
def test_bad_loads_are_refused_with_the_cause(treated, change, options, message):
    metadata = columns(qpcr=change(treated[1].to_dataframe()["qpcr"].to_numpy()))
    with pytest.raises(InputError, match=message):
        infer(treated[0]["load_column"][1], metadata=metadata, **{"load_column": "qpcr"} | options)


@pytest.mark.parametrize("way", ["load_column", "spike_ins"])
def test_the_pipelines_hand_the_loads_on(treated, way):
    from qiime2.plugins import micronet

    value, table = treated[0][way]
    table = qiime2.Artifact.import_data("FeatureTable[Frequency]", table)
    options = {"table": table, "metadata": treated[1], way: value}
    groups = micronet.actions.infer_groups(group_column="drug", **options).networks
    for network in (micronet.actions.core_network(**options)[0], *groups.values()):
        graph = network.view(nx.Graph)
        assert graph.graph["scale"] == "absolute" and len(graph) == 20
    assert micronet.actions.compare_groups(group_column="drug", permutations=19, **options)[
        0
    ].get_index_paths()
