"""With few taxa, draws of what the size factor hides, in place of one best guess.

The data fix the precision matrix only up to a term w wᵀ. Among many taxa that term is small and the
network so far pins it down. Among few it is as large as the edges, and several sparse networks may
fit. So w is drawn from its posterior, which favours leaving most pairs unlinked, and each chain of
the search takes one draw: an edge is probable only if it holds under most of them.
"""

import math

import numpy as np

from q2_micronet.core.runtime import inline_kernel, kernel

_DRAWS = 16
_SWEEPS = 150
# The priors: the share of linked pairs, the variance of their partial correlations, and the standard
# deviation of each entry of w as a share of its value for unrelated taxa.
_LINKED = 0.25
_LINK_VARIANCE = 0.09
_SPREAD = 1.0
# The draws start this tolerant of partial correlations between unlinked pairs, and cool.
_FIRST_VARIANCE = 0.05


def draw_directions(
    covariance: np.ndarray, slopes: np.ndarray, n: float, rng: np.random.Generator
) -> list[np.ndarray]:
    """Return plausible values of the precision matrix times `slopes`, (features, 1) each."""
    p, length = len(slopes), np.linalg.norm(slopes)
    along = slopes @ slopes.T / length**2
    across = np.eye(p) - along
    # The ridge keeps identical features from making the matrix singular.
    known = np.linalg.inv(across @ (covariance + np.eye(p) / n) @ across + along) - along
    unrelated = slopes[:, 0] / length
    variances = np.maximum(np.geomspace(_FIRST_VARIANCE, (1 / n) ** 2 / _FIRST_VARIANCE, _SWEEPS), 1 / n)
    draws = (
        _draw(known, unrelated, variances, rng.normal(size=(_SWEEPS, p)), rng.random((_SWEEPS, p)))
        for _ in range(_DRAWS)
    )
    return [(w * (w @ slopes))[:, None] for w in draws]


@kernel
def _draw(
    known: np.ndarray, unrelated: np.ndarray, variances: np.ndarray, steps: np.ndarray, uniforms: np.ndarray
) -> np.ndarray:
    """Return w after a sweep of Metropolis steps for each of `variances`."""
    w = unrelated.copy()
    for sweep in range(len(variances)):
        variance = variances[sweep]
        for j in range(len(w)):
            proposal = w[j] + 1.5 * math.sqrt(variance) * steps[sweep, j]
            ratio = 1.0
            for value, power in ((proposal, 1), (w[j], -1)):
                density = math.exp(-0.5 * ((value / unrelated[j] - 1) / _SPREAD) ** 2)
                for k in range(len(w)):
                    if k != j:
                        diagonals = (known[j, j] + value**2) * (known[k, k] + w[k] ** 2)
                        squared = (known[j, k] + value * w[k]) ** 2 / diagonals
                        unlinked = (1 - _LINKED) * _normal(squared, variance)
                        density *= unlinked + _LINKED * _normal(squared, variance + _LINK_VARIANCE)
                ratio *= density**power
            if uniforms[sweep, j] < ratio:
                w[j] = proposal
    return w


@inline_kernel
def _normal(squared: float, variance: float) -> float:
    return math.exp(-0.5 * squared / variance) / math.sqrt(variance)
