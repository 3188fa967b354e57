"""The page of `stability`."""

import networkx as nx

from q2_micronet.networks.comparison import Comparison
from q2_micronet.reports.comparison import edge_table, taxon_table, with_labels, write_side_by_side
from q2_micronet.resampling.stability import Stability


def write_stability(
    output_dir: str, halves: dict[str, nx.Graph], comparison: Comparison, stability: Stability, run: dict
) -> None:
    """Write the page, which draws the `halves` of the first split."""
    tables = {
        "taxa": taxon_table(comparison),
        "edges": edge_table(comparison),
        "frequencies": with_labels(stability.frequencies, comparison),
        "splits": stability.splits,
    }
    data = {"run": run, "parts": stability.parts}
    write_side_by_side(output_dir, "compare/stability", "Stability", halves, comparison, tables, data)
