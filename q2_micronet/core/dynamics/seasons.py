"""Finds the seasons that features share: of two that peak in turn, neither drives the other."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from q2_micronet.core.dynamics import constants as const
from q2_micronet.core.ordering import evenly
from q2_micronet.core.study.design import orthonormal

_FEATURES_SAMPLED, _MOST_FREQUENCIES = 128, 2_000
# Frequencies lie this many to a cycle over the whole study, and then so many are tried around the best.
_OVERSAMPLING, _FINER = 6, 31


def find_seasons(surprises: np.ndarray, times: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Return the frequencies, in cycles a lag, that `surprises` (pairs, features) hold beside `known`."""
    n, left = len(times), surprises[:, evenly(surprises.shape[1], _FEATURES_SAMPLED)]
    grid = np.linspace(0, 0.5, min(int(_OVERSAMPLING * max(np.ptp(times), 1) / 2), _MOST_FREQUENCIES) + 1)[1:]
    waves, found = wave_terms(times, grid), np.empty(0)
    while 2 * len(found) < min(n // const.VISITS_A_TERM, const.MOST_TERMS):
        basis = orthonormal(np.column_stack([np.ones(n), known, wave_terms(times, found)])).astype(np.float32)
        left = left - basis @ (basis.T @ left)
        power = _power(left, waves)
        nearby = uniform_filter1d(np.log(power + 1e-3), 2 * const.NEARBY_CYCLES * _OVERSAMPLING, axis=0)
        power /= np.maximum(np.exp(nearby + np.euler_gamma), 1)
        moved = np.exp(np.minimum(power / (1 + 1 / const.SEASON_EFFECT), 50)) / (1 + const.SEASON_EFFECT)
        # No one feature can pay the price of the search, which is that of `regress`.
        price = np.log(len(grid)) + 2
        evidence = np.minimum(np.log1p(const.SEASON_SHARE * (moved - 1)), price).sum(axis=1)
        if evidence.max() < 2 * price:
            break
        near = grid[evidence.argmax()] + grid[0] * np.linspace(-0.9, 0.9, _FINER)
        found = np.append(found, near[_power(left, wave_terms(times, near)).sum(axis=1).argmax()])
    return found


def wave_terms(times: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """Return the sines and then the cosines, about the middle time, where they are nearly uncorrelated."""
    angles = (2 * np.pi * np.outer(times - times.mean(), frequencies)).astype(np.float32)
    return np.hstack([np.sin(angles), np.cos(angles)])


def _power(values: np.ndarray, waves: np.ndarray) -> np.ndarray:
    """Return the periodogram (frequencies, features), which is 1 on average for white noise."""
    return ((waves.T @ values) ** 2).reshape(2, -1, values.shape[1]).sum(axis=0) / np.sum(
        values**2, axis=0
    ).clip(1e-6)
