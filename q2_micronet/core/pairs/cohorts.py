"""Measures each pair in each cohort, and keeps the edges that can be expected in another cohort."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from q2_micronet.core.edges import Edges, cut_for
from q2_micronet.core.mmia.neighborhoods import partial_correlations, plan_search
from q2_micronet.core.mmia.selection import q_values
from q2_micronet.core.pairs.curves import curvature
from q2_micronet.core.precision import Precision
from q2_micronet.core.precision.correlations import complete, top_up
from q2_micronet.core.precision.moments import Moments
from q2_micronet.core.relations import PairClasses
from q2_micronet.core.runtime import Workers


def measure_in_cohort(
    edges: Edges, direct: bool, cohort: Moments, precision: Precision, pool: Workers
) -> tuple[np.ndarray, np.ndarray]:
    """Return the pairs' weights in one cohort, on Fisher's scale, and their precisions, 0 if it lacks one."""
    assert edges.non_monotonic is not None
    pairs = np.column_stack([edges.source, edges.target])
    view, lost = (cohort.adjusted if direct else cohort.marginal), np.full(len(pairs), 2.0)
    samples = 1 / view.errors.widened(precision.inflation).of_pairs(*pairs.T).astype(float)
    if direct:
        correlation = complete(view.covariance, precision.directions, precision.weights, pool)[0]
        present = (edges.score > 0) & ~edges.non_monotonic & (edges.attributes["within"] != "genome")
        weights = partial_correlations(plan_search(correlation, view.errors.samples, pairs, samples), present)
        lost += np.bincount(pairs[present].ravel(), minlength=len(correlation))[pairs].mean(axis=1) - present
    else:
        weights = top_up(view.covariance, cohort.directions, pool)[edges.source, edges.target].astype(float)
    bent = np.flatnonzero(edges.non_monotonic)
    follows = np.isin(
        pairs[bent] @ [len(view.covariance), 1],
        precision.curves.follower * len(view.covariance) + precision.curves.driver,
    )
    weights[bent] = curvature(cohort.scores, *np.where(follows, pairs[bent].T, pairs[bent, ::-1].T))
    precisions = np.maximum(samples - lost, 0.5) * view.errors.varying()[pairs].all(axis=1)
    return np.arctanh(weights.clip(-0.9999, 0.9999)), precisions


def replicated(
    edges: Edges, weights: np.ndarray, precisions: np.ndarray, relations: PairClasses, max_fdr: float
) -> tuple[Edges, np.ndarray]:
    """Return the edges that hold beyond any one cohort, and the variances of their pooled weights.

    `weights` and `precisions` are (cohorts, pairs). Against each edge stands the chance that it is no edge,
    and the chance that it belongs to one cohort. That is judged by the other cohorts: is their pooled weight
    nearer to zero, or to the weight of all, give or take half of it?
    """
    terms = np.array(
        [precisions > 0, precisions, precisions**2, precisions * weights, precisions * weights**2]
    )
    mean, variance, heterogeneity = _pool(*terms.sum(axis=1))
    rest, rest_variance, _ = _pool(*(terms.sum(axis=1, keepdims=True) - terms))
    wider = rest_variance + mean**2 / 4
    log_bayes = (rest**2 / rest_variance - (rest - mean) ** 2 / wider + np.log(rest_variance / wider)) / 2
    agreeing = np.sum((weights * mean > 0) & (precisions > 0), axis=0)
    assert edges.probability is not None
    score = -np.logaddexp(-logit(edges.probability.clip(1e-300)), -log_bayes.min(axis=0))
    q_value = q_values(score, relations.families(edges.source, edges.target))
    q_value = np.where(agreeing > 1, q_value, 1)
    selected, weight = q_value <= cut_for(max_fdr), np.tanh(mean)

    def texts(values: np.ndarray) -> np.ndarray:
        joined, shown = np.full(len(score), "", dtype=object), selected | (max_fdr == 1)
        rows = np.where(precisions > 0, values, np.nan).T[shown].round(4).tolist()
        joined[shown] = [";".join(map(str, row)) for row in rows]
        return joined

    attributes = {
        "heterogeneity": heterogeneity,
        "cohorts_agreeing": agreeing,
        "cohort_weights": texts(np.tanh(weights)),
        "cohort_errors": texts((1 - np.tanh(weights) ** 2) / np.sqrt(precisions + 1e-9)),
    }
    information, attributes = -np.log1p(-(weight**2)) / 2, edges.attributes | attributes
    edges = replace(
        edges, weight=weight, score=score, selected=selected, q_value=q_value, probability=expit(score)
    )
    return replace(edges, mutual_information=information, attributes=attributes), variance


def _pool(
    count: np.ndarray, total: np.ndarray, squares: np.ndarray, first: np.ndarray, second: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the precision-weighted mean, its variance, and I², from sums over the cohorts.

    The variance includes that between the cohorts, as DerSimonian and Laird (1986) estimate it.
    """
    total = np.maximum(total, 1e-6)
    misfit = second - first**2 / total
    excess = np.maximum(misfit - (count - 1), 0) * (count > 1)
    between = excess / np.maximum(total - squares / total, 1e-6)
    return first / total, 1 / total + between * squares / total**2, excess / np.maximum(misfit, 1e-6)
