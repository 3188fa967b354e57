"""Relates a network's modules to the columns of the sample metadata."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from q2_micronet.core.edges import benjamini_hochberg
from q2_micronet.core.runtime import Workers
from q2_micronet.core.study.artefacts import belongs_to_groups
from q2_micronet.core.study.columns import few_missing, levels, read_column, read_variable
from q2_micronet.core.study.design import read_design
from q2_micronet.errors import InputError, name_some
from q2_micronet.networks.taxonomy import labels
from q2_micronet.traits.members import Members, module_scores
from q2_micronet.traits.regression import regress
from q2_micronet.traits.samples import found_by_inference

MOST_LEVELS = 50
MOST_TESTS = 200_000
_FEWEST_IN_LEVEL = 3
# With fewer, there is no telling how subjects vary, and each gets a term of its own.
_FEWEST_SUBJECTS = 6
_EFFECTS = (
    "module",
    "variable",
    "column",
    "samples",
    "effect",
    "slope",
    "slope_low",
    "slope_high",
    "p_value",
)


@dataclass(frozen=True)
class Relations:
    effects: pd.DataFrame  # a row for each module and variable
    members: pd.DataFrame  # a row for each node of a module
    scores: pd.DataFrame  # by sample, a column a module
    columns: pd.DataFrame  # by sample: the metadata's columns that were tested
    notes: list[str]  # how the samples were treated
    warnings: list[str]  # what was left out


def relate_modules(
    members: Members,
    metadata: pd.DataFrame,
    variables: list[str],
    covariates: list[str],
    subject_column: str | None,
    pool: Workers,
) -> Relations:
    """Test every module against every variable, each on the samples that have a value for it."""
    if not variables:
        raise InputError("Name at least one column of the metadata in `variables`.")
    if subject_column in variables:
        raise InputError(f"Column {subject_column!r} cannot be both a variable and `subject_column`.")
    scores = module_scores(members, pool)
    samples, warnings = scores.index.to_numpy(), []
    if unusable := sorted(set(map(str, members.table.ids())) - set(samples)):
        warnings.append(
            f"{len(unusable):,} empty or very shallow sample(s) were left out: {name_some(unusable)}."
        )
    if members.missing:
        warnings.append(
            f"The table lacks {len(members.missing):,} of the network's taxa: {name_some(members.missing)}."
        )
    if constant := list(scores.columns[scores.isna().any()]):
        warnings.append(
            f"These modules do not vary in the table, and were not tested: {name_some(constant)}."
        )
        scores = scores.drop(columns=constant)
    columns = pd.DataFrame({name: read_variable(metadata, name, samples, MOST_LEVELS) for name in variables})
    terms = {name: _terms(columns[name]) for name in columns}
    if (count := sum(map(len, terms.values())) * scores.shape[1]) > MOST_TESTS:
        raise InputError(
            f"The limit is {MOST_TESTS:,} tests, and these modules and variables make {count:,}. Name fewer "
            "variables, or raise min_module_size."
        )
    subjects, notes = _subjects(members, metadata, samples, subject_column)
    # As in `infer`, the few samples without a value for a covariate are left out.
    lacking = {name: np.isin(samples, few_missing(metadata, name, samples)) for name in covariates}
    warnings += [
        f"{some.sum():,} sample(s) have no value in {name!r}, and were left out: {name_some(samples[some])}."
        for name, some in lacking.items()
        if some.any()
    ]

    def test(name: str) -> tuple[list[pd.DataFrame], list[str]]:
        # A column may be a covariate of the others and a variable itself.
        others = [other for other in covariates if other != name]
        known = ~np.any([columns[name].isna().to_numpy(), *(lacking[other] for other in others)], axis=0)
        design = read_design(metadata, samples[known], others, None)
        units, adjusted, remarks = pd.factorize(subjects[known])[0], design.covariates, list(design.notes)
        given = columns[name][known]
        if pd.api.types.is_numeric_dtype(given) and belongs_to_groups(given.to_numpy(), units):
            remarks.append(f"{name!r} has one value for each group of samples, so each group counts once.")
            units = pd.factorize(given)[0]
        if units.max() + 1 < _FEWEST_SUBJECTS:
            remarks.append(
                f"{name!r} is compared within {units.max() + 1} subject(s), and holds for these alone."
            )
            adjusted, units = (
                np.column_stack([adjusted, np.eye(units.max() + 1)[units]]),
                np.arange(len(units)),
            )
        found, outcomes = [], scores.to_numpy()[known]
        for term, values in terms[name].items():
            values = values[known]
            if _set_apart(values, units) < _FEWEST_IN_LEVEL:
                remarks.append(
                    f"{term!r} was not tested: it sets under {_FEWEST_IN_LEVEL} samples or subjects apart."
                )
            elif (effects := regress(outcomes, values, adjusted, units)) is None:
                remarks.append(f"{term!r} was not tested: the covariates or the subjects determine it.")
            else:
                facts = {"module": scores.columns, "variable": term, "column": name, "samples": known.sum()}
                found.append(pd.DataFrame(facts | effects))
        if not found:
            raise InputError(f"Variable {name!r} cannot be tested. {' '.join(remarks[-3:])}")
        return found, remarks

    results = pool.map(test, columns if scores.shape[1] else [])
    warnings += dict.fromkeys(remark for _, remarks in results for remark in remarks)
    effects = pd.concat(
        [part for found, _ in results for part in found] or [pd.DataFrame(columns=_EFFECTS)],
        ignore_index=True,
    )
    effects["q_value"] = benjamini_hochberg(effects["p_value"].to_numpy(dtype=float))
    return Relations(effects, _member_table(members, list(scores.columns)), scores, columns, notes, warnings)


def _terms(column: pd.Series) -> dict[str, np.ndarray]:
    """Return a number as it is, or each category against the others. Of two, only the high one is needed."""
    if pd.api.types.is_numeric_dtype(column):
        return {column.name: column.to_numpy()}
    return {f"{column.name}={level}": (column == level).to_numpy(float) for level in levels(column)}


def _set_apart(values: np.ndarray, units: np.ndarray) -> int:
    """Count the subjects that differ from the usual value, or of two values those with the rarer."""
    apart = values != np.sort(values)[len(values) // 2]
    sides = (apart, ~apart) if np.ptp(values[apart]) == 0 else (apart,)
    return min(len(np.unique(units[side])) for side in sides)


def _subjects(
    members: Members, metadata: pd.DataFrame, samples: np.ndarray, column: str | None
) -> tuple[np.ndarray, list[str]]:
    """Return each sample's subject: from the named column, or else as the network was inferred."""
    recorded, found = members.graph.graph.get("subject_column"), found_by_inference(members.graph)
    if column is None and recorded in metadata:
        column = recorded
    if column is not None:
        subjects = read_column(metadata, column, samples).to_numpy()
        return subjects, [
            f"The tests allow for repeated samples of {len(set(subjects)):,} subjects ({column!r})."
        ]
    if recorded is not None:
        raise InputError(
            f"The network was inferred with the subjects in {recorded!r}, and the metadata has no such "
            "column. Name the one that holds them in `subject_column`."
        )
    if "sample_group" in found and found.index.isin(samples).any():
        groups = found["sample_group"].reindex(samples).fillna(pd.Series(range(len(samples)), samples))
        return groups.to_numpy(), [
            "The tests allow for the samples that `infer` found not to be independent."
        ]
    return samples, []


def _member_table(members: Members, modules: list[str]) -> pd.DataFrame:
    """Return the modules' nodes, the best connected first."""
    label, nodes = labels(members.graph), members.graph.nodes
    rows = [
        {**nodes[node], "module": module, "id": node, "label": label[node], "scored": node in members.rows}
        for module in modules
        for node in sorted(members.modules[module], key=lambda node: -nodes[node].get("degree", 0))
    ]
    own = ["module", "id", "label", "scored"]
    facts = ["kind", "table", "degree", "role", "module_confidence", "prevalence", "mean_abundance", "taxon"]
    table = pd.DataFrame(rows, columns=own + facts)
    return table[own + [name for name in facts if table[name].notna().any()]]
