"""Puts tables, measurements and metadata together on the samples of the main table."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import biom
import numpy as np
import pandas as pd

from q2_micronet.core.study.cohorts import read_cohorts, with_cohorts
from q2_micronet.core.study.columns import few_missing
from q2_micronet.core.study.design import read_design
from q2_micronet.core.study.limits import MAX_CELLS, require_size
from q2_micronet.core.study.lineages import without_strata
from q2_micronet.core.study.measurements import (
    Sheet,
    as_measurements,
    prepare_measurements,
    read_sheet,
    read_variables,
)
from q2_micronet.core.study.samples import require_overlap
from q2_micronet.core.study.scale import has_depth, is_closed
from q2_micronet.core.study.study import MAIN_TABLE, Study
from q2_micronet.core.study.table import Omission, PreparedTable, SparseTable
from q2_micronet.errors import InputError, name_some

_RESERVED_NAMES = ("measurements", "variables")


def prepare_study(
    tables: list[biom.Table],
    min_prevalence: float,
    metadata: pd.DataFrame | None = None,
    covariates: list[str] | None = None,
    subject_column: str | None = None,
    shared_samples_only: bool = False,
    *,
    time_column: str | None = None,
    cohort_column: str | None = None,
    measurements: pd.DataFrame | None = None,
    variables: list[str] | None = None,
    table_names: list[str] | None = None,
    loads: pd.Series | None = None,
    each: Callable = map,
) -> Study:
    """Prepare the main table, any extra ones and any measurements, and read their design.

    `each` runs a function over some tasks, as `Workers.map` does.
    """
    names = _names(table_names, len(tables))
    covariates, variables = covariates or [], variables or []
    if both := [name for name in variables if name in (*covariates, subject_column, cohort_column)]:
        raise InputError(f"{name_some(both)} cannot be both a variable and adjusted for. Choose one.")
    with _naming(names[0], len(tables)):
        main = _read_table(tables[0], names[0])
    samples = set(main.sample_ids)
    extras = dict(zip(names[1:], tables[1:], strict=True))
    others = [_read_extra(table, name, samples) for name, table in extras.items()]
    if measurements is not None:
        others.append(_read_measurements(measurements, samples))

    left_out = [_in_table(omission, main.name, len(tables)) for omission in main.unusable_samples(samples)]
    if loads is not None:
        if np.allclose(loads.reindex(main.sample_ids, fill_value=0), main.totals):
            # A low concentration is a finding, and no shallow sample.
            left_out = [omission for omission in left_out if omission.reason.startswith("empty")]
        if lacking := samples.difference(loads.index, *(omission.ids for omission in left_out)):
            left_out.append(Omission("samples", "no load above 0", tuple(sorted(lacking))))
    for other in others if shared_samples_only else []:
        if lacking := samples.difference(_usable(other, samples), *(omission.ids for omission in left_out)):
            left_out.append(
                Omission("samples", f"missing or empty in {other.name!r}", tuple(sorted(lacking)))
            )
    samples = samples.difference(*(omission.ids for omission in left_out))
    for name in dict.fromkeys([*covariates, *filter(None, [time_column, cohort_column])]):
        if len(missing := few_missing(metadata, name, np.array(sorted(samples), dtype=object))):
            left_out.append(Omission("samples", f"no value in column {name!r}", tuple(missing)))
            samples -= set(missing)
    if cohort_column is not None:
        cohorts, small = read_cohorts(metadata, cohort_column, np.array(sorted(samples), dtype=object))
        left_out += [Omission("samples", "in too small a cohort", tuple(small.index))] * (len(small) > 0)
        samples -= set(small.index)

    def prepare(table: SparseTable, among: set[str]) -> PreparedTable:
        with _naming(table.name, len(tables) + (table is not main)):
            part = table.prepare(min_prevalence, among, tuple(left_out), each)
        return replace(part, left_out=tuple(_in_table(own, table.name, len(tables)) for own in part.left_out))

    taxa = prepare(main, samples)
    if loads is not None:
        taxa = replace(taxa, loads=loads[taxa.sample_ids].to_numpy())
    prepared = [replace(taxa, left_out=(*left_out, *taxa.left_out))]
    design = read_design(metadata, taxa.sample_ids, covariates, subject_column, time_column)
    asked = [read_variables(metadata, variables, taxa, design)] if variables else []
    for other in others:
        usable = _usable(other, samples)
        if isinstance(other, Sheet):
            part = prepare_measurements(other, taxa, asked, design, min_prevalence)
        else:
            part = prepare(other, usable)
            part = part if usable == samples else as_measurements(part, taxa)
        if lacking := samples - usable:
            note = (
                f"{len(lacking):,} sample(s) are missing or empty in {other.name!r}, and count for the rest "
                f"alone: {name_some(sorted(lacking))}."
            )
            part = replace(part, notes=(*part.notes, note))
        prepared.append(part)
    study = Study((*prepared, *asked), design)
    if cohort_column is not None:
        study = replace(study, design=with_cohorts(design, cohorts[taxa.sample_ids], small, study.shape()[0]))
    if len(study.tables) > 1:
        require_size(study.shape(), "A network of several tables")
    return study


def prepare_table(table: biom.Table, min_prevalence: float) -> PreparedTable:
    """Prepare a lone table, with its values in an array."""
    return prepare_study([table], min_prevalence).tables[0].dense()


def _read_table(table: biom.Table, name: str) -> SparseTable:
    totals = without_strata(table)
    read = SparseTable.of(totals, name)
    note = "The table lists HUMAnN's strata, which are parts of its totals. Only the totals were used."
    return read if totals is table else replace(read, notes=(*read.notes, note))


def _read_extra(table: biom.Table, name: str, samples: set[str]) -> SparseTable | Sheet:
    """Read a table as abundances if its samples have a depth, and else as measurements."""
    require_overlap(samples, table.ids(), f"table {name!r}")
    with _naming(name, 2):
        totals = without_strata(table)
        if has_depth(totals.matrix_data.tocsr()):
            return _read_table(table, name)
        require_size(totals.shape, "A table of measurements", max_cells=MAX_CELLS)
    note = f"Table {name!r} shows no sequencing depth, so it was read as `measurements` are."
    return replace(read_sheet(totals.to_dataframe(dense=True).T, name, samples), notes=(note,))


def _read_measurements(frame: pd.DataFrame, samples: set[str]) -> SparseTable | Sheet:
    """Read a sheet as measurements, unless its columns are shares of each sample's total."""
    sheet = read_sheet(frame, "measurements", samples)
    values = sheet.numbers.fillna(0).to_numpy().T
    if not is_closed(values):
        return sheet
    table = SparseTable.of(biom.Table(values, sheet.numbers.columns, sheet.numbers.index), sheet.name)
    note = "The measurements have the same total in every sample, so they were read as shares of it."
    return replace(table, notes=(*table.notes, note), kind="measurement")


