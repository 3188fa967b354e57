"""The one direction that a table cannot show: all of its taxa rising together.

That looks just like a larger size factor, so fitting the size factor takes it out of the scores, and
with few taxa leaves every pair negatively correlated. The direction is treated as missing data: what
the scores hold of it is removed, and what the network so far implies is put in its place.
"""

from dataclasses import dataclass

import numpy as np

from q2_micronet.core.discretize.noise import some_rows

# No taxon's slope counts for more than this many medians, lest the direction be that taxon alone.
_STEEPEST = 2.0
# Even where the samples seem all of one size, this share of the size factor's error may remain.
_LEAST_ERROR = 0.1
# The network may imply at most this many times the variance that unrelated taxa would give the direction.
_MOST_VARIANCE = 5.0
# What stays uncertain: a share of what the taxa's own correlations put into the direction, and a floor.
_DOUBT, _LEAST_DOUBT = 1.2, 0.3
# A lone table of at most this many taxa has the direction drawn many times, which leaves less to doubt.
_FEW_TAXA = 16
_DOUBT_WHEN_DRAWN = 0.75


def doubt_of(scores: np.ndarray, n_effective: float, drawn: bool) -> float:
    """Return the variance that the direction adds to each correlation of one table's `scores`.

    No number of samples removes it. It matters where the taxa are few and strongly related.
    """
    p, sampled = len(scores), some_rows(scores)
    correlations = (sampled @ sampled.T / sampled.shape[1])[np.triu_indices(len(sampled), 1)]
    related = max(float(correlations.var()) - 1 / n_effective, 0.0) if len(correlations) else 0.0
    return (_DOUBT_WHEN_DRAWN if drawn else _DOUBT) ** 2 * related / p + (_LEAST_DOUBT / p) ** 2


@dataclass(frozen=True)
class Composition:
    """Which table each feature is from, and how much of the direction each table has lost."""

    table: np.ndarray  # (features,), 0, 1, ...
    lost: np.ndarray  # (tables,), from 0 to 1

    @classmethod
    def of(cls, sizes: list[int], reliability: list[float]) -> "Composition":
        """Describe tables of these numbers of taxa, whose size factors are this reliable.

        A size factor that is half signal is as good as free, and takes the whole direction with it. So
        does that of few taxa, whose shares of a fixed number of reads tie them together in any case.
        """
        lost = np.minimum(2 * np.array(reliability) + _FEW_TAXA / np.array(sizes), 1)
        return cls(np.repeat(np.arange(len(sizes)), sizes), lost)

    def is_drawn(self) -> bool:
        """Say whether the taxa are so few that the direction is drawn many times, and not fitted once."""
        return len(self.lost) == 1 and len(self.table) <= _FEW_TAXA

    def along(self, slopes: np.ndarray) -> "Direction":
        """Return the direction, given how fast each standardized score falls with the size factor."""
        member = self.table[:, None] == np.arange(len(self.lost))
        caps = np.array([_STEEPEST * max(np.median(slopes[rows]), 1e-3) for rows in member.T])
        capped = member * np.clip(slopes[:, None], 1e-4, caps)
        error = np.sqrt(np.maximum(self.lost, _LEAST_ERROR)) / np.linalg.norm(capped, axis=0)
        excess = (slopes - capped.sum(axis=1)) * error[self.table]
        return Direction(self, capped, np.clip(1 - excess, 0, 1))


@dataclass(frozen=True)
class Direction:
    """Each table's missing direction."""

    composition: Composition
    slopes: np.ndarray  # (features, tables), zero outside a feature's own table
    # (features,), 1 for most. A taxon so steady that its score is partly the size factor's error has less.
    trust: np.ndarray

    def remove_from(self, scores: np.ndarray) -> None:
        """Subtract the direction from `scores` (features, samples), taking the taxa as unrelated."""
        share = self.composition.lost / (self.slopes**2).sum(axis=0)
        for slopes, part in zip(self.slopes.T.astype(scores.dtype), share, strict=True):
            factor = slopes @ scores * scores.dtype.type(part)
            for j in np.flatnonzero(slopes):
                scores[j] -= slopes[j] * factor

    def owed(self, rows: slice) -> np.ndarray:
        """Return what `remove_from` takes off the correlations of unrelated taxa, (rows, features)."""
        return (self.slopes[rows] * self.composition.lost / (self.slopes**2).sum(axis=0)) @ self.slopes.T

    def completion(
        self, covariance: np.ndarray, precision_slopes: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return L and R such that `covariance + L @ R.T` has the direction that a network implies.

        `precision_slopes` is the network's precision matrix times `slopes`. This is the E step for a
        size factor with a flat prior.
        """
        slopes, lost = self.slopes, self.composition.lost
        weights = precision_slopes * (slopes > 0)
        unrelated = (slopes**2).sum(axis=0)
        weights += slopes * np.maximum(1 / _MOST_VARIANCE - (weights * slopes).sum(axis=0) / unrelated, 0)
        variance = 1 / (weights * slopes).sum(axis=0)
        weights *= variance * (1 - np.sqrt(1 - lost))
        shared = (covariance @ weights.astype(covariance.dtype)).astype(float)
        half = slopes @ (weights.T @ shared + np.diag(lost * variance)) / 2 - shared
        return np.hstack([slopes, half]), np.hstack([half, slopes])
