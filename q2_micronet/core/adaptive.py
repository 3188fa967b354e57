"""The `adaptive` method: `discretize`, `precision` and `mmia`, made accurate and calibrated."""

from dataclasses import replace
from typing import Any

import numpy as np

from q2_micronet.core.discretize import Scores, discretize
from q2_micronet.core.edges import Edges
from q2_micronet.core.mmia.annealing import anneal
from q2_micronet.core.mmia.neighborhoods import partial_correlations, plan_search
from q2_micronet.core.mmia.prior import edge_prior
from q2_micronet.core.mmia.selection import select_edges
from q2_micronet.core.precision import completions, fit_precision, refit_precision
from q2_micronet.core.precision.curves import find_curves, straighten
from q2_micronet.core.runtime import Workers
from q2_micronet.core.schedule import Schedule
from q2_micronet.core.study import Study


def estimate(study: Study, pool: Workers, **settings: Any) -> Edges:
    """Run the three stages."""
    return estimate_from_scores(discretize(study, pool), pool=pool, **settings)


def estimate_from_scores(
    scores: Scores, *, max_fdr: float, schedule: Schedule, rng: np.random.Generator, pool: Workers
) -> Edges:
    """Score the candidate pairs, given the first stage's `scores`."""
    precision = fit_precision(scores, pool)
    curves = find_curves(scores, precision.coefficients, pool)
    sure = curves.probability > 0.5
    if sure.any():
        scores = replace(scores, values=straighten(scores.values, curves.follower[sure], curves.driver[sure]))
        precision = refit_precision(precision, scores, curves.follower[sure], pool)
    correlations = completions(scores, precision, rng, pool)
    mean = np.mean(correlations, axis=0) if scores.direction.composition.is_drawn() else precision.correlation
    search = plan_search(mean, scores.sizes, precision.candidates)
    searches = [search._replace(correlation=correlation) for correlation in correlations]
    probability = anneal(searches, edge_prior(search, scores), schedule, rng, pool)
    weight = partial_correlations(search, probability > 0.5)
    edges = select_edges(search.pairs, probability, weight, search.marginal(), curves, max_fdr)
    return replace(edges, facts={"effective_samples": float(scores.n_effective)}, notes=_notes(scores))


def _notes(scores: Scores) -> tuple[str, ...]:
    """Return what limits this network, other than the number of samples."""
    notes = []
    if scores.sizes.min() < scores.n_effective / 2:
        notes.append(
            "Among so few features, a real association is hard to tell from a change of sequencing depth, "
            f"so the samples count for as few as {scores.sizes.min():.0f}. More features would help."
        )
    if silent := np.count_nonzero(~scores.values.any(axis=1)):
        notes.append(
            f"{silent:,} feature(s) can have no edges: the covariates or the sequencing depth explain all "
            "of their variation."
        )
    return tuple(notes)
