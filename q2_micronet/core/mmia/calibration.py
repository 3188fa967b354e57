"""Turns the search's odds into probabilities that can be taken at their word.

The search sees only the edges that are strong enough to find, so it underrates doubtful pairs, many of
which are weak edges. It overrates the surest, a few of which stand in for a poorly counted neighbor. The
coefficients are those of a logistic regression on simulations, which `benchmarks/fit_constants.py` fits.
"""

import numpy as np
from scipy.special import expit

from q2_micronet.core import constants as const
from q2_micronet.core.mmia.neighborhoods import Search


def calibrate(search: Search, log_odds: np.ndarray, weight: np.ndarray, families: np.ndarray) -> np.ndarray:
    """Return each candidate's log odds of being an edge."""
    return calibration_terms(search, log_odds, weight, families) @ const.CALIBRATION


def calibration_terms(
    search: Search, log_odds: np.ndarray, weight: np.ndarray, families: np.ndarray
) -> np.ndarray:
    """Return the terms (candidates, 6) that `CALIBRATION` describes."""
    probability, ends = expit(log_odds), search.pairs
    plain = (search.marginal() * np.sign(weight) - np.abs(weight)) * np.sqrt(search.samples)
    degree = np.bincount(ends.ravel(), probability.repeat(2), len(search.correlation))
    others = np.log1p(np.maximum(degree[ends].min(axis=1) - probability, 0))
    # Where all the edges that were found are strong, few weak ones lie just beyond them.
    found, weak = np.bincount(families, log_odds > 0), np.bincount(families, (log_odds > 0) & (log_odds < 6))
    weak_share = np.log((weak + 0.5) / (found + 1))[families]
    terms = (log_odds.clip(0), log_odds.clip(max=0), plain.clip(-2, 2), others, weak_share)
    return np.column_stack([np.ones(len(ends)), *terms])
