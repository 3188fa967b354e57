"""Stage 1 for time series: what surprised each feature's own past at a visit, and what came before it."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from q2_micronet.core.discretize import discretize
from q2_micronet.core.discretize.scores import LEAST_SPREAD, standardize
from q2_micronet.core.dynamics import constants as const
from q2_micronet.core.dynamics.own_past import Filters
from q2_micronet.core.dynamics.visits import Visits
from q2_micronet.core.dynamics.waves import find_waves, wave_terms
from q2_micronet.core.regression import effect_to_noise, regress
from q2_micronet.core.runtime import Workers
from q2_micronet.core.structure.spectrum import strong_components
from q2_micronet.core.study import Study
from q2_micronet.core.study.design import orthonormal
from q2_micronet.errors import InputError

_FOLLOWERS_SAMPLED = 128
_MOST_DEPARTURE = 3.0


@dataclass(frozen=True)
class Transitions:
    """Pairs of consecutive visits, along the rows. A column has mean square 1, or is all zero."""

    surprises: np.ndarray  # (pairs, features), at the later visit; zero for a variable, which nothing drives
    responses: np.ndarray  # the surprises, or what the same day leaves of them
    past: np.ndarray  # (pairs, features + components), at the earlier one
    carry_over: np.ndarray  # (features,), as in `OwnPast`
    persistence: np.ndarray  # (features,)
    slopes: np.ndarray  # (features, tables with a depth), how far a surprise moves with the size factor
    fitted: float  # the share of the visits that the subjects' means and the waves used up
    periods: np.ndarray  # of those waves, in the units of the time column

    def take(self, pairs: np.ndarray) -> "Transitions":
        """Return some of the pairs."""
        surprises = _unit(self.surprises[pairs])
        return replace(self, surprises=surprises, responses=surprises, past=_unit(self.past[pairs]))

    def given_same_day(self, expected: np.ndarray, pool: Workers) -> "Transitions":
        """Take out of the responses the chance events that show in other features, beyond the `expected`."""
        residuals = self.surprises - expected
        (n, p), unit = residuals.shape, _unit(residuals)
        shared = (
            regress(unit.T @ unit / n, np.full(p, n * (1 - self.fitted)), pool).matrix().astype(np.float32)
        )
        return replace(self, responses=_unit(self.surprises - (shared @ unit.T).T * residuals.std(axis=0)))


def read_transitions(study: Study, visits: Visits, pool: Workers) -> Transitions:
    """Return the pairs of visits, free of the covariates, the subjects' levels, trends and seasons."""
    # The scores are made without subjects and times, which would take out the dependence that is sought.
    scores = discretize(replace(study, design=replace(study.design, subjects=None, times=None)), pool)
    # Without this, the depth or a covariate would set in motion a feature that is constant in each subject.
    changes = np.concatenate([visits.changes(table.values) for table in study.tables])
    values, later = visits.centred(visits.pooled(scores.values)) * changes, visits.later()
    given = study.per_feature([table.scale == "variable" for table in study.tables])
    if np.count_nonzero(values[later].any(axis=0) & ~given) < 2:
        raise InputError("Under two features change from one time point to the next within a subject.")
    filters = Filters(visits.gaps)
    own = filters.run(values, pool)

    # What the user asked about is taken out of the search, so that no wave stands for it.
    measured = study.per_feature([table.scale == "measurement" for table in study.tables])
    asked = given | (measured & (measured.sum() <= const.FEW_MEASUREMENTS))
    known = np.hstack([own.departures[:, asked][later - 1], own.surprises[:, asked][later]])
    frequencies = find_waves(own.surprises[later][:, ~asked], visits.times[later], known)
    if len(frequencies):
        basis = orthonormal(visits.centred(wave_terms(visits.times, frequencies))).astype(np.float32)
        own = filters.run(values - basis @ (basis.T @ values), pool)

    # A driver's effect builds up over a gap, and fades as the departures do.
    gaps, kept = visits.gaps[later, None], np.median(own.persistence)
    reach = (gaps * kept**gaps).astype(np.float32)
    departures, surprises = _unit(own.departures[later - 1]), _unit(own.surprises[later]) * ~given
    straight = _unit(departures * reach)
    surprises = _without(surprises, straight)
    bend = _likely_bend(surprises, departures, reach)
    past = np.where(given, straight, _bent(departures, bend, reach))
    surprises = _without(surprises, _without(past, straight))
    slopes = (
        scores.directions.basis
        / own.surprises[later].std(axis=0).clip(LEAST_SPREAD)[:, None]
        * own.scale[:, None]
    )

    community = straight[:, ~given]
    vectors, strengths = strong_components(
        community.T @ community / len(later), len(later) * (1 - kept**2) / (1 + kept**2), 24
    )
    loadings = vectors[:, strengths > 2.2]
    # A hidden cause, which competes with the single drivers, shows in the community's state and last move.
    causes = _unit(
        np.hstack([community @ loadings, (own.surprises[later - 1][:, ~given] * reach) @ loadings])
    )
    return Transitions(
        surprises,
        surprises,
        np.hstack([past, causes]),
        own.carry_over[later].mean(axis=0),
        own.persistence,
        slopes * surprises.any(axis=0)[:, None],
        float(np.mean(1 / visits.lengths()[later]) + 2 * len(frequencies) / len(values)),
        visits.lag / frequencies,
    )


def _likely_bend(surprises: np.ndarray, departures: np.ndarray, reach: np.ndarray) -> float:
    n, p = surprises.shape
    followers, effect = np.arange(p)[:: -(-p // _FOLLOWERS_SAMPLED)], effect_to_noise(n)
    evidence, odds = [], np.log(const.EXPECTED_DRIVERS / p / np.sqrt(1 + effect))
    for bend in const.BENDS:
        chi_square = (surprises[:, followers].T @ _bent(departures, bend, reach)) ** 2 / n
        chi_square[np.arange(len(followers)), followers] = 0
        evidence.append(np.logaddexp(0, odds + chi_square / 2).sum())
    return float(softmax(evidence) @ const.BENDS)


def _bent(departures: np.ndarray, bend: float, reach: np.ndarray) -> np.ndarray:
    return _unit(_unit(np.exp(bend * np.minimum(departures, _MOST_DEPARTURE))) * reach)


def _without(values: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """Return each column of `values` without its part along the same column of `terms`."""
    return _unit(values - terms * (np.einsum("ij,ij->j", values, terms) / len(values)))


def _unit(values: np.ndarray) -> np.ndarray:
    return standardize((values - values.mean(axis=0)).T)[0].T
