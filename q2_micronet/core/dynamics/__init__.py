"""Which feature precedes which: the three stages, on pairs of consecutive visits."""

import numpy as np
from scipy.special import expit

from q2_micronet.core.dynamics import constants as const
from q2_micronet.core.dynamics.drivers import FOLLOWERS_A_SEARCH, Drivers, find_drivers, forecast
from q2_micronet.core.dynamics.transitions import Transitions, read_transitions
from q2_micronet.core.dynamics.visits import Visits, read_visits
from q2_micronet.core.edges import Edges, cut_for
from q2_micronet.core.mmia.selection import q_values
from q2_micronet.core.relations import PairClasses
from q2_micronet.core.runtime import Workers
from q2_micronet.core.schedule import Schedule
from q2_micronet.core.study import Study
from q2_micronet.core.study.limits import require_size
from q2_micronet.errors import name_some

MAX_FEATURES, MAX_CELLS = 5_000, 50_000_000
_SCHEDULE, _QUICK_SCHEDULE = Schedule(4, 0.7, 200), Schedule(2, 0.5, 20)


def estimate(study: Study, pool: Workers, max_fdr: float, rng: np.random.Generator) -> Edges:
    """Return the directed pairs that were scored, with those that pass `max_fdr` selected."""
    require_size(study.shape(), "`infer_dynamics`", MAX_FEATURES, MAX_CELLS)
    visits, relations = read_visits(study.design), PairClasses(study)
    data = read_transitions(study, visits, pool)
    n, followers = len(data.past), np.flatnonzero(data.surprises.any(axis=0))
    groups = np.array_split(followers, -(-len(followers) // FOLLOWERS_A_SEARCH))

    def search(part: Transitions, schedule: Schedule) -> Drivers:
        tasks = zip(groups, map(np.random.default_rng, rng.integers(2**63, size=len(groups))), strict=True)
        found = pool.map(lambda task: find_drivers(part, task[0], relations, schedule, task[1]), tasks)
        return Drivers(*map(np.vstack, zip(*(vars(drivers).values() for drivers in found), strict=True)))

    expected = np.empty_like(data.surprises)
    for held_out in np.array_split(np.arange(n), const.FOLDS):
        rest = data.take(np.delete(np.arange(n), held_out))
        expected[held_out] = forecast(rest, search(rest, _QUICK_SCHEDULE), data.past[held_out])
    errors = [np.sum((data.surprises - guess) ** 2, dtype=float) for guess in (expected, 0)]

    for _ in range(const.SAME_DAY_ROUNDS):
        data = data.given_same_day(forecast(data, search(data, _QUICK_SCHEDULE), data.past), pool)
    drivers = search(data, _SCHEDULE)

    kept = np.isfinite(drivers.log_odds) & (drivers.weight != 0)
    score, weight = drivers.log_odds[kept], drivers.weight[kept]
    q_value = np.maximum(q_values(score, np.zeros(len(score))), const.LEAST_LOCAL_FDR_SHARE * expit(-score))
    return Edges(
        source=drivers.columns[kept],
        target=followers[np.nonzero(kept)[0]],
        weight=weight,
        score=score,
        selected=q_value <= cut_for(max_fdr),
        q_value=q_value,
        probability=expit(score),
        mutual_information=-0.5 * np.log1p(-(weight**2)),
        notes=study.notes() + _notes(study, visits, data),
        attributes={"lag": np.full(len(score), visits.lag)},
        facts={
            "edge_type": "lagged",
            "effective_samples": n * (1 - data.fitted),
            "forecast_gain": float(1 - errors[0] / errors[1]),
        },
        directed=True,
    )


def _notes(study: Study, visits: Visits, data: Transitions) -> tuple[str, ...]:
    """Return how the series were understood."""
    (n, p), count = data.surprises.shape, len(visits.starts)
    notes = [f"The edges rest on {n:,} pairs of consecutive time points, usually {visits.lag:g} apart."]
    if count < len(visits.order):
        notes.append(
            f"The {len(visits.order):,} samples were averaged into {count:,} time points."
            + " If they are of several subjects, give `subject_column`." * (study.design.subjects is None)
        )
    if short := np.count_nonzero(visits.lengths() < const.MIN_VISITS):
        notes.append(
            f"{short:,} time point(s) make no pair, as their subjects have under {const.MIN_VISITS}."
        )
    if len(data.periods):
        periods = ", ".join(f"{period:,.4g}" for period in sorted(data.periods))
        notes.append(f"Trends or seasons that many features share were taken out, with periods of {periods}.")
    if len(silent := study.feature_ids()[~data.past[:, :p].any(axis=0)]):
        notes.append(
            f"{len(silent):,} node(s) can have no edges, as they do not change within a subject beyond what "
            f"was adjusted for: {name_some(silent)}."
        )
    return tuple(notes)
