"""Reads a table for what it is: people add pseudocounts, replace zeros, take logs, or keep only presence."""

import numpy as np
import scipy.sparse

from q2_micronet.core.study.limits import MIN_FEATURES
from q2_micronet.errors import InputError

_SAMPLES_LOOKED_AT = 200
_LARGEST_LOG = 40
_LOGS = {"log2(x + 1)": np.log(2), "ln(x + 1)": 1.0, "log10(x + 1)": np.log(10)}


def restore(matrix: scipy.sparse.csr_matrix) -> tuple[scipy.sparse.csr_matrix, str, tuple[str, ...]]:
    """Return the abundances behind a table (features, samples), their scale, and notes on what was undone."""
    if not matrix.nnz:
        return matrix, "abundance", ()
    largest = matrix.data.max()
    if largest == matrix.data[0] and largest == matrix.data.min():
        return matrix / largest, "presence", ()
    notes = []
    if largest < _LARGEST_LOG and (log := _log_scale(_some_samples(matrix))):
        matrix = (matrix * _LOGS[log]).expm1()
        notes.append(f"The values were read as {log}, and turned back into abundances.")
    if matrix.nnz == np.prod(matrix.shape) and (cleared := _without_floor(matrix.toarray())) is not None:
        matrix = scipy.sparse.csr_matrix(cleared)
        notes.append("The table has no zeros, but a least value that stands for them. It was read as zero.")
    return matrix, "abundance", tuple(notes)


def _some_samples(matrix: scipy.sparse.csr_matrix) -> np.ndarray:
    values = matrix[:, :: -(-matrix.shape[1] // _SAMPLES_LOOKED_AT)].toarray()
    return values[:, values.any(axis=0)]


def _log_scale(values: np.ndarray) -> str | None:
    """Name the logarithm that was taken of `values`, if one was; refuse one that cannot be undone."""
    if not values.size or values.max() <= 1 or np.array_equal(values, np.rint(values)):
        return None
    if log := _known_log(values):
        return log
    if _look_logged(values):
        raise InputError(
            f"The values look log-scaled: the largest is {values.max():.3g}, and those of a sample differ "
            "little. The logarithm could not be undone. Give the counts or proportions that they came from."
        )
    return None


def _known_log(values: np.ndarray) -> str | None:
    fits = {name: _unevenness(np.expm1(values * base)) for name, base in _LOGS.items()}
    best = min(fits, key=fits.__getitem__)
    return best if fits[best] < min(0.05, _unevenness(values) / 2) else None


def _look_logged(values: np.ndarray) -> bool:
    """Abundances span orders of magnitude within a sample, and their logs do not."""
    if not 1 < values.max() < _LARGEST_LOG or np.array_equal(values, np.rint(values)) or _are_shares(values):
        return False
    spans = values.max(axis=0) / np.nanmedian(np.where(values > 0, values, np.nan), axis=0)
    return bool(np.median(np.count_nonzero(values, axis=0)) >= 20 and np.median(spans) < 3.5)


def _unevenness(values: np.ndarray) -> float:
    """Return 0 for values that have one total in every sample, or are whole multiples of a sample's least."""
    totals, least = values.sum(axis=0), np.min(values, axis=0, where=values > 0, initial=np.inf)
    multiples = (values / least)[(values > 1.01 * least) & (values < 12.5 * least)]
    whole = values[(values > 0) & (values < 12.5)]
    misses = [np.median(np.abs(x - np.rint(x))) for x in (multiples, whole) if len(x) >= 30]
    return float(min(totals.std() / totals.mean(), *misses, 1))


def _are_shares(values: np.ndarray) -> bool:
    """Say whether the samples sum to at most 1 or 100, and mostly near it, as filtered shares do."""
    totals = values.sum(axis=0)
    return any(0.5 * whole < np.median(totals) and totals.max() < 1.002 * whole for whole in (1, 100))


def is_closed(values: np.ndarray) -> bool:
    """Say whether abundances were divided by each sample's total, which then varies far less than they do."""
    values = values[:, values.any(axis=0)]
    if len(values) < MIN_FEATURES or not values.size or values.min() < 0 or _look_logged(values):
        return False
    totals = values.sum(axis=0)
    return bool(totals.std() < min(0.003 * totals.mean(), 0.1 * np.sqrt(values.var(axis=1).sum())))


def _without_floor(values: np.ndarray) -> np.ndarray | None:
    """Return `values` with zeros in place of the least value of each sample, if that is a floor."""
    floor = values.min(axis=0)
    at_floor = values <= floor * (1 + 1e-9)
    # A sample with nothing to replace keeps its least value, which is then no tie.
    shared = floor <= floor.min() * (1 + 1e-9)
    tied = shared if shared.mean() > 0.5 else at_floor.sum(axis=0) > 1
    if tied.mean() <= 0.5:
        return None
    at_floor &= tied
    above = np.where(at_floor, np.inf, values)
    second = above.min(axis=0)
    if at_floor.sum() < np.sum((above <= second * (1 + 1e-9)) & ~at_floor):
        return None
    third = np.where(above <= second * (1 + 1e-9), np.inf, above).min(axis=0)
    usable = tied & np.isfinite(third)
    # A pseudocount was added to every cell, and so lies a whole read below the next value.
    added = usable.any() and np.median((second - floor)[usable] / (third[usable] - second[usable])) > 0.95
    floor = floor.min() if shared.mean() > 0.5 else floor * tied
    return np.where(at_floor, 0, values - added * floor)


def has_depth(matrix: scipy.sparse.csr_matrix) -> bool:
    """Say whether a table's samples are shares of a whole, as reads are and concentrations are not."""
    values = _some_samples(matrix)
    if not (matrix.data >= 0).all():
        return False
    if not values.size or values.max() == values[values > 0].min() or is_closed(values):
        return True
    if _look_logged(values):
        return _known_log(values) is not None
    if np.array_equal(values, np.rint(values)) and len(values) >= 20 and np.any(values == 1):
        return True
    if len(values) < MIN_FEATURES or not (np.array_equal(values, np.rint(values)) or len(values) >= 20):
        return False
    # Depth makes any two halves of the features rise together.
    logs = np.log(values + values[values > 0].min())
    return bool(np.corrcoef(logs[::2].sum(axis=0), logs[1::2].sum(axis=0))[0, 1] > 0.3)
