"""Reads measurements, and variables of the sample metadata, as tables without a depth."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from q2_micronet.core.study.artefacts import (
    belongs_to_groups,
    failed_samples,
    scattered_gaps,
    undetected_gaps,
    without_dilution,
)
from q2_micronet.core.study.cells import parse_numbers
from q2_micronet.core.study.columns import interpret, levels, need_reading, read_variable, require_numbers
from q2_micronet.core.study.design import Design
from q2_micronet.core.study.limits import MIN_SAMPLES, require_size
from q2_micronet.core.study.samples import require_overlap
from q2_micronet.core.study.table import PreparedTable, sift
from q2_micronet.errors import InputError, name_some

MAX_LEVELS = 20


@dataclass(frozen=True)
class Sheet:
    """Measurements that are read, and not yet filtered."""

    name: str
    numbers: pd.DataFrame  # a row a sample; NaN where there is no value
    high: dict[str, str]  # for each column of two words, the one that is 1
    notes: tuple[str, ...] = ()


def read_sheet(sheet: pd.DataFrame, name: str, samples: set[str]) -> Sheet:
    """Read the numbers of the `samples`, which may be the sheet's rows or its columns."""
    if sheet.columns.isin(samples).sum() > sheet.index.isin(samples).sum():
        sheet = sheet.T  # its columns that are no samples, such as names and masses, are now rows to skip
    require_overlap(samples, sheet.index, f"`{name}`")
    require_size((sheet.shape[1], len(samples)), "`measurements`")
    own = sheet[sheet.index.isin(samples)].infer_objects()
    read, high = {}, {}
    for key in need_reading(own):
        column = interpret(own[key], measured=True)
        if not pd.api.types.is_numeric_dtype(column) and column.nunique() == 2:
            (high[key],) = levels(column)
            column = _indicator(column, high[key])
        elif not pd.api.types.is_numeric_dtype(column) and parse_numbers(column.dropna()).isna().all():
            column = pd.Series(np.nan, own.index)  # remarks, which are listed as left out
        read[key] = require_numbers(column)
    numbers = pd.concat([own.drop(columns=list(read)), pd.DataFrame(read, own.index)], axis=1).astype(float)
    return Sheet(name, numbers.where(np.isfinite(numbers)), high)


def prepare_measurements(
    sheet: Sheet, taxa: PreparedTable, variables: list[PreparedTable], design: Design, min_prevalence: float
) -> PreparedTable:
    """Return the columns that vary enough to say anything, free of the artefacts that they share."""
    numbers = sheet.numbers.reindex(index=taxa.sample_ids, columns=sorted(sheet.numbers.columns))
    ids, values = numbers.columns.to_numpy(dtype=object), numbers.to_numpy().T.copy()
    name, notes = sheet.name, list(sheet.notes)
    if (failed := failed_samples(values)).any():
        values[:, failed] = np.nan
        notes.append(
            f"In {name!r}, {failed.sum():,} sample(s) have one value throughout, and were read as not "
            f"measured: {name_some(taxa.sample_ids[failed])}."
        )
    if (undetected := undetected_gaps(values)).any():
        values[undetected] = 0
        notes.append(
            f"In {name!r}, {undetected.sum():,} empty cells were read as below detection, since the values "
            "around them lack a lower tail."
        )
    if gaps := scattered_gaps(values).sum():
        notes.append(
            f"In {name!r}, {gaps:,} cell(s) without a value were read as missing. If they stand for values "
            "below detection, write 0 or ND in them, or edges will be lost."
        )
    notes += _count_groups_once(values, ids, taxa, design)

    known = np.count_nonzero(~np.isnan(values), axis=1)
    above = np.count_nonzero(values > np.fmin.reduce(values, axis=1, keepdims=True), axis=1)
    faults = {
        f"with a number for under {MIN_SAMPLES} samples or groups": known < MIN_SAMPLES,
        "the same in every sample": above == 0,
        f"above their least value in under {100 * min_prevalence:g}% of the samples (min_prevalence)": (
            above < min_prevalence * known
        ),
    }
    rows, left_out = sift("measurements", ids, faults)
    if not len(rows):
        raise InputError(f"No column of `{name}` can be used: {'; '.join(map(str, left_out))}.")
    values = values[rows]
    if (undiluted := without_dilution(values, [taxa, *variables])) is not None:
        values = undiluted
        notes.append(
            f"The columns of {name!r} rise and fall together, as they do with a sample's dilution. What no "
            "taxon or variable explains of that was taken out."
        )
    attributes = {"level": [sheet.high.get(id_, "") for id_ in ids[rows]]} if sheet.high else {}
    fields = {"left_out": left_out, "notes": tuple(notes), "attributes": attributes}
    return _table(values, ids[rows], taxa, "measurement", name, **fields)


