"""What the sample metadata says of a study: its covariates, its subjects and its times."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from q2_micronet.core.study.columns import read_column, read_times
from q2_micronet.core.study.limits import MAX_COVARIATE_TERMS, MIN_SAMPLES
from q2_micronet.errors import InputError

_SAMPLES_A_BEND = 60
_MOST_BENDS = 5
# Numbers may be codes, such as batches 1 to 12. A term for each value fits those and any curve alike, so it
# is used wherever each value has this many samples on average: fewer if the numbers count up from 0 or 1.
_SAMPLES_A_VALUE, _SAMPLES_A_CODE = 10, 4
_MOST_CODES = 50


@dataclass(frozen=True)
class Design:
    """What is known of the samples, in the order of a prepared table's."""

    covariates: np.ndarray  # (samples, terms), without an intercept
    subjects: np.ndarray | None = None  # (samples,), 0, 1, ...; None where no subject repeats
    notes: tuple[str, ...] = ()
    times: np.ndarray | None = None  # (samples,); dates are in days
    strata: tuple[np.ndarray, ...] = ()  # for each categorical covariate, (samples,) of 0, 1, ...
    cohorts: np.ndarray | None = None  # (samples,), places in `cohort_names`
    cohort_names: tuple[str, ...] = ()
    small_cohorts: tuple[str, ...] = ()  # left out, as too small to say anything

    def basis(self) -> np.ndarray:
        """Return orthonormal columns that span an intercept and the covariates."""
        return orthonormal(np.column_stack([np.ones(len(self.covariates)), self.covariates]))

    def take(self, samples: np.ndarray) -> "Design":
        """Return the design of some of the samples."""
        subjects = None if self.subjects is None else _repeats(self.subjects[samples])
        times = None if self.times is None else self.times[samples]
        strata = tuple(pd.factorize(codes[samples])[0] for codes in self.strata)
        cohorts = None if self.cohorts is None else self.cohorts[samples]
        return replace(
            self,
            covariates=self.covariates[samples],
            subjects=subjects,
            times=times,
            strata=strata,
            cohorts=cohorts,
        )

    def given(self, terms: np.ndarray) -> "Design":
        """Return the design with more covariates, (samples, terms)."""
        return replace(self, covariates=np.column_stack([self.covariates, terms]))

    def within(self, codes: np.ndarray) -> "Design":
        """Return the design with one more categorical covariate."""
        indicators = codes[:, None] == np.arange(1, codes.max() + 1)
        return replace(self.given(indicators), strata=(*self.strata, codes))


def orthonormal(columns: np.ndarray) -> np.ndarray:
    """Return an orthonormal basis of `columns`, without the redundant ones."""
    vectors, lengths, _ = np.linalg.svd(columns, full_matrices=False)
    return vectors[:, lengths > 1e-8 * lengths[0]]


def read_design(
    metadata: pd.DataFrame | None,
    sample_ids: np.ndarray,
    covariates: list[str],
    subject_column: str | None,
    time_column: str | None = None,
) -> Design:
    """Check and encode the named columns of `metadata`, which is indexed by sample ID."""
    design, notes, rank = Design(np.empty((len(sample_ids), 0))), [], 1
    for name in dict.fromkeys(covariates):
        wider = _with_covariate(design, read_column(metadata, name, sample_ids, as_numbers=True), covariates)
        new_rank = wider.basis().shape[1]
        if new_rank == rank:
            notes.append(f"Covariate {name!r} was dropped: it is constant, or the earlier ones determine it.")
            continue
        design, rank = wider, new_rank
        if len(sample_ids) - (rank - 1) < MIN_SAMPLES:
            raise InputError(
                f"With covariate {name!r}, the covariates use up {rank - 1:,} of the {len(sample_ids):,} "
                f"samples, and {MIN_SAMPLES} must remain. Merge its values, or leave it out."
            )

    subjects = times = None
    if time_column is not None:
        times = read_times(metadata, time_column, sample_ids)
    if subject_column is not None:
        column = read_column(metadata, subject_column, sample_ids)
        subjects = _repeats(column.to_numpy())
        if subjects is None and (times is None or column.is_unique):
            times = None
            notes.append(
                f"Column {subject_column!r} names one subject in all, or a new one for each sample, so it "
                "says nothing of which samples go together."
            )
    return replace(design, subjects=subjects, times=times, notes=tuple(notes))


def _with_covariate(design: Design, column: pd.Series, covariates: list[str]) -> Design:
    if pd.api.types.is_numeric_dtype(column) and not _may_be_codes(column):
        bends = min(len(column) // (_SAMPLES_A_BEND * max(len(covariates) // 3, 1)) + 1, _MOST_BENDS)
        if column.nunique() > bends + 2:
            return design.given(_curve(column, bends * (len(column) >= 3 * MIN_SAMPLES)))
        if column.nunique() > 2 and len(column) < 3 * MIN_SAMPLES:
            return design.given(_curve(column, 0))
    codes, values = pd.factorize(column)
    if len(values) == len(column):
        raise InputError(
            f"Covariate {column.name!r} has a different value for every sample, so adjusting for it would "
            "leave nothing. If it is meant as a number, remove the text; write dates as 2021-03-04."
        )
    if design.covariates.shape[1] + len(values) > MAX_COVARIATE_TERMS:
        raise InputError(
            f"Covariate {column.name!r} has {len(values):,} values, and the limit for all covariates is "
            f"{MAX_COVARIATE_TERMS:,}. If it names subjects, give it as `subject_column`."
        )
    return design.within(codes)


def _may_be_codes(column: pd.Series) -> bool:
    count = column.nunique()
    counts_up = column.isin(range(count + 1)).all()
    return count <= min(len(column) / (_SAMPLES_A_CODE if counts_up else _SAMPLES_A_VALUE), _MOST_CODES)


def _curve(column: pd.Series, bends: int) -> np.ndarray:
    """Return terms for a smooth effect: the numbers, their normal scores if these differ, and waves.

    The waves run over the ranks, so that a skewed column is followed where its samples are.
    """
    numbers, ranks = column.to_numpy(dtype=float), (column.rank().to_numpy() - 0.5) / len(column)
    terms = [(numbers - numbers.mean()) / numbers.std()]
    if np.corrcoef(terms[0], ndtri(ranks))[0, 1] < 0.95:
        terms.append(ndtri(ranks))
    return np.column_stack([*terms, *(np.cos(np.pi * (k + 2) * ranks) for k in range(bends))])


def _repeats(labels: np.ndarray) -> np.ndarray | None:
    codes, subjects = pd.factorize(labels)
    return codes if 1 < len(subjects) < len(labels) else None
