"""All that the later stages need of the samples, gathered block by block.

A study of very many samples is scored in blocks, each as a study of its own, and their covariances are
pooled. Memory then follows the counts that are not zero and the square of the features.
"""

from dataclasses import dataclass, replace

import numpy as np

from q2_micronet.core.discretize import Hidden, Scores, discretize
from q2_micronet.core.precision.correlations import cross_products
from q2_micronet.core.runtime import Workers, progress
from q2_micronet.core.study import Study
from q2_micronet.core.study.limits import MOST_SAMPLES_AT_ONCE

_BLOCK_SAMPLES = 5_000
# Samples with neighboring IDs often go together, so they are dealt to the blocks in runs of this many.
_RUN = 128


@dataclass(frozen=True)
class Moments:
    """Covariances over all samples, with one block of them to stand for the rest."""

    study: Study  # the first block
    scores: Scores  # its scores, with the whole study's sample sizes and hidden structure
    covariance: np.ndarray  # (features, features), float32
    marginal_covariance: np.ndarray  # of `scores.marginal`; the same array if there are none


def gather_moments(study: Study, find_structure: bool, pool: Workers) -> Moments:
    """Run the first stage on `study`, and correlate its scores."""

    def of(part: Study) -> Moments:
        scores = discretize(part, pool, find_structure)
        covariance = cross_products(scores, pool)
        marginal = covariance if scores.marginal is None else cross_products(scores.marginal, pool)
        return Moments(part, scores, covariance, marginal)

    if study.shape()[1] <= MOST_SAMPLES_AT_ONCE:
        return of(study)
    parts, (p, n) = _deal(study), study.shape()
    first, sums = of(study.take(parts[0])), (_Sum(p), _Sum(p))
    hidden = first.scores.hidden
    loadings = np.empty((p, 0)) if hidden is None else hidden.loadings
    factors, groups = np.empty((n, loadings.shape[1])), np.arange(n)
    for samples in progress(parts, len(parts), "Blocks of samples"):
        block = first if samples is parts[0] else of(study.take(samples))
        marginal = block.scores.marginal or block.scores
        sums[0].add(block.scores, block.covariance)
        sums[1].add(marginal, block.marginal_covariance)
        if block.scores.hidden is not None:
            factors[samples] = marginal.values.T @ np.linalg.pinv(loadings).T if loadings.size else 0
            groups[samples] = samples[block.scores.hidden.groups]
        del block, marginal
    # Samples that go together may have been dealt apart, so the empirical null is held to them strictly.
    scores = replace(
        sums[0].sized(first.scores),
        dependence=1.0,
        marginal=sums[1].sized(first.scores.marginal or first.scores),
        hidden=hidden and Hidden(factors / (factors.std(axis=0) + 1e-12), loadings, groups),
    )
    return Moments(first.study, scores, sums[0].mean(), sums[1].mean())


class _Sum:
    """The covariances of some blocks, weighted by their effective samples."""

    def __init__(self, p: int) -> None:
        self._total, self._heard = np.zeros((p, p), dtype=np.float32), np.zeros(p, dtype=np.float32)
        self._freedom, self._effective = 0, 0.0

    def add(self, scores: Scores, covariance: np.ndarray) -> None:
        self._total += np.float32(scores.effective_samples) * covariance
        self._heard += scores.effective_samples * scores.values.any(axis=1)
        self._freedom, self._effective = (
            self._freedom + scores.freedom,
            self._effective + scores.effective_samples,
        )

    def sized(self, scores: Scores) -> Scores:
        return replace(scores, freedom=self._freedom, effective_samples=self._effective)

    def mean(self) -> np.ndarray:
        scale = 1 / np.sqrt(self._heard + 1e-6)
        self._total *= scale
        self._total *= scale[:, None]
        np.fill_diagonal(self._total, 1)
        return self._total


def _deal(study: Study) -> list[np.ndarray]:
    """Return the samples of each block. A subject stays whole, unless it would fill half of one."""
    n, subjects = study.shape()[1], study.design.subjects
    count, place = -(-n // _BLOCK_SAMPLES), np.arange(n)
    if subjects is not None and np.bincount(subjects).max() < _BLOCK_SAMPLES / 2:
        sizes = np.bincount(subjects)
        place = (np.cumsum(sizes) - sizes)[subjects]
    elif study.design.times is not None:
        place = np.argsort(np.argsort(study.design.times, kind="stable"))
    block = place // _RUN % count
    return [np.flatnonzero(block == number) for number in np.unique(block)]
