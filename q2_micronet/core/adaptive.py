"""The `adaptive` method: the paper's three stages, made accurate and calibrated."""

import json
from dataclasses import replace

import numpy as np

from q2_micronet.core import constants as const
from q2_micronet.core.discretize import Hidden, Scores
from q2_micronet.core.edges import Edges, cut_for
from q2_micronet.core.mmia import search_graphs
from q2_micronet.core.precision import Precision, fit_precision
from q2_micronet.core.precision.associations import AssociationTest
from q2_micronet.core.precision.correlations import top_up
from q2_micronet.core.precision.links import with_links
from q2_micronet.core.precision.moments import gather_moments
from q2_micronet.core.relations import PairClasses
from q2_micronet.core.runtime import Workers
from q2_micronet.core.schedule import Schedule
from q2_micronet.core.study import Study


def estimate(
    study: Study,
    pool: Workers,
    edges: str,
    find_structure: bool,
    max_fdr: float,
    schedule: Schedule,
    rng: np.random.Generator,
) -> Edges:
    """Return the direct or the associated pairs, and what was found of the study on the way."""
    moments, relations, cut = (
        gather_moments(study, find_structure, pool),
        PairClasses(study),
        cut_for(max_fdr),
    )
    scores, marginal = moments.scores, moments.scores.marginal or moments.scores
    precision = fit_precision(moments.study, scores, rng, pool, moments.covariance)
    correlation = top_up(moments.marginal_covariance, marginal.directions, pool)
    del moments  # the search needs the room
    found = search_graphs(precision, relations, max_fdr, schedule, rng, pool)

    test = AssociationTest(marginal, correlation, precision.inflation, relations, pool)
    facts: dict = {
        "edge_type": edges,
        "effective_samples": float(scores.effective_samples / precision.inflation),
    }
    if edges == "direct":
        facts["associated_pairs"] = test.count(cut)
    else:
        found = with_links(test.strongest(cut), found, correlation, scores, study.feature_ids(), pool)
    within = np.where(
        found.attributes["within"] == "", relations.within(found.source, found.target), "genome"
    )
    found = replace(
        found, attributes=found.attributes | {"within": within}, facts=facts, notes=_notes(scores, precision)
    )
    return found if scores.hidden is None else _with_structure(found, scores.hidden, scores.effective_samples)


def _with_structure(edges: Edges, hidden: Hidden, samples: float) -> Edges:
    loads = np.abs(hidden.loadings) > const.LEAST_LOADING_Z / np.sqrt(samples)
    loadings = np.where(loads, hidden.loadings.astype(float).round(4), np.nan)
    together = np.bincount(hidden.groups)[hidden.groups] > 1
    groups = np.unique(np.where(together, hidden.groups, -1), return_inverse=True)[1] - (not together.all())
    facts = {
        "factor_scores": json.dumps(hidden.factors.T.round(3).tolist()),
        "sample_groups": json.dumps(groups.tolist()),
    }
    nodes = {f"factor_{k}": column for k, column in enumerate(loadings.T, 1)}
    return replace(edges, facts=edges.facts | facts, node_attributes=nodes)


def _notes(scores: Scores, precision: Precision) -> tuple[str, ...]:
    """Return what limits this network, other than the number of samples."""
    notes = []
    if precision.sizes.min() < scores.effective_samples / precision.inflation / 2:
        notes.append(
            "Among so few features, a real association is hard to tell from a change of sequencing depth, "
            f"so the samples count for as few as {precision.sizes.min():.0f}. More features would help."
        )
    if scores.hidden is not None and len(scores.values) < const.LEAST_FACTOR_TAXA:
        notes.append(
            f"Among fewer than {const.LEAST_FACTOR_TAXA} features, an undeclared gradient or batch cannot be "
            "told from a network. Name any that you know of in `covariates`."
        )
    if silent := np.count_nonzero(~scores.values.any(axis=1)):
        notes.append(
            f"{silent:,} feature(s) can have no edges: the covariates or the sequencing depth explain all "
            "of their variation."
        )
    if len(precision.copies):
        notes.append(
            f"{len(precision.copies):,} feature(s) keep one ratio to a more abundant one, as copies of a "
            "gene in one genome do. Each is linked directly to that feature alone, which has their edges."
        )
    return tuple(notes)
