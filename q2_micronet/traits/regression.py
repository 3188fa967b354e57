"""The effects of variables on many outcomes, with tests that allow for dependent samples."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse
from scipy.special import zeta

from q2_micronet.core.runtime import kernel
from q2_micronet.core.study.design import orthonormal

_LEAST_FREEDOM = 3


@dataclass(frozen=True)
class Fit:
    """One variable's effects, in units of `direction`."""

    direction: np.ndarray  # (samples,), what is left of the variable, at unit length
    unit: float  # the length that it had
    effect: np.ndarray  # (outcomes,)
    unexplained: np.ndarray  # (outcomes,), the sum of the squared residuals
    error: np.ndarray  # (outcomes,), the effect's standard error
    degrees: float  # its degrees of freedom


class Regression:
    """Least squares with a random intercept for each group of `levels`, such as subjects and then cages.

    Each level numbers the samples 0, 1, ..., and lies within the next. The groups of the last one are
    independent. An effect's variance is the larger of the model's and the sandwich of Bell and McCaffrey
    (2002), with their degrees of freedom. The model's alone fails if groups differ in spread or a subject's
    samples drift; the sandwich alone fails if a small group happens to lack a rare taxon altogether.
    """

    def __init__(self, outcomes: np.ndarray, covariates: np.ndarray, levels: list[np.ndarray]) -> None:
        n = len(outcomes)
        design = np.column_stack([np.ones(n), covariates])
        self._shrinkers: list[tuple[scipy.sparse.csr_array, scipy.sparse.csr_array]] = []
        self._basis = orthonormal(design)
        for groups in levels:
            sizes = np.bincount(groups)
            self._total = scipy.sparse.csr_array((np.ones(n), (groups, np.arange(n))))
            if len(sizes) < n:
                shared = _intraclass(self._adjusted(outcomes), self._total, sizes)
                shrink = (1 - np.sqrt((1 - shared) / (1 - shared + sizes * shared))) / sizes
                self._shrinkers.append((self._total.T @ scipy.sparse.diags_array(shrink), self._total))
                self._basis = orthonormal(self._whitened(design))
        self.outcomes, self.freedom = (
            np.ascontiguousarray(self._adjusted(outcomes)),
            n - self._basis.shape[1] - 1,
        )
        self._squares = np.square(self.outcomes).sum(axis=0)
        self._groups, (vectors, gains) = levels[-1], _leverage(self._basis, levels[-1])
        self._vectors, self._gained = vectors.T, vectors @ scipy.sparse.diags_array(gains)

    def fit(self, variable: np.ndarray) -> Fit | None:
        """Return the effect on each outcome, or None if the covariates leave nothing to test."""
        own = self._adjusted(variable - variable.mean())
        unit = np.linalg.norm(own)
        if unit <= 1e-6 * np.linalg.norm(variable - variable.mean()) or self.freedom < _LEAST_FREEDOM:
            return None
        own, groups = own / unit, self._groups
        effect = own @ self.outcomes
        unexplained = (self._squares - effect**2).clip(1e-12)

        # Each group's weights make up for the part of its residuals that the fit has absorbed.
        weights = own + self._gained @ (self._vectors @ own)
        share, absorbed = np.bincount(groups, own**2), np.bincount(groups, own * weights) ** 2
        weights *= np.sqrt(share / (share - absorbed).clip(1e-12))[groups]
        sandwich = _sandwich(self.outcomes, effect, own, weights, self._total.indices, self._total.indptr)
        ratios, squares = sandwich * self.freedom / unexplained, np.bincount(groups, weights**2)
        fitted = self._total @ (weights[:, None] * np.column_stack([self._basis, own]))
        projected = np.square(fitted).sum(axis=1)
        spread = squares @ (squares - 2 * projected) + np.square(fitted.T @ fitted).sum()
        degrees = max((squares - projected).sum() ** 2 / max(spread, 1e-12), 1)
        ratios, degrees = _moderated(ratios, degrees, min(len(share) - 2, self.freedom))
        error = np.sqrt(ratios.clip(1) * unexplained / self.freedom)
        return Fit(own, float(unit), effect, unexplained, error, degrees)

    def _whitened(self, values: np.ndarray) -> np.ndarray:
        for spread, total in self._shrinkers:
            values = values - spread @ (total @ values)
        return values

    def _adjusted(self, values: np.ndarray) -> np.ndarray:
        values = self._whitened(values)
        return values - self._basis @ (self._basis.T @ values)


@kernel
def _sandwich(
    outcomes: np.ndarray,
    effect: np.ndarray,
    own: np.ndarray,
    weights: np.ndarray,
    order: np.ndarray,
    starts: np.ndarray,
) -> np.ndarray:
    """Sum each outcome's weighted residuals within each group, and return the sum of the squares."""
    squares, sums = np.zeros(len(effect)), np.zeros(len(effect))
    for group in range(len(starts) - 1):
        for i in order[starts[group] : starts[group + 1]]:
            weight, value, row = weights[i], own[i], outcomes[i]
            for j in range(len(effect)):
                sums[j] += weight * (row[j] - value * effect[j])
        for j in range(len(effect)):
            squares[j], sums[j] = squares[j] + sums[j] ** 2, 0
    return squares


def _moderated(ratios: np.ndarray, degrees: float, most: int) -> tuple[np.ndarray, float]:
    """Draw the outcomes' ratios of the two variances together, as far as they differ by chance (Smyth 2004).

    The degrees of freedom rise, but at most to those of plain least squares on a normal variable.
    """
    excess = np.log(ratios.clip(1e-6)).var() - zeta(2, degrees / 2)
    borrowed = min(2 / max(excess, 1e-9), 2 * degrees, max(most - degrees, 0), len(ratios) - 1)
    return (borrowed * ratios.mean() + degrees * ratios) / (borrowed + degrees), borrowed + degrees


def _intraclass(residuals: np.ndarray, total: scipy.sparse.csr_array, sizes: np.ndarray) -> float:
    """Return the correlation between two samples of a group, in the median outcome."""
    squares = np.square(residuals).sum(axis=0).clip(1e-12)
    products = (np.square(total @ residuals).sum(axis=0) - squares) / (sizes @ (sizes - 1))
    return float(np.clip(np.median(products / squares) * len(residuals), 0, 0.95))


def _leverage(basis: np.ndarray, groups: np.ndarray) -> tuple[scipy.sparse.csr_array, np.ndarray]:
    """Return V and g with I + V diag(g) V' = (I - H)^(-1/2), for each group's block H of the hat matrix."""
    order = np.argsort(groups, kind="stable")
    blocks = np.split(basis[order], np.cumsum(np.bincount(groups))[:-1])
    vectors, lengths, _ = zip(*(np.linalg.svd(block, full_matrices=False) for block in blocks), strict=True)
    left = 1 - np.concatenate(lengths) ** 2
    gains = np.where(left > 1e-9, left.clip(1e-9) ** -0.5, 0) - 1
    return scipy.sparse.block_diag([scipy.sparse.coo_array(vectors[0]), *vectors[1:]], format="csr")[
        np.argsort(order)
    ], gains
