"""Puts a study's samples in order: by subject, then by time."""

from dataclasses import dataclass

import numpy as np

from q2_micronet.core.dynamics import constants as const
from q2_micronet.core.study.design import Design
from q2_micronet.errors import InputError


@dataclass(frozen=True)
class Visits:
    """A visit is all the samples of one subject at one time, or nearly."""

    order: np.ndarray  # (samples,), visit after visit
    starts: np.ndarray  # (visits,), into `order`
    times: np.ndarray  # (visits,), in lags
    gaps: np.ndarray  # (visits,), the lags since the subject's last visit; infinite at the first
    lag: float  # the usual gap, in the units of the time column

    def pooled(self, values: np.ndarray) -> np.ndarray:
        """Return the mean of `values` (features, samples) at each visit, as (visits, features)."""
        sizes = np.diff(self.starts, append=len(self.order)).astype(values.dtype)
        return np.add.reduceat(values.T[self.order], self.starts) / sizes[:, None]

    def centred(self, values: np.ndarray) -> np.ndarray:
        """Return `values` (visits, features) less each subject's mean."""
        firsts = np.flatnonzero(np.isinf(self.gaps))
        sizes = np.diff(firsts, append=len(values))
        means = np.add.reduceat(values, firsts) / sizes[:, None].astype(values.dtype)
        return values - np.repeat(means, sizes, axis=0)

    def changes(self, values: np.ndarray) -> np.ndarray:
        """Say which rows of `values` (features, samples) have two different values within some subject."""
        ordered, firsts = values.take(self.order, axis=1), self.starts[np.isinf(self.gaps)]
        return (np.fmax.reduceat(ordered, firsts, axis=1) > np.fmin.reduceat(ordered, firsts, axis=1)).any(
            axis=1
        )

    def lengths(self) -> np.ndarray:
        """Return, for each visit, how many its subject has."""
        subjects = np.cumsum(np.isinf(self.gaps))
        return np.bincount(subjects)[subjects]

    def later(self) -> np.ndarray:
        """Return the visits that make a pair with the one before."""
        return np.flatnonzero((self.gaps <= const.LONGEST_GAP) & (self.lengths() >= const.MIN_VISITS))


def read_visits(design: Design) -> Visits:
    """Return the visits, if enough of them follow one another."""
    n = len(design.covariates)
    # A design has no times if every sample is of a subject of its own.
    times = np.zeros(n) if design.times is None else design.times
    subjects = np.zeros(n) if design.subjects is None else design.subjects
    order = np.lexsort((times, subjects))
    gaps = np.append(np.inf, np.where(np.diff(subjects[order]) == 0, np.diff(times[order]), np.inf))
    between = gaps[np.isfinite(gaps) & (gaps > 0)]
    lag = (
        float(np.median(between[between >= const.SHORTEST_GAP * np.quantile(between, 0.75)]))
        if len(between)
        else 1.0
    )
    starts = np.flatnonzero(gaps >= const.SHORTEST_GAP * lag)
    visits = Visits(order, starts, (times[order[starts]] - times.min()) / lag, gaps[starts] / lag, lag)
    if (pairs := len(visits.later())) < const.MIN_PAIRS:
        unnamed = design.subjects is None and design.times is not None and len(starts) < n
        raise InputError(
            f"The {n:,} samples make {pairs:,} pair(s) of consecutive time points within a subject, and the "
            f"minimum is {const.MIN_PAIRS}. Samples of one subject and time count once. A subject with under "
            f"{const.MIN_VISITS} time points makes no pair, nor does a gap of over {const.LONGEST_GAP} "
            "times the usual one."
            + " If the samples are of several subjects, give `subject_column`."
            * unnamed
        )
    return visits
