"""Cuts each taxon's abundance into ordered levels, and reads a normal score off them.

A count x where a sample's size factor and the covariates add s to the log abundance says that the
taxon's own part lies between log(x - 1/2) - s and log(x + 1/2) - s. A zero says only that it lies below
what that sample could detect. The taxon's distribution over the levels is the Kaplan-Meier estimate from
these intervals, so it needs no shape, and a gap between "absent" and "present" appears by itself.
"""

import math

import numpy as np
from scipy.special import ndtri

from q2_micronet.core import constants as const
from q2_micronet.core.runtime import kernel, lean_kernel

# No interval is narrower than this share of a level.
_NARROWEST = 0.01
_TRACE = np.linspace(1e-8, 1e-6 - 1e-8, const.LEVELS + 1)


class Levels:
    """The fitted distributions of some taxa.

    `counts` and `shifts` are float32 (features, samples). A zero whose shift is NaN says nothing.
    """

    def __init__(self, counts: np.ndarray, shifts: np.ndarray) -> None:
        half = np.float32(0.5)
        self._counts, self._shifts = counts, shifts
        self._lower = np.log(np.maximum(counts - half, half)) - shifts
        self._upper = np.log(counts + half) - shifts
        self._cumulative = np.empty((len(counts), const.LEVELS + 1))
        self._grid = np.empty((len(counts), 3))
        self._unexplained = np.empty(len(counts))
        _fit(counts, shifts, self._lower, self._upper, self._cumulative, self._grid, self._unexplained)

    def read(self, dropout_share: float) -> tuple[np.ndarray, np.ndarray]:
        """Return each cell's expected hidden normal value, and how fast that falls as its shift rises.

        This share of the zeros that remain in deep samples is taken as dropouts.
        """
        dropout = np.minimum(dropout_share * self._unexplained, 1 - 1e-6)
        cumulative = (self._cumulative - dropout[:, None]) / (1 - dropout[:, None])
        # Counts seen only in the deepest samples must not become outliers, and every level keeps a
        # trace of probability, so that every interval has a mean.
        cumulative = np.maximum(cumulative, 0.02 * self._cumulative) * (1 - 1e-6) + _TRACE
        density = np.exp(-0.5 * ndtri(cumulative) ** 2) / math.sqrt(2 * math.pi)
        scores, slopes = np.zeros((2, *self._counts.shape), dtype=np.float32)
        cells = (self._counts, self._shifts, self._lower, self._upper)
        _read(*cells, self._grid, cumulative, density, dropout / (1 - dropout), scores, slopes)
        return scores, slopes

    def noise(self, slopes: np.ndarray) -> np.ndarray:
        """Return each taxon's counting noise, as a variance of its scores.

        Zeros may be true absences, so theirs is read off the single reads, as Good and Turing did.
        """
        counts = self._counts
        of_counts = np.einsum("ji,ji,ji->j", slopes, slopes, (counts > 0) / np.maximum(counts, 1))
        return (of_counts + 0.5 * np.count_nonzero((counts > 0) & (counts < 1.5), axis=1)) / counts.shape[1]


@kernel
def _fit(
    counts: np.ndarray,
    shifts: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    cumulative: np.ndarray,
    grid: np.ndarray,
    unexplained: np.ndarray,
) -> None:
    """Fill in each taxon's distribution, its grid (origin, scale, detection limit) and its deep zeros."""
    n = counts.shape[1]
    # Both hold differences from one level to the next.
    seen, censored = np.empty(const.LEVELS + 2), np.empty(const.LEVELS + 2)
    order = np.empty(n + 1, dtype=np.int64)
    for j in range(len(counts)):
        found = _counts_first(counts[j], order)
        origin, top, least = math.inf, -math.inf, math.inf
        for i in order[:found]:
            origin, top, least = min(origin, lower[j, i]), max(top, upper[j, i]), min(least, counts[j, i])
        if not found:
            origin, top, least = 0.0, 1.0, 1.0
        # Denoisers drop small counts, so the limit is the least count seen and not one read.
        scale, limit = (const.LEVELS - 1) / max(top - origin, 1e-6), math.log(max(least - 0.5, 0.5))
        grid[j, 0], grid[j, 1], grid[j, 2] = origin, scale, limit

        seen[:] = 0.0
        censored[:] = 0.0
        for i in order[:found]:
            start = (lower[j, i] - origin) * scale
            width = max((upper[j, i] - origin) * scale - start, _NARROWEST)
            _step(seen, start, 1 / width)
            _step(seen, start + width, -1 / width)
        for i in order[found:n]:
            if not math.isnan(shifts[j, i]):
                _step(censored, (limit - shifts[j, i] - origin) * scale, 1.0)
        here = at_or_below = 0.0
        for level in range(const.LEVELS):
            here += seen[level]
            at_or_below += here + censored[level]
            cumulative[j, level] = 1 - min(max(here / max(at_or_below, 1e-12), 0.0), 1.0)
        cumulative[j, const.LEVELS] = 1.0
        for level in range(const.LEVELS - 1, -1, -1):
            cumulative[j, level] *= cumulative[j, level + 1]

        size = total = squares = 1e-9
        for i in range(n):
            if not math.isnan(shifts[j, i]):
                size, total, squares = size + 1, total + shifts[j, i], squares + shifts[j, i] ** 2
        deep = total / size + const.DEEP * math.sqrt(max(squares / size - (total / size) ** 2, 0.0))
        unexplained[j] = _at(cumulative[j], (limit - deep - origin) * scale)


