"""Stage 2: the scores' correlations, a sparse precision matrix, and the pairs worth searching."""

from dataclasses import dataclass, replace

import numpy as np

from q2_micronet.core.discretize.composition import Directions, orthonormal_in_order
from q2_micronet.core.pairs.copies import find_originals
from q2_micronet.core.pairs.curves import Curves, find_curves, straighten
from q2_micronet.core.precision.correlations import complete
from q2_micronet.core.precision.errors import Errors, null_spread, with_directions
from q2_micronet.core.precision.moments import Moments
from q2_micronet.core.regression import nominees, regress
from q2_micronet.core.runtime import Workers
from q2_micronet.core.structure.factors import explained_by, with_factors
from q2_micronet.core.study import Study


@dataclass(frozen=True)
class Precision:
    """A first, greedy reading of the network."""

    correlation: np.ndarray  # (features, features), float32, without copies, factors and U shapes
    errors: Errors
    directions: Directions  # those of the size factors, and then of the hidden factors
    weights: np.ndarray  # (features, directions), the precision matrix times these
    candidates: np.ndarray  # (pairs, 2), each pair once with its lower feature first
    curves: Curves
    copies: np.ndarray  # (copies, 2), each feature that is a copy of another, and that other
    copy_correlations: np.ndarray
    inflation: float  # of the correlations' variance, by what the samples share that was not found


def fit_precision(
    study: Study, moments: Moments, search: bool, pool: Workers, known: Directions | None = None
) -> Precision:
    """Alternate between the features' regressions and the directions that the scores lack.

    The hidden factors are those of the `known` directions, or else, with `search`, those that are found.
    """
    covariance, errors = moments.adjusted.covariance, moments.adjusted.errors
    directions, scores, kept = moments.directions, moments.scores, study.take(moments.kept)
    p = len(covariance)
    originals = find_originals(kept, covariance, errors.samples, pool)
    copies = np.flatnonzero(originals != np.arange(p))
    alike = covariance[copies, originals[copies]].astype(float)
    if len(copies):
        single = (originals == np.arange(p)).astype(np.float32)[:, None]
        covariance, scores = covariance * single * single.T, scores * single
        np.fill_diagonal(covariance, 1)
        errors = replace(errors, spectrum=errors.spectrum * single)
        directions = replace(directions, basis=orthonormal_in_order(directions.basis * (single + 1e-4)))

    correlation, spread = complete(covariance, directions, directions.basis, pool)
    factors = slice(len(directions.removed), None)
    if known is not None:
        directions = directions.with_factors(known.basis[:, factors], known.removed[factors])
    elif search:
        directions = with_factors(study, correlation, directions, errors.samples, pool)
    if directions.basis[:, factors].size:
        correlation, spread = complete(
            covariance, directions, _sparing(study, covariance, directions.basis, factors), pool
        )
    errors = with_directions(errors, correlation, directions)
    sizes = 1 / (1 / errors.samples + errors.extra.astype(float))
    # Among many features, a direction is a small part of each correlation, and one round settles it.
    for _ in range(2 if p < 100 * directions.basis.shape[1] + 400 else 1):
        fitted = regress(correlation, sizes, pool)
        scaled = directions.basis / spread[:, None]
        weights = (scaled - fitted.matrix() @ scaled) / (fitted.residual * spread)[:, None]
        weights = _sparing(study, covariance, weights, factors)
        correlation, spread = complete(covariance, directions, weights, pool)
    inflation = null_spread(correlation, fitted.matrix(), errors)
    errors, sizes = errors.widened(inflation), sizes / inflation

    curves = find_curves(
        kept, scores, sizes * len(moments.kept) / len(moments.samples), fitted.matrix(), pool
    )
    if (sure := curves.log_odds > 0).any():
        del correlation
        straight = straighten(covariance, scores, curves.follower[sure], curves.driver[sure])
        correlation = complete(straight, directions, weights, pool)[0]

    rows, chosen = np.arange(p)[:, None], regress(correlation, sizes, pool, nominees(p)).nominees
    keys = (np.minimum(rows, chosen) * p + np.maximum(rows, chosen)).ravel()
    keys = keys if study.prior is None else np.append(keys, study.prior[:, :2] @ [p, 1])
    candidates = np.column_stack(np.divmod(np.unique(keys), p))
    candidates = candidates[(originals[candidates] == candidates).all(axis=1)]
    pairs = np.column_stack([copies, originals[copies]])
    return Precision(correlation, errors, directions, weights, candidates, curves, pairs, alike, inflation)


def _sparing(study: Study, covariance: np.ndarray, weights: np.ndarray, factors: slice) -> np.ndarray:
    """Return weights for the hidden `factors` that leave alone what the study's variables explain."""
    variables, weights = study.variables(), weights.copy()
    weights[variables, factors] -= explained_by(covariance, variables) @ weights[:, factors]
    return weights
