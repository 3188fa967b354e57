"""Reads each sample's total load, which turns its shares into absolute abundances."""

import biom
import numpy as np
import pandas as pd

from q2_micronet.core.study.columns import lookup, require_numbers
from q2_micronet.core.study.table import SparseTable
from q2_micronet.errors import InputError, name_some

# Logarithms and qPCR cycles lie in this range, and four in five of them within a factor of two.
_LOGARITHMS = (3, 45)
_MOST_UNKNOWN = 0.25


def read_loads(
    table: biom.Table,
    metadata: pd.DataFrame | None,
    load_column: str | None,
    spike_ins: list[str] | None,
    concentrations: bool,
) -> tuple[biom.Table, pd.Series | None]:
    """Return the table without its spike-ins, and the loads, if any, of the samples that have one."""
    if not (ways := sum(map(bool, (load_column, spike_ins, concentrations)))):
        return table, None
    if ways > 1:
        raise InputError("Give only one of `load_column`, `spike_ins` and `concentrations`.")
    read = SparseTable.of(table)
    if read.scale == "presence":
        raise InputError("The table holds only presence and absence, which a load cannot make absolute.")
    if load_column:
        loads, cause = (
            _from_column(lookup(metadata, load_column, read.sample_ids)),
            f"{load_column!r} above 0",
        )
    elif spike_ins:
        if unknown := sorted(set(spike_ins).difference(read.feature_ids)):
            raise InputError(
                f"The table lacks the spike-in(s) {name_some(unknown)}. Its features are "
                f"{name_some(read.feature_ids)}."
            )
        spiked = np.isin(read.feature_ids, spike_ins) @ read.matrix
        loads, cause = read.totals / np.where(spiked > 0, spiked, np.nan) - 1, "read of a spike-in"
        table = table.filter(spike_ins, "observation", invert=True, inplace=False)
    else:
        loads, cause = read.totals, "total"
    known = np.isfinite(loads) & (loads > 0)
    if len(lacking := read.sample_ids[~known & (read.totals > 0)]) > _MOST_UNKNOWN * len(known):
        raise InputError(
            f"{len(lacking):,} sample(s) have no {cause}, and so no load: {name_some(lacking)}. Fill them "
            "in, or drop them with `qiime feature-table filter-samples`."
        )
    return table, pd.Series(loads[known], read.sample_ids[known])


def _from_column(column: pd.Series) -> np.ndarray:
    loads = require_numbers(column)
    if (loads < 0).any():
        raise InputError(
            f"A load cannot be negative, but {column.name!r} is {loads[loads < 0][0]:g} in sample "
            f"{column.index[loads < 0][0]!r}. If these are logarithms, undo them; leave unknown loads empty."
        )
    low, high = np.quantile(loads[loads > 0], [0.1, 0.9]) if (loads > 0).any() else (0, 0)
    if _LOGARITHMS[0] < low < high < min(2 * low, _LOGARITHMS[1]):
        raise InputError(
            f"The loads in {column.name!r} look like logarithms or qPCR cycles: most lie between {low:.3g} "
            f"and {high:.3g}. Give cells or copies. If that is what they are, multiply them by 1,000."
        )
    return loads
