"""Usage examples of `compare_networks`, `compare_groups`, `infer_groups`, `stability`, and their steps."""

from typing import Any

import biom
import numpy as np
import pandas as pd
import qiime2

from q2_micronet.actions.batches import permute_groups, split_samples
from q2_micronet.actions.examples.tables import counted
from q2_micronet.actions.simulate import simulate

_SAMPLES = [f"sample-{i}" for i in range(120)]


def _network(mean_degree: int) -> qiime2.Artifact:
    _, network = simulate(topology="watts-strogatz", n_samples=20, n_features=30, mean_degree=mean_degree)
    return qiime2.Artifact.import_data("Network", network)


def _table() -> qiime2.Artifact:
    """Return 20 taxa, of which 0 and 1 always rise together, and 2 and 3 only in the first 60 samples."""
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(20, len(_SAMPLES)))
    hidden[1] = 0.9 * hidden[0] + 0.4 * hidden[1]
    hidden[3, :60] = 0.9 * hidden[2, :60] + 0.4 * hidden[3, :60]
    return counted(30 * np.exp(hidden), _SAMPLES, rng)


def _metadata() -> qiime2.Metadata:
    health = ["healthy"] * 60 + ["ill"] * 60
    return qiime2.Metadata(pd.DataFrame({"health": health}, index=pd.Index(_SAMPLES, name="id")))


def _page(use: Any, action: str, **arguments: Any) -> Any:
    (page,) = use.action(
        use.UsageAction("micronet", action),
        use.UsageInputs(**arguments),
        use.UsageOutputNames(visualization="page"),
    )
    return page


def side_by_side(use: Any) -> None:
    dense = use.init_artifact("dense", lambda: _network(6))
    sparse = use.init_artifact("sparse", lambda: _network(2))
    page = _page(use, "compare_networks", networks=[dense, sparse], labels=["Dense", "Sparse"])
    page.assert_has_line_matching("networks.tsv", r"Dense\t20\t30\t90\t6\.0\t.*")


def two_groups(use: Any) -> None:
    page = _page(use, "compare_groups", **_grouped(use), permutations=49)
    page.assert_has_line_matching("edges.tsv", r"taxon-2\ttaxon-3\t.*\t0\.02\t0\.02")


def split_halves(use: Any) -> None:
    page = _page(use, "stability", table=use.init_artifact("table", _table), splits=5)
    page.assert_has_line_matching("frequencies.tsv", r"taxon-0\ttaxon-1\ttaxon-0\ttaxon-1\t1\.0\tTrue\t.*")


def _grouped(use: Any) -> dict:
    table, metadata = use.init_artifact("table", _table), use.init_metadata("metadata", _metadata)
    return {"table": table, "metadata": metadata, "group_column": "health"}


def network_of_each_group(use: Any) -> None:
    healthy, ill = use.action(
        use.UsageAction("micronet", "infer_groups"),
        use.UsageInputs(**_grouped(use)),
        use.UsageOutputNames(first_network="healthy", second_network="ill"),
    )
    healthy.assert_has_line_matching("network.graphml", '.*source="taxon-2" target="taxon-3".*')
    ill.assert_has_line_matching("network.graphml", ".*>ill<.*")


def _second_batch(use: Any, action: str, **arguments: Any) -> None:
    (results,) = use.action(
        use.UsageAction("micronet", action),
        use.UsageInputs(**arguments, batch=2, batch_size=2),
        use.UsageOutputNames(results="batch"),
    )
    results.assert_has_line_matching("run.json", r'.*"range": \[2, 4, .*')


def second_batch_of_permutations(use: Any) -> None:
    _second_batch(use, "permute_groups", **_grouped(use))


def second_batch_of_splits(use: Any) -> None:
    _second_batch(use, "split_samples", table=use.init_artifact("table", _table))


def _batch(use: Any, step: Any, *arguments: Any) -> Any:
    def make() -> qiime2.Artifact:
        return qiime2.Artifact.import_data("MicronetBatch", step(_table().view(biom.Table), *arguments))

    return use.init_artifact("batch", make)


def page_of_permutations(use: Any) -> None:
    batch = _batch(use, permute_groups, _metadata(), "health", 49)
    page = _page(use, "summarize_groups", batches=[batch], **_grouped(use))
    page.assert_has_line_matching("global.tsv", r".*\t0\.02\t50\tFalse\tgroups")


def page_of_splits(use: Any) -> None:
    table = use.init_artifact("table", _table)
    page = _page(use, "summarize_stability", table=table, batches=[_batch(use, split_samples, 2)])
    page.assert_has_line_matching("splits.tsv", r"2\t60\t60\t.*")
