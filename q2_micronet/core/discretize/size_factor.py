"""Each sample's size factor: the shift that its taxa share, from depth and from the other taxa."""

from functools import partial

import numpy as np

from q2_micronet.core.discretize.levels import Depths, Levels
from q2_micronet.core.discretize.units import read_units
from q2_micronet.core.runtime import Workers, row_blocks

_ROUNDS = 3
# A taxon that is absent, or was lost, says nothing of a sample's size; one that is merely too rare
# to be seen does. Doubting the zeros that depth does not explain serves both cases.
_DOUBTED_ZEROS = 0.9
# A steady taxon counts for more, but never so much that the size factor locks on to it.
_MOST_WEIGHT = 1.5


def fit_depths(values: np.ndarray, pool: Workers) -> tuple[Depths, float]:
    """Return the depths of `values` (features, samples), and how reliable they are, from 0 to 1.

    The size factor is the one at which a sample's scores balance. It is shrunk by its reliability, so
    a table whose samples do not differ in size is left as it is.
    """
    unit = read_units(values, pool)
    means = np.maximum(values @ (1 / unit), 1e-300) / len(unit)
    size = np.log((1 / means) @ values / unit / len(values) + 1e-3)
    scores, slopes = np.empty((2, *values.shape), dtype=np.float32)

    def read(depths: Depths, rows: slice) -> np.ndarray:
        cells = Levels(values[rows], depths).read(_DOUBTED_ZEROS)
        scores[rows], slopes[rows] = cells.scores, cells.slopes
        return np.array([cells.slopes.mean(axis=1), cells.scores.var(axis=1)])

    for _ in range(_ROUNDS):
        slope, variance = np.hstack(
            pool.map(
                partial(read, Depths(unit, size)), row_blocks(values), "Size factors, blocks of features"
            )
        )
        weights = np.maximum(slope / (variance + 1e-9), 1e-6)
        weights = np.minimum(weights, _MOST_WEIGHT * np.median(weights)).astype(np.float32)
        information = weights @ slopes
        information = np.maximum(information, max(information.mean() / 4, 1e-9)).astype(float)
        balanced = size + weights @ scores / information
        noise = (weights**2 @ variance) / information.mean() / information
        centre = np.average(balanced, weights=information)
        spread = max(np.average((balanced - centre) ** 2 - noise, weights=information), 1e-4)
        reliability = spread / (spread + noise)
        size = centre + reliability * (balanced - centre)
    return Depths(unit, size), float(reliability.mean())
