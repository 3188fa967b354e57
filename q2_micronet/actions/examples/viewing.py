"""Usage example of `visualize`."""

from typing import Any

import qiime2

from q2_micronet.actions.simulate import simulate


def _network() -> qiime2.Artifact:
    _, network = simulate(topology="watts-strogatz", n_samples=50, n_features=30)
    return qiime2.Artifact.import_data("Network", network)


def draw(use: Any) -> None:
    (page,) = use.action(
        use.UsageAction("micronet", "visualize"),
        use.UsageInputs(network=use.init_artifact("network", _network)),
        use.UsageOutputNames(visualization="network_page"),
    )
    page.assert_has_line_matching("nodes.tsv", r"F30\tF30\t.*")
