"""All that the later stages need of the samples, gathered part by part.

Each cohort, and each block of a study of very many samples, is scored as a study of its own, and their
correlations are pooled. Memory then follows the counts that are not zero and the square of the features.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import block_diag

from q2_micronet.core import constants as const
from q2_micronet.core.discretize import Scores, read_study
from q2_micronet.core.discretize.composition import Directions, orthonormal_in_order
from q2_micronet.core.discretize.dropout import fit_shares
from q2_micronet.core.discretize.scores import standardize
from q2_micronet.core.ordering import evenly
from q2_micronet.core.precision.correlations import cross_products
from q2_micronet.core.precision.errors import Errors, measure_errors
from q2_micronet.core.runtime import Workers, progress
from q2_micronet.core.structure import Structure, find_structure, variable_basis, without
from q2_micronet.core.study import Study
from q2_micronet.core.study.limits import MOST_SAMPLES_AT_ONCE


@dataclass(frozen=True)
class View:
    """The correlations of one kind of scores, and what they are worth."""

    covariance: np.ndarray  # (features, features), float32, without the missing directions
    errors: Errors


@dataclass(frozen=True)
class Moments:
    """The correlations of some samples, with a few of those to stand for the rest."""

    adjusted: View  # given clusters and dependent samples
    marginal: View  # given only what was declared, with dependent samples as they are
    directions: Directions
    kept: np.ndarray  # the samples that stand for the rest
    scores: np.ndarray  # (features, kept), adjusted
    samples: np.ndarray  # all of them, in the order of the next three
    memberships: np.ndarray  # (samples, clusters - 1)
    groups: np.ndarray  # (samples,), a number that dependent samples share
    pilot: np.ndarray  # (some features, samples), given clusters and variables, from which to read factors
    cluster_loadings: np.ndarray  # (features, clusters - 1), correlations


def gather_moments(study: Study, samples: np.ndarray, search: bool, pool: Workers) -> Moments:
    """Return the moments of some of the study's `samples`."""
    n = study.shape()[1]
    share = 1.0 if n <= MOST_SAMPLES_AT_ONCE else MOST_SAMPLES_AT_ONCE / 2 / n
    parts, mixture = _blocks(study, samples), None

    def measure(part: np.ndarray) -> Moments:
        nonlocal mixture
        block = study.take(part)
        readings = read_study(block, pool)
        first = readings.scores(np.full(len(readings.noise), const.FIRST_DROPOUT_SHARE), pool)
        structure = find_structure(block, first, search, pool, mixture)
        mixture, adjusted = structure.mixtures, structure.adjust(readings)
        shares = fit_shares(adjusted, pool)
        scores = readings.scores(shares, pool)
        white = scores if adjusted is readings else adjusted.scores(shares, pool)
        return _measure(block, part, scores, white, structure, share, pool)

    return pooled(map(measure, progress(parts, len(parts), "Blocks of samples")), same_clusters=True)


def pilot_features(p: int) -> slice:
    """Return the rows of `Moments.pilot`."""
    return evenly(p, const.PILOT_FEATURES)


def _measure(
    study: Study,
    samples: np.ndarray,
    scores: Scores,
    white: Scores,
    structure: Structure,
    share: float,
    pool: Workers,
) -> Moments:
    p, n = scores.values.shape
    groups = structure.whitener.groups(study.design.subjects)
    known = np.hstack([structure.covariates, structure.memberships, _kinds_of_sample(study, groups)])

    def view(of: Scores) -> View:
        covariance = cross_products(of.values, of.shrinkage, pool)
        return View(covariance, measure_errors(of.values, of.freedom, structure, known))

    marginal = view(scores)
    adjusted = marginal if white is scores else view(white)
    kept = slice(round(share * n))
    memberships = standardize(structure.memberships.T - structure.memberships.mean(axis=0)[:, None])[0]
    return Moments(
        adjusted,
        marginal,
        white.directions,
        samples[kept],
        np.ascontiguousarray(white.values[:, kept]),
        samples,
        structure.memberships,
        samples[groups],
        without(without(scores.values[pilot_features(p)], structure.clusters), variable_basis(study, scores)),
        scores.values @ memberships.T.astype(np.float32) / n,
    )


