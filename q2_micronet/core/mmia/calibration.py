"""Turns the search's odds into probabilities that can be taken at their word.

The search sees only the edges that are strong enough to find, so it underrates doubtful pairs, many of
which are weak edges. It overrates the surest, a few of which stand in for a poorly counted neighbor. The
coefficients are those of a logistic regression on the clean studies of `benchmarks/field_studies.py`.
"""

import numpy as np
import scipy.sparse
from scipy.special import expit

from q2_micronet.core import constants as const
from q2_micronet.core.mmia.neighborhoods import Search

# The log odds below which nothing is discounted.
_UNLIKELY = -4.0


def calibrate(
    search: Search, log_odds: np.ndarray, weight: np.ndarray, reliability: np.ndarray
) -> np.ndarray:
    """Return each candidate's log odds of being an edge."""
    log_odds = log_odds - _leaked_evidence(search, log_odds, weight, reliability)
    probability, ends = expit(log_odds), search.pairs
    degree = np.bincount(ends.ravel(), probability.repeat(2), len(search.sizes))
    others = np.log1p(np.maximum(degree[ends] - probability[:, None], 0)) - np.log1p(degree.mean())
    plain = (search.marginal() * np.sign(weight) - np.abs(weight)) * np.sqrt(search.sizes[ends].min(axis=1))
    terms = np.column_stack(
        [log_odds.clip(0), log_odds.clip(max=0), plain.clip(-2, 2), others.max(axis=1), others.min(axis=1)]
    )
    return const.CALIBRATION[0] + terms @ const.CALIBRATION[1:]


def _leaked_evidence(
    search: Search, log_odds: np.ndarray, weight: np.ndarray, reliability: np.ndarray
) -> np.ndarray:
    """Return the log odds that each pair owes to the counting noise of its common neighbors.

    Holding a noisy score fixed holds only part of its taxon fixed, and the rest still links its neighbors.
    """
    sure, (first, second), p = log_odds > 0, search.pairs.T, len(reliability)
    ends = np.append(first[sure], second[sure]), np.append(second[sure], first[sure])
    paths, odds = (scipy.sparse.csr_matrix((np.tile(x[sure], 2), ends), (p, p)) for x in (weight, log_odds))
    # Only surer edges may explain one away, or those of a clique would all explain each other.
    likely = np.flatnonzero(log_odds > _UNLIKELY)
    first, second, size = first[likely], second[likely], np.abs(weight[likely])
    weaker = odds[first].minimum(odds[second])
    weaker.data = (weaker.data > log_odds[likely].repeat(np.diff(weaker.indptr))).astype(float)
    unseen = 1 / np.maximum(reliability, 0.1) - 1
    leak = (weaker.multiply(paths[first]).multiply(paths[second]) @ unseen) * np.sign(weight[likely])
    samples = np.minimum(search.sizes[first], search.sizes[second]) / search.noise[likely]
    leaked = np.zeros(len(weight))
    leaked[likely] = np.minimum(
        samples * (size**2 - (size - leak.clip(0, size)) ** 2) / 2, log_odds[likely] - _UNLIKELY
    )
    return leaked
