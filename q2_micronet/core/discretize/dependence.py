"""Finds samples that are not independent.

One mechanism serves subjects, series and replicates. Two samples that are alike across the taxa are
rotated into their sum and their difference, and so on among the results, until none are alike: Jacobi's
method for the eigenvectors of the samples' covariance, with only the rotations that the data support, as
in treelets (Lee, Nadler and Wasserman 2008). Declared subjects and times give the first rotations.
"""

import numpy as np
import scipy.sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import ndtr, ndtri

from q2_micronet.core import constants as const
from q2_micronet.core.discretize.scores import standardize
from q2_micronet.core.discretize.spectrum import leading_components
from q2_micronet.core.runtime import Workers, blocks, fast_kernel, kernel
from q2_micronet.core.study.design import Design


class Dependence:
    """Rotations of `n` samples into as many components that are uncorrelated."""

    def __init__(self, n: int) -> None:
        self._pairs, self._angles = np.empty((0, 2), dtype=np.int64), np.empty(0)
        self._links = np.empty((0, 2), dtype=np.int64)
        self.sums = np.ones(n)  # of each component's weights: 0 for a contrast
        self.widths = np.ones(n)  # about how many samples each component draws on

    def __bool__(self) -> bool:
        return len(self._angles) > 0

    def rotate(self, pairs: np.ndarray, angles: np.ndarray, joined: np.ndarray) -> None:
        """Add rotations of disjoint `pairs` (k, 2). Those that are `joined` also join their groups."""
        self._pairs, self._angles = np.vstack([self._pairs, pairs]), np.append(self._angles, angles)
        self._links = np.vstack([self._links, pairs[joined]])
        cos, sin, (a, b) = np.cos(angles), np.sin(angles), self.sums[pairs.T]
        self.sums[pairs.T] = cos * a + sin * b, cos * b - sin * a
        a, b = self.widths[pairs.T]
        self.widths[pairs.T] = 1 / (cos**4 / a + sin**4 / b), 1 / (cos**4 / b + sin**4 / a)

    def groups(self) -> np.ndarray:
        """Return a number for each sample, which those that surely go together share."""
        links = scipy.sparse.coo_matrix(
            (np.ones(len(self._links)), self._links.T), shape=(len(self.sums),) * 2
        )
        return connected_components(links, directed=False)[1]

    def components(self, scores: np.ndarray) -> np.ndarray:
        """Return `scores` (features, samples) as (features, components)."""
        return _turned(scores.T.astype(np.float32, order="C"), self._pairs, self._angles).T

    def samples(self, components: np.ndarray) -> np.ndarray:
        """Undo `components`."""
        return _turned(
            components.T.astype(np.float32, order="C"), self._pairs[::-1].copy(), -self._angles[::-1]
        ).T


def find_dependence(pilot: np.ndarray, design: Design, search: bool, pool: Workers) -> Dependence:
    """Return the dependence that `design` declares and, with `search`, that the `pilot` scores show."""
    n = pilot.shape[1]
    dependence = _declared(design, n)
    if not search or len(pilot) <= const.FEW_TAXA:
        return dependence
    profiles, least = dependence.components(_without_broad_components(pilot, pool)).T, 0.0
    for _ in range(const.ROTATION_PASSES):
        pairs, z, r = _alike(profiles, pool)
        if not dependence and 2 * np.sum(r**2) < const.WIDESPREAD * n:
            least = const.NEAR_COPY
        pairs, z = pairs[np.abs(r) > least], z[np.abs(r) > least]
        if not len(pairs):
            break
        (a, b), sums = profiles[pairs.T], dependence.sums[pairs]
        angles = np.arctan2(2 * (a * b).sum(axis=1), (a * a - b * b).sum(axis=1)).astype(float) / 2
        sure = (z * np.sign(sums.prod(axis=1)) > -ndtri(2 / n**2)) & (np.abs(sums).min(axis=1) > 0.9)
        dependence.rotate(pairs, angles, sure)
        _turned(profiles, pairs, angles)
    return dependence


