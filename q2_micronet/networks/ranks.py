"""The features' names by rank, before there is a network."""

import re
from collections.abc import Iterable

import networkx as nx
import pandas as pd

from q2_micronet.networks.taxonomy import RANKS, add_taxonomy, parse_lineage, split_lineage


def ranks_of(feature_ids: Iterable[str], taxonomy: pd.Series | None) -> pd.DataFrame:
    """Return a row for each feature, from `taxonomy` or else from an ID that is a lineage."""
    ids = list(map(str, feature_ids))
    graph = nx.empty_graph(ids)
    add_taxonomy(
        graph, taxonomy if taxonomy is not None and taxonomy.dropna().index.isin(ids).any() else None
    )
    named = {id_: ranks for id_, ranks in graph.nodes(data=True) if "taxon" in ranks}
    for ranks in named.values():
        path = ranks["path"] = tuple(split_lineage(str(ranks["taxon"])))
        # A stand-in for the last name shows the rank of a level such as "s__Blautia_unclassified".
        last = re.sub(r"^([a-z]{1,3}__)?.*", r"\1Name", path[-1] if path else "", count=1)
        filled = ";".join([*path[:-1], last])
        ranks["last_rank"] = next(reversed(parse_lineage(filled)), None)
    columns = [*RANKS, "path", "last_rank"]
    return pd.DataFrame(list(named.values()), list(named), columns, dtype=object).reindex(ids)
