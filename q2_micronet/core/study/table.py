"""The one place where a feature table is checked, ordered and filtered."""

from dataclasses import dataclass
from typing import Any

import biom
import numpy as np
import pandas as pd
import scipy.sparse

from q2_micronet.core.study.limits import MAX_CELLS, MAX_FEATURES, MIN_FEATURES, MIN_SAMPLES
from q2_micronet.errors import InputError

# A sample is too shallow to say anything with under this many reads and this share of the median.
_SHALLOW_READS = 100
_SHALLOW_SHARE = 0.05
_ROWS_AT_ONCE = 256


@dataclass(frozen=True)
class Omission:
    """Samples or features that were left out for one reason."""

    kind: str  # "samples" or "features"
    reason: str
    ids: tuple[str, ...]


@dataclass(frozen=True)
class PreparedTable:
    """The usable part of a table, with both axes sorted by ID."""

    values: np.ndarray  # (features, samples), float64
    feature_ids: np.ndarray  # of str
    sample_ids: np.ndarray  # of str
    totals: np.ndarray  # (samples,), over all features, the filtered ones included
    left_out: tuple[Omission, ...]

    def prevalence(self) -> np.ndarray:
        """Return the share of the samples that hold each feature."""
        return np.count_nonzero(self.values, axis=1) / len(self.sample_ids)

    def mean_abundance(self) -> np.ndarray:
        """Return each feature's mean share of a sample."""
        return np.einsum("ji,i->j", self.values, 1 / self.totals) / len(self.sample_ids)

    def require_counts(self, method: str) -> None:
        """Refuse proportions and other fractions on behalf of a method that models counts."""
        fractions = np.argwhere(self.values % 1 != 0)
        if len(fractions):
            j, i = fractions[0]
            raise InputError(
                f"The {method!r} method needs counts, but feature {self.feature_ids[j]!r} has "
                f"{self.values[j, i]:g} in sample {self.sample_ids[i]!r}. Give a table of whole read "
                "counts, or use `infer` with the 'adaptive' method, which also takes proportions."
            )


def table_from_array(values: Any) -> biom.Table:
    """Return the table of an array or DataFrame of samples × features. A DataFrame's labels are its IDs."""
    try:
        matrix = scipy.sparse.csr_matrix(
            values if scipy.sparse.issparse(values) else np.asarray(values, float)
        )
    except (TypeError, ValueError) as error:
        raise InputError(f"X must be a table of numbers, samples × features: {error}") from None
    labels = values.axes if isinstance(values, pd.DataFrame) else [None, None]
    samples, features = (
        [f"{i:0{len(str(size))}}" for i in range(size)]
        if axis is None or isinstance(axis, pd.RangeIndex) or not axis.astype(str).is_unique
        else list(axis.astype(str))
        for axis, size in zip(labels, matrix.shape, strict=True)
    )
    return biom.Table(matrix.T, features, samples)


def prepare(table: biom.Table, min_prevalence: float, samples: set[str] | None = None) -> PreparedTable:
    """Check `table` and leave out what carries no information. It stays sparse until filtered.

    `samples` names the samples to use, where a caller has chosen them with `unusable_samples`.
    """
    matrix, feature_ids, sample_ids, totals = _read(table)
    if samples is None:
        columns, samples_out = _sift("samples", sample_ids, _sample_faults(totals))
    else:
        columns, samples_out = np.flatnonzero([id_ in samples for id_ in sample_ids]), ()
    if len(columns) < len(sample_ids):
        matrix, sample_ids, totals = matrix[:, columns], sample_ids[columns], totals[columns]
    rows, features_out = _sift("features", feature_ids, _feature_faults(matrix, min_prevalence))
    left_out = samples_out + features_out
    _check_size(len(rows), len(columns), table.shape, left_out)

    rows, columns = rows[np.argsort(feature_ids[rows])], np.argsort(sample_ids)
    values = np.empty((len(rows), len(columns)))
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        block = slice(start, start + _ROWS_AT_ONCE)
        matrix[rows[block]].toarray().take(columns, axis=1, out=values[block], mode="clip")
    return PreparedTable(values, feature_ids[rows], sample_ids[columns], totals[columns], left_out)


