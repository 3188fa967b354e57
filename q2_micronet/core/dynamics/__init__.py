"""Which feature precedes which: the three stages, on pairs of consecutive visits."""

import numpy as np
from scipy.special import expit

from q2_micronet.core.dynamics.drivers import FOLLOWERS_A_SEARCH, Drivers, find_drivers, forecast
from q2_micronet.core.dynamics.transitions import Transitions, read_transitions
from q2_micronet.core.dynamics.visits import Visits, read_visits
from q2_micronet.core.edges import Edges, cut_for
from q2_micronet.core.mmia.selection import q_values
from q2_micronet.core.pairs.intervals import with_intervals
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
    for held_out in visits.folds():
        rest = data.take(np.delete(np.arange(n), held_out))
        expected[held_out] = forecast(rest, search(rest, _QUICK_SCHEDULE), data.past[held_out])
    errors = [np.sum((data.surprises - guess) ** 2, dtype=float) for guess in (expected, 0)]

    data = data.given_same_day(forecast(data, search(data, _QUICK_SCHEDULE), data.past), pool)
    drivers = search(data, _SCHEDULE)

    source, target = drivers.columns, np.broadcast_to(followers[:, None], drivers.columns.shape)
    kept, p = np.isfinite(drivers.log_odds) & (drivers.weight != 0), study.shape()[0]
    # A taxon that follows a treatment shows how long that has lasted, and so would seem to end it.
    answers = np.isin(source * p + target, (target * p + source)[drivers.log_odds > 0])
    outcome = np.isin(target, study.variables())
    kept &= ~(outcome & (answers | np.isin(source, study.variables())))
    score, weight = drivers.log_odds[kept], drivers.weight[kept]
    q_value = q_values(score, 2 * relations.families(source[kept], target[kept]) + outcome[kept])
    edges = Edges(
        source=source[kept],
        target=target[kept],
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
    # There are as many ordered pairs as √2 times the features have unordered ones.
    return with_intervals(edges, drivers.variance[kept], round(p * 2**0.5), cut_for(max_fdr))


def _notes(study: Study, visits: Visits, data: Transitions) -> tuple[str, ...]:
    """Return how the series were understood."""
    (n, p), count = data.surprises.shape, len(visits.starts)
    notes = [f"The edges rest on {n:,} pairs of consecutive time points, at a lag of {visits.lag:g}."]
    if count < len(visits.order):
        notes.append(
            f"The {len(visits.order):,} samples were averaged into {count:,} time points."
            + " If they are of several subjects, give `subject_column`." * (study.design.subjects is None)
        )
    if len(silent := study.feature_ids()[~data.past[:, :p].any(axis=0)]):
        notes.append(
            f"{len(silent):,} node(s) can have no edges, as they do not change within a subject beyond what "
            f"was adjusted for: {name_some(silent)}."
        )
    return (*notes, *data.notes)
