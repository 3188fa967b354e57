"""What the features' lineages say: whether a table stacks ranks, its sums at one rank, and who is related.

`ranks` is a frame of names, with a row for each feature of a table and a column for each rank from the
highest down. A name that is not known is NaN.
"""

import biom
import numpy as np
import pandas as pd
import scipy.sparse

from q2_micronet.errors import InputError

RANK_CHOICES = ("phylum", "class", "order", "family", "genus", "species")
RELATED_RANKS = RANK_CHOICES[-4:]
_PREFIXES = {"supergroup": "sgr", "division": "dv", "subdivision": "dvs"}


def at_rank(table: biom.Table, ranks: pd.DataFrame, rank: str | None) -> tuple[biom.Table, pd.Series | None]:
    """Return the table at one `rank`, and the new ID of each feature that was summed into another."""
    named = ranks.dropna(axis=1, how="all").to_numpy().tolist()
    paths = [tuple(name for name in row if name == name) for row in named]
    stacked = _sums_of_others(table, paths)
    if rank is None:
        if stacked:
            raise InputError(
                f"The table stacks several ranks: {table.ids('observation')[stacked[-1]]!r} and "
                f"{len(stacked) - 1:,} more features are the sums of others, and would be linked to them. "
                "Set `rank`, to 'species' or 'genus' for example, to use one."
            )
        return table, None
    if rank not in RANK_CHOICES:
        raise InputError(f"rank must be one of {', '.join(RANK_CHOICES)}, not {rank!r}.")
    if ranks[rank].isna().all():
        raise InputError(f"No feature has a known {rank}. `rank` needs a `taxonomy`, or lineages as IDs.")
    if stacked:
        below = ranks.loc[:, rank:].iloc[:, 1:].notna().any(axis=1)
        return table.filter(ranks.index[ranks[rank].notna() & ~below], "observation", inplace=False), None
    known = ranks.loc[:, :rank]
    prefixes = [_PREFIXES.get(name, name[0]) for name in known]
    lineages = [
        ";".join(f"{prefix}__{name}" for prefix, name in zip(prefixes, row, strict=True) if name == name)
        or "Unassigned"
        for row in known.itertuples(index=False)
    ]
    codes, ids = pd.factorize(pd.Series(lineages))
    sums = scipy.sparse.csr_matrix((np.ones(len(codes)), (codes, np.arange(len(codes))))) @ table.matrix_data
    sums = sums.sign() if np.ptp(table.matrix_data.data) == 0 else sums  # presence stays presence
    return biom.Table(sums, list(ids), table.ids()), pd.Series(lineages, ranks.index)


def number_lineages(ranks: pd.DataFrame) -> np.ndarray | None:
    """Return `Study.lineages`. Namesakes under different higher ranks get different numbers."""
    if ranks[list(RELATED_RANKS)].isna().all(axis=None):
        return None
    filled = ranks.fillna("")
    numbers = [
        filled.groupby(list(ranks.loc[:, :rank])).ngroup().where(ranks[rank].notna(), -1)
        for rank in RELATED_RANKS
    ]
    return np.column_stack(numbers).astype(np.int32)


def _sums_of_others(table: biom.Table, paths: list[tuple]) -> list[int]:
    """Return the features that hold all the reads of those below them, if that is how the table is made."""
    first = {path: row for row, path in reversed(list(enumerate(paths))) if path}
    families = [(first[path[:-1]], row) for path, row in first.items() if path[:-1] in first]
    if len(families) < 2:
        return []
    parents, children = (table.matrix_data.tocsr()[list(rows)] for rows in zip(*families, strict=True))
    within = (children - 1.001 * parents).max(axis=1).toarray().ravel() <= 0
    return sorted({parent for parent, _ in families}) if within.mean() > 0.9 else []
