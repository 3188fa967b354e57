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
    paths = scipy.sparse.csr_matrix((weight[sure], (first[sure], second[sure])), shape=(p, p))
    paths = paths + paths.T
    unseen = scipy.sparse.diags(1 / np.maximum(reliability, 0.1) - 1)
    leak = np.asarray((paths @ unseen @ paths)[first, second]).ravel() * np.sign(weight)
    left = np.abs(weight) - leak.clip(0, np.abs(weight))
    sizes = search.sizes[search.pairs].min(axis=1) / search.noise
    return np.minimum(sizes * (weight**2 - left**2) / 2, np.maximum(log_odds + 4, 0))
