"""MENA-style thresholding of Spearman's correlation by random matrix theory (Deng et al. 2012).

A dense, noisy matrix has eigenvalues that repel each other (Wigner's law). Once a threshold has cut
it into modules, their spacings are exponential (Poisson's law). The numbers are RMTGeneNet's.
"""

import numpy as np
import scipy.interpolate
import scipy.special

from q2_micronet.baselines.spearman import ranks
from q2_micronet.core.correlation import correlate
from q2_micronet.core.edges import Edges
from q2_micronet.core.runtime import Workers, blocks, progress
from q2_micronet.core.study.table import PreparedTable

_THRESHOLDS = np.arange(99, 29, -1) / 100
_THRESHOLDS_A_BATCH = 4
_SIGNIFICANCE = 0.001
_DECISIVE = 2.0  # the scan ends once chi-squared is this many times its critical value
_SAME_EIGENVALUE = 1e-6
_EIGENVALUES_A_KNOT = 10
_FEWEST_EIGENVALUES = 20
_FULL_TEST_EIGENVALUES = 100
_FULL_TEST_BINS = 60
_SPACINGS_A_COARSE_BIN = 5
_WIDEST_SPACING = 3.0


def estimate(table: PreparedTable, rng: np.random.Generator, pool: Workers) -> Edges:
    """Score every pair by its absolute correlation, and select those at or above the threshold."""
    correlation = correlate(ranks(table))
    threshold = find_threshold(np.abs(correlation), pool)
    source, target = np.triu_indices(len(correlation), 1)
    weight = correlation[source, target]
    if threshold is None:
        note = (
            f"No threshold from {_THRESHOLDS[0]:.2f} down to {_THRESHOLDS[-1]:.2f} left at least "
            f"{_FEWEST_EIGENVALUES} distinct eigenvalues with Poisson spacings, so no edge is selected. "
            "MENA needs many strongly correlated features."
        )
    else:
        note = f"Random matrix theory set the threshold at an absolute correlation of {threshold:.2f}."
    score = np.abs(weight)
    return Edges(source, target, weight, score, score >= (threshold or np.inf), notes=(note,))


def find_threshold(similarity: np.ndarray, pool: Workers) -> float | None:
    """Scan downwards, and return the last threshold at which the spacings are Poisson's."""

    def misfit_at(threshold: float) -> float:
        kept = similarity >= threshold
        linked = np.ix_(*[kept.sum(axis=1) > 1] * 2)
        return poisson_misfit(np.linalg.eigvalsh(similarity[linked] * kept[linked]))

    found = None
    batches = blocks(len(_THRESHOLDS), _THRESHOLDS_A_BATCH)
    for batch in progress(batches, len(batches), "MENA batch of thresholds"):
        for threshold, misfit in zip(
            _THRESHOLDS[batch], pool.map(misfit_at, _THRESHOLDS[batch]), strict=True
        ):
            if misfit < 1:
                found = float(threshold)
            elif found and misfit > _DECISIVE:
                return found
    return found


def poisson_misfit(eigenvalues: np.ndarray) -> float:
    """Return the spacings' chi-squared over its critical value; NaN if they are too few to test."""
    distinct = eigenvalues[np.diff(eigenvalues, prepend=-np.inf) > _SAME_EIGENVALUE]
    n = len(distinct)
    if n < _FEWEST_EIGENVALUES:
        return np.nan
    # Unfolding by a smooth fit to the cumulative count makes the mean spacing 1 everywhere.
    knots = np.linspace(0, n - 1, n // _EIGENVALUES_A_KNOT + 1).round().astype(int)
    spacings = np.diff(scipy.interpolate.PchipInterpolator(distinct[knots], knots)(distinct))
    bins = _FULL_TEST_BINS if n >= _FULL_TEST_EIGENVALUES else n // _SPACINGS_A_COARSE_BIN
    observed, bounds = np.histogram(spacings, bins, (0, _WIDEST_SPACING))
    expected = len(spacings) * -np.diff(np.exp(-bounds))
    return np.sum((observed - expected) ** 2 / expected) / scipy.special.chdtri(bins, _SIGNIFICANCE)
