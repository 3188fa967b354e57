"""Usage examples of the actions that work on from a finished network."""

from typing import Any

import qiime2

from q2_micronet.actions.simulate import simulate


def _network() -> qiime2.Artifact:
    _, network = simulate(topology="watts-strogatz", n_samples=50, n_features=30)
    return qiime2.Artifact.import_data("Network", network)


def strong_positive_edges(use: Any) -> None:
    (filtered,) = use.action(
        use.UsageAction("micronet", "filter_edges"),
        use.UsageInputs(network=use.init_artifact("network", _network), min_weight=0.2, sign="positive"),
        use.UsageOutputNames(filtered_network="positive"),
    )
    filtered.assert_has_line_matching("network.g*ml", r".*Filtered from 60 edges to \d+: .* positive only.*")
