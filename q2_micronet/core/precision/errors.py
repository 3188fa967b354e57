"""The one standard error of a pair's correlation."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse

from q2_micronet.core import constants as const
from q2_micronet.core.discretize.composition import Directions
from q2_micronet.core.ordering import evenly
from q2_micronet.core.runtime import blocks
from q2_micronet.core.structure import Structure
from q2_micronet.core.study.design import orthonormal


@dataclass(frozen=True)
class Errors:
    """The variance of a pair's correlation, if its two features are unrelated, is a product of two factors.

    Each is the product of the pair's two rows in a matrix. To that come the features' own `extra` variances.
    """

    spectrum: np.ndarray  # (features, any): one over the samples, as far as these are independent
    overlap: np.ndarray  # (features, any): above 1 for features that vary in the same samples
    skew: np.ndarray  # (features,), which makes the tails of chance correlations heavy
    extra: np.ndarray  # (features,), from the missing directions
    samples: float  # the independent samples that a typical pair's correlation is worth

    def varying(self) -> np.ndarray:
        """Say which features have any scores."""
        return self.spectrum.any(axis=1)

    def of_pairs(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return the variances of some pairs."""
        products = np.empty((2, len(first)), dtype=np.float32)
        for some in blocks(len(first), 4096):
            for out, part in zip(products, (self.spectrum, self.overlap), strict=True):
                out[some] = np.einsum("ej,ej->e", part[first[some]], part[second[some]])
        return self._combine(products, self.extra[first] + self.extra[second])

    def of_block(self, rows: slice, columns: slice) -> np.ndarray:
        """Return the variances of all pairs of `rows` and `columns`."""
        products = (np.dot(part[rows], part[columns].T) for part in (self.spectrum, self.overlap))
        return self._combine(products, self.extra[rows, None] + self.extra[columns])

    def widened(self, factor: float) -> "Errors":
        """Return the errors with the sampling variance `factor` times as large."""
        return replace(self, spectrum=self.spectrum * np.float32(factor**0.5), samples=self.samples / factor)

    def _combine(self, products: Iterable[np.ndarray], extra: np.ndarray) -> np.ndarray:
        spectrum, overlap = products
        return np.maximum(spectrum, np.float32(0.1 / self.samples)) * np.maximum(overlap, 1) + extra / 2


def measure_errors(scores: np.ndarray, freedom: float, structure: Structure, known: np.ndarray) -> Errors:
    """Return the errors of the correlations of standardized `scores`.

    This is a sandwich estimate, the mean product of two features' squares, made steady by keeping of each
    pair only what follows some `known` terms (samples, any), the first of which is constant. The rest
    counts by its mean over the pairs.
    """
    p, n = scores.shape
    squares = scores**2
    basis = orthonormal(known)
    overlap = squares @ (basis / np.sqrt(n)).astype(np.float32)
    spectrum = structure.spectrum(scores) / np.float32(np.sqrt(freedom))
    skew = np.einsum("ji,ji->j", squares, scores).astype(float) / n
    errors = Errors(spectrum, overlap, skew, np.zeros(p, dtype=np.float32), freedom)

    some = np.flatnonzero(errors.varying())
    some = some[evenly(len(some), const.PILOT_FEATURES // 4)]
    if len(some) < 2:
        return errors
    pairs = np.triu_indices(len(some), 1)
    squared, sandwich, kept, dependence = (
        (part[some] @ part[some].T)[pairs] for part in (scores, squares, overlap, spectrum)
    )
    squared = (squared / n) ** 2
    left = np.mean((sandwich / n - squared) / (1 + squared) / kept.clip(1))
    return replace(errors, samples=float(1 / np.mean(dependence * kept.clip(1)))).widened(max(left, 1))


def with_directions(errors: Errors, correlation: np.ndarray, directions: Directions) -> Errors:
    """Add the variance that the missing directions leave, however many samples there are.

    It matters where the features are few and strongly related.
    """
    some = evenly(len(correlation), const.PILOT_FEATURES // 4)
    pilot = correlation[some, some]
    related = max(float(pilot[np.triu_indices(len(pilot), 1)].var()) - 1 / errors.samples, 0.0)
    touched = np.abs(directions.basis) > 1e-12
    share = touched @ (directions.removed / touched.sum(axis=0))
    extra = const.DIRECTION_ERROR**2 * related * share + (const.LEAST_DIRECTION_ERROR * share) ** 2
    # Where loads keep a direction, their error raises all of the table's correlations, as the median shows.
    for rows in touched[:, directions.removed == 0].T:
        own = np.flatnonzero(rows)[evenly(rows.sum(), const.PILOT_FEATURES // 4)]
        extra += rows * max(np.median(correlation[np.ix_(own, own)][np.triu_indices(len(own), 1)]), 0) ** 2
    return replace(errors, extra=extra.astype(np.float32))


def null_spread(correlation: np.ndarray, coefficients: scipy.sparse.csr_matrix, errors: Errors) -> float:
    """Return how many times wider than their `errors` most pairs' residual correlations spread, or 1.

    This is Efron's empirical null. It counts whatever the samples share that was not found.
    """
    some = np.flatnonzero(errors.varying())
    some = some[evenly(len(some), const.PILOT_FEATURES // 2)]
    if len(some) <= const.FEW_TAXA:
        return 1.0
    residuals = (scipy.sparse.identity(len(correlation), format="csr") - coefficients)[some].astype(
        np.float32
    )
    left = residuals @ (residuals @ correlation).T
    first, second = np.triu_indices(len(some), 1)
    squared = left[first, second] ** 2 / (left.diagonal()[first] * left.diagonal()[second])
    spread = np.median(squared / errors.of_pairs(some[first], some[second])) / 0.455  # a chi-square's median
    spread -= 3 / len(correlation)
    return float(np.clip(1 + 2 * (spread - const.NATURAL_SPREAD), 1, max(spread, 1)))
