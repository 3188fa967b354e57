"""Forecasts each feature from its own past, with a Kalman filter.

About its subject's mean, a score is the sum of a slow drift, of a departure that fades with time, and of
noise. The filter takes gaps of any length.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from q2_micronet.core.dynamics import constants as const
from q2_micronet.core.runtime import Workers, blocks, inline_kernel, kernel

_MODELS = np.array(list(product(const.PERSISTENCES, const.NOISE_SHARES, const.DRIFT_RATIOS)))


@dataclass(frozen=True)
class OwnPast:
    """The arrays are (visits, features), unless noted."""

    surprises: np.ndarray  # what the feature's own past did not foretell, over its expected size
    departures: np.ndarray  # from the drift, as known at the visit
    persistence: np.ndarray  # (features,)
    scale: np.ndarray  # (features,), the usual surprise at an error of 1
    # The share of a departure at the last visit that the filter missed there, and that surprises it now.
    carry_over: np.ndarray


class Filters:
    """A filter for each model, for visits with these `gaps`."""

    def __init__(self, gaps: np.ndarray) -> None:
        self._steps = _plan(_MODELS, gaps)

    def run(self, values: np.ndarray, pool: Workers) -> OwnPast:
        """Filter each column of `values` by its likeliest model."""
        price = -2 * np.log(self._steps[:, :, 4]).mean(axis=1, keepdims=True)

        def best(columns: slice) -> np.ndarray:
            squares = _squared_surprises(np.ascontiguousarray(values[:, columns]), self._steps)
            return np.argmin(np.log(squares + 1e-9) + price, axis=0)

        models = np.concatenate(pool.map(best, blocks(values.shape[1], 128), "Own pasts, blocks of features"))
        surprises, departures, carry_over = _filter(np.ascontiguousarray(values.T), self._steps, models)
        return OwnPast(
            surprises.T,
            departures.T,
            _MODELS[models, 0],
            self._steps[:, :, 4].mean(axis=1)[models],
            carry_over.T,
        )


@kernel
def _plan(models: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """Return, by model and visit, what stays of the departure and the drift, their gains, and 1 / spread."""
    steps = np.empty((len(models), len(gaps), 5), dtype=np.float32)
    for m in range(len(models)):
        persistence, noise, drift = models[m]
        of_departure = of_drift = of_both = 0.0  # the covariance of the errors
        for i in range(len(gaps)):
            a, b = persistence ** gaps[i], const.DRIFT_PERSISTENCE ** gaps[i]
            of_departure = a * a * of_departure + (1 - a * a) * (1 - noise)
            of_drift, of_both = b * b * of_drift + (1 - b * b) * drift, a * b * of_both
            first, second = of_departure + of_both, of_drift + of_both
            variance = first + second + noise
            steps[m, i] = a, b, first / variance, second / variance, variance**-0.5
            of_departure -= first * first / variance
            of_drift -= second * second / variance
            of_both -= first * second / variance
    return steps


@inline_kernel
def _advance(step: tuple, value: float, departure: float, drift: float) -> tuple[float, float, float]:
    """Return the surprise at `value`, and the new departure and drift."""
    departure, drift = step[0] * departure, step[1] * drift
    error = value - departure - drift
    return error * step[4], departure + step[2] * error, drift + step[3] * error


@kernel
def _squared_surprises(values: np.ndarray, steps: np.ndarray) -> np.ndarray:
    n, p = values.shape
    squares = np.zeros((len(steps), p), dtype=np.float32)
    for m in range(len(steps)):
        departure, drift, total = np.zeros(p, np.float32), np.zeros(p, np.float32), squares[m]
        for i in range(n):
            s, row = steps[m, i], values[i]
            step = s[0], s[1], s[2], s[3], s[4]
            for j in range(p):
                surprise, departure[j], drift[j] = _advance(step, row[j], departure[j], drift[j])
                total[j] += surprise * surprise
    return squares


@kernel
def _filter(values: np.ndarray, steps: np.ndarray, models: np.ndarray) -> np.ndarray:
    out = np.zeros((3, *values.shape), dtype=np.float32)
    for j in range(len(values)):
        departure = drift = 0.0
        for i in range(values.shape[1]):
            s, last = steps[models[j], i], steps[models[j], i - 1]
            out[0, j, i], departure, drift = _advance(s, values[j, i], departure, drift)
            out[1, j, i], out[2, j, i] = departure, s[0] * (1 - last[2]) - s[1] * last[3]
    return out
