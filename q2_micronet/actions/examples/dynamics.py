"""Usage examples of `infer_dynamics` and `simulate_series`."""

from typing import Any

import numpy as np
import pandas as pd
import rachis

from q2_micronet.actions.examples.tables import counted

_SAMPLES = [f"sample-{i}" for i in range(120)]


def _table() -> rachis.Artifact:
    """Return 20 taxa, of which the second follows the first by one sample."""
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(20, len(_SAMPLES)))
    hidden[1, 1:] += hidden[0, :-1]
    return counted(50 * np.exp(hidden), _SAMPLES, rng)


def _metadata() -> rachis.Metadata:
    columns = {"mouse": np.repeat(list("ABCDEFGH"), 15), "day": np.tile(np.arange(15.0), 8)}
    return rachis.Metadata(pd.DataFrame(columns, index=pd.Index(_SAMPLES, name="id")))


def who_precedes_whom(use: Any) -> None:
    table, metadata = use.init_artifact("table", _table), use.init_metadata("metadata", _metadata)
    (network,) = use.action(
        use.UsageAction("micronet", "infer_dynamics"),
        use.UsageInputs(table=table, metadata=metadata, time_column="day", subject_column="mouse"),
        use.UsageOutputNames(network="network"),
    )
    network.assert_has_line_matching("network.graphml", r'.*<edge source="taxon-0" target="taxon-1".*')


def short_series(use: Any) -> None:
    _, network, _ = use.action(
        use.UsageAction("micronet", "simulate_series"),
        use.UsageInputs(n_subjects=40, n_visits=6, n_features=30),
        use.UsageOutputNames(table="table", network="truth", samples="samples"),
    )
    network.assert_has_line_matching("network.graphml", r'.*edgedefault="directed".*')
