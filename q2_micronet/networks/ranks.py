"""The features' names by rank, before there is a network."""

from collections.abc import Iterable

import networkx as nx
import pandas as pd

from q2_micronet.networks.taxonomy import RANKS, add_taxonomy


def ranks_of(feature_ids: Iterable[str], taxonomy: pd.Series | None) -> pd.DataFrame:
    """Return a row for each feature, from `taxonomy` or else from an ID that is a lineage."""
    ids = list(map(str, feature_ids))
    graph = nx.empty_graph(ids)
    add_taxonomy(
        graph, taxonomy if taxonomy is not None and taxonomy.dropna().index.isin(ids).any() else None
    )
    named = {id_: ranks for id_, ranks in graph.nodes(data=True) if ranks}
    return pd.DataFrame(list(named.values()), list(named), RANKS, dtype=object).reindex(ids)
