"""Puts a study's samples in order: by subject, then by time."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d
from scipy.stats import rankdata

from q2_micronet.core.dynamics import constants as const
from q2_micronet.core.study.design import Design, orthonormal
from q2_micronet.errors import InputError


@dataclass(frozen=True)
class Visits:
    """A visit is all the samples of one subject at one time, or nearly."""

    order: np.ndarray  # (samples,), visit after visit
    starts: np.ndarray  # (visits,), into `order`
    times: np.ndarray  # (visits,), in lags
    gaps: np.ndarray  # (visits,), the lags since the subject's last visit; infinite at the first
    lag: float  # the lower quartile of the gaps, in the units of the time column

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

    def later(self) -> np.ndarray:
        """Return the visits that make a pair with the one before. A subject's first gives only its level."""
        return np.flatnonzero((self.gaps <= const.LONGEST_GAP) & np.isfinite(np.roll(self.gaps, 1)))

    def course(self) -> np.ndarray:
        """Return an orthonormal basis (visits, terms) of smooth changes with time, within subjects.

        Where many subjects keep one schedule, it gives each time point a mean of its own. Few subjects
        get few terms, which would otherwise follow their own dynamics.
        """
        ranks = (rankdata(self.times) - 0.5) / len(self.times)
        most = min(const.MOST_TERMS, len(set(ranks)) - 1, np.isinf(self.gaps).sum())
        count = np.clip(len(ranks) // const.VISITS_A_TERM, 1, most)
        return orthonormal(self.centred(np.cos(np.pi * np.outer(ranks, np.arange(1, count + 1)))))

    def folds(self) -> list[np.ndarray]:
        """Return parts of the pairs to hold out: whole subjects or, if there is only one, stretches."""
        subjects = np.unique(np.cumsum(np.isinf(self.gaps))[self.later()], return_inverse=True)[1]
        stretches = np.arange(len(subjects)) * const.FOLDS // len(subjects)
        parts = subjects % const.FOLDS if subjects.any() else stretches
        return [np.flatnonzero(parts == part) for part in np.unique(parts)]


def read_visits(design: Design) -> Visits:
    """Return the visits, if enough of them follow one another."""
    n = len(design.covariates)
    # A design has no times if every sample is of a subject of its own.
    times = np.zeros(n) if design.times is None else design.times
    subjects = np.zeros(n) if design.subjects is None else design.subjects
    order = np.lexsort((times, subjects))
    gaps = np.append(np.inf, np.where(np.diff(subjects[order]) == 0, np.diff(times[order]), np.inf))
    between = gaps[np.isfinite(gaps) & (gaps > 0)]
    between = between if len(between) else np.ones(1)
    # Up to three samples in quick succession are replicates. A longer run is a schedule of its own.
    lag = _short(between[between >= const.SHORTEST_GAP * _short(maximum_filter1d(between, 3))])
    starts = np.flatnonzero(gaps >= const.SHORTEST_GAP * lag)
    visits = Visits(order, starts, (times[order[starts]] - times.min()) / lag, gaps[starts] / lag, lag)
    if (pairs := len(visits.later())) < const.MIN_PAIRS:
        unnamed = design.subjects is None and design.times is not None and len(starts) < n
        advice = "With two visits a subject, run `infer` or `relate` with `subject_column`."
        advice = "If the samples are of several subjects, give `subject_column`." if unnamed else advice
        raise InputError(
            f"The {n:,} samples make {pairs:,} pair(s) of consecutive time points within a subject, and the "
            f"minimum is {const.MIN_PAIRS}. Samples of one subject and time count once. A subject's first "
            f"only gives its level, and a gap of over {const.LONGEST_GAP} lags makes no pair. {advice}"
        )
    return visits


def _short(gaps: np.ndarray) -> float:
    return float(np.quantile(gaps, 0.25, method="lower"))
