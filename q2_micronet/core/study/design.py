"""What the sample metadata says of a study: its covariates and its subjects."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from q2_micronet.core.study.limits import MIN_SAMPLES
from q2_micronet.errors import InputError, name_some

MAX_COVARIATE_TERMS = 1_000


@dataclass(frozen=True)
class Design:
    """Covariates and subjects, in the order of a prepared table's samples."""

    covariates: np.ndarray  # (samples, terms), without an intercept
    subjects: np.ndarray | None = None  # (samples,), 0, 1, ...; None where no subject repeats
    notes: tuple[str, ...] = ()

    def basis(self) -> np.ndarray:
        """Return orthonormal columns that span an intercept and the covariates."""
        return orthonormal(np.column_stack([np.ones(len(self.covariates)), self.covariates]))

    def take(self, samples: np.ndarray) -> "Design":
        """Return the design of some of the samples."""
        subjects = None if self.subjects is None else _repeats(self.subjects[samples])
        return Design(self.covariates[samples], subjects, self.notes)


def orthonormal(columns: np.ndarray) -> np.ndarray:
    """Return an orthonormal basis of `columns`, without the redundant ones."""
    vectors, lengths, _ = np.linalg.svd(columns, full_matrices=False)
    return vectors[:, lengths > 1e-8 * lengths[0]]


def read_design(
    metadata: pd.DataFrame | None, sample_ids: np.ndarray, covariates: list[str], subject_column: str | None
) -> Design:
    """Check and encode the named columns of `metadata`, which is indexed by sample ID."""
    design = Design(np.empty((len(sample_ids), 0)))
    if metadata is None:
        if covariates or subject_column is not None:
            raise InputError(
                "`covariates` and `subject_column` name columns of `metadata`, but none was given."
            )
        return design

    terms, notes, rank = design.covariates, [], 1
    for name in dict.fromkeys(covariates):
        wider = np.column_stack([terms, _encode(read_column(metadata, name, sample_ids), terms.shape[1])])
        new_rank = Design(wider).basis().shape[1]
        if new_rank == rank:
            notes.append(f"Covariate {name!r} was dropped: it is constant, or the earlier ones determine it.")
            continue
        terms, rank = wider, new_rank
        if len(sample_ids) - (rank - 1) < MIN_SAMPLES:
            raise InputError(
                f"With covariate {name!r}, the covariates use up {rank - 1:,} of the {len(sample_ids):,} "
                f"samples, and {MIN_SAMPLES} must remain. Merge its values, or leave it out."
            )

    subjects = None
    if subject_column is not None:
        subjects = _repeats(read_column(metadata, subject_column, sample_ids).to_numpy())
        if subjects is None:
            notes.append(
                f"Column {subject_column!r} names one subject in all, or a new one for each sample, so the "
                "samples count as independent."
            )
    return Design(terms, subjects, tuple(notes))


def read_column(metadata: pd.DataFrame, name: str, sample_ids: np.ndarray) -> pd.Series:
    """Return a column's value for each sample; refuse an unknown column, sample or value."""
    if name not in metadata.columns:
        raise InputError(
            f"The metadata has no column {name!r}. Its columns are {name_some(metadata.columns)}."
        )
    unknown = sample_ids[~pd.Index(sample_ids).isin(metadata.index)]
    if len(unknown):
        raise InputError(
            f"{len(unknown):,} sample(s) of the table are not in the metadata: {name_some(unknown)}. Add "
            "them, or drop them with `qiime feature-table filter-samples`."
        )
    column = metadata.loc[sample_ids, name]
    missing = sample_ids[(column.isna() | column.isin([np.inf, -np.inf])).to_numpy()]
    if len(missing):
        raise InputError(
            f"Metadata column {name!r} has no value for {len(missing):,} sample(s): {name_some(missing)}. "
            "Fill them in, or drop them with `qiime feature-table filter-samples`."
        )
    return column


def _encode(column: pd.Series, terms_so_far: int) -> np.ndarray:
    """Return a numeric column standardized, or a categorical one as an indicator for each value."""
    if pd.api.types.is_numeric_dtype(column):
        numbers = column.to_numpy(dtype=float)
        return (numbers - numbers.mean()) / numbers.std() if np.ptp(numbers) else np.zeros(len(numbers))
    codes, values = pd.factorize(column)
    if len(values) == len(column):
        raise InputError(
            f"Covariate {column.name!r} has a different value for every sample, so adjusting for it would "
            "leave nothing. If it is meant as a number, remove the text from the column."
        )
    if terms_so_far + len(values) > MAX_COVARIATE_TERMS:
        raise InputError(
            f"Covariate {column.name!r} has {len(values):,} values, and the limit for all covariates is "
            f"{MAX_COVARIATE_TERMS:,}. If it names subjects, give it as `subject_column`."
        )
    return (codes[:, None] == np.arange(1, len(values))).astype(float)


def _repeats(labels: np.ndarray) -> np.ndarray | None:
    codes, subjects = pd.factorize(labels)
    return codes if 1 < len(subjects) < len(labels) else None
