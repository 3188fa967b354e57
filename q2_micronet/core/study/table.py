"""The one place where a feature table is checked, ordered and filtered."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import biom
import numpy as np
import pandas as pd
import scipy.sparse

from q2_micronet.core.study.limits import (
    MAX_CELLS,
    MAX_FEATURES,
    MAX_SAMPLES,
    MIN_FEATURES,
    MIN_SAMPLES,
    MOST_DENSE_CELLS,
    MOST_SAMPLES_AT_ONCE,
    require_size,
)
from q2_micronet.core.study.scale import restore
from q2_micronet.errors import InputError

# A sample is too shallow to say anything with under this many reads and this share of the median.
_SHALLOW_READS = 100
_SHALLOW_SHARE = 0.05
_ROWS_AT_ONCE = 64


@dataclass(frozen=True)
class Omission:
    """Samples or features that were left out for one reason."""

    kind: str  # "samples", "features" or "measurements"
    reason: str
    ids: tuple[str, ...]

    def __str__(self) -> str:
        return f"{len(self.ids):,} {self.kind} ({self.reason})"


@dataclass(frozen=True)
class PreparedTable:
    """The usable part of a table, with both axes sorted by ID."""

    values: Any  # (features, samples), float64: an array, or for very many samples a CSC matrix
    feature_ids: np.ndarray  # of str
    sample_ids: np.ndarray  # of str
    totals: np.ndarray  # (samples,), over all features, the filtered ones included
    left_out: tuple[Omission, ...]
    scale: str = "abundance"  # or "presence", "measurement" or "variable"; the last two may hold NaN
    name: str = "main"
    notes: tuple[str, ...] = ()
    attributes: dict[str, list] = field(default_factory=dict)  # for the network to store of each feature
    kind: str = ""  # what the features are, where the scale does not say
    loads: np.ndarray | None = None  # (samples,), what `totals` stand for in absolute terms, in any unit

    def node_kind(self) -> str:
        """Return "taxon", "measurement" or "variable"."""
        return self.kind or ("taxon" if self.composition else self.scale)

    @property
    def composition(self) -> bool:
        """Whether a sample's values share a depth, which says nothing of the features."""
        return self.scale in ("abundance", "presence")

    def take(self, samples: np.ndarray) -> "PreparedTable":
        """Return the table of some of the samples."""
        if scipy.sparse.issparse(self.values):
            require_size((len(self.feature_ids), len(samples)), "This action", max_cells=MAX_CELLS)
            values = self.values[:, samples].tocsr().toarray()
        else:
            values = self.values.take(samples, axis=1)
        loads = None if self.loads is None else self.loads[samples]
        return replace(
            self, values=values, sample_ids=self.sample_ids[samples], totals=self.totals[samples], loads=loads
        )

    def dense(self) -> "PreparedTable":
        """Return the table with its values in an array."""
        return self.take(np.arange(len(self.sample_ids))) if scipy.sparse.issparse(self.values) else self

    def detect(self, out: np.ndarray, rows: slice) -> None:
        """Mark in `out` which cells of some `rows` are above the limit of detection."""
        values = self.values[rows]
        out[rows] = values > (0 if self.composition else np.fmin.reduce(values, axis=1, keepdims=True))

    def prevalence(self) -> np.ndarray:
        """Return the share of the samples that hold each taxon."""
        share = np.asarray((self.values != 0).sum(axis=1)).ravel() / len(self.sample_ids)
        return np.where(self.composition, share, np.nan)

    def mean_abundance(self) -> np.ndarray:
        """Return each taxon's mean share of a sample."""
        return np.where(self.scale == "abundance", self.values @ (1 / self.totals) / len(self.totals), np.nan)

    def dominance(self) -> np.ndarray:
        """Return each sample's Simpson index, by which it can be known in another version of the table."""
        if scipy.sparse.issparse(self.values):
            return np.asarray(self.values.power(2).sum(axis=0)).ravel() / self.totals**2
        return np.einsum("ji,ji->i", self.values, self.values) / self.totals**2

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
        if self.scale == "presence":
            raise InputError(
                f"The {method!r} method needs counts, but the table holds only presence and absence. Use "
                "`infer` with the 'adaptive' method, which takes those."
            )


