"""Scores the groups, and says what each would show if all had one network.

Zeros, few reads and missing values weaken correlations. Where a taxon is seen worse, its edges would look
weaker although nothing was rewired. So a group is matched not with the others as they are, but with the
common network as that group would see it. No read is dropped, and a poor group costs the others nothing.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri
from scipy.stats import norm

from q2_micronet.core.discretize import discretize
from q2_micronet.core.runtime import SERIAL, Workers
from q2_micronet.core.study import Study
from q2_micronet.core.study.design import Design
from q2_micronet.core.study.table import PreparedTable
from q2_micronet.core.study.units import read_units
from q2_micronet.errors import InputError
from q2_micronet.resampling.groups.arrangements import Arrangements
from q2_micronet.resampling.groups.labels import Groups

# A group says nothing of a feature that it has in fewer samples.
LEAST_PRESENT = 3


@dataclass(frozen=True)
class Matched:
    """The features that two groups or more can see."""

    tested: np.ndarray  # (features of the study,), bool
    scores: np.ndarray  # (features, samples); in a group, a row's squares sum to the samples' weights or to 0
    known: np.ndarray  # (features, samples), the cells that are not missing
    # (groups, features): the least share of a hidden value's variance that a score holds; 0 if unseen.
    reliability: np.ndarray

    def expected(self, members: list[np.ndarray], mass: np.ndarray, at_worst: bool) -> np.ndarray:
        """Return the correlations that each group would show of the one network that fits all best.

        At best only missing values weaken them, since the zeros of two close partners fall together.
        """
        fit, norms, weakenings = 0.0, 1e-20, []
        for own, size, reliability in zip(members, mass, self.reliability, strict=True):
            known = self.known[:, own].astype(np.float32)
            known *= np.sqrt((reliability if at_worst else reliability > 0) / known.sum(1).clip(1))[:, None]
            weakenings.append(known @ known.T)
            np.fill_diagonal(weakenings[-1], reliability > 0)
            fit += weakenings[-1] * (self.scores[:, own] @ self.scores[:, own].T)
            norms += size * weakenings[-1] ** 2
        return np.array(weakenings) * (fit / norms)


def match(study: Study, groups: Groups, plan: Arrangements, pool: Workers) -> Matched:
    """Score the study, so that in each group a row is clear of the covariates and has a variance of 1."""
    members, weights = groups.members(), plan.weights().astype(np.float32)
    reliability = np.hstack([[_reliability(table.take(own)) for own in members] for table in study.tables])
    scores = discretize(Study(study.tables, _within_groups(study.design, groups)), pool).values
    scores = _even_out_subjects(scores, plan.units, members)
    for own, seen in zip(members, reliability > 0, strict=True):
        part = scores[:, own] - np.average(scores[:, own], axis=1, weights=weights[own])[:, None]
        spread = np.sqrt(np.average(part**2, axis=1, weights=weights[own]))
        scores[:, own] = part / np.where(seen & (spread > 1e-3), spread, np.inf)[:, None]
    reliability *= [scores[:, own].any(axis=1) for own in members]
    tested = np.count_nonzero(reliability, axis=0) > 1
    if tested.sum() < 2:
        raise InputError(
            "The groups have too little in common to compare. The test needs features that vary, and are "
            f"found in at least {LEAST_PRESENT} samples, in two groups. Lower min_prevalence, or set `rank`."
        )
    known = np.vstack([~np.isnan(table.values) for table in study.tables])
    return Matched(tested, scores[tested] * np.sqrt(weights), known[tested], reliability[:, tested])


def _reliability(table: PreparedTable) -> np.ndarray:
    """Return `Matched.reliability`, for which a taxon's zeros fall at random and its reads add noise."""
    most = np.zeros(len(table.values))
    for j, row in enumerate(table.values):  # what ties leave of a normal variable
        counts = np.unique(row[~np.isnan(row)], return_counts=True)[1]
        if counts.sum() - counts.max(initial=0) >= LEAST_PRESENT:
            density = np.exp(-(ndtri(np.append(0, np.cumsum(counts)) / counts.sum()) ** 2) / 2)
            most[j] = np.sum(np.diff(density) ** 2 / counts) * counts.sum() / (2 * np.pi)
    if not table.composition:
        return most
    # Only the variance among the samples that hold the taxon then follows its hidden value.
    present = table.prevalence().clip(1e-6, 1 - 1e-6)
    cut = ndtri(1 - present)
    mean = norm.pdf(cut) / present
    least = present**2 * (1 + cut * mean - mean**2) / most.clip(1e-6)
    if table.scale == "abundance":
        reads = np.ma.masked_equal(table.values, 0)
        noise = (read_units(table.values, SERIAL) / reads).mean(axis=1)
        spread = np.ma.log(reads / table.totals).var(axis=1)
        least *= (spread / (spread + noise)).filled(0)
    return np.minimum(least.clip(1e-6), most)


def _within_groups(design: Design, groups: Groups) -> Design:
    """Return the design in which each group has its own mean and its own effect of every covariate."""
    design, columns = design if groups.trend is None else design.given(groups.trend / len(groups.trend)), []
    for samples in groups.members():
        basis = design.take(samples).basis()
        columns.append(np.zeros((len(groups.codes), basis.shape[1])))
        columns[-1][samples] = basis
    return Design(np.hstack(columns))


def _even_out_subjects(scores: np.ndarray, units: np.ndarray, members: list[np.ndarray]) -> np.ndarray:
    """Take out part of each subject's mean, which all its samples repeat but which is seen only once.

    Every subject keeps the same share of it, so groups with more samples a subject estimate the same thing.
    """
    sizes = np.bincount(units)
    repeats = min(np.median(sizes[np.unique(units[own])]) for own in members)
    if repeats == 1:
        return scores
    means = np.array([np.bincount(units, row) / sizes for row in scores], dtype=np.float32)[:, units]
    within = np.square(scores - means).sum() / (len(units) - len(sizes)) / np.square(scores).mean(1).sum()
    kept, sizes = 1 / (1 + (repeats - 1) * max(1 - within, 0)), sizes.clip(2)[units]
    return scores - (1 - np.sqrt(kept * (sizes - 1) / (sizes - kept), dtype=np.float32)) * means
