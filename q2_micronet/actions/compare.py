"""The `compare_networks` action."""

import pandas as pd
from networkx import Graph

from q2_micronet.errors import InputError


def compare_networks(
    output_dir: str,
    networks: list[Graph],
    taxonomy: pd.Series = None,
    labels: list[str] | None = None,
) -> None:
    """Write a page that sets two or more finished networks side by side."""
    from q2_micronet.core.runtime import workers
    from q2_micronet.networks.comparison import compare
    from q2_micronet.networks.labels import label_networks
    from q2_micronet.reports.comparison import MAX_NETWORKS, write_comparison

    if not 2 <= len(networks) <= MAX_NETWORKS:
        raise InputError(f"Give 2 to {MAX_NETWORKS} networks to compare, not {len(networks)}.")
    labelled = label_networks(networks, labels)
    with workers(1):
        write_comparison(output_dir, labelled, compare(labelled, taxonomy))
