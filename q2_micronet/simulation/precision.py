"""How strongly features depend on each other: step (ii) of the paper's section 2.3."""

import numpy as np
import scipy.sparse
import scipy.sparse.linalg

from q2_micronet.errors import InputError

LARGEST_ENTRY = 0.1


def draw_precision(
    pairs: np.ndarray,
    n_features: int,
    rng: np.random.Generator,
    *,
    diagonal: float | None = None,
    margin: float = 0.1,
    min_strength: float = 0.0,
) -> scipy.sparse.csr_array:
    """Return a precision matrix with an entry from U(−0.1, 0.1) for each of `pairs`.

    `min_strength`, from 0 to 1, is the least size of an entry as a share of the largest. The
    diagonal is `diagonal`, or else `margin` above the least that keeps the matrix positive definite.
    """
    sizes = LARGEST_ENTRY * (1 - (1 - min_strength) * rng.random(len(pairs)))
    entries = sizes * rng.choice([-1, 1], len(pairs))
    upper = scipy.sparse.csr_array((entries, tuple(pairs.T)), shape=(n_features, n_features))
    links = upper + upper.T
    least = least_diagonal(links)
    if diagonal is not None and diagonal <= least:
        raise InputError(
            f"A diagonal of {diagonal:g} gives no valid (positive definite) precision matrix for this "
            f"network: it must exceed {least:.3f}. Raise it, or leave it empty to have it chosen."
        )
    return links + (least + margin if diagonal is None else diagonal) * scipy.sparse.eye_array(n_features)


def least_diagonal(links: np.ndarray | scipy.sparse.sparray) -> float:
    """Return the diagonal at which symmetric `links`, whose own is zero, turns positive definite."""
    if abs(links).max() == 0:
        return 0.0
    start = np.random.default_rng(0).standard_normal(links.shape[0])
    lowest = scipy.sparse.linalg.eigsh(links, k=1, which="SA", v0=start, return_eigenvectors=False)
    return round(-float(lowest[0]), 10)  # the last digits depend on the solver's restarts


def partial_correlations(precision: np.ndarray | scipy.sparse.sparray, pairs: np.ndarray) -> np.ndarray:
    """Return the correlation of each pair given all other features."""
    (source, target), diagonal = pairs.T, precision.diagonal()
    return (
        -precision[source, target] / np.sqrt(diagonal[source] * diagonal[target])
        if len(pairs)
        else np.empty(0)
    )
