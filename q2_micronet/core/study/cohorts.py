"""Reads which cohort each sample belongs to."""

from dataclasses import replace

import numpy as np
import pandas as pd

from q2_micronet.core.study.columns import natural_order, read_column
from q2_micronet.core.study.design import Design
from q2_micronet.core.study.limits import MAX_COHORT_PAIRS, MIN_SAMPLES
from q2_micronet.errors import InputError, name_some


def read_cohorts(
    metadata: pd.DataFrame | None, column: str, sample_ids: np.ndarray
) -> tuple[pd.Series, pd.Series]:
    """Return the cohorts of the samples whose cohort is large enough to say anything, and of the others."""
    cohorts = read_column(metadata, column, sample_ids).map(
        lambda x: f"{x:.15g}" if isinstance(x, float) else str(x)
    )
    large = cohorts.map(cohorts.value_counts()) >= MIN_SAMPLES
    if cohorts[large].nunique() < 2:
        sizes = [f"{name} ({size})" for name, size in cohorts.value_counts().items()]
        raise InputError(
            f"Column {column!r} must name at least 2 cohorts of {MIN_SAMPLES} samples or more, but it has "
            f"{name_some(sizes)}. To adjust for it alone, give it in `covariates`."
        )
    return cohorts[large], cohorts[~large]


def with_cohorts(design: Design, cohorts: pd.Series, small: pd.Series, n_features: int) -> Design:
    """Return the design with the `cohorts` of its samples, and the names of the `small` ones."""
    names = tuple(sorted(cohorts.unique(), key=natural_order))
    if len(names) * n_features**2 > MAX_COHORT_PAIRS:
        most = int((MAX_COHORT_PAIRS / len(names)) ** 0.5)
        raise InputError(
            f"{len(names):,} cohorts may have at most {most:,} features, "
            f"but {n_features:,} remain after filtering. Raise min_prevalence, or set `rank`."
        )
    too_small, notes = tuple(sorted(small.unique(), key=natural_order)), design.notes
    if too_small:
        notes += (
            f"Cohort(s) {name_some(too_small)} have under {MIN_SAMPLES} samples, too few to say anything.",
        )
    codes = pd.Index(names).get_indexer(cohorts)
    return replace(design, cohorts=codes, cohort_names=names, small_cohorts=too_small, notes=notes)
