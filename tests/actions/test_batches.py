"""The pipelines of `compare_groups` and `stability` give what the plain functions do."""

import os
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import qiime2
import scipy.sparse
from qiime2.plugins.micronet import actions
from qiime2.sdk.parallel_config import ParallelConfig, load_config_from_file

import q2_micronet
from q2_micronet import permute_groups, split_samples, summarize_groups, summarize_stability
from q2_micronet.core.study import prepare_study
from q2_micronet.errors import InputError


@pytest.fixture
def runs(as_table, planted_counts):
    """The table, and each pipeline's other arguments and batch size."""
    planted_counts[1, :150] = planted_counts[1, 149::-1].copy()
    table = as_table(planted_counts)
    frame = pd.DataFrame({"group": np.repeat(["a", "b"], 150)}, pd.Index(table.ids(), name="id"))
    groups = {"metadata": qiime2.Metadata(frame), "group_column": "group", "permutations": 39}
    return table, {"compare_groups": (groups, 20), "stability": ({"splits": 3}, 2)}


def check(runs, folder, call):
    table, pipelines = runs
    artifact = qiime2.Artifact.import_data("FeatureTable[Frequency]", table)
    for name, (arguments, size) in pipelines.items():
        getattr(q2_micronet, name)(folder / name, table, **arguments)
        results = call(getattr(actions, name), table=artifact, batch_size=size, **arguments)
        results.visualization.export_data(folder / "pipeline" / name)
        tables = list((folder / name).glob("*.tsv"))
        assert len(tables) >= 6
        for path in tables:
            assert path.read_bytes() == (folder / "pipeline" / name / path.name).read_bytes()


def test_batches_do_not_change_the_result(runs, tmp_path):
    check(runs, tmp_path, lambda pipeline, **arguments: pipeline(**arguments))


def test_the_manuals_parallel_config_gives_the_serial_results(runs, tmp_path, monkeypatch):
    """The file is loaded and run as `--parallel-config` does it, which the hybrid stack's CLI cannot."""
    manual = (Path(__file__).parents[2] / "docs/galaxy-and-clusters.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)  # parsl's scripts
    Path("parallel.toml").write_text(re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1])
    config, mapping = load_config_from_file("parallel.toml")
    # Without an address, parsl listens on every interface and asks outside hosts for its own.
    assert [executor.address for executor in config.executors] == ["127.0.0.1"]
    assert not config.usage_tracking

    grid = {"n_samples": [40], "n_features": 12, "methods": ["pearson"], "replicates": 2}
    # The command line always has a pool of results to recycle, and with it takes the cache's lock.
    cache = qiime2.Cache(tmp_path / "cache")
    with cache, cache.create_pool("recycle"), ParallelConfig(config, mapping):
        check(runs, tmp_path, lambda pipeline, **arguments: pipeline.parallel(**arguments)._result())
        trials, _ = actions.benchmark.parallel(**grid, batch_size=1)._result()
    pd.testing.assert_frame_equal(trials.view(pd.DataFrame), q2_micronet.benchmark_batch(**grid))
    assert any("Completed executor task" in path.read_text() for path in tmp_path.rglob("worker_*.log"))


def test_missing_repeated_and_foreign_batches_are_refused(runs, tmp_path):
    table, _ = runs
    first, second = (split_samples(table, 2, batch, 1) for batch in (1, 2))
    for batches, seed in (([first], 0), ([first, first, second], 0), ([first, second], 1)):
        with pytest.raises(InputError, match="each batch of one run once"):
            summarize_stability(tmp_path, table, batches, random_seed=seed)
    with pytest.raises(InputError, match="no batch 3"):
        split_samples(table, 2, 3, 1)


def test_batches_of_other_counts_or_other_groups_are_refused(runs, as_table, planted_counts, tmp_path):
    table, pipelines = runs
    metadata = pipelines["compare_groups"][0]["metadata"]
    batch = permute_groups(table, metadata, "group", 5)
    others = qiime2.Metadata(metadata.to_dataframe().assign(group=["a", "b"] * 150))
    for counts, groups in ((as_table(2 * planted_counts), metadata), (table, others)):
        with pytest.raises(InputError, match="each batch of one run once"):
            summarize_groups(tmp_path, counts, [batch], groups, "group")


def test_a_table_that_is_kept_sparse_can_be_split(runs, monkeypatch):
    monkeypatch.setattr("q2_micronet.core.study.table.MOST_SAMPLES_AT_ONCE", 100)
    monkeypatch.setattr("q2_micronet.core.study.table.MOST_DENSE_CELLS", 100)
    assert scipy.sparse.issparse(prepare_study([runs[0]], 0.1).tables[0].values)
    assert [2, 3] in split_samples(runs[0], 1, find_structure=False)["arrays"]["ends"].T.tolist()
