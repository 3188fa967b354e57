"""Stages 2 and 3 for time series: nominate each follower's drivers, and search among them.

The search is that of `mmia`, on a graph with a node for each follower's surprise and for each driver's past.
"""

from dataclasses import dataclass, replace

import numpy as np

from q2_micronet.core.discretize.scores import standardize
from q2_micronet.core.dynamics import constants as const
from q2_micronet.core.mmia.annealing import anneal
from q2_micronet.core.mmia.neighborhoods import partial_correlations, plan_search
from q2_micronet.core.mmia.prior import EdgePrior
from q2_micronet.core.relations import Relations
from q2_micronet.core.runtime import SERIAL
from q2_micronet.core.schedule import Schedule

# The search allows a node 256 neighbors, and a treatment may drive every follower.
FOLLOWERS_A_SEARCH = 256
_CERTAIN = 30.0  # log odds


@dataclass(frozen=True)
class Transitions:
    """Pairs of consecutive visits, along the rows. A column has mean square 1, or is all zero."""

    surprises: np.ndarray  # (pairs, features), at the later visit
    past: np.ndarray  # (pairs, features + components), at the earlier one
    carry_over: np.ndarray  # (features,)
    persistence: np.ndarray  # (features,)
    fitted: float  # the share of the visits that the subjects' means and the waves used up

    def take(self, pairs: np.ndarray) -> "Transitions":
        """Return some of the pairs."""
        return replace(self, surprises=unit_columns(self.surprises[pairs]), past=unit_columns(self.past[pairs]))


@dataclass(frozen=True)
class Drivers:
    """The arrays are (followers, candidates). A follower's first candidate is its own past."""

    columns: np.ndarray  # of `Transitions.past`
    log_odds: np.ndarray
    weight: np.ndarray  # the partial correlation, given the likely drivers


def unit_columns(values: np.ndarray) -> np.ndarray:
    """Return centred columns with a mean square of 1, or of 0 if they are constant."""
    return standardize((values - values.mean(axis=0)).T)[0].T


def find_drivers(
    data: Transitions, followers: np.ndarray, relations: Relations, schedule: Schedule, rng: np.random.Generator
) -> Drivers:
    """Return the candidates to drive each of `followers`, with their odds."""
    (n, p), rows = data.surprises.shape, np.arange(len(followers))[:, None]
    surprises = data.surprises[:, followers]
    cross = surprises.T @ data.past / n
    columns = _nominate(data, followers, cross)
    used, places = np.unique(columns, return_inverse=True)
    pairs = np.column_stack([np.repeat(rows, columns.shape[1]), places.ravel() + len(rows)])

    # Only the follower is regressed on its neighbors: to a driver, its followers seem unrelated to it. As
    # the search takes the mean over an edge's two ends, the follower's end counts twice.
    correlation, past = np.eye(len(rows) + len(used), dtype=np.float32), data.past[:, used]
    correlation[: len(rows), len(rows) :] = cross[:, used]
    correlation[len(rows) :, len(rows) :] = past.T @ past / n
    search = plan_search(correlation, np.full(len(correlation), 2.0 * n), pairs)

    def weights(present: np.ndarray) -> np.ndarray:
        return 2 * partial_correlations(search, present.ravel()).reshape(columns.shape)

    own, single = columns == followers[:, None], columns < p
    doubt = _Doubt(data, followers, columns)
    first = np.where(single, doubt.log_factors(weights(own)), 0)

    # Each class of pairs, in each sign, has its own rate; so have the own pasts, and each component.
    classes = 2 * relations.classes(followers[:, None], np.arange(p)) + (cross[:, :p] > 0)
    others = 2 * relations.count + np.arange(1 + data.past.shape[1] - p)
    kinds = np.hstack([classes, np.tile(others[1:], (len(rows), 1))])
    kinds[rows, followers[:, None]] = others[0]
    totals = np.bincount(kinds.ravel())
    prior = EdgePrior(
        kinds[rows, columns].ravel().astype(np.int64),
        totals + np.minimum(p, totals / 4 + 4),
        np.exp(np.where(own, _CERTAIN, first)).ravel(),
    )
    log_odds = anneal([search], prior, schedule, rng, SERIAL).reshape(columns.shape)
    weight = weights(log_odds > 0)
    return Drivers(columns, log_odds + np.where(single & ~own, doubt.log_factors(weight) - first, 0), weight)