def as_measurements(table: PreparedTable, taxa: PreparedTable) -> PreparedTable:
    """Return a composition of only some of the samples as scores that are free of depth, with gaps."""
    table = table.dense()
    values = np.full((len(table.values), len(taxa.sample_ids)), np.nan)
    values[:, np.isin(taxa.sample_ids, table.sample_ids)] = table.values
    scores = without_dilution(values, None)
    summaries = {"prevalence": table.prevalence().tolist(), "mean_abundance": table.mean_abundance().tolist()}
    return replace(
        table,
        values=values if scores is None else scores,
        sample_ids=taxa.sample_ids,
        totals=np.ones(len(taxa.sample_ids)),
        scale="measurement",
        kind=table.node_kind(),
        attributes=summaries if table.node_kind() == "taxon" else {},
    )


def read_variables(
    metadata: pd.DataFrame | None, names: list[str], taxa: PreparedTable, design: Design
) -> PreparedTable:
    """Return a row for each numeric or two-level column, and one for each level of the others."""
    rows: list[tuple[str, str, str, pd.Series]] = []
    for name in sorted(set(names)):
        column = read_variable(metadata, name, taxa.sample_ids, MAX_LEVELS)
        if pd.api.types.is_numeric_dtype(column):
            rows.append((name, name, "", column))
            continue
        for level in (own := levels(column)):
            rows.append(
                (name if len(own) == 1 else f"{name}={level}", name, level, _indicator(column, level))
            )
    nodes, columns, high, cells = map(list, zip(*rows, strict=True))
    ids, values = np.array(nodes, dtype=object), np.array(cells, dtype=float)
    notes = _count_groups_once(values, ids, taxa, design)
    if (few := np.count_nonzero(~np.isnan(values), axis=1) < MIN_SAMPLES).any():
        raise InputError(
            f"{name_some(ids[few])} has one value for each of under {MIN_SAMPLES} groups of samples, as a "
            "group's mean does, so it cannot be told from whatever else sets the groups apart. Give each "
            "sample's own value, or make the groups the variable."
        )
    attributes = {"column": columns, "level": high}
    return _table(values, ids, taxa, "variable", "variables", left_out=(), notes=notes, attributes=attributes)


def _count_groups_once(
    values: np.ndarray, ids: np.ndarray, taxa: PreparedTable, design: Design
) -> tuple[str, ...]:
    """Empty the cells that repeat a group's value, and return a note. A series needs them all."""
    if design.times is not None:
        return ()
    grouped, order = [], np.argsort(-taxa.totals, kind="stable")
    for id_, row in zip(ids, values, strict=True):
        known = order[~np.isnan(row[order])]
        if belongs_to_groups(row[known], None if design.subjects is None else design.subjects[known]):
            row[known[pd.Index(row[known]).duplicated()]] = np.nan
            grouped.append(id_)
    note = (
        f"Each value of {name_some(grouped)} is shared by a group of samples, and counts "
        "once, in the group's deepest sample."
    )
    return (note,) if grouped else ()


def _indicator(column: pd.Series, level: str) -> pd.Series:
    return (column == level).astype(float).where(column.notna())


def _table(
    values: np.ndarray, ids: np.ndarray, taxa: PreparedTable, scale: str, name: str, **fields: Any
) -> PreparedTable:
    return PreparedTable(
        values, ids, taxa.sample_ids, np.ones(values.shape[1]), scale=scale, name=name, **fields
    )