@kernel
def _read(
    counts: np.ndarray,
    shifts: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    grid: np.ndarray,
    cumulative: np.ndarray,
    density: np.ndarray,
    dropout_odds: np.ndarray,
    scores: np.ndarray,
    slopes: np.ndarray,
) -> None:
    n = counts.shape[1]
    order = np.empty(n + 1, dtype=np.int64)
    of_zero, of_count = np.empty(const.LEVELS + 1), np.empty(const.LEVELS + 1)
    for j in range(len(counts)):
        origin, scale, limit = grid[j, 0], grid[j, 1], grid[j, 2]
        below, height, step = cumulative[j], density[j], const.SLOPE_STEP * scale
        for level in range(const.LEVELS + 1):
            of_zero[level] = -height[level] / (below[level] + dropout_odds[j])
            of_count[level] = _mean(below, height, level - step / 2, level + step / 2)
        found = _counts_first(counts[j], order)
        for i in order[:found]:
            noise = const.COUNTING_NOISE / math.sqrt(counts[j, i])
            start, end = (lower[j, i] - noise - origin) * scale, (upper[j, i] + noise - origin) * scale
            scores[j, i] = _mean(below, height, start, end)
            middle, reach = (start + end) / 2, max((end - start) / 2, step)
            slopes[j, i] = (
                (_at(of_count, middle + reach) - _at(of_count, middle - reach)) * scale / (2 * reach)
            )
        for i in order[found:n]:
            if not math.isnan(shifts[j, i]):
                end = (limit - shifts[j, i] - origin) * scale
                scores[j, i] = _at(of_zero, end)
                slopes[j, i] = (_at(of_zero, end + step) - _at(of_zero, end - step)) / (2 * const.SLOPE_STEP)


@lean_kernel
def _counts_first(counts: np.ndarray, order: np.ndarray) -> int:
    """List the samples with a count, then those with a zero. A branch on each cell would cost more."""
    found, last = 0, len(counts) - 1
    for i in range(len(counts)):
        order[found] = order[last] = i
        present = counts[i] > 0
        found, last = found + present, last - (not present)
    return found


@lean_kernel
def _mean(below: np.ndarray, height: np.ndarray, start: float, end: float) -> float:
    """Return the mean of the normal values between two positions."""
    start = min(max(start, 0.0), const.LEVELS - 1.0)
    end = max(end, start + _NARROWEST)
    return (_at(height, start) - _at(height, end)) / max(_at(below, end) - _at(below, start), 1e-12)


@lean_kernel
def _step(differences: np.ndarray, position: float, height: float) -> None:
    """Raise by `height` everything from `position`, which may lie inside a level."""
    position = min(max(position, 0.0), float(const.LEVELS))
    level = np.uint32(position)
    differences[level] += height * (level + 1 - position)
    differences[level + np.uint32(1)] += height * (position - level)


@lean_kernel
def _at(table: np.ndarray, position: float) -> float:
    """Interpolate a table over the bounds of the levels."""
    position = min(max(position, 0.0), const.LEVELS - 1e-9)
    level = np.uint32(position)
    return table[level] + (position - level) * (table[level + np.uint32(1)] - table[level])
