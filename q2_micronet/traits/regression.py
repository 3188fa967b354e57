"""The effect of one variable on many outcomes, with tests that allow for repeated subjects."""

import numpy as np
import scipy.sparse
from scipy.special import stdtr, stdtrit

from q2_micronet.core.study.design import orthonormal

_LEAST_FREEDOM = 3


def regress(
    outcomes: np.ndarray, variable: np.ndarray, covariates: np.ndarray, subjects: np.ndarray
) -> dict[str, np.ndarray] | None:
    """Return the effect on each column of `outcomes`, or None if the covariates leave nothing to test.

    This is least squares with a random intercept for each subject (0, 1, ...; a sample may be its own).
    The variance is the larger of the model's and the sandwich of Bell and McCaffrey (2002), with their
    degrees of freedom. The model's alone fails if groups differ in spread or a subject's samples drift;
    the sandwich alone fails if a small group happens to lack a rare module altogether.
    """
    n, sizes = len(variable), np.bincount(subjects)
    total = scipy.sparse.csr_matrix((np.ones(n), (subjects, np.arange(n))))
    design = np.column_stack([np.ones(n), covariates, (variable - variable.mean()) / variable.std()])
    if len(sizes) < n:
        basis = orthonormal(design)
        shared = _intraclass(outcomes - basis @ (basis.T @ outcomes), total, sizes)
        shrink = ((1 - np.sqrt((1 - shared) / (1 - shared + sizes * shared))) / sizes)[:, None]
        design, outcomes = (values - (shrink * (total @ values))[subjects] for values in (design, outcomes))

    basis = orthonormal(design[:, :-1])
    own, outcomes = (values - basis @ (basis.T @ values) for values in (design[:, -1], outcomes))
    length, freedom = np.linalg.norm(own), n - basis.shape[1] - 1
    if length < 1e-6 * np.linalg.norm(design[:, -1]) or freedom < _LEAST_FREEDOM:
        return None
    own = own / length
    basis = np.column_stack([basis, own])
    effect = own @ outcomes
    residuals = outcomes - np.outer(own, effect)
    unexplained = np.square(residuals).sum(axis=0)

    weights = _undo_leverage(own, basis, subjects, sizes)
    sandwich = np.square(total @ (weights[:, None] * residuals)).sum(axis=0)
    error = np.sqrt(np.maximum(sandwich, unexplained / freedom)).clip(1e-12)
    squares, fitted = total @ weights**2, total @ (weights[:, None] * basis)
    projected = np.square(fitted).sum(axis=1)
    spread = squares @ (squares - 2 * projected) + np.square(fitted.T @ fitted).sum()
    degrees = max((squares - projected).sum() ** 2 / max(spread, 1e-12), 1)

    unit, margin = length * variable.std(), stdtrit(degrees, 0.975) * error
    return {
        "effect": effect / np.sqrt(effect**2 + unexplained).clip(1e-6),
        "slope": effect / unit,
        "slope_low": (effect - margin) / unit,
        "slope_high": (effect + margin) / unit,
        "p_value": 2 * stdtr(degrees, -np.abs(effect) / error),
    }


def _intraclass(residuals: np.ndarray, total: scipy.sparse.csr_matrix, sizes: np.ndarray) -> float:
    """Return the correlation between two samples of a subject, in the median outcome."""
    squares = np.square(residuals).sum(axis=0).clip(1e-12)
    products = (np.square(total @ residuals).sum(axis=0) - squares) / (sizes @ (sizes - 1))
    return float(np.clip(np.median(products / squares) * len(residuals), 0, 0.95))


def _undo_leverage(own: np.ndarray, basis: np.ndarray, subjects: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Multiply each subject's part of `own` by (I - H)^(-1/2), for its block H of the hat matrix."""
    weights, order = own.copy(), np.argsort(subjects, kind="stable")
    for size in np.unique(sizes):
        samples = order[sizes[subjects[order]] == size].reshape(-1, size)
        if size == 1:
            vectors, lengths = np.ones((len(samples), 1, 1)), np.linalg.norm(basis[samples], axis=2)
        else:
            vectors, lengths, _ = np.linalg.svd(basis[samples], full_matrices=False)
        left = 1 - lengths**2
        gain = np.where(left > 1e-9, left.clip(1e-9) ** -0.5, 0) - 1
        weights[samples] += np.einsum(
            "gsk,gk->gs", vectors, gain * np.einsum("gsk,gs->gk", vectors, own[samples])
        )
    return weights
