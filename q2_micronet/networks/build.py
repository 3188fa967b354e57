"""Turns an estimator's edges into the graph that a `Network` artifact stores."""

import json
from dataclasses import asdict

import networkx as nx
import numpy as np
import pandas as pd

from q2_micronet.core.edges import Edges
from q2_micronet.core.runtime import SERIAL, Workers
from q2_micronet.core.study.table import PreparedTable
from q2_micronet.networks.node_statistics import annotate
from q2_micronet.networks.taxonomy import add_taxonomy
from q2_micronet.views import FORMAT_VERSION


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
    graph = (nx.DiGraph if edges.directed else nx.Graph)(
        method=method,
        format_version=FORMAT_VERSION,
        n_samples=len(table.sample_ids),
        n_features=len(table.feature_ids),
        samples=json.dumps(table.sample_ids.tolist()),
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

    kept = (edges.weight != 0) & (edges.selected | keep_all_pairs)
    shape = np.where(edges.weight > 0, "positive", "negative")
    if edges.non_monotonic is not None:
        shape = np.where(edges.non_monotonic, "non-monotonic", shape)
    names = ("weight", "score", "probability", "q_value", "mutual_information", "selected")
    columns = {name: getattr(edges, name) for name in names} | {"shape": shape} | edges.attributes
    records = _records({name: c[kept].tolist() for name, c in columns.items() if c is not None})
    graph.add_edges_from(zip(ids[edges.source[kept]], ids[edges.target[kept]], records, strict=True))
    add_taxonomy(graph, taxonomy)
    annotate(graph, pool)
    return graph


def _records(columns: dict[str, list]) -> list[dict]:
    return [
        {name: value for name, value in zip(columns, row, strict=True) if value == value and value != ""}
        for row in zip(*columns.values(), strict=True)
    ]
