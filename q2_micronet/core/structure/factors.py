"""Finds what moves many features at once and was not declared, such as a gradient or a second depth.

A hub also makes a strong principal component. The Markov property tells the two apart: given a feature's
true neighbors, a component of the other features adds nothing, unless it stands for a hidden cause. So each
component competes with the observed features, and is removed as far as it still explains something.
"""

import numpy as np

from q2_micronet.core import constants as const
from q2_micronet.core.discretize.composition import Directions
from q2_micronet.core.ordering import evenly
from q2_micronet.core.regression import regress_on_candidates
from q2_micronet.core.runtime import Workers
from q2_micronet.core.structure.spectrum import strong_components
from q2_micronet.core.study import Study


def with_factors(
    study: Study, correlation: np.ndarray, directions: Directions, samples: float, pool: Workers
) -> Directions:
    """Return the `directions` of the size factors, and then those of the hidden factors."""
    variables = study.variables()
    left = correlation
    if len(variables):
        left = correlation - correlation[:, variables] @ explained_by(correlation, variables)
    vectors, strengths = strong_components(left, samples, const.MOST_FACTORS)
    if not vectors.size:
        return directions
    p, k = vectors.shape
    tested = [np.setdiff1d(np.arange(p)[rows], variables) for rows in study.parts()]
    tested = [
        rows[evenly(len(rows), const.PILOT_FEATURES // 2)] for rows in tested if len(rows) > const.FEW_TAXA
    ]
    if not tested:
        return directions
    # The features that follow a component most closely may be its cause, so they are always among its rivals.
    rivals = np.unique(
        [*np.concatenate(tested), *np.argsort(-np.abs(vectors), axis=0)[:16].ravel(), *variables]
    )
    weights = np.column_stack([vectors, directions.basis]).astype(np.float32)
    chi2, closest = np.zeros((p, k)), np.unique(np.abs(vectors).argmax(axis=0))

    def test(rows: np.ndarray) -> None:
        others = weights.copy()
        others[rows] = 0
        cross = correlation @ others
        joint = np.block(
            [[correlation[np.ix_(rivals, rivals)], cross[rivals]], [cross[rivals].T, others.T @ cross]]
        )
        scale = 1 / np.sqrt(joint.diagonal() + 1e-9)
        joint *= np.outer(scale, scale)
        places = (
            np.searchsorted(rivals, rows),
            np.append(np.arange(len(rivals), len(joint)), np.searchsorted(rivals, closest)),
        )
        chi2[rows] = regress_on_candidates(joint, *places, samples)[:, :k]

    pool.map(test, [np.concatenate(tested)[fold::8] for fold in range(8)])
    # A component is fitted to the features that it is tested on, which by itself raises their chi-squares.
    root = np.sqrt(p / samples)
    chi2 = np.minimum(chi2 / ((2 + root) / (1 + root)) ** 2, 6)
    means = np.max([chi2[rows].mean(axis=0) for rows in tested], axis=0)
    shares = ((means - 1) * (_gaps(strengths * np.minimum(means, 1) ** 2) / const.FACTOR_GAP) ** 4).clip(0, 1)
    return directions.with_factors(vectors[:, shares > 0], shares[shares > 0])


def _gaps(strengths: np.ndarray) -> np.ndarray:
    """Return the largest ratio between one component and all weaker ones, at or below each component.

    A natural community has a long run of components, each a little weaker than the last: its guilds. Removing
    some of them makes the others look opposed. A hidden cause stands apart from all that are not causes.
    """
    rising = np.append(strengths.clip(1), 1)[::-1]
    return np.maximum.accumulate(rising[1:] / np.maximum.accumulate(rising)[:-1])[::-1]


def explained_by(correlation: np.ndarray, variables: np.ndarray) -> np.ndarray:
    """Return the coefficients (variables, features) of every feature's regression on the `variables`."""
    among = correlation[np.ix_(variables, variables)] + np.eye(len(variables), dtype=np.float32) / 100
    return np.linalg.solve(among, correlation[variables])
