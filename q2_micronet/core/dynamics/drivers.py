"""Stages 2 and 3 for time series: nominate each follower's drivers, and search among them.

The search is that of `mmia`, on a graph with a node for each follower's surprise and for each driver's past.
"""

from dataclasses import dataclass

import numpy as np

from q2_micronet.core.dynamics import constants as const
from q2_micronet.core.dynamics.chance import ChanceLinks
from q2_micronet.core.dynamics.transitions import Transitions
from q2_micronet.core.mmia.annealing import anneal
from q2_micronet.core.mmia.neighborhoods import partial_correlations, plan_search
from q2_micronet.core.mmia.prior import EdgePrior
from q2_micronet.core.relations import PairClasses
from q2_micronet.core.runtime import SERIAL
from q2_micronet.core.schedule import Schedule

# The search allows a node 256 neighbors, and a treatment may drive every follower.
FOLLOWERS_A_SEARCH = 256
_CERTAIN, _HOPELESS = 30.0, 400.0  # log odds


@dataclass(frozen=True)
class Drivers:
    """The arrays are (followers, candidates). A follower's first candidate is its own past."""

    columns: np.ndarray  # of `Transitions.past`
    log_odds: np.ndarray  # -inf for that, and for a component
    weight: np.ndarray  # the partial correlation, given the likely drivers
    variance: np.ndarray  # of that


def find_drivers(
    data: Transitions,
    followers: np.ndarray,
    relations: PairClasses,
    schedule: Schedule,
    rng: np.random.Generator,
) -> Drivers:
    """Return the candidates to drive each of `followers`, with their odds."""
    (n, p), rows = data.surprises.shape, np.arange(len(followers))[:, None]
    cross = data.responses[:, followers].T @ data.past / n
    columns = _nominate(data, followers, cross)
    used, places = np.unique(columns, return_inverse=True)
    pairs = np.column_stack([np.repeat(rows, columns.shape[1]), places.ravel() + len(rows)])

    # Only the follower is regressed on its neighbors: to a driver, its followers seem unrelated to it. As
    # the search takes the mean over an edge's two ends, the follower's end counts twice.
    correlation, past = np.eye(len(rows) + len(used), dtype=np.float32), data.past[:, used]
    correlation[: len(rows), len(rows) :] = cross[:, used]
    correlation[len(rows) :, len(rows) :] = past.T @ past / n
    search = plan_search(correlation, 2.0 * n, pairs, np.full(len(pairs), 2.0 * n))

    def weights(present: np.ndarray) -> np.ndarray:
        return 2 * partial_correlations(search, present.ravel()).reshape(columns.shape)

    own, other = columns == followers[:, None], (columns != followers[:, None]) & (columns < p)
    chance = ChanceLinks(data, followers, np.where(other, columns, 0), weights(own))

    first = np.where(other, chance.log_factors(weights(own)), 0).clip(-_HOPELESS, _CERTAIN)

    # Each class of pairs has a rate of its own; so have the own pasts, and each component.
    classes = relations.classes(followers[:, None], np.arange(p))
    others = relations.count + np.arange(1 + data.past.shape[1] - p)
    kinds = np.hstack([classes, np.tile(others[1:], (len(rows), 1))])
    kinds[rows, followers[:, None]] = others[0]
    totals = np.bincount(kinds.ravel())
    prior = EdgePrior(
        kinds[rows, columns].ravel().astype(np.int64),
        totals + np.minimum(p, totals / 4 + 4),
        np.exp(np.where(own, _CERTAIN, first)).ravel(),
    )
    log_odds = anneal(search, 1, prior, schedule, rng, SERIAL).reshape(columns.shape)
    weight = weights(log_odds > 0)
    log_odds = np.where(other, log_odds + chance.log_factors(weight) - first, -np.inf)
    return Drivers(columns, log_odds + chance.echoes(weight, log_odds), weight, chance.variance)


def forecast(data: Transitions, drivers: Drivers, past: np.ndarray) -> np.ndarray:
    """Return the surprises that each follower's likely drivers, fitted to `data`, expect after `past`."""
    expected = np.zeros((len(past), data.surprises.shape[1]), dtype=np.float32)
    for columns, likely in zip(drivers.columns, drivers.log_odds > 0, strict=True):
        if likely.any():
            terms = [columns[0], *columns[likely]]
            known = data.past[:, terms]
            fit = np.linalg.solve(
                known.T @ known + np.eye(len(terms)), known.T @ data.surprises[:, columns[0]]
            )
            expected[:, columns[0]] = past[:, terms] @ fit
    return expected


def _nominate(data: Transitions, followers: np.ndarray, cross: np.ndarray) -> np.ndarray:
    """Return each follower's own past, the components, and the features that add most to its own past.

    They may add it only beside the best of them: drivers that move together can mask each other.
    """
    (n, p), rows, past = data.surprises.shape, np.arange(len(followers)), data.past
    own = past[:, followers].T @ past[:, :p] / n
    left, variance = cross[:, :p] - own * cross[rows, followers, None], 1.01 - own**2
    gain = left**2 / variance
    best = gain.argmax(axis=1)
    shared = past[:, best].T @ past[:, :p] / n - own * own[rows, best, None]
    slope = shared / variance[rows, best, None]
    gain = np.maximum(gain, (left - slope * left[rows, best, None]) ** 2 / (variance - slope * shared))
    gain[rows, followers] = -1
    count = min(const.NOMINEES, p - 1)
    components = np.tile(np.arange(p, data.past.shape[1]), (len(rows), 1))
    return np.column_stack([followers, components, np.argpartition(gain, -count)[:, -count:]])
