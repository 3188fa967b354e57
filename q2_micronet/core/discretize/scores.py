"""What the first stage passes on."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from q2_micronet.core.discretize.composition import Composition, Directions, orthonormal_in_order

# A feature whose scores vary less than this has none: it is absent, or the covariates fix it.
LEAST_SPREAD = 1e-3


@dataclass(frozen=True)
class Readings:
    """The scores under two readings of the zeros, along the first axis: as low values, and as dropouts."""

    values: np.ndarray  # (2, features, samples), float32; their variance is the share that they recover
    slopes: np.ndarray  # (2, features), how fast a score falls as the size factor rises
    loadings: np.ndarray  # (2, features, factors), the same for each hidden factor
    noise: np.ndarray  # (features,), the variance of a score if its sample were sequenced again

    def part(self, rows: slice | np.ndarray) -> "Readings":
        """Return some of the features."""
        return Readings(self.values[:, rows], self.slopes[:, rows], self.loadings[:, rows], self.noise[rows])

    def directions(self, composition: Composition, shares: np.ndarray, spread: np.ndarray) -> Directions:
        """Return the missing directions of the scores blended by `shares` and divided by `spread`."""
        return composition.along(
            blend(self.slopes, shares) / spread, blend(self.loadings, shares) / spread[:, None]
        )


@dataclass(frozen=True)
class Hidden:
    """What the samples have in common that nobody declared."""

    factors: np.ndarray  # (samples, k); 0 and 1 for a separate kind of sample, else standardized
    loadings: np.ndarray  # (features, k), each feature's correlation with each factor
    groups: np.ndarray  # (samples,), 0, 1, ...; samples of one group are not independent


@dataclass(frozen=True)
class Scores:
    """Each cell's expected hidden value, and what the correlations of these are worth."""

    values: np.ndarray  # (features, samples), float32; a row has mean square 1, or is all zero
    dropout_shares: np.ndarray  # (features,), from 0 (zeros mean low) to 1 (they are dropouts)
    reliability: np.ndarray  # (features,), the share of the hidden value's variance that a score recovers
    directions: Directions
    freedom: int  # the samples, less one for each term of the design
    effective_samples: float  # independent samples that would give correlations as precise
    dependence: float  # from 0 for independent samples to 1 for plainly dependent ones
    # Matrices (features, any). The product of two features' rows in one of them is how many times noisier
    # than usual their correlation is, because they vary in the same subjects, habitats or samples.
    overlaps: tuple[np.ndarray, ...] = ()
    # The scores given only the declared covariates, with dependent samples as they are, if those differ.
    marginal: "Scores | None" = None
    hidden: Hidden | None = None  # None if no structure was sought

    def noise(self, product: Callable[[np.ndarray], np.ndarray]) -> np.ndarray | float:
        """Return how many times noisier some pairs' correlations are than `effective_samples` says.

        `product` multiplies those pairs' rows of a matrix of `overlaps`.
        """
        if not self.overlaps:
            return 1.0
        some = slice(None, None, -(-len(self.values) // 64))
        usual = np.max([overlap[some] @ overlap[some].T for overlap in self.overlaps], axis=0).clip(1)
        counted = min(self.freedom / self.effective_samples, usual[np.triu_indices(len(usual), 1)].mean())
        return np.max([product(overlap) for overlap in self.overlaps], axis=0).clip(1) / counted

    def without(self, features: np.ndarray) -> "Scores":
        """Return the scores with some features silenced."""
        values, basis = self.values.copy(), self.directions.basis.copy()
        values[features] = 0
        basis[features] *= 1e-4
        return replace(
            self, values=values, directions=replace(self.directions, basis=orthonormal_in_order(basis))
        )


def blend(readings: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Return, for `readings` (2, features, ...), each feature's mix of the low and the dropout reading."""
    shares = shares.astype(readings.dtype).reshape(-1, *[1] * (readings.ndim - 2))
    return readings[0] + shares * (readings[1] - readings[0])


def standardize(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return centred rows with a mean square of 1, and their spreads. A silent row's spread is infinite."""
    spread = np.sqrt(np.einsum("ji,ji->j", scores, scores) / np.float32(scores.shape[1]))
    spread[spread < LEAST_SPREAD] = np.inf
    return scores / spread[:, None], spread
