"""The directions that a table cannot show.

All of its taxa rising together looks just like a larger size factor, so fitting the size factor takes
that out of the scores, and with few taxa leaves every pair negatively correlated. A hidden factor does
the same along its loadings. Each direction is treated as missing data: what the scores hold of it is
removed, and what the network so far implies is put in its place.
"""

from dataclasses import dataclass

import numpy as np

from q2_micronet.core import constants as const


@dataclass(frozen=True)
class Composition:
    """Which features share a size factor, and how much of its direction each table has lost to it."""

    member: np.ndarray  # (features, tables that are compositions), bool
    removed: np.ndarray  # (tables that are compositions,), from 0 to 1

    @classmethod
    def of(cls, member: np.ndarray, reliability: np.ndarray, fitted: np.ndarray) -> "Composition":
        """Describe tables whose size factors are this reliable.

        A size factor that is half signal is as good as free, and takes the whole direction with it. So
        does that of few taxa, whose shares of a fixed number of reads tie them together in any case.
        One that was not `fitted`, but given by the loads, takes nothing.
        """
        return cls(member, fitted * np.minimum(2 * reliability + const.FEW_TAXA / member.sum(axis=0), 1))

    def along(self, slopes: np.ndarray) -> "Directions":
        """Return the directions, given each standardized score's response to its size factor."""
        capped = self._capped(slopes)
        return Directions(capped / np.linalg.norm(capped, axis=0), self.removed)

    def shrinkage(self, slopes: np.ndarray) -> np.ndarray:
        """Return 1 for most features, and less for one so steady that it shows the size factor's error."""
        capped = self._capped(slopes)
        error = np.sqrt(np.maximum(self.removed, const.LEAST_SIZE_ERROR)) / np.linalg.norm(capped, axis=0)
        return np.clip(1 - (slopes - capped.sum(axis=1)) * (self.member @ error), 0, 1)

    def _capped(self, slopes: np.ndarray) -> np.ndarray:
        caps = np.array([const.STEEPEST * max(np.median(slopes[rows]), 1e-3) for rows in self.member.T])
        return self.member * np.clip(slopes[:, None], 1e-4, caps)


@dataclass(frozen=True)
class Directions:
    """The missing directions: one for each size factor, then one for each hidden factor."""

    basis: np.ndarray  # (features, k), orthonormal
    removed: np.ndarray  # (k,), the share of each that is missing

    def remove_from(self, scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return some `rows` of `scores` without the directions, taking the taxa as unrelated."""
        basis = self.basis.astype(scores.dtype)
        return scores[rows] - np.dot(basis[rows] * self.removed.astype(scores.dtype), basis.T @ scores)

    def with_factors(self, loadings: np.ndarray, shares: np.ndarray) -> "Directions":
        """Return the directions, and those of hidden factors of which these `shares` are to be removed."""
        basis = orthonormal_in_order(np.column_stack([self.basis, loadings]))
        return Directions(basis, np.append(self.removed, shares))

    def completion(self, covariance: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return L and R such that `covariance + L @ R.T` has the directions that a network implies.

        `weights` is the network's precision matrix times `basis`. This is the E step for factors with a
        flat prior.
        """
        basis = self.basis
        information = basis.T @ weights
        values, vectors = np.linalg.eigh((information + information.T) / 2)
        values = np.maximum(values, 1 / const.MOST_DIRECTION_VARIANCE)
        weights = weights + basis @ ((vectors * values) @ vectors.T - information)
        variance = (vectors / values) @ vectors.T
        weights = weights @ variance * (1 - np.sqrt(1 - self.removed))
        shared = (covariance @ weights.astype(covariance.dtype)).astype(float)
        added = variance * np.sqrt(np.outer(self.removed, self.removed))
        half = basis @ (weights.T @ shared + added) / 2 - shared
        return np.hstack([basis, half]), np.hstack([half, basis])


def orthonormal_in_order(columns: np.ndarray) -> np.ndarray:
    """Return each column without its part along the earlier ones, at unit length."""
    basis, triangle = np.linalg.qr(columns)
    return basis * np.where(np.diag(triangle) < 0, -1, 1)
