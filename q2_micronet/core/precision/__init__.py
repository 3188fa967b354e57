"""Stage 2: the scores' correlations, a sparse precision matrix, and the pairs worth searching."""

from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse

from q2_micronet.core import constants as const
from q2_micronet.core.discretize.scores import Scores
from q2_micronet.core.precision.copies import find_originals
from q2_micronet.core.precision.correlations import (
    complete,
    cross_products,
    direction_variance,
    is_drawn,
    update,
)
from q2_micronet.core.precision.curves import Curves, find_curves, straighten
from q2_micronet.core.precision.few_taxa import draw_directions
from q2_micronet.core.regression import regress
from q2_micronet.core.runtime import Workers
from q2_micronet.core.study import Study


@dataclass(frozen=True)
class Precision:
    """A first, greedy reading of the network."""

    scores: Scores  # without copies, and without the U shapes that were found
    correlations: list[np.ndarray]  # (features, features), float32: one, or one for each draw
    sizes: np.ndarray  # (features,), the number of samples that each feature's evidence counts for
    coefficients: scipy.sparse.csr_matrix  # row j regresses feature j on its neighbors
    candidates: np.ndarray  # (pairs, 2), each pair once with its lower feature first
    curves: Curves
    copies: np.ndarray  # (copies, 2), each feature that is a copy of another, and that other
    copy_correlations: np.ndarray
    inflation: float  # of the correlations' variance, by dependence that the first stage did not remove


def fit_precision(
    study: Study,
    scores: Scores,
    rng: np.random.Generator,
    pool: Workers,
    covariance: np.ndarray | None = None,
) -> Precision:
    """Alternate between the features' regressions and the directions that the scores lack.

    `covariance` may come from more samples than `study` and `scores` hold.
    """
    covariance = cross_products(scores, pool) if covariance is None else covariance
    p, n = scores.values.shape
    originals = find_originals(study, covariance, scores.effective_samples, pool)
    copies = np.flatnonzero(originals != np.arange(p))
    alike = covariance[copies, originals[copies]].astype(float)
    if len(copies):
        scores, covariance = scores.without(copies), covariance.copy()
        covariance[copies], covariance[:, copies], covariance[copies, copies] = 0, 0, 1

    directions, sizes = scores.directions, 1 / (1 / scores.effective_samples + direction_variance(scores))
    weights = directions.basis
    correlation = np.empty_like(covariance)
    # Among many features, a direction is a small part of each correlation, and one round settles it.
    for _ in range(const.COMPLETION_ROUNDS if p < 100 * directions.basis.shape[1] + 400 else 1):
        scale = complete(covariance, directions, _sparing(study, covariance, weights), correlation, pool)
        fitted = regress(correlation, sizes, pool)
        scaled = directions.basis / scale[:, None]
        weights = (scaled - fitted.matrix() @ scaled) / (fitted.residual * scale)[:, None]
    spread = _null_spread(correlation, fitted.matrix(), sizes) - 3 / p  # less its own error
    # The wider it is, the less of it can be put down to weak real links.
    dependence = max(scores.dependence, float(np.interp(spread, const.TELLING_SPREADS, (0, 1))))
    tolerated = const.NATURAL_SPREAD + (const.DEPENDENT_SPREAD - const.NATURAL_SPREAD) * dependence
    inflation = max(spread / tolerated, 1.0)
    sizes /= inflation

    del correlation  # the curves need the room
    curves = find_curves(study, scores, sizes * min(n / scores.freedom, 1), fitted.matrix(), pool)
    if (sure := curves.log_odds > 0).any():
        straight = replace(
            scores, values=straighten(scores.values, curves.follower[sure], curves.driver[sure])
        )
        covariance = covariance.copy()
        update(covariance, scores, straight, curves.follower[sure])
        scores = straight
    correlations = [np.empty_like(covariance)]
    complete(covariance, directions, _sparing(study, covariance, weights), correlations[0], pool)
    fitted = regress(
        correlations[0], sizes, pool, min(max(const.NOMINEES, const.LEAST_NOMINATIONS // p), p - 1)
    )
    if is_drawn(directions):
        draws = draw_directions(covariance, directions.basis, max(sizes[0], 2 * p), rng)
        correlations = [np.empty_like(covariance) for _ in draws]
        for draw, out in zip(draws, correlations, strict=True):
            complete(covariance, directions, draw, out, pool)

    rows = np.arange(p)[:, None]
    keys = (np.minimum(rows, fitted.nominees) * p + np.maximum(rows, fitted.nominees)).ravel()
    keys = keys if study.prior is None else np.append(keys, study.prior[:, :2] @ [p, 1])
    candidates = np.column_stack(np.divmod(np.unique(keys), p))
    if len(copies):
        candidates = candidates[~np.isin(candidates, copies).any(axis=1)]
    pairs = np.column_stack([copies, originals[copies]])
    return Precision(
        scores, correlations, sizes, fitted.matrix(), candidates, curves, pairs, alike, inflation
    )


def _sparing(study: Study, covariance: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return weights for the hidden factors that leave alone what the study's variables explain."""
    variables = np.flatnonzero(study.per_feature([table.scale == "variable" for table in study.tables]))
    hidden = slice(sum(table.composition for table in study.tables), None)
    weights = weights.copy()
    among = covariance[np.ix_(variables, variables)] + 0.01 * np.eye(len(variables))
    weights[variables, hidden] -= np.linalg.solve(among, covariance[variables] @ weights[:, hidden])
    return weights


def _null_spread(correlation: np.ndarray, coefficients: scipy.sparse.csr_matrix, sizes: np.ndarray) -> float:
    """Return the variance of most pairs' residual correlations, over what independent samples would give.

    This is Efron's empirical null. It counts whatever dependence the first stage could not find.
    """
    some = np.arange(0, len(sizes), -(-len(sizes) // 256))
    some = some[np.abs(correlation[some]).sum(axis=1) > 1.1]  # not the silent ones
    if len(some) < 20:
        return 1.0
    residuals = (scipy.sparse.identity(len(sizes), format="csr") - coefficients)[some].astype(np.float32)
    left = residuals @ (residuals @ correlation).T
    spread = np.sqrt(left.diagonal() / np.sqrt(sizes[some]))
    return float(np.median((left / np.outer(spread, spread))[np.triu_indices(len(some), 1)] ** 2)) / 0.455