def _declared(design: Design, n: int) -> Dependence:
    """Return Haar's wavelets over each subject's samples, in the order of time."""
    dependence = Dependence(n)
    if design.subjects is None and design.times is None:
        return dependence
    subjects = np.zeros(n, dtype=int) if design.subjects is None else design.subjects
    sums = np.lexsort((np.zeros(n) if design.times is None else design.times, subjects))
    while True:
        codes = subjects[sums]
        place = np.arange(len(sums)) - np.searchsorted(codes, codes)
        even = np.flatnonzero((place[:-1] % 2 == 0) & (codes[:-1] == codes[1:]))
        if not len(even):
            return dependence
        pairs = np.column_stack([sums[even], sums[even + 1]])
        dependence.rotate(pairs, np.arctan2(*dependence.sums[pairs.T[::-1]]), np.ones(len(even), dtype=bool))
        sums = np.delete(sums, even + 1)


def _without_broad_components(pilot: np.ndarray, pool: Workers) -> np.ndarray:
    """Flatten the strongest components: samples that share only a batch, or a hub, are not dependent."""
    clipped = pilot.clip(-2.5, 2.5)  # nor are two that share a few rare taxa
    clipped = standardize(clipped - clipped.mean(axis=1, keepdims=True))[0]
    variances, vectors = leading_components(
        clipped, min(const.BROAD_COMPONENTS, min(pilot.shape) // 8) + 1, pool
    )
    return clipped - (vectors * (1 - np.sqrt(variances[-1] / variances))) @ (vectors.T @ clipped)


def _alike(profiles: np.ndarray, pool: Workers) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return disjoint pairs of rows that correlate beyond chance, with the z and the correlation of each."""
    n = len(profiles)
    unit = profiles / (np.linalg.norm(profiles, axis=1, keepdims=True) + np.float32(1e-6))
    some = unit[:: -(-n // 128)]
    chance = np.arctanh(np.minimum(some @ some.T, 0).clip(-0.999))  # dependence only adds positive ones
    spread = max(
        np.sqrt(np.sum(chance**2) / max(np.count_nonzero(chance), 1)), 1 / np.sqrt(profiles.shape[1] - 3)
    )
    count = n * (n - 1) / 2
    least = np.float32(np.tanh(-ndtri(min(const.FALSE_ROTATIONS * 3 * n / count, 0.02) / 2) * spread))

    def strong(rows: slice) -> tuple[np.ndarray, np.ndarray]:
        correlation = unit[rows] @ unit[: rows.stop].T
        first, second = np.divmod(np.flatnonzero(np.abs(correlation) > least), rows.stop)
        once = second < first + rows.start
        return np.column_stack([first + rows.start, second])[once], correlation[first[once], second[once]]

    pairs, r = map(np.concatenate, zip(*pool.map(strong, blocks(n, 128)), strict=True))
    order = np.argsort(-np.abs(r), kind="stable")
    z = np.arctanh(r[order].clip(-0.9999, 0.9999)) / spread
    passing = np.flatnonzero(2 * ndtr(-np.abs(z)) * count <= const.FALSE_ROTATIONS * np.arange(len(z)) + 0.01)
    matched = np.flatnonzero(_match(pairs[order[: passing.max(initial=-1) + 1]], np.zeros(n, dtype=np.bool_)))
    return pairs[order[matched]], z[matched], r[order[matched]]


@kernel
def _match(pairs: np.ndarray, taken: np.ndarray) -> np.ndarray:
    """Return which pairs remain if each, in turn, is kept unless one of its ends is taken."""
    matched = np.zeros(len(pairs), dtype=np.bool_)
    for pair in range(len(pairs)):
        if not (taken[pairs[pair, 0]] or taken[pairs[pair, 1]]):
            matched[pair] = taken[pairs[pair, 0]] = taken[pairs[pair, 1]] = True
    return matched


@fast_kernel
def _turned(rows: np.ndarray, pairs: np.ndarray, angles: np.ndarray) -> np.ndarray:
    """Rotate each of `pairs` of `rows` in turn, in place."""
    for pair in range(len(pairs)):
        first, second = rows[pairs[pair, 0]], rows[pairs[pair, 1]]
        cos, sin = np.float32(np.cos(angles[pair])), np.float32(np.sin(angles[pair]))
        for j in range(len(first)):
            first[j], second[j] = cos * first[j] + sin * second[j], cos * second[j] - sin * first[j]
    return rows
