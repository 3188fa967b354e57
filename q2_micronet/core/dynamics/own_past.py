"""Forecasts each feature from its own past, with a Kalman filter.

A score is the sum of its subject's level, which may drift, of a departure that fades with time, and of noise.
The level is learned from earlier visits alone: a mean of all visits would hold the future, and turn edges
round in short series. The filter takes gaps of any length.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import softmax

from q2_micronet.core.dynamics import constants as const
from q2_micronet.core.runtime import Workers, blocks, kernel

_MODELS = np.array(list(product(const.PERSISTENCES, const.NOISE_SHARES, const.DRIFTS)))
_UNKNOWN = 1e8  # the variance of a level before the subject's first visit


@dataclass(frozen=True)
class OwnPast:
    """The arrays are (visits, features), unless noted."""

    surprises: np.ndarray  # what the feature's own past did not foretell, over its expected size
    departures: np.ndarray  # from the level, as known at the visit
    persistence: np.ndarray  # (features,)
    hidden: np.ndarray  # (features,), the share of a departure that noise hides and the next visit shows


def filter_pasts(values: np.ndarray, gaps: np.ndarray, pool: Workers) -> OwnPast:
    """Filter each column of `values` by its likeliest model. A subject's first visit has an infinite gap."""
    steps, foreseen = _plan(_MODELS, gaps), np.isfinite(gaps)
    price = -2 * np.log(steps[:, foreseen, 3]).mean(axis=1, keepdims=True)

    def deviances(columns: slice) -> np.ndarray:
        some = np.ascontiguousarray(values[:, columns])
        unused = np.empty((2, *some.shape), dtype=np.float32)
        return np.log([_filter(some, model, *unused) + 1e-9 for model in steps]) + price

    fits = np.hstack(pool.map(deviances, blocks(values.shape[1], 32), "Own pasts, blocks of features"))
    models, chances = fits.argmin(axis=0), softmax(-foreseen.sum() / 2 * fits.astype(float), axis=0)
    out = np.empty((2, *values.shape), dtype=np.float32)
    for m in np.unique(models):
        some = np.ascontiguousarray(values[:, models == m])
        part = np.empty((2, *some.shape), dtype=np.float32)
        _filter(some, steps[m], *part)
        out[:, :, models == m] = part
    return OwnPast(out[0], out[1], _MODELS[models, 0], _MODELS[:, 0] * _MODELS[:, 1] @ chances)


@kernel
def _plan(models: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """Return, by model and visit, what stays of the departure, its gain and the level's, and 1 / spread."""
    steps = np.empty((len(models), len(gaps), 4), dtype=np.float32)
    for m in range(len(models)):
        persistence, noise, drift = models[m]
        of_departure = of_level = of_both = 0.0  # the covariance of the errors
        for i in range(len(gaps)):
            kept = persistence ** gaps[i]
            of_departure, of_both = kept**2 * of_departure + (1 - kept**2) * (1 - noise), kept * of_both
            of_level = of_level + drift * gaps[i] if np.isfinite(gaps[i]) else _UNKNOWN
            first, second = of_departure + of_both, of_level + of_both
            variance = first + second + noise
            steps[m, i] = kept, first / variance, second / variance, variance**-0.5
            of_departure -= first * first / variance
            of_level -= second * second / variance
            of_both -= first * second / variance
    return steps


@kernel
def _filter(
    values: np.ndarray, steps: np.ndarray, surprises: np.ndarray, departures: np.ndarray
) -> np.ndarray:
    """Run one model over all columns, and return their sums of squared surprises."""
    p = values.shape[1]
    departure, level, squares = np.zeros(p, np.float32), np.zeros(p, np.float32), np.zeros(p, np.float32)
    for i in range(len(values)):
        kept, to_departure, to_level, scale = steps[i]
        for j in range(p):
            error = values[i, j] - kept * departure[j] - level[j]
            departures[i, j] = departure[j] = kept * departure[j] + to_departure * error
            level[j] += to_level * error
            surprises[i, j] = error * scale
            squares[j] += surprises[i, j] * surprises[i, j]
    return squares
