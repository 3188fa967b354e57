"""`relate` on single taxa: what it finds, and what it must not."""

import biom
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import qiime2

from q2_micronet import relate
from q2_micronet.errors import InputError

N, TAXA = 192, [f"t{j:02}" for j in range(40)]
SAMPLES = pd.Index([f"s{i:03}" for i in range(N)], name="id")
KINDS = {
    "counts": lambda x: x,
    "proportions": lambda x: x / x.sum(axis=0),
    "presence": lambda x: 1.0 * (x > 0),
}


def sheet(**columns):
    return qiime2.Metadata(pd.DataFrame(columns, SAMPLES))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def hidden(rng):
    return rng.normal(size=(40, N))


@pytest.fixture
def run(tmp_path, rng):
    """A function that sequences log abundances, relates them, and returns a download."""

    def related(hidden, network=None, depth=40, kind="counts", file="taxa.tsv", **options):
        counts = rng.poisson(depth * np.exp(hidden + rng.normal(0, 0.3, N)))
        table = biom.Table(KINDS[kind](counts), TAXA, SAMPLES)
        if "metadata" in options:
            options.setdefault("variables", ["x"])
        relate(tmp_path, table, network or nx.empty_graph(TAXA), **options)
        return pd.read_table(tmp_path / file).fillna({"alternatives": ""})

    return related


def pairs(rows):
    return set(zip(rows["feature"], rows["variable"], strict=True))


def test_a_shortlist_has_the_drivers_and_not_their_companions(run, hidden, rng):
    hidden[1] = 0.7 * hidden[0] + 0.7 * rng.normal(size=N)
    acid = np.exp(hidden[0] - hidden[5] + rng.normal(size=N))
    found = run(hidden, measurements=sheet(acid=acid, noise=rng.normal(size=N)))
    assert len(found) == 80 and ("t01", "acid") in pairs(found.query("q_value <= 0.05"))
    listed = found.query("shortlist")
    assert dict(zip(listed["feature"], np.sign(listed["effect"]), strict=True)) == {"t00": 1, "t05": -1}
    assert not listed["alternatives"].any()
    assert (listed["effect_low"] < listed["effect"]).all() and (
        listed["effect"] < listed["effect_high"]
    ).all()


def test_near_copies_are_named_as_alternatives(run, hidden, rng):
    hidden[1] = hidden[0]
    listed = run(hidden, depth=400, measurements=sheet(acid=hidden[0] + rng.normal(size=N))).query(
        "shortlist"
    )
    assert sorted(listed[["feature", "alternatives"]].to_numpy().ravel()) == ["t00", "t01"]


def test_intervals_cover_the_true_correlation(run, hidden, rng):
    molecules = {f"m{j:02}": 0.5 * hidden[j] + 0.75**0.5 * rng.normal(size=N) for j in range(40)}
    found = run(hidden, depth=400, measurements=sheet(**molecules))
    true = 0.5 * (found["feature"].str[1:] == found["variable"].str[1:])
    covered = true.between(found["effect_low"], found["effect_high"])
    assert 0.93 < covered.mean() < 0.99 and covered[true > 0].mean() >= 0.85


@pytest.mark.parametrize("gaps", ["alike", "scattered"])
def test_each_measurement_is_tested_on_the_samples_that_have_it(run, hidden, rng, gaps):
    values = hidden[np.arange(120) % 40] + rng.normal(size=(120, N))
    values[:, 120:] = np.nan
    values[rng.random(values.shape) < 0.1 * (gaps == "scattered")] = np.nan
    listed = run(hidden, measurements=sheet(**{f"m{k}": row for k, row in enumerate(values)})).query(
        "shortlist"
    )
    true = {(TAXA[k % 40], f"m{k}") for k in range(120)}
    assert true <= pairs(listed) and len(listed) < 1.1 * len(true)
    assert listed.query("variable == 'm7'")["samples"].max() == np.isfinite(values[7]).sum()


