"""Finds samples that are not independent, and counts them for what they are worth.

One mechanism serves subjects, series and replicates. Two samples that are alike across the taxa are
rotated into their sum and their difference, and so on among the results, until none are alike: Jacobi's
method for the eigenvectors of the samples' covariance, with only the rotations that the data support.
Declared subjects and times give the first rotations.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy.sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import ndtr, ndtri, softmax

from q2_micronet.core import constants as const
from q2_micronet.core.discretize.scores import standardize
from q2_micronet.core.discretize.spectrum import leading_components
from q2_micronet.core.runtime import Workers, blocks, kernel
from q2_micronet.core.study.design import Design, orthonormal

_MOST_PASSES = 24
_POWERS = np.linspace(0, 2, 11)
_LEAST_WEIGHT = 0.02
_LEAST_TAXA = 20


@dataclass(frozen=True)
class Dependence:
    """Orthonormal combinations of the samples that are uncorrelated."""

    rotation: scipy.sparse.csr_matrix  # (components, samples), float32
    groups: np.ndarray  # (samples,), 0, 1, ...; the samples that surely go together

    def components(self, scores: np.ndarray) -> np.ndarray:
        """Return `scores` (features, samples) as (features, components)."""
        return (self.rotation @ scores.T).T

    def spectrum(self, scores: np.ndarray) -> np.ndarray:
        """Return each component's variance over the standardized `scores`, steadied by those of its kind."""
        squares = self.components(scores) ** 2
        logs = np.log(squares.mean(axis=0, dtype=float) + 1e-3)
        noise = np.maximum(squares.var(axis=0) / np.exp(2 * logs), 2) / len(scores)
        width = 1 / np.asarray(self.rotation.power(4).sum(axis=1)).ravel()
        is_sum = np.asarray(self.rotation.sum(axis=1)).ravel() ** 2 > width / 2
        kinds = pd.factorize(2 * np.rint(2 * np.log2(width)) + is_sum)[0]
        count = np.bincount(kinds)
        centre = np.log(np.bincount(kinds, np.exp(logs)) / count)[kinds]
        spread = np.maximum(np.bincount(kinds, (logs - centre) ** 2 - 1.5 * noise) / count, 0)[kinds]
        spread[width < 1.001] = 0
        return np.exp(centre + spread / (spread + noise) * (logs - centre))

    def variances(self, components: np.ndarray, spectrum: np.ndarray) -> np.ndarray:
        """Return each feature's variance in each component, with a mean of 1.

        It is a power of the `spectrum`, since some taxa keep to their subjects more than others.
        """
        shapes = (spectrum ** _POWERS[:, None]).astype(np.float32)
        misfit = np.log(components**2 @ (1 / shapes.T) + 1e-12) + np.log(shapes).mean(axis=1)
        evidence = -len(spectrum) / 4 * misfit - ((_POWERS - 1) / const.POWER_SPREAD) ** 2 / 2
        return softmax(evidence, axis=1).astype(np.float32) @ (shapes / shapes.mean(axis=1, keepdims=True))


