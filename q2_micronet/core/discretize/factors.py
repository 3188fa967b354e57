"""Finds what moves many taxa at once and was not declared: runs, habitats, gradients, a second depth.

A hub also makes a strong principal component. The Markov property tells the two apart: given a taxon's
true neighbors, a component of the other taxa adds nothing, unless it stands for a hidden cause.
"""

from dataclasses import dataclass

import numpy as np

from q2_micronet.core import constants as const
from q2_micronet.core.discretize.composition import Directions
from q2_micronet.core.discretize.spectrum import leading_components
from q2_micronet.core.regression import regress_on_candidates
from q2_micronet.core.runtime import SERIAL, Workers

_MOST_FACTORS = 24
_FOLDS = 8
_TESTED_TAXA = 256


@dataclass(frozen=True)
class Components:
    """The principal components that stand above noise."""

    scores: np.ndarray  # (features, samples), standardized
    samples: float  # what those are worth
    vectors: np.ndarray  # (features, k)
    heights: np.ndarray  # (k,), their variances over the largest that noise gives


def strong_components(scores: np.ndarray, samples: float, pool: Workers = SERIAL) -> Components:
    """Return the components of standardized `scores` that could be factors."""
    p = len(scores)
    count = min(_MOST_FACTORS, p // 8, int(samples) // 8)
    if count < 1 or p <= const.FEW_TAXA:
        return Components(scores, samples, np.empty((p, 0), dtype=np.float32), np.empty(0))
    variances, vectors = leading_components(scores, count, pool)
    heights = variances / (1 + np.sqrt(p / samples)) ** 2  # the edge of Marchenko and Pastur's law
    return Components(
        scores, samples, vectors[:, heights > const.ABOVE_NOISE], heights[heights > const.ABOVE_NOISE]
    )


def are_factors(components: Components, directions: Directions, pool: Workers) -> np.ndarray:
    """Say which of the components the network cannot explain."""
    scores, samples, vectors, heights = vars(components).values()
    p, k = vectors.shape
    if not k or p < const.LEAST_FACTOR_TAXA:
        return np.zeros(0, dtype=bool)
    correlation = scores @ scores.T / np.float32(scores.shape[1]) + directions.induced(slice(None)).astype(
        np.float32
    )
    np.fill_diagonal(correlation, correlation.diagonal().clip(1))
    weights = np.column_stack([vectors, directions.basis]).astype(np.float32)
    stride = _FOLDS * -(-p // _TESTED_TAXA)

    def test(fold: int) -> np.ndarray:
        rows, others = np.arange(fold, p, stride), weights.copy()
        others[rows] = 0
        cross = correlation @ others
        joint = np.block([[correlation, cross], [cross.T, others.T @ cross]])
        scale = 1 / np.sqrt(joint.diagonal() + 1e-9)
        joint *= np.outer(scale, scale)
        return regress_on_candidates(joint, rows, np.arange(p, len(joint)), samples)[:, :k]

    # A component is fitted to the taxa that it is tested on, which by itself raises their chi-squares.
    root = np.sqrt(p / samples)
    chi2 = np.vstack(pool.map(test, range(_FOLDS))) / ((2 + root) / (1 + root)) ** 2
    need = np.minimum(chi2, 6).mean(axis=0)
    loadings = np.sort(np.abs(vectors), axis=0)
    skew = np.sum(vectors**3, axis=0) * np.sqrt(p)
    broad = loadings[-1] < const.HUB_LOADING * loadings[-5]
    likely = (
        broad
        & (need > np.where(np.abs(skew) < const.GUILD_SKEW, const.LEAST_NEED, const.GUILD_NEED))
        & (need * heights > const.FURTHER_FACTOR)
    )
    sure = need > np.maximum(
        const.SURE_NEED_FOR_HEIGHT * heights, const.LEAST_SURE_NEED * (1 + (30 / p) ** 2)
    )
    found = (need > const.SURE_NEED) | (sure & sure[0] & broad)
    # A natural community has a long run of components, each a little weaker than the last: its guilds.
    # Factors stand apart from all components that are not factors.
    rivals = heights * np.minimum(need, 1) ** 2 * np.where(broad, 1, 0.6)
    for last in np.flatnonzero(likely & ~found):
        chosen = likely & ~found & (np.arange(k) <= last)
        gap = heights[last] / rivals[~(chosen | found)].max(initial=1)
        plain = (
            found.any()
            or ((heights > const.LEAST_HEIGHT) & (need * heights > const.FIRST_FACTOR))[chosen].any()
        )
        several = gap > const.GAP_BELOW_SEVERAL and need[chosen].mean() > const.NEED_OF_SEVERAL
        if plain and (several or (chosen.sum() == 1 and gap > const.GAP_BELOW_ONE - 0.3 * found.any())):
            found |= chosen
    return found


def with_curvature(factors: np.ndarray, scores: np.ndarray, samples: float) -> np.ndarray:
    """Return standardized `factors` (samples, k), and the first one's square if taxa peak along it."""
    factors = factors / factors.std(axis=0)
    known = np.column_stack([np.ones(len(factors)), factors])
    square = factors[:, 0] ** 2 - known @ np.linalg.lstsq(known, factors[:, 0] ** 2, rcond=None)[0]
    square /= square.std() + 1e-12
    chi2 = samples * (scores @ square / len(square)) ** 2
    return np.column_stack([factors, square]) if np.minimum(chi2, 6).mean() > const.CURVED_NEED else factors
