import numpy as np
import pandas as pd
import pytest
import qiime2
import scipy.stats
from qiime2.plugin import ValidationError
from qiime2.sdk import PluginManager

import q2_micronet
from q2_micronet import benchmark_batch, merge_benchmarks
from q2_micronet.errors import InputError
from q2_micronet.simulation.grid import METHODS, Grid
from q2_micronet.simulation.results import summarize
from q2_micronet.simulation.study import as_table

SMALL = {"topologies": ["barabasi-albert"], "n_samples": [60], "zero_inflation": [0.2], "n_features": 12}
GRID = SMALL | {"n_samples": [30, 60], "methods": ["adaptive", "published", "spearman"], "replicates": 4}


@pytest.fixture(scope="module")
def pipeline():
    return PluginManager().plugins["micronet"].actions["benchmark"]


@pytest.fixture(scope="module")
def trials():
    return benchmark_batch(**GRID)


def test_the_default_grid_is_the_papers():
    grid = Grid.of(None, None, None, None, has_template=False)
    assert len(grid.topologies) * len(grid.n_samples) * len(grid.zero_inflation) == 18
    runs = {method: [] for method in METHODS}
    for batch in grid.batches(replicates=100, slow_replicates=3, batch_size=7):
        for method in batch["methods"]:
            runs[method] += range(batch["first_replicate"], batch["first_replicate"] + batch["replicates"])
    assert runs.pop("harmonies") == [1, 2, 3]
    assert list(runs.values()) == [list(range(1, 101))] * 7


@pytest.mark.parametrize("method", METHODS)
def test_a_trial_is_what_simulate_infer_and_evaluate_give(method, tmp_path):
    community = {"n_features": 12, "min_strength": 1.0, "abundance_spread": 3.0, "min_prevalence": 0.5}
    trial = benchmark_batch(**SMALL | community, methods=[method]).iloc[0]
    seed = int(trial["seed"])
    table, truth = q2_micronet.simulate(
        None, "barabasi-albert", 60, zero_inflation=0.2, random_seed=seed, **community
    )
    options = {"method": method, "random_seed": seed, "min_prevalence": 0.5}
    if method in ("adaptive", "published"):
        network = q2_micronet.infer(table, max_fdr=1, **options)
    else:
        network = q2_micronet.infer_baseline(table, keep_all_pairs=True, **options)
    assert len(network) < len(truth)
    q2_micronet.evaluate(tmp_path, truth, [network])
    scores = pd.read_csv(tmp_path / "scores.tsv", sep="\t").iloc[0]
    measures = ["auc", "average_precision", "mcc", "edges", "false_edges"]
    assert trial[measures].tolist() == pytest.approx(scores[measures].tolist())


def test_the_pipeline_gives_one_table_whatever_the_batches(pipeline, trials):
    results, _ = pipeline(**GRID, batch_size=3)
    assert len(trials) == 24
    assert (trials["error"] == "").all()
    pd.testing.assert_frame_equal(results.view(pd.DataFrame), trials)
    assert results.view(qiime2.Metadata).get_column("auc").to_series().tolist() == trials["auc"].tolist()


def test_failed_runs_are_recorded_and_the_rest_kept(monkeypatch):
    def singular(*_, **__):
        raise np.linalg.LinAlgError("<b>singular</b>\tmatrix")

    monkeypatch.setattr("q2_micronet.baselines.pearson.estimate", singular)
    trials = benchmark_batch(**SMALL | {"n_samples": [5, 60]}, methods=["pearson", "spearman"], replicates=2)
    summary = summarize(trials)
    assert summary["failed"].tolist() == [2, 2, 2, 0]
    assert summary["auc"].notna().tolist() == [False, False, False, True]
    assert "LinAlgError: <b>singular</b> matrix" in set(trials["error"])


def test_intervals_are_students(trials):
    row = summarize(trials).iloc[-1]
    values = trials.query("method == 'spearman' and n_samples == 60")["auc"]
    interval = scipy.stats.t.interval(0.95, 3, values.mean(), scipy.stats.sem(values))
    assert (row["auc_low"], row["auc_high"]) == pytest.approx(interval)


def test_merging_counts_a_trial_once_and_refuses_two_results_for_it(trials):
    pd.testing.assert_frame_equal(merge_benchmarks([trials[10:], trials[:15]]), trials)
    with pytest.raises(InputError, match="of 'adaptive' appear twice"):
        merge_benchmarks([trials, trials[:1].assign(auc=0.123)])


def test_a_template_brings_its_features_and_zeros():
    templates = [as_table(np.random.default_rng(seed).poisson(3.0, (7, 40))) for seed in (0, 1)]
    runs = [benchmark_batch(template, n_samples=[20], methods=["pearson"]) for template in templates]
    assert set(runs[0]["zero_inflation"]) == {0}
    assert runs[0]["conditions"].iloc[0].startswith("n_features=7,")
    assert len(merge_benchmarks(runs)) == 6


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"diagonal": 0.01}, "must exceed"),
        ({"methods": ["kendall"]}, "Unknown method 'kendall'"),
        ({"n_samples": [10**9]}, "100,000,000 cells"),
        ({"replicates": 10**9}, "limit is 1,000,000 runs"),
    ],
)
def test_impossible_settings_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        benchmark_batch(**arguments)


def test_a_table_of_something_else_is_not_imported(tmp_path):
    (tmp_path / "trials.tsv").write_text("id\tauc\nx\t0.5\n")
    with pytest.raises(ValidationError, match="lack the columns 'conditions'"):
        qiime2.Artifact.import_data("MicronetBenchmark", str(tmp_path))
