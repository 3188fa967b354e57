"""Which feature precedes which: the three stages, on pairs of consecutive visits."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from q2_micronet.core.discretize import discretize
from q2_micronet.core.dynamics import constants as const
from q2_micronet.core.dynamics.drivers import (
    FOLLOWERS_A_SEARCH,
    Drivers,
    Transitions,
    find_drivers,
    unit_columns,
)
from q2_micronet.core.dynamics.own_past import Filters
from q2_micronet.core.dynamics.visits import Visits, read_visits
from q2_micronet.core.dynamics.waves import find_waves, wave_terms
from q2_micronet.core.edges import Edges, cut_for
from q2_micronet.core.mmia.selection import q_values
from q2_micronet.core.relations import Relations
from q2_micronet.core.runtime import Workers
from q2_micronet.core.schedule import Schedule
from q2_micronet.core.study import Study
from q2_micronet.core.study.design import orthonormal
from q2_micronet.core.study.limits import require_size

MAX_FEATURES, MAX_CELLS = 5_000, 50_000_000
_SCHEDULE, _QUICK_SCHEDULE = Schedule(4, 0.7, 200), Schedule(2, 0.5, 20)


def estimate(study: Study, pool: Workers, max_fdr: float, rng: np.random.Generator) -> Edges:
    """Return the directed pairs that were scored, with those that pass `max_fdr` selected."""
    require_size(study.shape(), "`infer_dynamics`", MAX_FEATURES, MAX_CELLS)
    visits, relations, cut = read_visits(study.design), Relations(study), cut_for(max_fdr)
    data, notes = _transitions(study, visits, pool)
    followers, (n, p) = np.flatnonzero(data.surprises.any(axis=0)), data.surprises.shape
    groups = np.array_split(followers, -(-len(followers) // FOLLOWERS_A_SEARCH))

    def search(part: Transitions, schedule: Schedule) -> Drivers:
        tasks = zip(groups, map(np.random.default_rng, rng.integers(2**63, size=len(groups))), strict=True)
        found = pool.map(lambda task: find_drivers(part, task[0], relations, schedule, task[1]), tasks)
        return Drivers(*map(np.vstack, zip(*(vars(drivers).values() for drivers in found), strict=True)))

    errors = np.zeros(2)
    for held_out in np.array_split(np.arange(n), const.FOLDS):
        drivers = search(data.take(np.delete(np.arange(n), held_out)), _QUICK_SCHEDULE)
        errors += _forecast_errors(data, held_out, drivers, _edges(drivers, p, cut))
    facts = {"edge_type": "lagged", "effective_samples": float(n), "forecast_gain": 1 - errors[1] / errors[0]}
    edges = _edges(search(data, _SCHEDULE), p, cut)
    lags = {"lag": np.full(len(edges.source), visits.lag)}
    return replace(edges, attributes=lags, facts=facts, notes=study.notes() + notes)


def _transitions(study: Study, visits: Visits, pool: Workers) -> tuple[Transitions, tuple[str, ...]]:
    """Return the surprises at each visit, and the departures at the one before it."""
    # The first stage is not told of subjects and times: it would take out the dependence that is sought.
    scores = discretize(replace(study, design=replace(study.design, subjects=None, times=None)), pool)
    values, later, filters = visits.centred(visits.pooled(scores.values)), visits.later(), Filters(visits.gaps)
    given = study.per_feature([table.scale == "variable" for table in study.tables])
    models = filters.choose(values, pool)
    own, notes = filters.run(values, models), []

    known = np.hstack([own.departures[later - 1][:, given], own.surprises[later][:, given]])
    frequencies = find_waves(own.surprises[later][:, ~given], visits.times[later], known)
    if len(frequencies):
        basis = orthonormal(visits.centred(wave_terms(visits.times, frequencies)))
        values = (values - basis @ (basis.T @ values)).astype(np.float32)
        own = filters.run(values, filters.choose(values, pool))
        notes.append(f"waves {1/frequencies}")

    # A driver's effect builds up over a gap, and fades as the departures do.
    gaps = visits.gaps[later, None].astype(np.float32)
    past = unit_columns(own.departures[later - 1] * gaps * np.float32(np.median(own.persistence)) ** gaps)
    surprises = unit_columns(own.surprises[later]) * ~given
    components = _components(past[:, ~given])
    return Transitions(
        surprises, np.hstack([past, components]), own.carry_over[later].mean(axis=0), own.persistence, float(np.mean(1 / visits.lengths()[later]) + 2 * len(frequencies) / len(values))
    ), tuple(notes)


def _components(past):
    n, p = past.shape
    values, vectors = np.linalg.eigh(past.T @ past / n)
    return unit_columns(past @ vectors[:, ::-1][:, : const.COMPONENTS])


def _edges(drivers: Drivers, p: int, cut: float) -> Edges:
    """Return the candidates that are features other than the follower."""
    followers = np.broadcast_to(drivers.columns[:, :1], drivers.columns.shape)
    kept = (drivers.columns < p) & (drivers.columns != followers) & (drivers.weight != 0)
    score, weight = drivers.log_odds[kept], drivers.weight[kept]
    q_value = q_values(score)
    return Edges(
        drivers.columns[kept],
        followers[kept],
        weight,
        score,
        q_value <= cut,
        q_value,
        expit(score),
        -0.5 * np.log1p(-(weight**2)),
        directed=True,
    )


def _forecast_errors(data: Transitions, held_out: np.ndarray, drivers: Drivers, edges: Edges) -> np.ndarray:
    """Return the squared error in the `held_out` pairs without the `edges`, and with them."""
    errors = np.full(2, np.sum(data.surprises[held_out] ** 2, dtype=float))
    source, target = edges.source[edges.selected], edges.target[edges.selected]
    for follower in np.unique(target):
        terms, surprise = data.past[:, [follower, *source[target == follower]]], data.surprises[:, follower]
        fit = np.linalg.lstsq(np.delete(terms, held_out, axis=0), np.delete(surprise, held_out), rcond=1e-4)[0]
        errors[1] += np.sum((surprise - terms @ fit)[held_out] ** 2 - surprise[held_out] ** 2)
    return errors
