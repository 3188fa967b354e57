"""Estimates how far each two samples depend on each other, as those of one subject, series or tube do.

Their link is the similarity that they can be expected to have in taxa that were not used to judge it: given
their similarity in the other taxa, or given a declared subject and the time between them.
"""

from dataclasses import dataclass

import numpy as np
import scipy.sparse
from scipy.optimize import isotonic_regression

from q2_micronet.core import constants as const
from q2_micronet.core.ordering import evenly
from q2_micronet.core.runtime import Workers, blocks, kernel
from q2_micronet.core.study.design import Design


@dataclass(frozen=True)
class LinkCurve:
    """The link of two samples, as a rising function of their similarity."""

    links: np.ndarray  # for each of `_bins`
    mean_links: float  # over all pairs of samples


def link_curve(scores: np.ndarray) -> LinkCurve:
    """Regress the samples' similarity in one half of the taxa on their similarity in the other.

    Guilds and gradients make some samples alike and as many unlike, along a straight line. Only what rises
    above the line that the unlike pairs give is dependence.
    """
    n = scores.shape[1]
    rows = np.arange(n)[evenly(n, 2 * const.PILOT_FEATURES)]
    counts, sums = np.zeros((2, 201)), np.zeros((2, 201))
    profiles = [_profiles(part) for part in (scores, scores[::2], scores[1::2])]
    _tally(*(part[rows] @ part.T for part in profiles), rows, counts, sums)
    similarity, seen = np.linspace(-1, 1, 201), counts[1] > 0
    slope = (sums[1] @ similarity.clip(max=0)) / (sums[0] @ similarity.clip(max=0) + 1e-9)
    excess = isotonic_regression(
        (sums[1] - slope * sums[0])[seen] / counts[1, seen], weights=counts[1, seen]
    ).x
    # All the taxa give less scattered similarities than half of them, so the two are matched by rank.
    links = np.interp(_ranks(counts[0]), _ranks(counts[1])[seen], excess)
    links = np.maximum(links - const.LEAST_LINK, 0)
    return LinkCurve(links, float(links @ counts[0] / counts[0].sum()))


def find_links(scores: np.ndarray, design: Design, search: bool, pool: Workers) -> scipy.sparse.csr_array:
    """Return the links (samples, samples) that `design` declares and, with `search`, that `scores` show."""
    n, profiles = scores.shape[1], _profiles(scores)
    found = link_curve(scores).links if search else np.zeros(201)
    declared = design.subjects is not None or design.times is not None
    if not (declared or found.any()):
        return scipy.sparse.csr_array((n, n), dtype=np.float32)
    if declared:
        some = evenly(n, const.PILOT_FEATURES)
        closeness = _closeness(design, some)
        close = closeness > 0
        of_closeness = np.zeros(65)
        means = rising_means(closeness[close], (profiles[some] @ profiles.T)[close]).clip(0)
        of_closeness[1 : len(means)], of_closeness[len(means) :] = means[1:], means[-1]

    def link(rows: slice) -> scipy.sparse.csr_array:
        links = found.astype(np.float32)[_bins(profiles[rows] @ profiles.T)]
        if declared:
            links = np.maximum(links, of_closeness.astype(np.float32)[_closeness(design, rows)])
        np.fill_diagonal(links[:, rows], 0)
        return scipy.sparse.csr_array(links)

    return scipy.sparse.vstack(pool.map(link, blocks(n, 256)), format="csr")


def rising_means(bins: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return the mean of `values` in each bin, with neighboring bins pooled until it never falls."""
    counts = np.bincount(bins, minlength=1) + 1e-9
    return isotonic_regression(np.bincount(bins, values, minlength=1) / counts, weights=counts).x


def _profiles(scores: np.ndarray) -> np.ndarray:
    """Return each sample's scores at unit length. They are clipped, lest a few rare taxa make two alike."""
    clipped = scores.clip(-2, 2)
    clipped = (clipped - clipped.mean(axis=1, keepdims=True)).T
    return clipped / (np.linalg.norm(clipped, axis=1, keepdims=True) + np.float32(1e-6))


@kernel
def _tally(
    whole: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    rows: np.ndarray,
    counts: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Count the similarities of all taxa and of half in each bin, and sum that half's and the other's."""
    for a in range(len(rows)):
        for b in range(whole.shape[1]):
            if b != rows[a]:
                counts[0, int(whole[a, b] * 100 + 100.5)] += 1
                for judged, other in ((first[a, b], second[a, b]), (second[a, b], first[a, b])):
                    place = int(judged * 100 + 100.5)
                    counts[1, place] += 1
                    sums[0, place] += judged
                    sums[1, place] += other


def _bins(similarity: np.ndarray) -> np.ndarray:
    return (similarity * 100 + 100.5).astype(np.intp)


def _ranks(counts: np.ndarray) -> np.ndarray:
    return (np.cumsum(counts) - counts / 2) / counts.sum()


def _closeness(design: Design, rows: slice) -> np.ndarray:
    """Return 0 for samples of two subjects, and else a number up to 64 that falls with the log of the lag."""
    samples = np.arange(len(design.covariates))
    subjects, times = (np.zeros(len(samples)) if x is None else x for x in (design.subjects, design.times))
    lags = np.abs(times[rows, None] - times) / (np.ptp(times) or 1)
    closeness = (1 - 3 * np.log2(lags + 2.0**-21)).astype(np.intp).clip(1)
    return closeness * (subjects[rows, None] == subjects) * (samples[rows, None] != samples)
