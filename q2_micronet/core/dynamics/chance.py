"""What a candidate's correlation would be without an edge, where the search expects 0 ± 1/√n.

Whatever is adjusted for is seen through noise, so a feature that goes with it stands in for the unseen part.
That holds for the follower's own past and for its other drivers. And what suppresses some taxa raises the
shares of all others, so without loads an effect is measured against the median taxon's, as in `relate`.
"""

import numpy as np
from scipy.special import logsumexp

from q2_micronet.core.dynamics import constants as const
from q2_micronet.core.dynamics.transitions import Transitions
from q2_micronet.core.ordering import evenly

_TAXA_SAMPLED = 64
_MEDIAN_CHI_SQUARE = 0.455


class ChanceLinks:
    """For the candidate `drivers` (followers, candidates) of each of `followers`."""

    def __init__(
        self, data: Transitions, followers: np.ndarray, drivers: np.ndarray, plain: np.ndarray
    ) -> None:
        """`plain` holds their partial correlations given the follower's own past alone."""
        n, rows = len(data.past), np.arange(len(followers))[:, None]
        responses, self._plain, self._n = data.responses[:, followers], plain, n

        def products(own: np.ndarray, others: np.ndarray) -> np.ndarray:
            return (own.T @ others)[rows, drivers].astype(float)

        # A response is a surprise less some noise, so whatever goes with the surprise is larger in it.
        scale = n / np.einsum("ij,ij->j", responses, data.surprises[:, followers]).clip(1e-3 * n)[:, None]
        together = data.surprises[:, followers].T @ data.surprises / n
        self._scale, self._same_day = scale, together[rows, drivers].astype(float)
        self._same_day_variance = max(float(np.median(together**2)) / _MEDIAN_CHI_SQUARE, 1 / n)
        partners = self._same_day * np.maximum(1 - const.CHANCE / (n * self._same_day**2 + 1e-9), 0) * scale
        self._mean = data.hidden[followers, None] * partners
        for taxa in data.relative:
            some = data.surprises[:, taxa][:, evenly(taxa.stop - taxa.start, _TAXA_SAMPLED)]
            among = (taxa.start <= followers) & (followers < taxa.stop)
            self._mean += among[:, None] * np.median(some.T @ data.past / n, axis=0)[drivers] * scale

        # Chance correlations are larger between features that are restless at the same times, or both slow.
        restless = products(responses**2, data.past**2) / n / (1 + 2 * plain**2)
        lasting = 1 + 2 * products(_autocorrelations(responses), _autocorrelations(data.past))
        self.variance = np.maximum(restless * lasting, 1 / (1 - data.fitted)) / (n - const.OWN_TERMS)

    def log_factors(self, weight: np.ndarray) -> np.ndarray:
        """Return what to add to the search's log odds of candidates with these partial correlations."""
        claimed, real = (-np.log1p(-(r**2)) / 2 for r in (weight, self._beyond(weight)))
        return real / self.variance - claimed * self._n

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


def _autocorrelations(values: np.ndarray) -> np.ndarray:
    lags = range(1, const.AUTOCORRELATED_LAGS + 1)
    return np.array([np.einsum("ij,ij->j", values[lag:], values[:-lag]) for lag in lags]) / len(values)