@dataclass(frozen=True)
class SparseTable:
    """A table whose values are checked, and read for what they are. It stays sparse until filtered."""

    matrix: scipy.sparse.csr_matrix  # (features, samples), without stored zeros
    feature_ids: np.ndarray
    sample_ids: np.ndarray
    totals: np.ndarray
    scale: str
    name: str
    notes: tuple[str, ...]
    kind: str = ""

    @classmethod
    def of(cls, table: biom.Table, name: str = "main") -> "SparseTable":
        """Check `table`, and undo a logarithm or a pseudocount."""
        features, samples = (table.ids(axis).astype(str).astype(object) for axis in ("observation", "sample"))
        matrix = scipy.sparse.csr_matrix(table.matrix_data, dtype=np.float64)
        if matrix.nnz and not 0 < matrix.data.min() <= matrix.data.max() < np.inf:
            _check_values(matrix, features, samples)
            matrix = matrix.copy()
            matrix.eliminate_zeros()
        matrix, scale, notes = restore(matrix)
        return cls(matrix, features, samples, np.ones(len(features)) @ matrix, scale, name, notes)

    def unusable_samples(self, among: set[str]) -> tuple[Omission, ...]:
        """Return those of the samples `among` that are empty, or too shallow to say anything."""
        chosen = np.array([id_ in among for id_ in self.sample_ids], dtype=bool)
        totals = self.totals[chosen]
        median = np.median(totals[totals > 0]) if totals.any() else 0.0
        floor = min(_SHALLOW_READS, _SHALLOW_SHARE * median)
        faults = {
            "empty": totals == 0,
            f"total under {floor:g}, against a median of {median:g}": totals < floor,
        }
        return sift("samples", self.sample_ids[chosen], faults)[1]

    def prepare(
        self, min_prevalence: float, samples: set[str], others: tuple[Omission, ...], each: Callable = map
    ) -> PreparedTable:
        """Return the features that vary among `samples`. An error says why the `others` were left out."""
        matrix, columns = self.matrix, np.flatnonzero([id_ in samples for id_ in self.sample_ids])
        if len(columns) < len(self.sample_ids):
            matrix = matrix[:, columns]
        rows, left_out = sift("features", self.feature_ids, _feature_faults(matrix, min_prevalence))
        self._check_size(len(rows), len(columns), others + left_out)

        rows, order = rows[np.argsort(self.feature_ids[rows])], np.argsort(self.sample_ids[columns])
        if len(order) > MOST_SAMPLES_AT_ONCE and len(rows) * len(order) > MOST_DENSE_CELLS:
            values = matrix[rows].tocsc()[:, order]
        else:
            values = np.empty((len(rows), len(order)))

            def fill(start: int) -> None:
                block = slice(start, start + _ROWS_AT_ONCE)
                matrix[rows[block]].toarray().take(order, axis=1, out=values[block], mode="clip")

            list(each(fill, range(0, len(rows), _ROWS_AT_ONCE)))
        axes = self.feature_ids[rows], self.sample_ids[columns[order]]
        return PreparedTable(
            values,
            *axes,
            self.totals[columns[order]],
            left_out,
            self.scale,
            self.name,
            self.notes,
            kind=self.kind,
        )

    def _check_size(self, n_features: int, n_samples: int, left_out: tuple[Omission, ...]) -> None:
        sizes = (
            f"{n_features:,} features and {n_samples:,} samples remain of the table's "
            f"{len(self.feature_ids):,} and {len(self.sample_ids):,}. Left out: "
            f"{'; '.join(map(str, left_out)) or 'nothing'}."
        )
        if n_features < MIN_FEATURES or n_samples < MIN_SAMPLES:
            advice = " If they are no taxa, give them as `measurements`." * (
                len(self.feature_ids) < MIN_FEATURES
            )
            raise InputError(
                f"A network needs at least {MIN_FEATURES} features and {MIN_SAMPLES} samples, but "
                f"{sizes}{advice}"
            )
        if n_features > MAX_FEATURES or n_samples > MAX_SAMPLES:
            raise InputError(
                f"The limit is {MAX_FEATURES:,} features and {MAX_SAMPLES:,} samples after filtering, but "
                f"{sizes} Raise min_prevalence, set `rank`, or use `qiime feature-table filter-features`."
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


def sift(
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


def _check_values(matrix: scipy.sparse.csr_matrix, feature_ids: np.ndarray, sample_ids: np.ndarray) -> None:
    bad = np.flatnonzero(~(np.isfinite(matrix.data) & (matrix.data >= 0)))
    if len(bad):
        row = np.searchsorted(matrix.indptr, bad[0], side="right") - 1
        raise InputError(
            f"Abundances must be finite and not negative, but feature {feature_ids[row]!r} has "
            f"{matrix.data[bad[0]]:g} in sample {sample_ids[matrix.indices[bad[0]]]!r} "
            f"({len(bad):,} such value(s) in all). Give counts or proportions, not log-ratios; values "
            "that are no abundances go in `measurements`."
        )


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
