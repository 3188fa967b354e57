"""95% intervals for the edges' weights, which allow for the edges having been selected."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr, ndtri

from q2_micronet.core.edges import Edges


def with_intervals(edges: Edges, variances: np.ndarray, p: int, max_fdr: float) -> Edges:
    """Add `weight_low` and `weight_high`, given the variances of the weights on Fisher's scale.

    A pair that only just passed was probably lucky. So a selected pair's likelihood is divided by its chance
    of being selected (Zhong and Prentice 2008), at the z from which `max_fdr` admits as many of all pairs.
    """
    errors = np.sqrt(variances)
    z = np.arctanh(np.abs(edges.weight).clip(max=1 - 1e-9)) / errors
    cut = -ndtri(max_fdr * max(edges.selected.sum(), 1) / (p * (p - 1)))
    seen, means = np.linspace(0, cut + 6, 100), np.linspace(-6, cut + 12, 2_000)
    likelihood = np.exp(-((seen[:, None] - means) ** 2) / 2) / (ndtr(means - cut) + ndtr(-means - cut))
    cumulative = np.cumsum(likelihood, axis=1) / likelihood.sum(axis=1, keepdims=True)
    # Only the bound towards zero moves, so that the interval always holds the weight.
    inner = np.interp(z, seen, seen - means[np.argmax(cumulative >= 0.025, axis=1)]) * edges.selected
    bounds = np.sign(edges.weight) * np.tanh(errors * [z - np.maximum(inner, ndtri(0.975)), z + ndtri(0.975)])
    low, high = np.sort(bounds, axis=0)
    return replace(edges, attributes=edges.attributes | {"weight_low": low, "weight_high": high})
