"""Simulated time series: a directed network, subjects who follow it day by day, and their samples."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy.sparse

from q2_micronet.core.edges import Edges
from q2_micronet.core.runtime import progress
from q2_micronet.core.study.table import PreparedTable
from q2_micronet.errors import InputError, name_some
from q2_micronet.simulation import counts
from q2_micronet.simulation.study import Scenario, Simulated, numbered
from q2_micronet.simulation.topologies import draw_graph

DYNAMICS = ("linear", "lotka-volterra")

# What is left of a taxon's own departure a day later, and of a driver's in its follower.
_PERSISTENCE, _EFFECT = (0.3, 0.7), (0.2, 0.4)
# Standard deviations of log abundance: of a day's chance events, and of the subjects' own levels.
_SHOCK, _SUBJECTS = 0.5, 0.7
# The share of a day's chance events that a feature takes from its same-day partner.
_SAME_DAY = 0.7
# In a loop of drivers, a departure shrinks to at most this share a day.
_MOST_FEEDBACK = 0.95
_USUAL_DEGREE, _SETTLING_DAYS, _SEASON_DAYS = 2, 30, 30
# Lotka-Volterra dynamics take so many steps a day. A bloom's effect levels off, and no feature dies out.
_STEPS, _MOST_FELT, _RAREST = 8, 2.0, -8.0


@dataclass(frozen=True)
class Series:
    """What to simulate. The fields are the parameters of `simulate_series`."""

    dynamics: str = "linear"
    topology: str = "erdos-renyi"
    n_subjects: int = 10
    n_visits: int = 30
    n_features: int = 50
    mean_degree: float | None = None
    missed_visits: float = 0.1
    same_day_share: float = 0.5
    season: float = 0.0
    depth: int = 10_000


def draw_series(
    series: Series, seed: int, forcing: np.ndarray | None = None
) -> tuple[Simulated, pd.DataFrame]:
    """Return the table with its network, and each sample's `subject` and `day`.

    `forcing` (visits, features, subjects) is added to the growth that leads up to each visit.
    """
    p, shape = series.n_features, (series.n_visits, series.n_subjects)
    if series.dynamics not in DYNAMICS:
        raise InputError(f"Unknown dynamics {series.dynamics!r}; choose from {name_some(DYNAMICS)}.")
    Scenario(
        n_samples=series.n_subjects * series.n_visits, n_features=p, mean_degree=series.mean_degree
    ).check_size()
    network_rng, rng = map(np.random.default_rng, np.random.SeedSequence(seed).spawn(2))
    effects, persistence = _draw_effects(series, network_rng)
    logs = _follow(series, effects, persistence, rng, forcing)

    subject, day = np.nonzero(series.missed_visits <= rng.random(shape).T)
    if not len(day):
        raise InputError("Every visit was missed. Lower missed_visits, or raise n_visits.")
    abundances = counts.log_normal(logs[day, :, subject].T, network_rng)
    values = counts.sequence(abundances, rng, series.depth).astype(float)
    ids = numbered("S", len(day))
    table = PreparedTable(values, numbered("F", p), ids, np.maximum(values.sum(axis=0), 1), ())
    links = effects.tocoo()
    truth = Edges(links.col, links.row, links.data, abs(links.data), links.data != 0, directed=True)
    samples = {"subject": numbered("P", series.n_subjects)[subject], "day": day + 1.0}
    return Simulated(table, truth), pd.DataFrame(samples, index=pd.Index(ids, name="sample-id"))


def _draw_effects(series: Series, rng: np.random.Generator) -> tuple[scipy.sparse.csr_matrix, np.ndarray]:
    """Return the effects (followers, drivers), and each feature's persistence."""
    p = series.n_features
    degree = min(_USUAL_DEGREE, p / 4) if series.mean_degree is None else series.mean_degree
    pairs = rng.permuted(draw_graph(series.topology, p, rng, degree), axis=1)
    weights = rng.uniform(*_EFFECT, len(pairs)) * rng.choice([-1, 1], len(pairs))
    effects, persistence = scipy.sparse.csr_matrix((weights, pairs.T), (p, p)), rng.uniform(*_PERSISTENCE, p)
    while _growth(effects + scipy.sparse.diags(persistence), rng) > _MOST_FEEDBACK:
        effects *= 0.9
    return effects, persistence


def _growth(step: scipy.sparse.csr_matrix, rng: np.random.Generator, days: int = 60) -> float:
    """Return the daily factor by which a departure grows in the long run."""
    departure = rng.normal(size=step.shape[0])
    for _ in range(days):
        departure = step @ departure
    return float(np.abs(departure).max() ** (1 / days))


def _follow(
    series: Series,
    effects: scipy.sparse.csr_matrix,
    persistence: np.ndarray,
    rng: np.random.Generator,
    forcing: np.ndarray | None,
) -> np.ndarray:
    """Return each log abundance's departure from its balance, (visits, features, subjects)."""
    p = series.n_features
    order = rng.permutation(p)
    first, second = order[: 2 * int(series.same_day_share * p / 2)].reshape(2, -1)
    shared = _SAME_DAY * rng.choice([-1, 1], (len(first), 1))
    amplitude, phase = rng.normal(0, series.season, (p, 1)), rng.uniform(0, 2 * np.pi, (p, 1))

    def chance(spread: float) -> np.ndarray:
        values = rng.normal(0, spread, (p, series.n_subjects))
        values[second] = shared * values[first] + np.sqrt(1 - _SAME_DAY**2) * values[second]
        return values

    rates = -np.log(persistence[:, None])
    now, logs = np.zeros((p, series.n_subjects)), np.empty((series.n_visits, p, series.n_subjects))
    days = range(-_SETTLING_DAYS, series.n_visits)
    for day in progress(days, len(days), "Simulated days"):
        if series.dynamics == "linear":
            now = persistence[:, None] * now + effects @ now + chance(_SHOCK)
        for _ in range(_STEPS if series.dynamics == "lotka-volterra" else 0):
            # Growth follows the abundances and not their logarithms, all through the day.
            felt = np.expm1(np.minimum(now, _MOST_FELT))
            growth = rates * (effects @ felt / (1 - persistence[:, None]) - felt)
            now = np.maximum(now + growth / _STEPS + chance(_SHOCK / _STEPS**0.5), _RAREST)
        if day >= 0:
            now += 0 if forcing is None else forcing[day]
            logs[day] = now + amplitude * np.sin(2 * np.pi * day / _SEASON_DAYS + phase)
    return logs + chance(_SUBJECTS)
