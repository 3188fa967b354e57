"""What the first stage passes on."""

from dataclasses import dataclass

import numpy as np

from q2_micronet.core.discretize.composition import Composition, Directions
from q2_micronet.core.runtime import Workers, row_blocks

# A feature whose scores vary less than this has none: it is absent, or the covariates fix it.
LEAST_SPREAD = 1e-3


@dataclass(frozen=True)
class Scores:
    """Each cell's expected hidden value, given its sample's size and the declared covariates."""

    values: np.ndarray  # (features, samples), float32; a row has mean square 1, or is all zero
    dropout_shares: np.ndarray  # (features,), from 0 (zeros mean low) to 1 (they are dropouts)
    reliability: np.ndarray  # (features,), the share of the hidden value's variance that a score recovers
    noise: np.ndarray  # (features,), the share of a score's variance that is counting noise
    shrinkage: np.ndarray  # (features,), of each one's correlations; see `Composition.shrinkage`
    directions: Directions
    freedom: int  # the samples, less one for each term of the design


@dataclass(frozen=True)
class Readings:
    """The scores under two readings of the zeros, along the first axis: as low values, and as dropouts."""

    values: np.ndarray  # (2, features, samples), float32; their variance is the share that they recover
    slopes: np.ndarray  # (2, features), how fast a score falls as the size factor rises
    noise: np.ndarray  # (features,), the variance of a score if its sample were sequenced again
    composition: Composition
    freedom: int

    def scores(self, shares: np.ndarray, pool: Workers) -> Scores:
        """Return the scores at each feature's share of dropouts."""
        values = np.empty_like(self.values[0])

        def fill(rows: slice) -> np.ndarray:
            values[rows], spread = standardize(blend(self.values[:, rows], shares[rows]))
            return spread

        spread = np.concatenate(pool.map(fill, row_blocks(values)))
        directions = self.directions(shares, spread)
        shrinkage = self.composition.shrinkage(blend(self.slopes, shares) / spread)
        values[shrinkage == 0] = 0
        reliability, noise = np.where(np.isfinite(spread), spread**2, 0), self.noise / spread**2
        return Scores(
            values, shares, reliability.clip(0, 1), noise.clip(0, 1), shrinkage, directions, self.freedom
        )

    def directions(self, shares: np.ndarray, spread: np.ndarray) -> Directions:
        """Return the missing directions of the scores blended by `shares` and divided by `spread`."""
        return self.composition.along(blend(self.slopes, shares) / spread)


def blend(readings: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Return, for `readings` (2, features, ...), each feature's mix of the low and the dropout reading."""
    shares = shares.astype(readings.dtype).reshape(-1, *[1] * (readings.ndim - 2))
    return readings[0] + shares * (readings[1] - readings[0])


def standardize(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return centred rows with a mean square of 1, and their spreads. A silent row's spread is infinite."""
    spread = np.sqrt(np.einsum("ji,ji->j", scores, scores) / np.float32(scores.shape[1]))
    spread[spread < LEAST_SPREAD] = np.inf
    return scores / spread[:, None], spread
