"""Turns the search's odds into probabilities that can be taken at their word.

The search sees only the edges that are strong enough to find, so it underrates doubtful pairs, many of
which are weak edges. It overrates the surest, a few of which stand in for a poorly counted neighbor. The
coefficients are those of a logistic regression on the clean studies of `benchmarks/field_studies.py`.
"""

import numpy as np
from scipy.special import expit

from q2_micronet.core import constants as const
from q2_micronet.core.mmia.neighborhoods import Search


def calibrate(search: Search, log_odds: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Return each candidate's log odds of being an edge."""
    probability, ends = expit(log_odds), search.pairs
    degree = np.bincount(ends.ravel(), probability.repeat(2), len(search.sizes))
    others = np.log1p(np.maximum(degree[ends] - probability[:, None], 0)) - np.log1p(degree.mean())
    plain = (search.marginal() * np.sign(weight) - np.abs(weight)) * np.sqrt(search.sizes[ends].min(axis=1))
    terms = np.column_stack([log_odds, plain.clip(-2, 2), others.max(axis=1), others.min(axis=1)])
    return const.CALIBRATION[0] + terms @ const.CALIBRATION[1:]
