"""Usage example of `visualize`."""

from typing import Any

from q2_micronet.actions.examples.networks import ring_network


def draw(use: Any) -> None:
    (page,) = use.action(
        use.UsageAction("micronet", "visualize"),
        use.UsageInputs(network=use.init_artifact("network", ring_network)),
        use.UsageOutputNames(visualization="network_page"),
    )
    page.assert_has_line_matching("nodes.tsv", r"F30\tF30\t.*")
