"""Usage examples of `infer`."""

from typing import Any

import numpy as np
import pandas as pd
import rachis

from q2_micronet.actions.examples.tables import counted

_SAMPLES = [f"sample-{i}" for i in range(100)]


def example_table() -> Any:
    """Return 30 taxa from two sequencing runs; only the first two rise and fall together."""
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(30, len(_SAMPLES)))
    hidden[1] = 0.9 * hidden[0] + 0.4 * hidden[1]
    hidden[2:4, ::2] += 3
    return counted(30 * np.exp(hidden), _SAMPLES, rng)


def _metadata() -> Any:
    return rachis.Metadata(pd.DataFrame({"run": ["A", "B"] * 50}, index=pd.Index(_SAMPLES, name="id")))


def _infer(use: Any, **arguments: Any) -> None:
    (network,) = use.action(
        use.UsageAction("micronet", "infer"),
        use.UsageInputs(table=use.init_artifact("table", example_table), **arguments),
        use.UsageOutputNames(network="network"),
    )
    network.assert_has_line_matching("network.graphml", r'.*<edge source="taxon-0" target="taxon-1".*')


def infer_network(use: Any) -> None:
    _infer(use)


def adjust_for_batches(use: Any) -> None:
    _infer(use, metadata=use.init_metadata("metadata", _metadata), covariates=["run"])


def associated_with_a_variable(use: Any) -> None:
    _infer(use, metadata=use.init_metadata("metadata", _metadata), variables=["run"], edges="associated")
