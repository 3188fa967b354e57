"""A network's edges as a data frame, and its nodes as QIIME 2 metadata."""

import networkx as nx
import numpy as np
import pandas as pd
import rachis
from rachis.metadata.base import is_id_header

from q2_micronet.errors import InputError, name_some
from q2_micronet.types.graphs import with_statistics


def edge_frame(graph: nx.Graph) -> pd.DataFrame:
    """Return one row for each pair in the network: `source`, `target`, then its attributes."""
    edges = list(iter(graph.edges(data=True)))
    ends = pd.DataFrame([edge[:2] for edge in edges], columns=["source", "target"], dtype=object)
    attributes = pd.DataFrame([edge[2] for edge in edges] or {"weight": np.empty(0)})
    if "selected" in attributes:
        attributes["selected"] = attributes["selected"].ne(False)
    attributes = attributes.rename(columns={name: f"{name}_attribute" for name in ends})
    return pd.concat([ends, attributes], axis=1)


def node_metadata(graph: nx.Graph) -> rachis.Metadata:
    """Return one row for each node, with `module` as a category so that tables can be grouped by it."""
    # Metadata would refuse these, or trim them into IDs that match nothing in the table.
    unfit = [node for node in graph if node.startswith("#") or node != node.strip() or is_id_header(node)]
    if unfit:
        raise InputError(
            f"The network cannot serve as metadata, because QIIME 2 allows no metadata ID like "
            f"{name_some(unfit)}: none may start with '#', start or end with a space, or be a heading "
            "such as 'id'. Rename these features in the table."
        )
    nodes = dict(with_statistics(graph).nodes(data=True))
    frame = pd.DataFrame(list(nodes.values()), pd.Index(nodes, name="feature-id", dtype=object), dtype=object)
    columns = {
        f"node {name}" if is_id_header(name.strip()) else name: _metadata_column(column)
        for name, column in frame.items()
    }
    return rachis.Metadata(pd.DataFrame(columns))


def _metadata_column(column: pd.Series) -> pd.Series:
    if column.name != "module" and all(type(value) in (int, float) for value in column.dropna()):
        return column.astype(float).replace([np.inf, -np.inf], np.nan)
    texts = [np.nan if pd.isna(value) else _category(value) or np.nan for value in column]
    return pd.Series(texts, column.index, dtype=object)


def _category(value: object) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()
