"""Finds the trends and seasons that features share: of two that peak in turn, neither drives the other."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from q2_micronet.core.dynamics import constants as const
from q2_micronet.core.study.design import orthonormal

_FEATURES_SAMPLED = 128
_MOST_FREQUENCIES = 2_000
# Frequencies lie this many to a cycle over the whole study, so the slowest wave is a trend.
_OVERSAMPLING = 6
# A long series needs a season's period exactly, so this many are tried around the best.
_FINER = 31


def find_waves(surprises: np.ndarray, times: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Return the frequencies, in cycles a lag, that `surprises` (pairs, features) hold beside `known`."""
    n, span = len(times), max(np.ptp(times), 1)
    frequencies = np.linspace(0, 0.5, min(int(_OVERSAMPLING * span / 2), _MOST_FREQUENCIES) + 1)[1:]
    waves = wave_terms(times, frequencies).astype(np.float32)
    left = surprises[:, :: -(-surprises.shape[1] // _FEATURES_SAMPLED)]
    cross, squares = waves.T @ left, np.einsum("ij,ij->j", left, left)
    lengths = np.einsum("if,if->f", waves, waves)
    found: list[float] = []
    basis = new = orthonormal(np.column_stack([np.ones(n), known])).astype(np.float32)
    while len(found) < min(n // const.PAIRS_A_WAVE, const.MOST_WAVES):
        of_waves, of_features = waves.T @ new, new.T @ left
        cross -= of_waves @ of_features
        lengths, squares = lengths - (of_waves**2).sum(axis=1), squares - (of_features**2).sum(axis=0)
        chi_square = n * cross**2 / np.outer(np.maximum(lengths, 1e-3 * n), np.maximum(squares, 1e-6))
        evidence = _evidence(chi_square.reshape(2, len(frequencies), -1).sum(axis=0))
        if evidence.max() < np.log(len(frequencies)) + const.LEAST_WAVE_EVIDENCE:
            break
        near = frequencies[evidence.argmax()] + frequencies[0] * np.linspace(-0.9, 0.9, _FINER)
        found.append(near[_explained(left, wave_terms(times, near), basis).argmax()])
        wave = wave_terms(times, np.array(found[-1:]))
        vectors, sizes, _ = np.linalg.svd(wave - basis @ (basis.T @ wave), full_matrices=False)
        new = vectors[:, sizes > 1e-3].astype(np.float32)
        basis = np.hstack([basis, new])
    return np.array(found)


def wave_terms(times: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """Return the sines and then the cosines, about the middle time, where they are nearly uncorrelated."""
    angles = (2 * np.pi * np.outer(times - times.mean(), frequencies)).astype(np.float32)
    return np.hstack([np.sin(angles), np.cos(angles)])


def _explained(values: np.ndarray, waves: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Return the sum of squares of `values` that each sine with its cosine explains beside `basis`."""
    waves = waves - basis @ (basis.T @ waves)
    squares = ((waves.T @ values) ** 2).sum(axis=1) / (waves**2).sum(axis=0).clip(1e-3 * len(waves))
    return squares.reshape(2, -1).sum(axis=0)


def _evidence(chi_square: np.ndarray) -> np.ndarray:
    """Return each wave's log Bayes factor, from the chi-squares (waves, features) on 2 degrees of freedom."""
    nearby = uniform_filter1d(np.log(chi_square / 2 + 1e-3), 2 * const.NEARBY_CYCLES * _OVERSAMPLING, axis=0)
    chi_square = chi_square / np.maximum(np.exp(nearby + np.euler_gamma), 1)
    moved = np.exp(np.minimum(chi_square / 2 / (1 + 1 / const.WAVE_EFFECT), 50)) / (1 + const.WAVE_EFFECT)
    each = np.log1p(const.WAVE_SHARE * (moved - 1))
    return np.minimum(each, const.MOST_OF_ONE_FEATURE).sum(axis=1)
