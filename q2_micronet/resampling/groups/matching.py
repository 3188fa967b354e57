"""Makes every group see each feature equally well.

Counting noise and zeros weaken correlations. Where a taxon is rarer or the sequencing shallower, its
edges would look weaker although nothing was rewired. So each feature is measured down, in every group, to
the group that shows it worst. That takes one random draw: the mean of several would be steadier in the
group that lost more reads, and the samples could then not be exchanged.
"""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from q2_micronet.core.discretize import discretize
from q2_micronet.core.runtime import SERIAL, Workers
from q2_micronet.core.study import Study
from q2_micronet.core.study.design import Design
from q2_micronet.core.study.table import PreparedTable
from q2_micronet.core.study.units import read_units
from q2_micronet.errors import InputError
from q2_micronet.resampling.groups.labels import Groups
from q2_micronet.resampling.groups.zeros import match_zeros

# A feature is tested only if every group has it in this many samples.
LEAST_PRESENT = 3

_THINNING_ROUNDS = 6
_MOST_READS = 1e15


def matched_scores(
    study: Study, groups: Groups, weights: np.ndarray, rng: np.random.Generator, pool: Workers
) -> tuple[np.ndarray, np.ndarray, float]:
    """Return which features can be tested, their scores (features, samples), and the share zeroed.

    In each group, a row is clear of the covariates and has a weighted variance of 1.
    """
    members = groups.members()
    quality = np.hstack([[_quality(table.take(samples)) for samples in members] for table in study.tables])
    tested = quality.min(axis=0) > 0
    if tested.sum() < 2:
        raise InputError(
            "The groups have too little in common to compare. The test needs features that vary, and are "
            f"found in at least {LEAST_PRESENT} samples, in every group. Compare fewer groups, lower "
            "min_prevalence, or set `rank`."
        )
    tables, zeroed = zip(*(_match_counts(t, members, study.design, rng) for t in study.tables), strict=True)
    scores = discretize(Study(tables, _within_groups(study.design, groups)), pool).values[tested]
    # Values that have only an order cannot be thinned, so noise takes the place of what one group sees more.
    signal = quality[:, tested] / quality[:, tested].min(axis=0)
    for samples, excess in zip(members, signal, strict=True):
        part = _standardized(scores[:, samples], weights[samples])
        noisy = np.flatnonzero(excess > 1.001)
        noise = rng.standard_normal(part[noisy].shape) * np.sqrt(excess[noisy] - 1)[:, None]
        part[noisy] = _standardized(part[noisy] + noise, weights[samples])
        scores[:, samples] = part
    # What the matching or the covariates leave nothing of in one group is compared in none.
    scores *= np.all([scores[:, samples].any(axis=1) for samples in members], axis=0)[:, None]
    return tested, scores, float(np.concatenate(zeroed)[tested].mean())


def _quality(table: PreparedTable) -> np.ndarray:
    """Return the share of a normal variable that each row's ties and gaps leave. Counts get 1 or 0."""
    if table.scale == "abundance":
        return (np.count_nonzero(table.values, axis=1) >= LEAST_PRESENT).astype(float)
    shares = np.zeros(len(table.values))
    for j, row in enumerate(table.values):
        counts = np.unique(row[~np.isnan(row)], return_counts=True)[1]
        if counts.sum() - counts.max(initial=0) >= LEAST_PRESENT:
            density = np.exp(-(ndtri(np.append(0, np.cumsum(counts)) / counts.sum()) ** 2) / 2)
            shares[j] = np.sum(np.diff(density) ** 2 / counts) * counts.sum() ** 2 / (2 * np.pi * len(row))
    return shares


def _standardized(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Give each row a weighted mean of 0 and variance of 1, or make it 0 if it hardly varies."""
    weights = (weights / weights.sum()).astype(np.float32)
    scores = scores - (scores @ weights)[:, None]
    spread = np.sqrt(scores**2 @ weights)[:, None]
    return scores / np.where(spread > 1e-3, spread, np.inf)


def _within_groups(design: Design, groups: Groups) -> Design:
    """Return the design in which each group has its own mean and its own effect of every covariate."""
    design, columns = design if groups.trend is None else design.given(groups.trend / len(groups.trend)), []
    for samples in groups.members():
        basis = design.take(samples).basis()
        columns.append(np.zeros((len(groups.codes), basis.shape[1])))
        columns[-1][samples] = basis
    return Design(np.hstack(columns))


def _match_counts(
    table: PreparedTable, members: list[np.ndarray], design: Design, rng: np.random.Generator
) -> tuple[PreparedTable, np.ndarray]:
    """Return the table in which reads are dropped, and then zeros added, until the groups' counts are alike.

    Also return the largest share of each taxon's counts in a group that were made zeros.
    """
    if table.scale != "abundance":
        return table, np.zeros(len(table.values))
    reads = np.minimum(table.values / read_units(table.values, SERIAL), _MOST_READS)
    thinned = _thin([np.rint(reads[:, samples]).astype(np.int64) for samples in members], rng)
    units = np.arange(reads.shape[1]) if design.subjects is None else design.subjects
    subjects = [np.unique(units[samples], return_inverse=True)[1] for samples in members]
    matched = match_zeros(thinned, subjects, rng)
    before, after = (np.array([np.count_nonzero(part, axis=1) for part in own]) for own in (thinned, matched))
    reads[:, np.concatenate(members)] = np.hstack(matched)
    return replace(table, values=reads), ((before - after) / np.maximum(before, 1)).max(axis=0)


def _thin(parts: list[np.ndarray], rng: np.random.Generator) -> list[np.ndarray]:
    """Drop reads at random until each taxon's counts are no higher in any group than in the lowest."""
    prevalence = np.min([(part > 0).mean(axis=1) for part in parts], axis=0)
    target = np.min([_level(part, prevalence) for part in parts], axis=0)
    for _ in range(_THINNING_ROUNDS):
        shares = [np.exp(np.minimum(target - _level(part, prevalence), 0)) for part in parts]
        parts = [rng.binomial(part, share[:, None]) for part, share in zip(parts, shares, strict=True)]
    return parts


def _level(counts: np.ndarray, prevalence: np.ndarray) -> np.ndarray:
    """Return each row's mean log count over its highest samples, which are `prevalence` of all."""
    top = np.arange(counts.shape[1]) < np.maximum(np.rint(prevalence * counts.shape[1]), 1)[:, None]
    return np.mean(np.log(0.5 - np.sort(-counts)), axis=1, where=top)