def _kinds_of_sample(study: Study, groups: np.ndarray) -> np.ndarray:
    """Return indicators (samples, any) of the largest `groups`, and of the measurements' commonest gaps."""
    gaps = np.vstack(
        [np.isnan(table.values) for table in study.tables if not table.composition] or [groups < 0]
    )
    gaps, counts = np.unique(gaps[gaps.any(axis=1)], axis=0, return_counts=True)
    sizes = np.bincount(groups)
    # In a smaller group, a variance says little.
    largest = np.argsort(-sizes, kind="stable")[: min(np.sum(sizes >= 5), 64)]
    return np.hstack([gaps[np.argsort(-counts, kind="stable")[:64]].T, groups[:, None] == largest])


def pooled(parts: Iterable[Moments], same_clusters: bool) -> Moments:
    """Return the moments of all the `parts`, each weighted by what its samples are worth."""
    sums, rest = (_Sum(), _Sum()), []
    for part in parts:
        sums[0].add(part.adjusted)
        sums[1].add(part.marginal)
        rest.append(replace(part, adjusted=None, marginal=None))  # type: ignore[arg-type]
    if len(rest) == 1:
        return part
    sizes = [len(part.samples) for part in rest]
    directions = (
        np.average([vars(part.directions)[name] for part in rest], 0, sizes) for name in ("basis", "removed")
    )
    memberships, loadings = [part.memberships for part in rest], [part.cluster_loadings for part in rest]
    return Moments(
        sums[0].mean(),
        sums[1].mean(),
        Directions(orthonormal_in_order(next(directions)), next(directions)),
        np.concatenate([part.kept for part in rest]),
        standardize(np.hstack([part.scores for part in rest]))[0],
        np.concatenate([part.samples for part in rest]),
        np.vstack(memberships) if same_clusters else block_diag(*memberships),
        np.concatenate([part.groups for part in rest]),
        np.hstack([part.pilot for part in rest]),
        np.average(loadings, 0, sizes) if same_clusters else np.hstack(loadings),
    )


class _Sum:
    """A weighted sum of views. A feature that does not vary in one has no weight there."""

    def __init__(self) -> None:
        self._first: View | None = None
        self._total: np.ndarray | None = None
        self._errors: list[Errors] = []

    def add(self, view: View) -> None:
        self._errors.append(view.errors)
        if self._first is None:
            self._first = view
            return
        if self._total is None:
            self._total = np.float32(self._first.errors.samples) * self._first.covariance
        self._total += np.float32(view.errors.samples) * view.covariance

    def mean(self) -> View:
        assert self._total is not None
        parts, samples = self._errors, sum(errors.samples for errors in self._errors)
        weights = np.array([errors.samples * errors.varying() for errors in parts], dtype=np.float32)
        own = weights.sum(axis=0) + np.float32(1e-6)
        self._total /= np.sqrt(own)
        self._total /= np.sqrt(own)[:, None]
        np.fill_diagonal(self._total, 1)
        shares = (weights / own)[:, :, None]
        spectra = [share * part.spectrum for share, part in zip(shares, parts, strict=True)]
        overlaps = [np.sqrt(share) * part.overlap for share, part in zip(shares, parts, strict=True)]
        skews = np.sqrt(shares[:, :, 0]) * [part.skew * np.sqrt(part.samples / samples) for part in parts]
        errors = Errors(np.hstack(spectra), np.hstack(overlaps), skews.sum(axis=0), parts[0].extra, samples)
        return View(self._total, errors)


def _blocks(study: Study, samples: np.ndarray) -> list[np.ndarray]:
    """Cut too many `samples` into blocks. A subject stays whole, and a series is cut into stretches."""
    if len(samples) <= MOST_SAMPLES_AT_ONCE:
        return [samples]
    design = study.design.take(samples)
    keys = [key for key in (design.times, design.subjects) if key is not None]
    order = np.lexsort([np.arange(len(samples)), *keys])
    return [
        samples[np.sort(part)] for part in np.array_split(order, -(-2 * len(samples) // MOST_SAMPLES_AT_ONCE))
    ]
