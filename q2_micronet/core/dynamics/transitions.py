"""Stage 1 for time series: what surprised each feature's own past at a visit, and what came before it."""

from dataclasses import dataclass, replace

import numpy as np

from q2_micronet.core.constants import FEW_TAXA, MOST_FACTORS
from q2_micronet.core.discretize import discretize
from q2_micronet.core.discretize.scores import standardize
from q2_micronet.core.dynamics import constants as const
from q2_micronet.core.dynamics.own_past import OwnPast, filter_pasts
from q2_micronet.core.dynamics.seasons import find_seasons, wave_terms
from q2_micronet.core.dynamics.visits import Visits
from q2_micronet.core.regression import regress
from q2_micronet.core.runtime import Workers
from q2_micronet.core.structure.spectrum import strong_components
from q2_micronet.core.study import Study
from q2_micronet.core.study.design import orthonormal
from q2_micronet.errors import InputError, name_some


@dataclass(frozen=True)
class Transitions:
    """Pairs of consecutive visits, along the rows. A column has mean square 1, or is all zero."""

    surprises: np.ndarray  # (pairs, features), at the later visit
    responses: np.ndarray  # the surprises, or what the same day leaves of them
    past: np.ndarray  # (pairs, features + components), at the earlier one
    hidden: np.ndarray  # as in `OwnPast`
    relative: list[slice]  # the features of each table of shares
    fitted: float  # the share of the visits that the shared course and seasons used up
    notes: list[str]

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
    """Return the pairs of visits, free of the covariates, the subjects' levels and their shared course."""
    # The scores are made without subjects and times, which would take out the dependence that is sought.
    scores = discretize(replace(study, design=replace(study.design, subjects=None, times=None)), pool)
    # Without this, the depth or a covariate would set in motion a feature that is constant in each subject.
    changes = np.concatenate([visits.changes(table.values) for table in study.tables])
    values, later = visits.centred(visits.pooled(scores.values)) * changes, visits.later()
    community = study.per_feature([table.scale != "variable" for table in study.tables])
    if np.count_nonzero(values[later].any(axis=0) & community) < 2:
        raise InputError("Under two features change from one time point to the next within a subject.")

    own, fitted, notes = _filter_without_course(study, visits, values, pool)

    # A driver's effect builds up over a gap, and fades as the departures do.
    gaps, kept = visits.gaps[later, None], np.median(own.persistence)
    reach = (gaps * kept**gaps).astype(np.float32)
    past = _unit(own.departures[later - 1] * reach)
    surprises = _unit(own.surprises[later])
    surprises = _unit(surprises - past * np.mean(surprises * past, axis=0))

    # A hidden cause, such as age or a run, shows in the community's state and in its last move.
    state = past * community
    loadings = strong_components(state.T @ state / len(later), len(later), MOST_FACTORS)[0]
    causes = _unit(np.hstack([state @ loadings, own.surprises[later - 1] * reach @ loadings]))
    tables = zip(study.tables, study.parts(), strict=True)
    relative = [rows for table, rows in tables if table.composition and table.loads is None]
    return Transitions(surprises, surprises, np.hstack([past, causes]), own.hidden, relative, fitted, notes)


def _filter_without_course(
    study: Study, visits: Visits, values: np.ndarray, pool: Workers
) -> tuple[OwnPast, float, list[str]]:
    """Filter what the shared course and seasons leave. Also return `Transitions.fitted` and `.notes`."""
    course, later, notes = visits.course().astype(np.float32), visits.later(), []
    # What the user asked about must not be taken for either. Many measurements would hide both.
    asked = study.per_feature(
        [t.scale == "variable" or (not t.composition and len(t.values) <= FEW_TAXA) for t in study.tables]
    )
    explained = np.sum((course.T @ _unit(values)) ** 2, axis=0) / len(values)
    if len(scheduled := study.feature_ids()[asked & (explained > const.SCHEDULED)]):
        course = course[:, :0]
        notes.append(
            f"{name_some(scheduled)} changed alike in all subjects, so the effects cannot be told from those "
            "of anything else that happened then."
        )
    own = filter_pasts(values - course @ (course.T @ values), visits.gaps, pool)
    known = np.hstack([own.departures[:, asked][later - 1], own.surprises[:, asked][later]])
    if len(frequencies := find_seasons(own.surprises[later][:, ~asked], visits.times[later], known)):
        course = orthonormal(np.hstack([course, visits.centred(wave_terms(visits.times, frequencies))]))
        own = filter_pasts(values - course @ (course.T @ values), visits.gaps, pool)
        periods = ", ".join(f"{period:,.4g}" for period in sorted(visits.lag / frequencies))
        notes.append(f"Trends or seasons that many features share were taken out, with periods of {periods}.")
    return own, course.shape[1] / len(values), notes


def _unit(values: np.ndarray) -> np.ndarray:
    return standardize((values - values.mean(axis=0)).T)[0].T
