"""Puts tables, measurements and metadata together on the samples that all of them can use."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import biom
import numpy as np
import pandas as pd

from q2_micronet.core.study.columns import few_missing
from q2_micronet.core.study.design import read_design
from q2_micronet.core.study.limits import require_size
from q2_micronet.core.study.measurements import read_measurements, read_variables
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
    measurements: pd.DataFrame | None = None,
    variables: list[str] | None = None,
    table_names: list[str] | None = None,
    each: Callable = map,
) -> Study:
    """Prepare the main table, any extra ones and any measurements, and read their design.

    `each` runs a function over some tasks, as `Workers.map` does.
    """
    names = _names(table_names, len(tables))
    covariates, variables = covariates or [], variables or []
    if both := [name for name in variables if name in (*covariates, subject_column)]:
        raise InputError(f"{name_some(both)} cannot be both a variable and adjusted for. Choose one.")
    read: list[SparseTable] = []
    for table, name in zip(tables, names, strict=True):
        with _naming(name, len(tables)):
            read.append(SparseTable.of(table, name, may_be_measurements=bool(read)))

    samples, left_out = _shared_samples(read, measurements, shared_samples_only)
    for table in read:
        for omission in table.unusable_samples(samples):
            left_out.append(_in_table(omission, table.name, len(tables)))
            samples -= set(omission.ids)
    for name in dict.fromkeys([*covariates, *filter(None, [time_column])]):
        if len(missing := few_missing(metadata, name, np.array(sorted(samples), dtype=object))):
            left_out.append(Omission("samples", f"no value in column {name!r}", tuple(missing)))
            samples -= set(missing)

    prepared: list[PreparedTable] = []
    for table in read:
        with _naming(table.name, len(tables)):
            part = table.prepare(min_prevalence, samples, tuple(left_out), each)
        own = tuple(_in_table(omission, table.name, len(tables)) for omission in part.left_out)
        prepared.append(replace(part, left_out=own if prepared else (*left_out, *own)))
    sample_ids = prepared[0].sample_ids
    if measurements is not None:
        prepared.append(read_measurements(measurements, sample_ids, min_prevalence))
    if variables:
        prepared.append(read_variables(metadata, variables, sample_ids))
    study = Study(tuple(prepared), read_design(metadata, sample_ids, covariates, subject_column, time_column))
    if len(prepared) > 1:
        require_size(study.shape(), "A network of several tables")
    return study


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


def _shared_samples(
    tables: list[SparseTable], measurements: pd.DataFrame | None, shared_only: bool
) -> tuple[set[str], list[Omission]]:
    """Return the samples that are in every table. Measurements, like any metadata, may list more."""
    listed = [set(table.sample_ids) for table in tables]
    shared = set.intersection(*listed, *([] if measurements is None else [set(measurements.index)]))
    unmatched = sorted(set.union(*listed) - shared)
    where = "in every table" + ("" if measurements is None else " and in the measurements")
    if unmatched and not (shared_only and shared):
        advice = "Set `shared_samples_only` to use just those." if shared else "Check their sample IDs."
        raise InputError(
            f"{len(unmatched):,} sample(s) are not {where}: {name_some(unmatched)}. The tables have "
            f"{len(shared):,} in common. {advice}"
        )
    return shared, [Omission("samples", f"not {where}", tuple(unmatched))] if unmatched else []


def _in_table(omission: Omission, name: str, tables: int) -> Omission:
    return replace(omission, reason=f"{omission.reason}, in table {name!r}") if tables > 1 else omission


@contextmanager
def _naming(name: str, tables: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"In table {name!r}: {error}" if tables > 1 else str(error)) from None