def _nominate(data: Transitions, followers: np.ndarray, cross: np.ndarray) -> np.ndarray:
    """Return each follower's own past, the components, and the features that add most to its own past."""
    (n, p), rows = data.surprises.shape, np.arange(len(followers))
    with_own = data.past[:, followers].T @ data.past[:, :p] / n
    gain = (cross[:, :p] - with_own * cross[rows, followers, None]) ** 2 / (1.01 - with_own**2)
    gain[rows, followers] = -1
    count = min(const.NOMINEES, p - 1)
    components = np.tile(np.arange(p, data.past.shape[1]), (len(rows), 1))
    return np.column_stack([followers, components, np.argpartition(gain, -count)[:, -count:]])


class _Doubt:
    """What each candidate's partial correlation may be without an edge, where the search expects 0 ± 1/√n.

    Noise hides part of a follower's state from its own past. A feature that moves with it on the same day
    tells of that part, and so of the next surprise, though it drives nothing. And chance correlations are
    larger between features that are restless at the same times, or that both keep their course.
    """

    def __init__(self, data: Transitions, followers: np.ndarray, columns: np.ndarray) -> None:
        (n, p), rows = data.surprises.shape, np.arange(len(followers))[:, None]
        surprises, columns = data.surprises[:, followers], np.minimum(columns, p - 1)

        def products(own: np.ndarray, others: np.ndarray) -> np.ndarray:
            return (own.T @ others)[rows, columns].astype(float)

        same_day = products(surprises, data.surprises) / n
        same_day = _beyond_chance(same_day, n)
        carried, kept = data.carry_over[followers, None], data.persistence[columns]
        self._mean = same_day * carried * np.sqrt(1 - kept**2) / (1 - kept * carried)
        plain = products(surprises, data.past) / n
        turned = min(const.REVERSAL * data.fitted, 0.6)
        opposite = products(data.past[:, followers], data.surprises) / n
        opposite = _beyond_chance(opposite + turned * plain, n) / (1 - turned**2)
        self._mean -= turned * opposite
        restless = products(surprises**2, data.past**2) / n / (1 + 2 * plain**2)
        lasting = 1 + 2 * products(_autocorrelations(surprises), _autocorrelations(data.past))
        self._variance = np.maximum(restless * lasting, 1 / (1 - data.fitted))
        self._variance += n * ((const.CARRY_OVER_ERROR * same_day) ** 2 + (const.REVERSAL_ERROR * opposite) ** 2)
        self._n = n

    def log_factors(self, weight: np.ndarray) -> np.ndarray:
        """Return what to add to the search's log odds of candidates with these partial correlations."""
        # What is carried over can take evidence away, but gives none.
        beyond = np.sign(weight) * np.clip(np.sign(weight) * (weight - self._mean), 0, np.abs(weight))
        claimed, real = (-self._n / 2 * np.log1p(-(r**2)) for r in (weight, beyond))
        return np.maximum(real / self._variance - claimed, -400)


def _beyond_chance(correlation: np.ndarray, n: int) -> np.ndarray:
    return correlation * np.maximum(1 - const.CHANCE_SAME_DAY / (n * correlation**2 + 1e-9), 0)


def _autocorrelations(values: np.ndarray) -> np.ndarray:
    lags = range(1, const.AUTOCORRELATED_LAGS + 1)
    return np.array([np.einsum("ij,ij->j", values[lag:], values[:-lag]) for lag in lags]) / len(values)
