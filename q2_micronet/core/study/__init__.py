"""All that an estimator is given: one or more tables of the same samples, and their design."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import biom
import numpy as np
import pandas as pd

from q2_micronet.core.study.design import Design, read_design
from q2_micronet.core.study.limits import MAX_CELLS, MAX_FEATURES, require_size
from q2_micronet.core.study.table import Omission, PreparedTable, prepare, unusable_samples
from q2_micronet.errors import InputError, name_some

MAIN_TABLE = "main"


@dataclass(frozen=True)
class Study:
    """Features are numbered through the tables in order."""

    tables: tuple[PreparedTable, ...]
    design: Design

    def shape(self) -> tuple[int, int]:
        """Return the number of features in all tables, and of samples."""
        return sum(len(table.values) for table in self.tables), len(self.design.covariates)

    def left_out(self) -> tuple[Omission, ...]:
        """Return what was left out of any table."""
        return tuple(omission for table in self.tables for omission in table.left_out)

    def take(self, samples: np.ndarray) -> "Study":
        """Return the study of some of the samples, with all its features, present in them or not."""
        tables = tuple(
            replace(
                t,
                values=t.values.take(samples, axis=1),
                sample_ids=t.sample_ids[samples],
                totals=t.totals[samples],
            )
            for t in self.tables
        )
        return Study(tables, self.design.take(samples))

    def joined(self) -> tuple[PreparedTable, dict[str, list]]:
        """Return the tables as one, and the node attributes that keep them apart.

        An ID that two tables share is prefixed with its table's name in both.
        """
        if len(self.tables) == 1:
            return self.tables[0], {}
        names = [name for k, t in enumerate(self.tables) for name in [_name(k)] * len(t.feature_ids)]
        originals = [id_ for table in self.tables for id_ in table.feature_ids]
        ids = originals
        while clashes := {id_ for id_, count in Counter(ids).items() if count > 1}:
            ids = [f"{name}:{id_}" if id_ in clashes else id_ for name, id_ in zip(names, ids, strict=True)]
        table = replace(
            self.tables[0],
            values=np.vstack([table.values for table in self.tables]),
            feature_ids=np.array(ids, dtype=object),
            left_out=self.left_out(),
        )
        abundance = np.concatenate([table.mean_abundance() for table in self.tables])
        return table, {"table": names, "original_id": originals, "mean_abundance": abundance.tolist()}


def prepare_study(
    tables: list[biom.Table],
    min_prevalence: float,
    metadata: pd.DataFrame | None = None,
    covariates: list[str] | None = None,
    subject_column: str | None = None,
    shared_samples_only: bool = False,
) -> Study:
    """Prepare the main table and any extra ones on the same samples, and read their design."""
    if len(tables) == 1:
        prepared = [prepare(tables[0], min_prevalence)]
    else:
        prepared = _prepare_together(tables, min_prevalence, shared_samples_only)
    design = read_design(metadata, prepared[0].sample_ids, covariates or [], subject_column)
    study = Study(tuple(prepared), design)
    if len(tables) > 1:
        require_size(study.shape(), "A network of several tables", MAX_FEATURES, MAX_CELLS)
    return study


def _prepare_together(
    tables: list[biom.Table], min_prevalence: float, shared_only: bool
) -> list[PreparedTable]:
    listed = [set(map(str, table.ids())) for table in tables]
    shared = set.intersection(*listed)
    unmatched = sorted(set.union(*listed) - shared)
    if unmatched and not (shared_only and shared):
        advice = "Set `shared_samples_only` to use just those." if shared else "Check their sample IDs."
        raise InputError(
            f"{len(unmatched):,} sample(s) are not in every table: {name_some(unmatched)}. The tables "
            f"have {len(shared):,} in common. {advice}"
        )
    left_out = [Omission("samples", "not in every table", tuple(unmatched))] if unmatched else []
    for k, table in enumerate(tables):
        with _naming(k):
            for omission in unusable_samples(table, shared):
                left_out.append(_in_table(omission, k))
                shared -= set(omission.ids)
    prepared = []
    for k, table in enumerate(tables):
        with _naming(k):
            part = prepare(table, min_prevalence, shared)
        prepared.append(replace(part, left_out=tuple(_in_table(omission, k) for omission in part.left_out)))
    prepared[0] = replace(prepared[0], left_out=(*left_out, *prepared[0].left_out))
    return prepared


def _name(position: int) -> str:
    return f"extra{position}" if position else MAIN_TABLE


def _in_table(omission: Omission, position: int) -> Omission:
    return replace(omission, reason=f"{omission.reason}, in table {_name(position)!r}")


@contextmanager
def _naming(position: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"In table {_name(position)!r}: {error}") from None
