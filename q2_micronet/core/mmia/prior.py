"""The odds of each edge before its neighbors are considered."""

from typing import NamedTuple

import numpy as np
from scipy.special import erf, erfinv

from q2_micronet.core.discretize import Scores
from q2_micronet.core.discretize.noise import overlap_effects
from q2_micronet.core.discretize.tails import skewness, tail_odds
from q2_micronet.core.mmia.neighborhoods import Search

# The count of edges of each kind before any is seen, as in Jeffreys' prior.
IMAGINED_EDGES = 0.5


class EdgePrior(NamedTuple):
    """Edges of each kind are present at a rate of their own, which is learned: there is no penalty to set."""

    kinds: np.ndarray  # (edges,), 0 for a negative correlation and 1 for a positive one
    chances: np.ndarray  # (kinds,), the pairs of each kind, plus as many imagined absent ones as taxa
    factors: np.ndarray  # (edges,), on the odds: below 1 where chance gives such a correlation too easily


def edge_prior(search: Search, scores: Scores) -> EdgePrior:
    """Return the prior over the candidates.

    The other pairs are not searched, but a small study cannot show them to be absent either. Each
    counts as absent only as far as the mean Bayes factor of so weak a correlation falls short of 1.
    """
    p, kinds = len(search.sizes), (search.marginal() > 0).astype(np.int64)
    pairs = p * (p - 1) / 2
    undecided = pairs * erf(erfinv(1 - len(kinds) / pairs) / np.sqrt(1 + 1 / search.ridge.mean()))
    chances = np.maximum((pairs - undecided) / 2 + p, np.bincount(kinds, minlength=2) + 1)
    noise = np.zeros(len(kinds))
    if scores.subjects is not None:
        # Two taxa that share a few subjects correlate however many samples those subjects gave.
        noise = overlap_effects(scores.values, search.pairs, scores.subjects)
        noise[noise < 1] = 0
    skew_products = skewness(scores.values)[search.pairs].prod(axis=1)
    factors = tail_odds(search.marginal(), skew_products, search.sizes[search.pairs].mean(axis=1), noise)
    return EdgePrior(kinds, chances, factors)
