"""Reads the metadata column that says which group each sample is in."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from q2_micronet.core.study import Study
from q2_micronet.core.study.columns import natural_order, read_column
from q2_micronet.core.study.limits import MIN_SAMPLES
from q2_micronet.core.study.table import Omission, PreparedTable
from q2_micronet.errors import InputError, name_some

MAX_GROUPS = 10
MIN_GROUP_SAMPLES = 4
_RANGES = 3
_MOST_SAMPLES = 0.5


@dataclass(frozen=True)
class Groups:
    column: str
    names: list[str]  # in their natural order
    codes: np.ndarray  # (samples,), 0, 1, ...
    trend: np.ndarray | None = None  # (samples,), the ranks of a column with over two numbers

    def members(self) -> list[np.ndarray]:
        """Return the samples of each group."""
        return [np.flatnonzero(self.codes == group) for group in range(len(self.names))]


def read_groups(metadata: pd.DataFrame, name: str, sample_ids: np.ndarray) -> Groups:
    """Return the column's groups. Numbers that are too many to be a group each are cut into ranges."""
    column = read_column(metadata, name, sample_ids, as_numbers=True)
    written = metadata[name].loc[sample_ids].map(lambda v: f"{v:.12g}" if isinstance(v, float) else str(v))
    if pd.api.types.is_numeric_dtype(column):
        counts, ranks = column.value_counts(), column.rank().to_numpy()
        many = len(counts) > MAX_GROUPS or (len(counts) > _RANGES and counts.min() < MIN_SAMPLES)
        codes = pd.factorize((ranks - 0.5) * _RANGES // len(ranks) if many else ranks, sort=True)[0]
        ends = column.groupby(codes).agg(["idxmin", "idxmax"]).to_numpy()
        names = [" to ".join(written[list(pair)].unique()) for pair in ends]
        groups = Groups(name, names, codes, ranks if len(counts) > 2 else None)
    else:
        names = sorted(column.unique(), key=natural_order)
        groups = Groups(name, names, pd.Index(names).get_indexer(column))
    if not 2 <= len(names) <= MAX_GROUPS:
        raise InputError(
            f"Column {name!r} must hold numbers, or divide the samples into 2 to {MAX_GROUPS} groups, but it "
            f"has {len(names):,} value(s) among the table's usable samples: {name_some(names)}."
        )
    if small := [names[g] for g in np.flatnonzero(np.bincount(groups.codes) < MIN_GROUP_SAMPLES)]:
        raise InputError(
            f"A group needs at least {MIN_GROUP_SAMPLES} usable samples, but in column {name!r} these have "
            f"fewer: {name_some(small)}. Merge them, or drop them with `qiime feature-table filter-samples`."
        )
    return groups


def read_study(
    prepare: Callable[[float], Study], min_prevalence: float, metadata: pd.DataFrame, name: str
) -> tuple[Study, Groups]:
    """Return the study that `prepare` filters by prevalence, and its groups.

    A taxon that is in most samples of one group stays, however few of all samples those are.
    """
    study = prepare(min_prevalence)
    groups = read_groups(metadata, name, study.tables[0].sample_ids)
    lowest = _MOST_SAMPLES * np.bincount(groups.codes).min() / len(groups.codes)
    if lowest >= min_prevalence:
        return study, groups
    wider, tables, kept = prepare(lowest), [], []
    for usual, table in zip(study.tables, wider.tables, strict=True):
        most = np.max([table.take(samples).prevalence() for samples in groups.members()], axis=0)
        kept.append(
            (most > max(_MOST_SAMPLES, min_prevalence)) | pd.Index(table.feature_ids).isin(usual.feature_ids)
        )
        tables.append(_only(table, kept[-1], usual.left_out))
    rows, lineages, prior = np.concatenate(kept), wider.lineages, wider.prior
    if prior is not None:
        prior = prior[rows[prior[:, :2]].all(axis=1)]
        prior[:, :2] = (np.cumsum(rows) - 1)[prior[:, :2]]
    lineages = None if lineages is None else lineages[rows]
    return replace(wider, tables=tuple(tables), lineages=lineages, prior=prior), groups


def _only(table: PreparedTable, kept: np.ndarray, left_out: tuple[Omission, ...]) -> PreparedTable:
    """Return some of the features, with those of the omissions that still stand."""
    ids = set(table.feature_ids[kept])
    omissions = (
        replace(o, ids=tuple(id_ for id_ in o.ids if o.kind == "samples" or id_ not in ids)) for o in left_out
    )
    return replace(
        table,
        values=table.values[kept],
        feature_ids=table.feature_ids[kept],
        left_out=tuple(omission for omission in omissions if omission.ids),
        attributes={key: np.array(own, object)[kept].tolist() for key, own in table.attributes.items()},
    )