def _usable(table: SparseTable | Sheet, samples: set[str]) -> set[str]:
    if isinstance(table, Sheet):
        return samples.intersection(table.numbers.dropna(how="all").index)
    unusable = table.unusable_samples(samples)
    return samples.intersection(table.sample_ids).difference(*(omission.ids for omission in unusable))


def _names(given: list[str] | None, count: int) -> list[str]:
    names = list(given or (f"extra{position}" for position in range(1, count)))
    names = [MAIN_TABLE, *names] if len(names) < count else names
    if len(names) != count:
        raise InputError(
            f"Give `table_names` one name for each of the {count} table(s), or for each of the {count - 1} "
            f"extra one(s), not {len(given or ())}."
        )
    if len({*names, *_RESERVED_NAMES, ""}) < count + len(_RESERVED_NAMES) + 1:
        raise InputError(
            f"The tables' names must differ from each other and from {name_some(_RESERVED_NAMES)}, and not "
            f"be empty, but they are {name_some(names)}."
        )
    return names


def _in_table(omission: Omission, name: str, tables: int) -> Omission:
    return replace(omission, reason=f"{omission.reason}, in table {name!r}") if tables > 1 else omission


@contextmanager
def _naming(name: str, tables: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"In table {name!r}: {error}" if tables > 1 else str(error)) from None
