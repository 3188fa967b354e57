"""What the features' lineages say: whether a table stacks ranks, its sums at one rank, and who is related.

`ranks` is a frame with a row for each feature of a table. It has a column of names for each rank from the
highest down, NaN where a name is not known, and then `path`, the levels of the lineage as they are
written, and `last_rank`, the rank of the last of these, whether it has a name or not.
"""

import re

import biom
import numpy as np
import pandas as pd
import scipy.sparse

from q2_micronet.errors import InputError

RANK_CHOICES = ("phylum", "class", "order", "family", "genus", "species")
RELATED_RANKS = RANK_CHOICES[-4:]
_PREFIXES = {"supergroup": "sgr", "division": "dv", "subdivision": "dvs"}
_STRATUM = re.compile(r"(?![a-z]{1,2}__)([^|]+)\|(g__.+\.s__.+|unclassified)")


def at_rank(table: biom.Table, ranks: pd.DataFrame, rank: str | None) -> tuple[biom.Table, pd.Series | None]:
    """Return the table at one `rank`, and the new ID of each feature that was summed into another."""
    stacked = _sums_of_others(table, ranks["path"].tolist())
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
        if not (own := ranks.index[ranks["last_rank"] == rank]).size:
            raise InputError(f"The table stacks several ranks, but {rank} is not among them.")
        return table.filter(own, "observation", inplace=False), None
    known = ranks.loc[:, :rank]
    prefixes = [_PREFIXES.get(name, name[0]) for name in known]
    lineages = [
        ";".join(f"{prefix}__{name}" for prefix, name in zip(prefixes, row, strict=True) if name == name)
        or "Unassigned"
        for row in known.itertuples(index=False)
    ]
    return sum_features(table, lineages), pd.Series(lineages, ranks.index)


def sum_features(table: biom.Table, new_ids: list[str]) -> biom.Table:
    """Return the table in which the features with the same new ID are summed."""
    codes, ids = pd.factorize(pd.Series(new_ids))
    sums = scipy.sparse.csr_matrix((np.ones(len(codes)), (codes, np.arange(len(codes))))) @ table.matrix_data
    sums = sums.sign() if np.ptp(table.matrix_data.data) == 0 else sums  # presence stays presence
    return biom.Table(sums, list(ids), table.ids())


def without_strata(table: biom.Table) -> biom.Table:
    """Return a table of HUMAnN's without each species' part of a total, and any other table as it is."""
    ids = table.ids("observation")
    totals = {id_: found[1] for id_ in ids if "|" in str(id_) and (found := _STRATUM.fullmatch(id_))}
    if len(totals) < 2:
        return table
    if set(totals.values()).isdisjoint(ids):
        raise InputError(
            f"The table holds HUMAnN's strata, such as {next(iter(totals))!r}. Each follows its species, so "
            "edges would join a species to itself. Give the unstratified table, of each function's total."
        )
    return table.filter(list(totals), "observation", invert=True, inplace=False)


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
    first = {path: row for row, path in reversed(list(enumerate(paths))) if isinstance(path, tuple)}
    ancestors = {
        row: [first[path[:k]] for k in range(1, len(path)) if path[:k] in first]
        for path, row in first.items()
    }
    families = [(above[-1], row) for row, above in ancestors.items() if above]
    if len(families) < 2:
        return []
    parents, children = (table.matrix_data.tocsr()[list(rows)] for rows in zip(*families, strict=True))
    within = (children - 1.001 * parents).max(axis=1).toarray().ravel() <= 0
    return sorted({parent for parent, _ in families}) if within.mean() > 0.9 else []
