"""Turns an estimator's edges into the graph that a `Network` artifact stores."""

import json
from dataclasses import asdict, replace
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from q2_micronet.core.edges import Edges
from q2_micronet.core.runtime import SERIAL, Workers
from q2_micronet.core.study.table import PreparedTable
from q2_micronet.networks import DIRECTED_VERSION, FORMAT_VERSION, in_bulk
from q2_micronet.networks.node_statistics import annotate
from q2_micronet.networks.taxonomy import add_taxonomy
from q2_micronet.networks.topology import Topology, scored_pairs


@in_bulk()
def build_network(
    table: PreparedTable,
    edges: Edges,
    method: str,
    *,
    keep_all_pairs: bool = False,
    taxonomy: pd.Series | None = None,
    node_attributes: dict[str, list] | None = None,
    pool: Workers = SERIAL,
    **graph_attributes: float | str,
) -> nx.Graph:
    """Return the network of the selected edges, or with `keep_all_pairs` of every scored pair."""
    main = (node_attributes or {}).get("table", []).count(table.name) or len(table.feature_ids)
    dominance = replace(table, values=table.values[:main]).dominance()
    graph = (nx.DiGraph if edges.directed else nx.Graph)(
        method=method,
        format_version=DIRECTED_VERSION if edges.directed else FORMAT_VERSION,
        n_samples=len(table.sample_ids),
        n_features=len(table.feature_ids),
        samples=json.dumps(table.sample_ids.tolist()),
        sample_dominance=json.dumps([float(f"{value:.3g}") for value in dominance.tolist()]),
        left_out=json.dumps([asdict(omission) for omission in table.left_out]),
        notes=json.dumps(edges.notes),
        **edges.facts,
        **graph_attributes,
    )
    ids = table.feature_ids
    nodes = {
        "Feature": ids.tolist(),
        "prevalence": table.prevalence().tolist(),
        "mean_abundance": table.mean_abundance().tolist(),
        **(node_attributes or {}),
        **{name: values.tolist() for name, values in edges.node_attributes.items()},
    }
    graph.add_nodes_from(zip(ids, _records(nodes), strict=True))

    kept = np.flatnonzero((edges.weight != 0) & (edges.selected | keep_all_pairs))
    sign = np.sign(edges.weight).astype(np.int8)
    if edges.non_monotonic is not None:
        sign[edges.non_monotonic] = 0
    names = ("weight", "score", "probability", "q_value", "mutual_information", "selected")
    columns = {name: getattr(edges, name)[kept] for name in names if getattr(edges, name) is not None}
    columns["shape"] = np.array(["non-monotonic", "positive", "negative"], dtype=object)[sign[kept]]
    columns |= {name: values[kept] for name, values in edges.attributes.items()}
    graph.add_edges_from(
        zip(ids[edges.source[kept]], ids[edges.target[kept]], _records(columns), strict=True)
    )
    add_taxonomy(graph, taxonomy)

    place = np.argsort(np.argsort(ids))
    scored = np.flatnonzero(edges.weight) if edges.probability is not None else kept
    ends = place[edges.source[scored]], place[edges.target[scored]]
    topology = Topology(len(ids), *ends, sign[scored].astype(np.int64), edges.directed)
    probability = np.full(len(scored), np.nan) if edges.probability is None else edges.probability[scored]
    annotate(graph, pool, scored_pairs(topology, edges.selected[scored], edges.weight[scored], probability))
    return graph


def _records(columns: dict[str, Any]) -> list[dict]:
    """Return a dictionary a row, without its NaNs and empty texts."""
    lists = [column.tolist() if isinstance(column, np.ndarray) else column for column in columns.values()]
    records = [dict(zip(columns, row)) for row in zip(*lists, strict=True)]  # noqa: B905
    for name, column in columns.items():
        values = column if isinstance(column, np.ndarray) else np.array(column, dtype=object)
        for i in np.flatnonzero((values != values) | (values.dtype.kind in "OU" and values == "")).tolist():
            del records[i][name]
    return records