class Whitener:
    """Makes the samples uncorrelated, without amplifying what is only counting noise."""

    def __init__(self, dependence: Dependence, pilot: np.ndarray, noise: float, design: Design) -> None:
        """`pilot` holds standardized scores, of whose variance the share `noise` is counting noise."""
        self.dependence, self._spectrum = dependence, dependence.spectrum(pilot)
        self.weights = np.maximum(
            1 - np.minimum(const.TECHNICAL_NOISE * noise, 0.6) ** 2 / self._spectrum**2, _LEAST_WEIGHT
        ).astype(np.float32)
        self.efficiency = float(self.weights.mean() ** 2 / np.mean(self.weights**2))
        self.redundancy = float(np.mean(self._spectrum**2) / self._spectrum.mean() ** 2 - 1)
        filtered = dependence.components(design.basis().T) * np.sqrt(self.weights / self._spectrum)
        self._basis = orthonormal(filtered.T).astype(np.float32)

    def whiten(self, scores: np.ndarray) -> np.ndarray:
        """Return scores of the same variance that are still clear of the covariates."""
        components = self.dependence.components(scores)
        white = components * np.sqrt(self.weights / self.dependence.variances(components, self._spectrum))
        white -= white @ self._basis @ self._basis.T
        white *= (np.linalg.norm(scores, axis=1) / (np.linalg.norm(white, axis=1) + 1e-12))[:, None]
        return (self.dependence.rotation.T @ white.T).T

    def overlap(self, scores: np.ndarray) -> np.ndarray:
        """Return the matrix of `Scores.overlaps` for standardized `scores` that are not whitened."""
        spectrum = self.dependence.spectrum(scores[:: -(-len(scores) // 1024)])
        variances = self.dependence.variances(self.dependence.components(scores), spectrum)
        return variances / np.float32(np.sqrt(len(spectrum)))


def find_dependence(pilot: np.ndarray, design: Design, search: bool, pool: Workers) -> Dependence | None:
    """Return the dependence that `design` declares and, with `search`, that the `pilot` scores show."""
    n = pilot.shape[1]
    rotation, links = _declared(design, n)
    if search and len(pilot) >= _LEAST_TAXA:
        profiles = rotation @ _without_broad_components(pilot).T
        least = 0.0
        for turn in range(_MOST_PASSES):
            first, second, z, r = _alike(profiles, pool)
            if turn == 0 and not links and 2 * np.sum(r**2) < const.WIDESPREAD * n:
                least = const.NEAR_COPY
            first, second, z = (values[np.abs(r) > least] for values in (first, second, z))
            if not len(first):
                break
            a, b = profiles[first], profiles[second]
            angle = np.arctan2(2 * (a * b).sum(axis=1), (a * a - b * b).sum(axis=1)) / 2
            # Two sums that are alike beyond all chance join their groups; each is named by one sample.
            sums = np.asarray(rotation.sum(axis=1)).ravel()
            sure = z * np.sign(sums[first] * sums[second]) > -ndtri(2 / n**2)
            sure &= np.minimum(np.abs(sums[first]), np.abs(sums[second])) > 0.9
            links.append([first[sure], second[sure]])
            step = _rotations(n, first, second, angle)
            rotation, profiles = step @ rotation, step @ profiles
    if rotation.nnz == n:
        return None
    ends = np.hstack(links)
    graph = scipy.sparse.coo_matrix((np.ones(ends.shape[1]), ends), shape=(n, n))
    return Dependence(rotation, connected_components(graph, directed=False)[1])


def _declared(design: Design, n: int) -> tuple[scipy.sparse.csr_matrix, list]:
    """Return Haar's wavelets over each subject's samples, in the order of time, and the pairs joined."""
    rotation = scipy.sparse.identity(n, dtype=np.float32, format="csr")
    links: list = []
    if design.subjects is None and design.times is None:
        return rotation, links
    subjects = np.zeros(n, dtype=int) if design.subjects is None else design.subjects
    sums, sizes = np.lexsort((np.zeros(n) if design.times is None else design.times, subjects)), np.ones(n)
    while True:
        codes = subjects[sums]
        place = np.arange(len(sums)) - np.searchsorted(codes, codes)
        even = np.flatnonzero((place[:-1] % 2 == 0) & (codes[:-1] == codes[1:]))
        if not len(even):
            return rotation, links
        first, second = sums[even], sums[even + 1]
        rotation = _rotations(n, first, second, np.arctan(np.sqrt(sizes[second] / sizes[first]))) @ rotation
        sizes[first] += sizes[second]
        sums = np.delete(sums, even + 1)
        links.append([first, second])


def _rotations(n: int, first: np.ndarray, second: np.ndarray, angle: np.ndarray) -> scipy.sparse.csr_matrix:
    diagonal = np.ones(n)
    diagonal[first] = diagonal[second] = np.cos(angle)
    rows, columns = np.r_[np.arange(n), first, second], np.r_[np.arange(n), second, first]
    entries = np.r_[diagonal, np.sin(angle), -np.sin(angle)].astype(np.float32)
    return scipy.sparse.csr_matrix((entries, (rows, columns)), shape=(n, n))


def _without_broad_components(pilot: np.ndarray) -> np.ndarray:
    """Flatten the strongest components: samples that share only a batch, or a hub, are not dependent."""
    clipped = pilot.clip(-2.5, 2.5)
    clipped = standardize(clipped - clipped.mean(axis=1, keepdims=True))[0]
    variances, vectors = leading_components(clipped, min(const.BROAD_COMPONENTS, min(pilot.shape) // 8) + 1)
    return clipped - (vectors * (1 - np.sqrt(variances[-1] / variances))) @ (vectors.T @ clipped)


def _alike(profiles: np.ndarray, pool: Workers) -> tuple[np.ndarray, ...]:
    """Return disjoint pairs of rows that correlate beyond chance, with the z and the correlation of each."""
    n = len(profiles)
    unit = profiles / (np.linalg.norm(profiles, axis=1, keepdims=True) + np.float32(1e-6))
    some = unit[:: -(-n // 200)]
    chance = np.arctanh((some @ some.T)[np.triu_indices(len(some), 1)].clip(-0.999, 0.999))
    spread = max(np.sqrt(np.mean(chance[chance < 0] ** 2)), 1 / np.sqrt(profiles.shape[1] - 3))
    pairs = n * (n - 1) / 2
    least = np.tanh(-ndtri(min(const.FALSE_ROTATIONS * 3 * n / pairs, 0.02) / 2) * spread)

    def strong(rows: slice) -> tuple[np.ndarray, ...]:
        correlation = unit[rows] @ unit[: rows.stop].T
        first, second = np.nonzero(np.abs(correlation) > least)
        keep = second < first + rows.start
        return first[keep] + rows.start, second[keep], correlation[first[keep], second[keep]]

    first, second, r = map(np.concatenate, zip(*pool.map(strong, blocks(n, 256)), strict=True))
    order = np.argsort(-np.abs(r), kind="stable")
    z = np.arctanh(r[order].clip(-0.9999, 0.9999)) / spread
    passing = np.flatnonzero(2 * ndtr(-np.abs(z)) * pairs <= const.FALSE_ROTATIONS * np.arange(len(z)) + 0.01)
    order = order[: passing.max(initial=-1) + 1]
    matched = _match(first[order], second[order], np.zeros(n, dtype=np.bool_))
    return first[order[matched]], second[order[matched]], z[: len(order)][matched], r[order[matched]]


@kernel
def _match(first: np.ndarray, second: np.ndarray, taken: np.ndarray) -> np.ndarray:
    """Return which pairs remain if each, in turn, is kept unless one of its ends is taken."""
    matched = np.zeros(len(first), dtype=np.bool_)
    for pair in range(len(first)):
        if not (taken[first[pair]] or taken[second[pair]]):
            matched[pair] = taken[first[pair]] = taken[second[pair]] = True
    return matched
