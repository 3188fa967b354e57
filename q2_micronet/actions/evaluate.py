"""The `evaluate` action."""

from q2_micronet.views import Graph


def evaluate(
    output_dir: str,
    truth: Graph,
    networks: Graph,  # a list of them; QIIME 2 wants the view of one
    labels: list[str] | None = None,
    ignore_unknown_features: bool = False,
) -> None:
    """Write a page that scores each of `networks` against `truth`."""
    from q2_micronet.networks.labels import label_networks
    from q2_micronet.reports.evaluate import write_evaluation

    write_evaluation(output_dir, truth, label_networks(networks, labels), ignore_unknown_features)
