"""Gives a taxon as many zeros in every group as in the sparsest, and zeros of the same kind.

Zeros that replace the lowest counts weaken correlations little. Zeros that fall at random weaken them
much, and a taxon that whole subjects lack differs again. Each kind leaves its mark on what remains.
"""

import itertools

import numpy as np

# This many standard errors of a gap in prevalence are put down to chance: permuted groups have gaps too.
_CHANCE_GAP = 1.25
# How far chance, and not a low count, decides which cells become zeros: from hardly at all to wholly.
_BLURS = (1e-6, 0.35, 0.7, 1, 1.5, 2.5, 100)
# The share of that chance that all samples of a subject have in common.
_SUBJECT_SHARES = (0, 0.8, 1)


def match_zeros(
    parts: list[np.ndarray], subjects: list[np.ndarray], rng: np.random.Generator
) -> list[np.ndarray]:
    """Return each group's counts (features, samples) with zeros added. `subjects` are codes 0, 1, ..."""
    prevalence, variance = np.array(
        [_prevalence(*group) for group in zip(parts, subjects, strict=True)]
    ).swapaxes(0, 1)
    sparsest = prevalence.argmin(axis=0), np.arange(prevalence.shape[1])
    marks = np.array([_marks(*group) for group in zip(parts, subjects, strict=True)])[sparsest]
    gaps = prevalence - prevalence[sparsest]
    matched = []
    for part, codes, gap, own_variance in zip(parts, subjects, gaps, variance, strict=True):
        gap = gap - _CHANCE_GAP**2 * (own_variance + variance[sparsest]) / np.maximum(gap, 1e-9)
        rows = gap * len(codes) > 0.5
        matched.append(part.copy())
        if rows.any():
            matched[-1][rows] = _add_zeros(part[rows], codes, gap[rows], marks[rows], rng)
    return matched


def _add_zeros(
    counts: np.ndarray, subjects: np.ndarray, gap: np.ndarray, marks: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Lower the rows' prevalence by `gap`, in the one way that leaves them nearest to `marks`."""
    own_noise = rng.standard_normal(counts.shape)
    shared_noise = rng.standard_normal((len(counts), subjects.max() + 1))[:, subjects]
    logs = _standard_logs(counts)
    remaining = np.count_nonzero(counts, axis=1) - np.rint(gap * len(subjects))

    def censor(blur: float, share: float) -> np.ndarray:
        noise = np.sqrt(share) * shared_noise + np.sqrt(1 - share) * own_noise
        ranks = np.argsort(np.argsort(np.where(counts > 0, blur * noise - logs, np.inf), kind="stable"))
        return counts * (ranks < remaining[:, None])

    repeats = subjects.max() + 1 < len(subjects)
    ways = list(itertools.product(_BLURS, _SUBJECT_SHARES if repeats else (0,)))
    misses = np.array([gap @ (_marks(censor(*way), subjects) - marks) for way in ways])
    misses /= np.maximum(np.ptp(misses, axis=0), 1e-6)
    return censor(*ways[np.square(misses[:, : 1 + repeats]).sum(axis=1).argmin()])


def _prevalence(counts: np.ndarray, subjects: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's prevalence, and its variance with subjects as the independent units."""
    return (counts > 0).mean(axis=1), np.square(_excess_presence(counts, subjects)).sum(axis=1) / len(
        subjects
    ) ** 2


def _marks(counts: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """Return for each row the skew of its log counts, and how much of its presence lies between subjects."""
    logs, found = _standard_logs(counts), np.count_nonzero(counts, axis=1)
    between = np.square(_excess_presence(counts, subjects)) @ (1 / np.bincount(subjects))
    skew = (logs * logs * logs).sum(axis=1) / np.maximum(found, 1)
    return np.column_stack([skew, between / np.maximum(found * (1 - found / len(subjects)), 0.5)])


def _excess_presence(counts: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """Return (features, subjects): in how many more of its samples a subject has a taxon than is usual."""
    present, sizes = counts[:, np.argsort(subjects)] > 0, np.bincount(subjects)
    return np.add.reduceat(present - present.mean(axis=1, keepdims=True), np.cumsum(sizes) - sizes, axis=1)


def _standard_logs(counts: np.ndarray) -> np.ndarray:
    """Return the logs of the counts above zero, standardized in each row. Zeros stay 0."""
    present = counts > 0
    found = np.maximum(present.sum(axis=1, keepdims=True), 1)
    logs = np.log(np.maximum(counts, 1))
    logs = (logs - logs.sum(axis=1, keepdims=True) / found) * present
    return logs / np.sqrt((logs * logs).sum(axis=1, keepdims=True) / found + 0.01)
