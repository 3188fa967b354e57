"""What measurements share that is no biology, and would link them to each other or to taxa.

`values` is an array of (measurements, samples), with NaN where a value is not known.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri
from scipy.stats import rankdata

from q2_micronet.core.study.limits import MIN_FEATURES, MIN_SAMPLES
from q2_micronet.core.study.table import PreparedTable

_MOST_ANCHORS = 200
_ROUNDS = 10


def failed_samples(values: np.ndarray) -> np.ndarray:
    """Mark the samples that have one value throughout, such as 0, if chance cannot explain them."""
    known = ~np.isnan(values)
    least = np.fmin.reduce(values, axis=0)
    flat = (least == np.fmax.reduce(values, axis=0)) & (known.sum(axis=0) > 2)
    for value in np.unique(least[flat]):
        shares = (values == value).sum(axis=1) / known.sum(axis=1).clip(1)
        expected = np.prod(shares[known.any(axis=1)]) * known.any(axis=0).sum()
        flat[least == value] &= expected < 0.1 * np.sum(flat & (least == value))
    return flat


def scattered_gaps(values: np.ndarray) -> np.ndarray:
    """Mark the empty cells of samples that were measured otherwise."""
    return np.isnan(values) & ~np.isnan(values).all(axis=0) & ~np.isnan(values).all(axis=1, keepdims=True)


def undetected_gaps(values: np.ndarray) -> np.ndarray:
    """Mark the empty cells that stand for values below detection.

    A limit cuts off the lower tail of the log values, which gaps that fall at random leave as long as the
    upper one. A row that has zeros, or the very gaps of another row, has gaps for another reason.
    """
    gaps = scattered_gaps(values)
    repeated = pd.Series([row.tobytes() for row in gaps]).duplicated(keep=False).to_numpy()
    gaps &= ((np.fmin.reduce(values, axis=1) > 0) & ~repeated)[:, None]
    rows = values[gaps.any(axis=1) & (np.isfinite(values).sum(axis=1) >= 3 * MIN_SAMPLES)]
    if len(rows) < MIN_FEATURES:
        return np.zeros_like(gaps)
    least, low, high, greatest = np.nanquantile(np.log(rows), [0, 0.1, 0.9, 1], axis=1)
    return gaps & (np.mean(greatest - high > 2 * (low - least)) > 2 / 3)


def belongs_to_groups(known: np.ndarray, subjects: np.ndarray | None) -> bool:
    """Say whether numbers were measured once for each group of samples, such as a site or a cage.

    They were if nearly all of them tie, and neither rounding nor a design explains it. Rounding leaves even
    steps. A design has a few round numbers, or changes within `subjects`.
    """
    distinct, sizes = np.unique(known, return_counts=True)
    tied = sizes[1:][sizes[1:] > 1]  # the least value may be a limit of detection
    if len(distinct) < 2 or tied.sum() < 0.9 * sizes[1:].sum():
        return False
    if subjects is not None and len(set(zip(subjects, known, strict=True))) > len(set(subjects)):
        return False
    if len(distinct) < MIN_SAMPLES and all(x % 1 == 0 or x == float(f"{x:.2g}") for x in distinct):
        return False
    steps = np.diff(np.log(np.diff(distinct[sizes > 1])))
    return len(steps) < 2 or np.quantile(np.abs(steps - np.median(steps)), 0.6) > 0.1


def without_dilution(values: np.ndarray, causes: Sequence[PreparedTable] | None) -> np.ndarray | None:
    """Return normal scores without the level that all rows share in a sample, or None if they share none.

    The scores follow one factor, z = loading × level + noise. Taking the estimated level out whole would
    leave unrelated rows opposed, so it is shrunk to the variance that their noise alone gives it. What
    the taxa and variables of `causes` explain of the level is no dilution, and stays; with None, the level is
    known to be a depth. A tied value, such as a zero, is an interval, in which a score is drawn given the
    level (Dunn and Smyth 1996).
    """
    known = ~np.isnan(values)
    if len(values) < MIN_FEATURES:
        return None
    count = known.sum(axis=1, keepdims=True)
    below = (rankdata(values, "min", axis=1, nan_policy="omit") - 1) / count
    up_to = rankdata(values, "max", axis=1, nan_policy="omit") / count
    scores = np.where(known, ndtri((below + up_to) / 2), 0)
    anchors = np.argsort(np.nanmax(values, axis=1))[:: -(-len(values) // _MOST_ANCHORS)]
    correlations = _correlations(scores, known, anchors)
    if causes and np.nanquantile(correlations, 0.25) < 1 / np.sqrt(np.median(count)):
        return None

    # Rows and samples take their draws in an order that their values set, and their names do not.
    draws = np.empty(values.shape)
    order = np.ix_(np.argsort(np.nanmean(correlations, axis=1)), np.argsort(scores.sum(axis=0)))
    draws[order] = np.random.default_rng(0).random(values.shape)
    tied, lower, upper = (up_to - below) * count > 1.5, ndtri(below), ndtri(up_to)
    for step in range(_ROUNDS + 1 if tied.any() else 1):
        # Medians leave out the pairs that go together for reasons of their own.
        typical = np.nanmedian(_correlations(scores, known, anchors), axis=1, keepdims=True)
        loadings = (typical / np.sqrt(max(np.median(typical), 1e-3))).clip(0, 0.99)
        noise = np.sqrt(1 - loadings**2)
        weights = known * loadings / noise**2
        information, evidence = (weights * loadings).sum(axis=0), (weights * scores).sum(axis=0)
        if step < _ROUNDS and tied.any():
            expected = loadings * evidence / (information + 1)
            start, end = ndtr((lower - expected) / noise), ndtr((upper - expected) / noise)
            drawn = expected + noise * ndtri((start + draws * (end - start)).clip(1e-6, 1 - 1e-6))
            scores = np.where(tied, drawn, scores)

    seen = np.flatnonzero(information > 0)
    if len(seen) < MIN_SAMPLES:
        return None
    level = evidence[seen] / information[seen]
    rest = _unexplained(level, causes, seen) if causes else level - level.mean()
    kept = np.sqrt(1 / information[seen] / max(rest.var(), 1e-9)).clip(max=1)
    scores[:, seen] -= loadings * (1 - kept) * rest
    return np.where(known, scores, np.nan)


def _correlations(scores: np.ndarray, known: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """Return each row's correlation with the rows `anchors`, with NaN for itself."""
    own, theirs = scores**2 @ known[anchors].T, known @ (scores[anchors] ** 2).T
    correlations = scores @ scores[anchors].T / np.sqrt(own * theirs).clip(1e-9)
    correlations[anchors, np.arange(len(anchors))] = np.nan
    return correlations


def _unexplained(level: np.ndarray, causes: Sequence[PreparedTable], samples: np.ndarray) -> np.ndarray:
    """Return `level` without the part that taxa or variables explain beyond chance, the closest first."""
    table, *variables = (cause.take(samples) for cause in causes)
    half_read = 0.5 * table.values[table.values > 0].min() / np.median(table.totals)
    logs = np.log(table.values / table.totals + half_read)
    logs -= logs.mean(axis=0)
    logs = np.ma.masked_invalid(np.vstack([logs, *(part.values for part in variables)]))
    logs = (logs - logs.mean(axis=1, keepdims=True)).filled(0)
    rest, threshold = level - level.mean(), -ndtri(0.005 / len(logs)) / np.sqrt(len(level))
    for _ in range(len(level) // MIN_SAMPLES):
        logs /= np.linalg.norm(logs, axis=1, keepdims=True).clip(1e-6)
        closest = logs[np.abs(logs @ rest).argmax()].copy()
        if abs(closest @ rest) <= threshold * np.linalg.norm(rest):
            break
        rest = rest - closest * (closest @ rest)
        logs -= np.outer(logs @ closest, closest)
    return rest
