"""Relates a network's taxa and modules to measurements, and to the columns of the sample metadata."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from q2_micronet.core.runtime import Workers
from q2_micronet.core.study import Study
from q2_micronet.core.study.artefacts import belongs_to_groups
from q2_micronet.core.study.columns import few_missing, levels, read_variable
from q2_micronet.core.study.design import read_design
from q2_micronet.errors import InputError, name_some
from q2_micronet.traits.dependence import Dependence, read_dependence, subject_column_of
from q2_micronet.traits.effects import Tests
from q2_micronet.traits.members import Members, without_nodes
from q2_micronet.traits.relations import Relations, gather
from q2_micronet.traits.scores import Outcomes, outcomes_of, score, study_of

MOST_LEVELS = 50
MOST_TESTS = 10_000_000
_FEWEST_IN_LEVEL = 3
_MOST_PATTERNS = 100


@dataclass(frozen=True)
class Question:
    """The arguments of `relate` that say what to test, and how."""

    metadata: pd.DataFrame | None
    measurements: pd.DataFrame | None
    variables: list[str]
    covariates: list[str]
    subject_column: str | None = None
    cluster_column: str | None = None
    max_fdr: float = 0.05
    loads: pd.Series | None = None


@dataclass(frozen=True)
class _Batch:
    """Terms that are tested on the same samples, with the same design."""

    terms: dict[str, np.ndarray]
    known: np.ndarray
    column: str | None = None  # the metadata's column that they come from; None for measurements


def relate_taxa(members: Members, asked: Question, pool: Workers) -> Relations:
    """Test every module and taxon against every variable and measurement, on the samples that have it."""
    metadata, subject = asked.metadata, subject_column_of(members.graph, asked.metadata, asked.subject_column)
    if not asked.variables and asked.measurements is None:
        raise InputError("Give `measurements`, or name at least one column of the metadata in `variables`.")
    if both := [name for name in asked.variables if name in (subject, asked.cluster_column)]:
        raise InputError(f"Column {both[0]!r} cannot be both a variable and the subjects or their clusters.")
    study = study_of(
        members, metadata=metadata, subject_column=subject, measurements=asked.measurements, loads=asked.loads
    )
    samples, measured = study.tables[0].sample_ids, _measurement_scores(study, pool)
    columns = pd.DataFrame({v: read_variable(metadata, v, samples, MOST_LEVELS) for v in asked.variables})
    if both := [name for name in columns if name in measured]:
        raise InputError(f"{name_some(both)} is both a variable and a measurement. Rename one.")
    batches = [_Batch(_terms(columns[v]), columns[v].notna().to_numpy(), v) for v in columns]
    batches += _by_gaps(measured)
    if (
        count := sum(len(b.terms) for b in batches) * (len(members.rows) + len(members.modules))
    ) > MOST_TESTS:
        raise InputError(
            f"The limit is {MOST_TESTS:,} tests, and these taxa, modules and variables make {count:,}. Give "
            "fewer measurements, or infer the network with a higher min_prevalence."
        )
    members, notes = without_nodes(members, {*columns, *measured})
    outcomes = outcomes_of(members, study.tables[0], pool)
    dependence = read_dependence(members.graph, metadata, samples, subject, asked.cluster_column)

    # As in `infer`, the few samples without a value for a covariate are left out.
    lacking = {name: few_missing(metadata, name, samples) for name in asked.covariates}
    left_out = {
        "empty or very shallow sample(s)" + ", or without a load," * (asked.loads is not None): sorted(
            set(map(str, members.table.ids())) - set(samples)
        ),
        "of the network's taxa, which the table lacks,": members.missing,
        "module(s) or taxa that do not vary": sorted(
            {*members.modules, *members.rows} - {*outcomes.modules, *outcomes.taxa}
        ),
        **{f"sample(s) without a value in {name!r}": list(ids) for name, ids in lacking.items()},
        **{f"measurement(s) ({o.reason})": list(o.ids) for t in study.tables[1:] for o in t.left_out},
    }
    warnings = [
        f"{len(ids):,} {what} were left out: {name_some(ids)}." for what, ids in left_out.items() if ids
    ]

    def test(batch: _Batch) -> tuple[list[dict], list[str]]:
        # A column may be a covariate of the others and a variable itself.
        others = [name for name in asked.covariates if name != batch.column]
        known = batch.known & ~np.isin(samples, [id_ for name in others for id_ in lacking[name]])
        try:
            design = read_design(metadata, samples[known], others, None)
        except InputError as error:
            return [], [f"{name_some(batch.terms)} could not be tested. {error}"]
        found, remarks = _test(replace(batch, known=known), outcomes, design.covariates, dependence, asked)
        return found, [*design.notes, *remarks]

    results = pool.map(test, batches)
    tested = {row["column"] if row["kind"] == "variable" else None for found, _ in results for row in found}
    for batch, (_, remarks) in zip(batches, results, strict=True):
        if batch.column not in tested:
            what = f"Variable {batch.column!r}" if batch.column else "The measurements"
            raise InputError(f"{what} cannot be tested. {' '.join(remarks[-3:])}")
        warnings += [remark for remark in remarks if remark not in warnings]
    notes += [*dependence.notes, *(note for table in study.tables[1:] for note in table.notes)]
    if asked.loads is not None:
        notes.append("The effects are on absolute abundance.")
    elif members.graph.graph.get("scale") == "absolute":
        warnings.append(
            "The network is of absolute abundance, but these effects are relative. Give the loads."
        )
    rows, values = [row for found, _ in results for row in found], pd.concat([columns, measured], axis=1)
    return gather(rows, members, outcomes, values.reindex(samples), asked.max_fdr, notes, warnings)


def _test(
    batch: _Batch, outcomes: Outcomes, covariates: np.ndarray, dependence: Dependence, asked: Question
) -> tuple[list[dict], list[str]]:
    """Return the results of each term that can be tested, and what a reader should know of the others."""
    known, remarks, found = batch.known, [], []
    groups, fixed = dependence.among(known)
    number = batch.terms.get(batch.column)  # type: ignore[arg-type]  # the levels of a category have other names
    if number is not None and belongs_to_groups(number[known], groups[-1]):
        remarks.append(
            f"{batch.column!r} has one value for each group of samples, so each group counts once."
        )
        groups, fixed = replace(dependence, levels=[*dependence.levels, number]).among(known)
    if fixed.size:
        remarks.append(
            f"Samples are compared within {fixed.shape[1] + 1} groups, and results hold for these."
        )
    tests, untested = Tests(outcomes, known, np.hstack([covariates, fixed]), groups, asked.max_fdr), {}
    for term, values in batch.terms.items():
        values = values[known]
        if _set_apart(values, groups[-1]) < _FEWEST_IN_LEVEL:
            untested[term] = f"it sets under {_FEWEST_IN_LEVEL} samples or subjects apart"
        elif results := (
            tests.curved(values, pd.Series(values).rank().to_numpy())
            if number is not None and len(np.unique(values)) > 2
            else tests.straight(values)
        ):
            facts = {"variable": term, "column": batch.column or term, "samples": np.isfinite(values).sum()}
            found.append(results | facts | {"kind": "variable" if batch.column else "measurement"})
        else:
            untested[term] = "the covariates or the subjects determine it"
    for reason, terms in pd.Series(untested).groupby(untested).groups.items():
        remarks.append(f"Not tested, since {reason}: {name_some(terms)}.")
    return found, remarks


def _measurement_scores(study: Study, pool: Workers) -> pd.DataFrame:
    """Return a column of normal scores for each measurement, with NaN for its gaps."""
    if len(study.tables) == 1:
        return pd.DataFrame()
    table = study.tables[1].dense()
    values = score(table, pool).values if table.composition else table.values
    frame = pd.DataFrame(values.T, table.sample_ids, table.feature_ids)
    return ndtri((frame.rank() - 0.5) / frame.count())


def _by_gaps(measured: pd.DataFrame) -> list[_Batch]:
    """Batch the measurements that have the same gaps or, if these are scattered, all of them."""
    values, alike = measured.to_numpy().T, defaultdict(list)
    for k, gaps in enumerate(np.isnan(values)):
        alike[gaps.tobytes()].append(k)
    batches = alike.values() if len(alike) <= _MOST_PATTERNS else [list(range(len(values)))]
    return [
        _Batch(dict(zip(measured.columns[some], values[some], strict=True)), np.isfinite(values[some]).any(0))
        for some in batches
    ]


def _terms(column: pd.Series) -> dict[str, np.ndarray]:
    """Return a number as it is, or each category against the others. Of two, only the high one is needed."""
    if pd.api.types.is_numeric_dtype(column):
        return {column.name: column.to_numpy()}
    return {f"{column.name}={level}": (column == level).to_numpy(float) for level in levels(column)}


def _set_apart(values: np.ndarray, groups: np.ndarray) -> int:
    """Count the groups that differ from the usual value, or of two values those with the rarer."""
    groups, values = groups[np.isfinite(values)], values[np.isfinite(values)]
    apart = values != np.sort(values)[len(values) // 2]
    sides = (apart, ~apart) if len(np.unique(values)) == 2 else (apart,)
    return int(min(np.count_nonzero(np.bincount(groups[side])) for side in sides))