def unusable_samples(table: biom.Table, among: set[str]) -> tuple[Omission, ...]:
    """Return those of the samples `among` that `prepare` would leave out."""
    _, _, sample_ids, totals = _read(table)
    chosen = np.array([id_ in among for id_ in sample_ids], dtype=bool)
    return _sift("samples", sample_ids[chosen], _sample_faults(totals[chosen]))[1]


def _read(table: biom.Table) -> tuple[scipy.sparse.csr_matrix, np.ndarray, np.ndarray, np.ndarray]:
    """Return the checked values, without stored zeros, their two axes' IDs and the samples' totals."""
    feature_ids, sample_ids = (
        table.ids(axis).astype(str).astype(object) for axis in ("observation", "sample")
    )
    matrix = scipy.sparse.csr_matrix(table.matrix_data, dtype=np.float64)
    _check_values(matrix, feature_ids, sample_ids)
    if not matrix.data.all():
        matrix = matrix.copy()
        matrix.eliminate_zeros()
    return matrix, feature_ids, sample_ids, np.ones(len(feature_ids)) @ matrix


def _check_values(matrix: scipy.sparse.csr_matrix, feature_ids: np.ndarray, sample_ids: np.ndarray) -> None:
    bad = np.flatnonzero(~(np.isfinite(matrix.data) & (matrix.data >= 0)))
    if len(bad):
        row = np.searchsorted(matrix.indptr, bad[0], side="right") - 1
        raise InputError(
            f"Abundances must be finite and not negative, but feature {feature_ids[row]!r} has "
            f"{matrix.data[bad[0]]:g} in sample {sample_ids[matrix.indices[bad[0]]]!r} "
            f"({len(bad):,} such value(s) in all)."
        )


def _sample_faults(totals: np.ndarray) -> dict[str, np.ndarray]:
    median = np.median(totals[totals > 0]) if totals.any() else 0.0
    floor = min(_SHALLOW_READS, _SHALLOW_SHARE * median)
    return {
        "empty": totals == 0,
        f"total under {floor:g}, against a median of {median:g}": totals < floor,
    }


def _feature_faults(matrix: scipy.sparse.csr_matrix, min_prevalence: float) -> dict[str, np.ndarray]:
    n_samples = matrix.shape[1]
    found_in = np.diff(matrix.indptr)
    constant = (found_in == n_samples) & (found_in > 0)
    if constant.any():
        full = matrix[constant].data.reshape(-1, n_samples)
        constant[constant] = np.ptp(full, axis=1) == 0
    return {
        "absent from every sample": found_in == 0,
        f"found in under {100 * min_prevalence:g}% of the samples (min_prevalence)": (
            found_in / max(n_samples, 1) < min_prevalence
        ),
        "the same in every sample": constant,
    }


def _sift(
    kind: str, ids: np.ndarray, faults: dict[str, np.ndarray]
) -> tuple[np.ndarray, tuple[Omission, ...]]:
    """Return the positions without a fault, and the other IDs under the first fault of each."""
    kept = np.ones(len(ids), dtype=bool)
    omissions = []
    for reason, faulty in faults.items():
        if (kept & faulty).any():
            omissions.append(Omission(kind, reason, tuple(sorted(ids[kept & faulty]))))
        kept &= ~faulty
    return np.flatnonzero(kept), tuple(omissions)


def _check_size(
    n_features: int, n_samples: int, shape: tuple[int, int], left_out: tuple[Omission, ...]
) -> None:
    removed = "; ".join(f"{len(o.ids):,} {o.kind} ({o.reason})" for o in left_out) or "nothing"
    sizes = (
        f"{n_features:,} features and {n_samples:,} samples remain of the table's {shape[0]:,} and "
        f"{shape[1]:,}. Left out: {removed}."
    )
    if n_features < MIN_FEATURES or n_samples < MIN_SAMPLES:
        raise InputError(
            f"A network needs at least {MIN_FEATURES} features and {MIN_SAMPLES} samples, but {sizes}"
        )
    if n_features > MAX_FEATURES or n_features * n_samples > MAX_CELLS:
        raise InputError(
            f"The limit is {MAX_FEATURES:,} features and {MAX_CELLS:,} cells after filtering, but {sizes} "
            "Raise min_prevalence, or shrink the table with `qiime feature-table filter-features` or "
            "`qiime taxa collapse`."
        )
