"""The `adaptive` method: the paper's three stages, made accurate and calibrated."""

import json
from dataclasses import replace

import numpy as np

from q2_micronet.core import constants as const
from q2_micronet.core.discretize import Hidden, Scores, discretize
from q2_micronet.core.edges import Edges, cut_for
from q2_micronet.core.mmia import search_graphs
from q2_micronet.core.precision import Precision, fit_precision
from q2_micronet.core.precision.associations import Associations, AssociationTest
from q2_micronet.core.precision.correlations import cross_products, top_up
from q2_micronet.core.precision.mediators import find_mediators
from q2_micronet.core.relations import Relations
from q2_micronet.core.runtime import Workers
from q2_micronet.core.schedule import Schedule
from q2_micronet.core.study import Study

_LEAST_LOADING_Z = 3.0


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
    scores, relations = discretize(study, pool, find_structure), Relations(study)
    precision = fit_precision(study, scores, rng, pool)
    found = search_graphs(precision, relations, max_fdr, schedule, rng, pool)

    marginal = scores.marginal or scores
    correlation = top_up(cross_products(marginal, pool), marginal.directions, pool)
    test = AssociationTest(marginal, correlation, relations, pool)
    facts: dict = {"edge_type": edges, "effective_samples": float(precision.scores.effective_samples)}
    if edges == "direct":
        facts["associated_pairs"] = test.count(cut_for(max_fdr))
    else:
        loadings = np.empty((len(correlation), 0)) if scores.hidden is None else scores.hidden.loadings
        found = _classify(
            study,
            test.strongest(cut_for(max_fdr)),
            found,
            cut_for(max_fdr),
            (correlation, loadings, scores.effective_samples, pool),
        )
    within = np.where(
        found.attributes["within"] == "", relations.within(found.source, found.target), "genome"
    )
    found = replace(
        found, attributes=found.attributes | {"within": within}, facts=facts, notes=_notes(scores, precision)
    )
    return found if scores.hidden is None else _with_structure(found, scores.hidden, scores.effective_samples)


def _classify(study: Study, tested: Associations, direct: Edges, cut: float, context: tuple) -> Edges:
    """Return the associated pairs, marked as direct, indirect or undetermined by the `direct` network."""
    p, passing = study.shape()[0], tested.q_value <= cut
    keys, wanted = direct.source * p + direct.target, tested.pairs @ [p, 1]
    at = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    searched = keys[at] == wanted
    is_direct = searched & direct.selected[at] & (direct.score[at] > 0)
    mediator = np.full(len(wanted), -1)
    doubted = np.flatnonzero(
        ~(searched & (direct.score[at] > np.log(const.UNLIKELY_DIRECT / (1 - const.UNLIKELY_DIRECT))))
    )
    mediator[doubted] = find_mediators(tested.pairs[doubted], *context)
    names = np.array(
        [*study.feature_ids(), *(f"factor {k + 1}" for k in range(context[1].shape[1])), ""], dtype=object
    )
    return Edges(
        source=tested.pairs[:, 0],
        target=tested.pairs[:, 1],
        weight=tested.correlation,
        score=tested.score,
        selected=passing,
        q_value=tested.q_value,
        probability=tested.probability,
        mutual_information=-0.5 * np.log1p(-(tested.correlation**2)),
        attributes={
            "link": np.where(is_direct, "direct", np.where(mediator >= 0, "indirect", "undetermined")),
            "via": names[mediator],
            "within": np.where(searched, direct.attributes["within"][at], ""),
        },
    )


def _with_structure(edges: Edges, hidden: Hidden, samples: float) -> Edges:
    loads = np.abs(hidden.loadings) > _LEAST_LOADING_Z / np.sqrt(samples)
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
    if precision.sizes.min() < scores.effective_samples / 2:
        notes.append(
            "Among so few features, or so many weak correlations, a direct association is hard to tell from "
            f"the rest, so the samples count for as few as {precision.sizes.min():.0f}."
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
