"""Counts dependent samples for what they are worth."""

import numpy as np
from scipy.special import softmax

from q2_micronet.core import constants as const
from q2_micronet.core.discretize.dependence import Dependence
from q2_micronet.core.study.design import Design, orthonormal

_POWERS = np.linspace(0, 2, 11)


class Whitener:
    """Makes the samples uncorrelated, without amplifying what is only counting noise.

    Technical replicates differ by nothing else, and so come out pooled.
    """

    def __init__(self, dependence: Dependence, pilot: np.ndarray, noise: float, design: Design) -> None:
        """`pilot` holds standardized scores, of whose variance the share `noise` is counting noise."""
        self.dependence = dependence
        self._spectrum, of_kind = _spectrum(dependence, dependence.components(pilot))
        # Shallow replicates differ more than deep ones, and no less by noise alone: so the kind decides.
        empty = min(const.TECHNICAL_NOISE * noise, 0.6) / of_kind
        self._weights = np.maximum(1 - empty**2, 0.02).astype(np.float32)
        # How much of the samples' worth the weights leave, and how much noisier they were before whitening.
        self.efficiency = float(self._weights.mean() ** 2 / np.mean(self._weights**2))
        self.redundancy = float(np.mean(self._spectrum**2) / self._spectrum.mean() ** 2 - 1)
        filtered = dependence.components(design.basis().T) * np.sqrt(self._weights / self._spectrum)
        self._basis = orthonormal(filtered.T).astype(np.float32)

    def whiten(self, scores: np.ndarray) -> np.ndarray:
        """Return scores of the same variance that are still clear of the covariates."""
        components = self.dependence.components(scores)
        white = components * np.sqrt(self._weights / _variances(components, self._spectrum))
        white -= np.dot(white @ self._basis, self._basis.T)
        white *= (np.linalg.norm(scores, axis=1) / (np.linalg.norm(white, axis=1) + 1e-12))[:, None]
        return np.ascontiguousarray(self.dependence.samples(white))

    def overlap(self, scores: np.ndarray) -> np.ndarray:
        """Return the matrix of `Scores.overlaps` for standardized `scores` that are not whitened.

        Every row is a mix of the same few shapes, so the matrix needs only that many columns.
        """
        components = self.dependence.components(scores)
        spectrum = _spectrum(self.dependence, components[:: -(-len(scores) // 1024)])[0]
        shapes = _shapes(spectrum) / np.sqrt(len(spectrum))
        return (_powers(components, spectrum) @ np.linalg.qr(shapes.T)[1].T).astype(np.float32)


def _spectrum(dependence: Dependence, components: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each component's variance, steadied by the mean of its width and kind, and that mean."""
    squares, widths = components**2, dependence.widths
    logs = np.log(squares.mean(axis=0, dtype=float) + 1e-3)
    noise = np.maximum(squares.var(axis=0) / np.exp(2 * logs), 2) / len(squares)
    kinds = np.unique(
        2 * np.rint(2 * np.log2(widths)) + (dependence.sums**2 > widths / 2), return_inverse=True
    )[1]
    count = np.bincount(kinds)
    centre = np.log(np.bincount(kinds, np.exp(logs)) / count)[kinds]
    spread = np.maximum(np.bincount(kinds, (logs - centre) ** 2 - 1.5 * noise) / count, 0)[kinds]
    spread[widths < 1.001] = 0  # a lone sample that varies little is shallow, and must not be scaled up
    return np.exp(centre + spread / (spread + noise) * (logs - centre)), np.exp(centre)


def _variances(components: np.ndarray, spectrum: np.ndarray) -> np.ndarray:
    """Return each feature's variance in each component, with a mean of 1."""
    return _powers(components, spectrum) @ _shapes(spectrum)


def _shapes(spectrum: np.ndarray) -> np.ndarray:
    """Return powers of the spectrum: some taxa keep to their subjects more than others."""
    shapes = spectrum.astype(np.float32) ** _POWERS[:, None].astype(np.float32)
    return shapes / shapes.mean(axis=1, keepdims=True)


def _powers(components: np.ndarray, spectrum: np.ndarray) -> np.ndarray:
    """Return each feature's posterior over the `_shapes`."""
    shapes = _shapes(spectrum)
    misfit = np.log(components**2 @ (1 / shapes.T) + 1e-12) + np.log(shapes).mean(axis=1)
    evidence = -len(spectrum) / 4 * misfit - ((_POWERS - 1) / const.POWER_SPREAD) ** 2 / 2
    return softmax(evidence, axis=1).astype(np.float32)
