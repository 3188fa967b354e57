"""Cuts each taxon's abundance into ordered levels, and reads a normal score off them.

A count x in a sample of size factor s says that the taxon's log abundance lies between
log(x - 1/2) - s and log(x + 1/2) - s. A zero says only that it lies below what that sample could
detect. The taxon's distribution over the levels is the Kaplan-Meier estimate from these intervals,
so it needs no shape, and a gap between "absent" and "present" appears by itself.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from q2_micronet.core.runtime import kernel

LEVELS = 128

# A count's log is uncertain by about 1 / sqrt(count); its interval widens by this much of that.
_COUNTING_NOISE = 0.6
# A sample counts as deep above this quantile of the size factors.
_DEEP = 0.95
# The change of size factor, each way, over which a score's slope is measured.
_STEP = 0.15
# No interval is narrower than this share of a level.
_NARROWEST = 0.01


@dataclass(frozen=True)
class Depths:
    """How each sample was measured. Both arrays are (samples,)."""

    unit: np.ndarray  # the value that stands for one read
    size: np.ndarray  # the log size factor

    @cached_property
    def deep(self) -> float:
        """The log size factor of a deep sample."""
        return float(np.quantile(self.size, _DEEP))


@dataclass(frozen=True)
class Cells:
    """What the levels say of each cell. The arrays are (features, samples)."""

    scores: np.ndarray  # the hidden standard normal value, as expected given the cell
    slopes: np.ndarray  # how fast the score falls as the sample's size factor rises
    below: np.ndarray  # for a zero, the taxon's chance to be under the sample's detection limit
    dropout: np.ndarray  # (features,), the chance of a zero that says nothing of abundance


class Levels:
    """The fitted distributions of some taxa, from their values (features, samples)."""

    def __init__(self, values: np.ndarray, depths: Depths) -> None:
        self._values, self._depths = values, depths
        self._cumulative = np.empty((len(values), LEVELS + 1))
        self._grid = np.empty((len(values), 3))
        self._unexplained = np.empty(len(values))
        _fit(values, depths.unit, depths.size, depths.deep, self._cumulative, self._grid, self._unexplained)

    def read(self, dropout_share: float) -> Cells:
        """Score the cells, taking as dropouts this share of the zeros that remain in deep samples."""
        dropout = np.minimum(dropout_share * self._unexplained, 1 - 1e-6)
        cumulative = (self._cumulative - dropout[:, None]) / (1 - dropout[:, None])
        # Counts seen only in the deepest samples must not become outliers, and every level keeps a
        # trace of probability, so that every interval has a mean.
        cumulative = np.maximum(cumulative, 0.02 * self._cumulative)
        cumulative = cumulative * (1 - 1e-6) + np.linspace(1e-8, 1e-6 - 1e-8, LEVELS + 1)
        density = np.exp(-0.5 * ndtri(cumulative) ** 2) / math.sqrt(2 * math.pi)
        out = np.zeros((3, *self._values.shape), dtype=np.float32)
        _read(
            self._values, self._depths.unit, self._depths.size, self._grid, cumulative, density, dropout, out
        )
        return Cells(out[0], out[1], out[2], dropout)


@kernel
def _fit(
    values: np.ndarray,
    unit: np.ndarray,
    size: np.ndarray,
    deep: float,
    cumulative: np.ndarray,
    grid: np.ndarray,
    unexplained: np.ndarray,
) -> None:
    """Fill in each taxon's distribution, its grid (origin, scale, detection limit) and its deep zeros."""
    n = values.shape[1]
    lower, upper = np.empty(n), np.empty(n)
    # Both hold differences from one level to the next.
    seen, censored = np.empty(LEVELS + 2), np.empty(LEVELS + 2)
    for j in range(len(values)):
        origin, top, least = math.inf, -math.inf, math.inf
        for i in range(n):
            if values[j, i] > 0:
                count = values[j, i] / unit[i]
                lower[i], upper[i] = math.log(count - 0.5) - size[i], math.log(count + 0.5) - size[i]
                origin, top, least = min(origin, lower[i]), max(top, upper[i]), min(least, count)
        if least == math.inf:
            origin, top, least = 0.0, 1.0, 1.0
        # Denoisers drop small counts, so the limit is the least count seen and not one read.
        scale, limit = (LEVELS - 1) / max(top - origin, 1e-6), math.log(least - 0.5)
        grid[j, 0], grid[j, 1], grid[j, 2] = origin, scale, limit

        seen[:] = 0.0
        censored[:] = 0.0
        for i in range(n):
            if values[j, i] > 0:
                start = (lower[i] - origin) * scale
                end = max((upper[i] - origin) * scale, start + _NARROWEST)
                _step(seen, start, 1 / (end - start))
                _step(seen, end, -1 / (end - start))
            else:
                _step(censored, (limit - size[i] - origin) * scale, 1.0)
        here = at_or_below = 0.0
        for level in range(LEVELS):
            here += seen[level]
            at_or_below += here + censored[level]
            cumulative[j, level] = 1 - min(max(here / max(at_or_below, 1e-12), 0.0), 1.0)
        cumulative[j, LEVELS] = 1.0
        for level in range(LEVELS - 1, -1, -1):
            cumulative[j, level] *= cumulative[j, level + 1]
        unexplained[j] = _at(cumulative, j, (limit - deep - origin) * scale)


@kernel
def _read(
    values: np.ndarray,
    unit: np.ndarray,
    size: np.ndarray,
    grid: np.ndarray,
    cumulative: np.ndarray,
    density: np.ndarray,
    dropout: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill `out` with the scores, slopes and chances of `Cells`."""
    for j in range(len(values)):
        origin, scale, limit = grid[j, 0], grid[j, 1], grid[j, 2]
        for i in range(values.shape[1]):
            count = values[j, i] / unit[i]
            lower = upper = limit
            if count > 0:
                noise = _COUNTING_NOISE / math.sqrt(count)
                lower, upper = math.log(count - 0.5) - noise, math.log(count + 0.5) + noise
            for side in range(-1, 2):
                shift = size[i] + side * _STEP + origin
                end = (upper - shift) * scale
                if count > 0:
                    start = min(max((lower - shift) * scale, 0.0), LEVELS - 1.0)
                    end = max(end, start + _NARROWEST)
                    mass = _at(cumulative, j, end) - _at(cumulative, j, start)
                    score = (_at(density, j, start) - _at(density, j, end)) / max(mass, 1e-12)
                else:
                    mass = _at(cumulative, j, end)
                    score = -_at(density, j, end) / (mass + dropout[j] / (1 - dropout[j]))
                if side == 0:
                    out[0, j, i], out[2, j, i] = score, mass
                else:
                    out[1, j, i] -= side * score / (2 * _STEP)


@kernel
def _step(differences: np.ndarray, position: float, height: float) -> None:
    """Raise by `height` everything from `position`, which may lie inside a level."""
    position = min(max(position, 0.0), float(LEVELS))
    level = int(position)
    differences[level] += height * (level + 1 - position)
    differences[level + 1] += height * (position - level)


@kernel
def _at(table: np.ndarray, row: int, position: float) -> float:
    """Interpolate one row of a table over the bounds of the levels."""
    position = min(max(position, 0.0), LEVELS - 1e-9)
    level = int(position)
    return table[row, level] + (position - level) * (table[row, level + 1] - table[row, level])