def test_the_rest_do_not_seem_to_fall_where_many_rise(run, hidden):
    hidden[:10, ::2] += 3
    found = run(hidden, metadata=sheet(x=["ill", "healthy"] * (N // 2))).query("q_value <= 0.05")
    assert set(TAXA[:10]) <= set(found["feature"]) and len(found) <= 12
    assert set(found["variable"]) == {"x=ill"}


def test_a_peak_is_found_and_a_line_is_called_one(run, hidden, rng):
    age = rng.uniform(20, 80, N)
    hidden[:3] += 1.5 * np.exp(-(((age - 50) / 12) ** 2))
    hidden[5] += age / 30
    network = nx.compose(nx.empty_graph(TAXA), nx.cycle_graph(TAXA[:3]))
    module = run(hidden, network, metadata=sheet(x=age), file="effects.tsv").iloc[0]
    assert module["q_value"] < 1e-6 and module["shape"] == "peak"
    shapes = run(hidden, network, metadata=sheet(x=age)).query("q_value < 0.01").set_index("feature")["shape"]
    assert shapes.to_dict() == {"t00": "peak", "t01": "peak", "t02": "peak", "t05": "positive"}


def test_a_change_within_subjects_is_tested_within_them(run, hidden):
    after = np.arange(N) % 2
    hidden = hidden[:, np.arange(N) // 2] + 0.2 * hidden[::-1]
    hidden[0] += 0.25 * after
    metadata = sheet(x=np.where(after, "post", "pre"), who=[f"p{i // 2}" for i in range(N)])
    assert ("t00", "x=post") in pairs(
        run(hidden, depth=200, metadata=metadata, subject_column="who").query("shortlist")
    )
    assert run(hidden, metadata=metadata)["q_value"].min() > 0.05


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("design", ["cages", "depth", "series"])
def test_the_level_holds(run, rng, design, kind):
    cage, p_values = np.arange(N) // 16, []
    for _ in range(3):
        hidden = rng.normal(size=(40, N)) + np.linspace(-1.5, 1.5, 40)[:, None]
        columns, options = {"x": np.where(cage % 2, "drug", "sham")}, {"depth": 1.5}
        if design == "cages":
            hidden += rng.normal(size=(40, 12))[:, cage] + rng.normal(size=(40, 48))[:, np.arange(N) // 4]
            columns |= {"cage": cage, "mouse": np.arange(N) // 4}
            options |= {"subject_column": "mouse", "cluster_column": "cage"}
        elif design == "depth":
            options["depth"] = np.where(cage % 2, 0.7, 3.5)
        else:
            drift = pd.DataFrame(rng.normal(size=(N, 41))).ewm(alpha=0.2).mean().to_numpy().T
            hidden += 4 * drift[1:]
            columns = {"x": drift[0], "day": np.arange(N)}
            options["network"] = nx.empty_graph(TAXA)
            options["network"].graph["time_column"] = "day"
        p_values += run(hidden, kind=kind, metadata=sheet(**columns), **options)["p_value"].tolist()
    assert np.mean(np.less(p_values, 0.05)) < 0.1 and min(p_values) > 1e-4


def test_a_variable_that_was_a_node_holds_no_module_together(run, hidden):
    network = nx.compose(nx.empty_graph(TAXA), nx.Graph([("t00", "t01"), ("t02", "t03"), ("t03", "t04")]))
    network.add_node("x", kind="variable", column="x")
    network.add_edges_from(("x", taxon) for taxon in ("t00", "t02", "t05"))
    nx.set_node_attributes(network, {node: str(k + 2) for k, node in enumerate(TAXA)}, "module")
    nx.set_node_attributes(network, dict.fromkeys(["x", *TAXA[:6]], "1"), "module")
    found = run(hidden, network, metadata=sheet(x=hidden[5]), file="modules.tsv")
    assert found.groupby("module")["id"].agg(set).to_dict() == {
        "module_1": {"t02", "t03", "t04"},
        "module_1.2": {"t00", "t01"},
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Give `measurements`, or name"),
        ({"variables": ["x"]}, "'x' names a column of `metadata`, but none"),
        ({"metadata": sheet(x=range(N)), "measurements": sheet(x=range(N))}, "both a variable and a meas"),
        ({"measurements": sheet(x=range(N)), "feature_metadata": sheet(name="a")}, "names no measurement"),
        (
            {
                "metadata": sheet(x=range(N), mouse=np.arange(N) % 4, cage=np.arange(N) // 8),
                "subject_column": "mouse",
                "cluster_column": "cage",
            },
            "must belong to one 'cage'",
        ),
        (
            {"metadata": sheet(x=np.arange(N) // 96, cage=np.arange(N) // 48), "cluster_column": "cage"},
            "'x' cannot be tested",
        ),
    ],
)
def test_what_cannot_be_tested_is_refused(run, hidden, options, message):
    with pytest.raises(InputError, match=message):
        run(hidden, **options)
