"""Takes the study's design out of the scores: covariates, and repeated samples of a subject."""

import math

import numpy as np
from scipy.special import ndtr, ndtri

from q2_micronet.core.discretize.levels import Cells
from q2_micronet.core.study.design import orthonormal

_EM_STEPS = 8
# The weight of the mean over all taxa in each taxon's intraclass correlation.
_POOLING = 0.3


def remove_covariates(cells: Cells, zero: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Return the scores' residuals on `basis` (samples, k), whose first column is constant.

    This is a censored regression: a zero is no surprise where the covariates predict little of the
    taxon, and a large one where they predict much.
    """
    hidden = cells.scores.astype(float)
    if basis.shape[1] > 1:
        rows, columns = np.nonzero(zero)
        limit = ndtri(np.clip(cells.below[rows, columns].astype(float), 1e-9, 1 - 1e-9))
        dropout_odds = (cells.dropout / (1 - cells.dropout))[rows]
        spread = np.ones(len(hidden))
        for _ in range(_EM_STEPS):
            fitted = hidden @ basis @ basis.T
            mean, sd = fitted[rows, columns], spread[rows]
            cut = np.clip((limit - mean) / sd, -6, 6)
            shift = -np.exp(-0.5 * cut**2) / math.sqrt(2 * math.pi) / (ndtr(cut) + dropout_odds)
            hidden[rows, columns] = mean + sd * shift
            unseen = np.bincount(rows, sd**2 * (1 + cut * shift - shift**2), len(hidden))
            spread = np.sqrt(np.maximum((((hidden - fitted) ** 2).sum(axis=1) + unseen) / len(basis), 0.04))
    return hidden - hidden @ basis @ basis.T


class Subjects:
    """Decorrelates the samples of each subject, by each taxon's own intraclass correlation."""

    def __init__(self, codes: np.ndarray) -> None:
        self._codes = codes
        self._sizes = np.bincount(codes)
        self._order = np.argsort(codes, kind="stable")

    def intraclass(self, scores: np.ndarray) -> np.ndarray:
        """Return the share of each row's variance that lies between subjects, by one-way ANOVA."""
        n, groups = len(self._codes), len(self._sizes)
        means = self._means(scores)
        within = ((scores - means[:, self._codes]) ** 2).sum(axis=1) / (n - groups)
        between = means**2 @ self._sizes / (groups - 1)
        typical_size = (n - self._sizes @ self._sizes / n) / (groups - 1)
        return np.clip((between - within) / (between + (typical_size - 1) * within + 1e-12), 0, 0.98)

    def whiten(
        self, scores: np.ndarray, intraclass: np.ndarray, typical: float, basis: np.ndarray
    ) -> np.ndarray:
        """Return scores of the same variance whose samples are uncorrelated, and still clear of `basis`."""
        white = self._subtract_means(scores, (1 - _POOLING) * intraclass + _POOLING * typical)
        basis = orthonormal(self._subtract_means(basis.T, np.array([typical])).T)
        white -= white @ basis @ basis.T
        return white * (scores.std(axis=1) / (white.std(axis=1) + 1e-12))[:, None]

    def _subtract_means(self, scores: np.ndarray, intraclass: np.ndarray) -> np.ndarray:
        rho = intraclass[:, None]
        theta = 1 - np.sqrt((1 - rho) / (1 - rho + self._sizes * rho))
        return scores - (theta * self._means(scores))[:, self._codes]

    def _means(self, scores: np.ndarray) -> np.ndarray:
        starts = np.cumsum(self._sizes) - self._sizes
        return np.add.reduceat(scores[:, self._order], starts, axis=1) / self._sizes
