"""Stage 1: from counts and measurements to scores that are free of depth and of the study's design."""

from dataclasses import replace

import numpy as np

from q2_micronet.core import constants as const
from q2_micronet.core.discretize.dropout import fit_shares
from q2_micronet.core.discretize.noise import design_effect, group_overlap, missing_overlap, some_rows
from q2_micronet.core.discretize.scores import Hidden, Scores, blend, standardize
from q2_micronet.core.discretize.structure import Adjusted, StructureSearch
from q2_micronet.core.discretize.whitening import Whitener
from q2_micronet.core.runtime import Workers, row_blocks
from q2_micronet.core.study import Study

__all__ = ["Hidden", "Scores", "discretize"]


def discretize(study: Study, pool: Workers, find_structure: bool = False) -> Scores:
    """Score every cell of the study's tables, in their order."""
    study = study.dense()
    search = StructureSearch(study, find_structure, pool)
    declared, found = search.declared, search.run()
    whitener = found.whitener
    white = found if whitener is None else _whitened(found, whitener, pool)
    shares = fit_shares(white.readings, found.composition, found.effective_samples(), pool)
    scores = _blend(study, white, shares, pool)
    marginal = None if white is declared else _blend(study, declared, shares, pool)
    if whitener is not None and marginal is not None:
        scores = _with_dependence(scores, whitener, pool)
        marginal = replace(marginal, overlaps=(*marginal.overlaps, whitener.overlap(marginal.values)))
    hidden = _describe(declared, found, marginal or scores) if find_structure else None
    return replace(scores, marginal=marginal, hidden=hidden)


def _whitened(adjusted: Adjusted, whitener: Whitener, pool: Workers) -> Adjusted:
    values = np.empty_like(adjusted.readings.values)

    def whiten(rows: slice) -> None:
        values[:, rows] = [whitener.whiten(reading[rows]) for reading in adjusted.readings.values]

    pool.map(whiten, row_blocks(values[0]))
    return replace(adjusted, readings=replace(adjusted.readings, values=values))


def _blend(study: Study, adjusted: Adjusted, shares: np.ndarray, pool: Workers) -> Scores:
    """Return the scores at each feature's own share of dropouts, as if the samples were independent."""
    readings = adjusted.readings
    values = np.empty_like(readings.values[0])

    def fill(rows: slice) -> np.ndarray:
        values[rows], spread = standardize(blend(readings.values[:, rows], shares[rows]))
        return spread

    spread = np.concatenate(pool.map(fill, row_blocks(values)))
    directions = readings.directions(adjusted.composition, shares, spread)
    values[directions.shrinkage == 0] = 0
    overlaps = (*(group_overlap(values, codes) for codes in adjusted.design.strata), *missing_overlap(study))
    reliability, freedom = np.where(np.isfinite(spread), spread**2, 0).clip(0, 1), max(adjusted.freedom(), 1)
    effective = freedom / design_effect(values, None, pool)
    return Scores(values, shares, reliability, directions, freedom, effective, 0.0, overlaps)


def _with_dependence(scores: Scores, whitener: Whitener, pool: Workers) -> Scores:
    """Count what whitening leaves: its unequal weights, and whatever still ties a group's samples."""
    groups, overlaps = whitener.dependence.groups(), scores.overlaps
    effect = design_effect(
        np.ascontiguousarray(whitener.dependence.components(some_rows(scores.values))), None, pool
    )
    if np.bincount(groups).max() < len(groups) / 4:
        effect = max(effect, design_effect(scores.values, groups, pool))
        overlaps = (*overlaps, group_overlap(scores.values, groups))
    effective = min(scores.effective_samples, scores.freedom / effect)
    plain = min(whitener.redundancy / const.PLAIN_DEPENDENCE, 1)
    return replace(scores, effective_samples=effective, dependence=plain, overlaps=overlaps)


def _describe(declared: Adjusted, found: Adjusted, marginal: Scores) -> Hidden:
    clusters = found.design.covariates[:, declared.design.covariates.shape[1] :]
    factors = np.column_stack([clusters, found.factors])
    centred = factors - factors.mean(axis=0)
    loadings = marginal.values @ (centred / centred.std(axis=0) / len(factors)).astype(np.float32)
    groups = np.arange(len(factors)) if found.whitener is None else found.whitener.dependence.groups()
    return Hidden(factors, loadings, groups)
