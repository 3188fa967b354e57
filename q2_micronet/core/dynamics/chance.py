"""What a candidate's correlations would be without an edge, where the search expects 0 ± 1/√n.

- Noise hides part of a follower's state from its own past. A feature that moves with it on the same day
  tells of that part, and so of the next surprise, though it drives nothing.
- A subject's mean holds its future, so about that mean an edge also shows the wrong way round.
- Noise in a driver lets the features that go with it stand in for it.
- What suppresses some taxa raises the shares of all others.
- Chance correlations are larger between features that are restless at the same times, or both slow.
"""

import numpy as np
from scipy.special import logsumexp

from q2_micronet.core.dynamics import constants as const
from q2_micronet.core.dynamics.transitions import Transitions

_MEDIAN_CHI_SQUARE = 0.455
_MOST_TURNED = 0.6
_LEAST_SLOPE, _TAXA_SAMPLED, _MODE_STEPS = 0.1, 64, 4


class ChanceLinks:
    """For the candidate `drivers` (followers, candidates) of each of `followers`."""

    def __init__(
        self, data: Transitions, followers: np.ndarray, drivers: np.ndarray, plain: np.ndarray
    ) -> None:
        """`plain` holds their partial correlations given the follower's own past alone."""
        n, rows, surprises = len(data.past), np.arange(len(followers))[:, None], data.surprises[:, followers]
        responses, self._plain = data.responses[:, followers], plain
        # A response is a surprise less some noise, so whatever goes with the surprise is larger in it.
        self._scale = n / np.einsum("ij,ij->j", responses, surprises).clip(1e-3 * n)[:, None]

        def products(own: np.ndarray, others: np.ndarray) -> np.ndarray:
            return (own.T @ others)[rows, drivers].astype(float)

        def beyond_chance(correlation: np.ndarray) -> np.ndarray:
            return correlation * np.maximum(1 - const.CHANCE / (n * correlation**2 + 1e-9), 0)

        together = surprises.T @ data.surprises / n
        self._n, self._same_day = n, together[rows, drivers].astype(float)
        self._same_day_variance = max(float(np.median(together**2)) / _MEDIAN_CHI_SQUARE, 1 / n)
        same_day, turned = beyond_chance(self._same_day), min(const.REVERSAL * data.fitted, _MOST_TURNED)
        opposite = products(data.past[:, followers], data.surprises) / n
        opposite = beyond_chance(opposite + turned * plain / self._scale) / (1 - turned**2)
        shifts = _shifts(data, followers, drivers)
        carried, kept = data.carry_over[followers, None], data.persistence[drivers]
        self._mean = same_day * carried * np.sqrt(1 - kept**2) / (1 - kept * carried) - turned * opposite
        self._mean = (self._mean + shifts) * self._scale

        restless = products(responses**2, data.past**2) / n / (1 + 2 * plain**2)
        lasting = 1 + 2 * products(_autocorrelations(responses), _autocorrelations(data.past))
        error = (const.CARRY_OVER_ERROR * same_day) ** 2 + (const.REVERSAL_ERROR * opposite) ** 2
        error += (const.SHIFT_ERROR * shifts) ** 2
        self._variance = (
            np.maximum(restless * lasting, 1 / (1 - data.fitted)) * n / (n - const.OWN_TERMS)
            + n * error * self._scale**2
        )

    def log_factors(self, weight: np.ndarray) -> np.ndarray:
        """Return what to add to the search's log odds of candidates with these partial correlations."""
        claimed, real = (-self._n / 2 * np.log1p(-(r**2)) for r in (weight, self._beyond(weight)))
        return real / self._variance - claimed

    def echoes(self, weight: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
        """Return the log Bayes factors of the same-day correlations.

        A driver that acts all the time moves its follower within the gap, too. That counts only where it is
        of the size that the lagged correlation implies.
        """

        def density(echo: float) -> np.ndarray:
            error = self._same_day - echo * self._beyond(weight) / self._scale
            usual = self._same_day_variance + echo**2 * (1 / self._n + weight**2 / 16)
            wide = usual * (1 + const.SAME_DAY_EFFECT)
            return np.logaddexp(
                np.log((1 - const.SAME_DAY_SHARE) / np.sqrt(usual)) - error**2 / usual / 2,
                np.log(const.SAME_DAY_SHARE / np.sqrt(wide)) - error**2 / wide / 2,
            )

        factors = np.array([density(echo) for echo in const.ECHOES]) - density(0)
        evidence = np.logaddexp(0, log_odds + factors).sum(axis=(1, 2), keepdims=True)
        return logsumexp(factors + (evidence - logsumexp(evidence)), axis=0)

    def _beyond(self, weight: np.ndarray) -> np.ndarray:
        """Return the part of `weight` that is not expected. What is expected never adds to it."""
        expected = self._mean + const.LEFT_BY_NOISE * (self._plain - weight)
        return np.sign(weight) * np.clip(np.sign(weight) * (weight - expected), 0, np.abs(weight))


def _shifts(data: Transitions, followers: np.ndarray, drivers: np.ndarray) -> np.ndarray:
    """Return the correlations that come of each driver's effect on the size factors: what most taxa show."""
    n, shifts = len(data.past), np.zeros(drivers.shape)
    for slopes in data.slopes.T:
        taxa = np.flatnonzero(slopes > slopes.max() * _LEAST_SLOPE)
        taxa = taxa[:: max(len(taxa) // _TAXA_SAMPLED, 1)]
        if len(taxa) >= const.MANY_TAXA:
            effects, slope = data.surprises[:, taxa].T @ data.past / n, slopes[taxa, None]
            shift = np.median(effects / slope, axis=0)
            for _ in range(_MODE_STEPS):
                weights = slope / (1 + n * (effects - slope * shift) ** 2 / const.CHANCE) ** 2
                shift = (weights * effects).sum(axis=0) / (weights * slope).sum(axis=0)
            shifts += slopes[followers, None] * shift[drivers]
    return shifts


def _autocorrelations(values: np.ndarray) -> np.ndarray:
    lags = range(1, const.AUTOCORRELATED_LAGS + 1)
    return np.array([np.einsum("ij,ij->j", values[lag:], values[:-lag]) for lag in lags]) / len(values)
