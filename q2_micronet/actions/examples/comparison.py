"""Usage examples of `compare_networks`, `compare_groups`, `infer_groups` and `stability`."""

from typing import Any

import numpy as np
import pandas as pd
import rachis

from q2_micronet.actions.examples.tables import counted
from q2_micronet.actions.simulate import simulate

_SAMPLES = [f"sample-{i}" for i in range(120)]


def _network(mean_degree: int) -> rachis.Artifact:
    _, network = simulate(topology="watts-strogatz", n_samples=20, n_features=30, mean_degree=mean_degree)
    return rachis.Artifact.import_data("Network", network)


def _table() -> rachis.Artifact:
    """Return 20 taxa, of which 0 and 1 always rise together, and 2 and 3 only in the first 60 samples."""
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(20, len(_SAMPLES)))
    hidden[1] = 0.9 * hidden[0] + 0.4 * hidden[1]
    hidden[3, :60] = 0.9 * hidden[2, :60] + 0.4 * hidden[3, :60]
    return counted(30 * np.exp(hidden), _SAMPLES, rng)


def _metadata() -> rachis.Metadata:
    health = ["healthy"] * 60 + ["ill"] * 60
    return rachis.Metadata(pd.DataFrame({"health": health}, index=pd.Index(_SAMPLES, name="id")))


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
    (networks,) = use.action(
        use.UsageAction("micronet", "infer_groups"),
        use.UsageInputs(**_grouped(use)),
        use.UsageOutputNames(networks="networks"),
    )
    networks.assert_has_line_matching("network.graphml", '.*"taxon-2" target="taxon-3".*', key="healthy")
    networks.assert_has_line_matching("network.graphml", ".*>ill<.*", key="ill")
