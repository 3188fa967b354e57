"""Usage examples of `simulate` and `evaluate`."""

from typing import Any

import rachis

from q2_micronet.actions.infer import infer
from q2_micronet.actions.simulate import simulate


def small_world(use: Any) -> None:
    table, network = use.action(
        use.UsageAction("micronet", "simulate"),
        use.UsageInputs(topology="watts-strogatz", n_samples=200, n_features=30, depth=10000),
        use.UsageOutputNames(table="table", network="truth"),
    )
    table.assert_output_type("FeatureTable[Frequency]")
    network.assert_has_line_matching("network.g*ml", r".*F30.*")


def inferred_against_truth(use: Any) -> None:
    truth, network = use.init_artifact("truth", _truth), use.init_artifact("network", _inferred)
    (page,) = use.action(
        use.UsageAction("micronet", "evaluate"),
        use.UsageInputs(truth=truth, networks=[network]),
        use.UsageOutputNames(visualization="scores"),
    )
    page.assert_has_line_matching("scores.tsv", r"adaptive\t(0\.9|1\.0).*")  # its AUC


def _study() -> tuple:
    return simulate(n_features=20, min_strength=1.0, zero_inflation=0.1)


def _truth() -> rachis.Artifact:
    return rachis.Artifact.import_data("Network", _study()[1])


def _inferred() -> rachis.Artifact:
    return rachis.Artifact.import_data("Network", infer(_study()[0], max_fdr=1))
