"""The page of `stability`."""

import networkx as nx
import numpy as np
import pandas as pd

from q2_micronet.networks.comparison import compare, pair_index
from q2_micronet.networks.topology import selected_edges, shape_of
from q2_micronet.reports.comparison import (
    edge_table,
    taxon_table,
    with_labels,
    with_notes,
    write_side_by_side,
)
from q2_micronet.resampling.stability import Stability


def write_stability(
    output_dir: str, whole: nx.Graph, halves: dict[str, nx.Graph], stability: Stability, run: dict
) -> None:
    """Write the page of the `whole` study's network, which draws the `halves` of the first split."""
    comparison = compare(halves, None)
    ids = np.array(list(whole), dtype=object)
    found = pd.Series(stability.frequency, pair_index(*ids[stability.pairs]), name="frequency")
    edges = selected_edges(whole)
    own = pd.DataFrame(
        [(shape_of(edge), edge["weight"], edge.get("q_value")) for *_, edge in edges],
        pair_index([u for u, *_ in edges], [v for _, v, _ in edges]),
        ["shape", "weight", "q_value"],
    )
    pairs = found.index.append(own.index).unique()
    frequencies = own.reindex(pairs)
    frequencies.insert(0, "frequency", found.reindex(pairs, fill_value=0.0))
    frequencies.insert(1, "in_whole_study", frequencies["shape"].notna())
    frequencies = frequencies.sort_values(["in_whole_study", "frequency"], ascending=False, kind="stable")
    tables = {
        "taxa": taxon_table(comparison),
        "edges": edge_table(comparison),
        "frequencies": with_labels(frequencies, comparison),
        "splits": stability.splits,
    }
    data = {"run": with_notes(run, halves), "parts": stability.parts}
    write_side_by_side(output_dir, "compare/stability", "Stability", halves, comparison, tables, data)
