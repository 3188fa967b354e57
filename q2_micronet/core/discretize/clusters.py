"""Finds samples that fall into separate kinds, as runs, habitats and blanks do.

Their labels can be recovered almost without error, and so adjusted for as if they had been declared.
"""

import itertools

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from q2_micronet.core import constants as const

_MOST_SAMPLES = 400
_LEAST_CLUSTER = 3


def find_clusters(components: np.ndarray, scores: np.ndarray) -> np.ndarray | None:
    """Return each sample's cluster by its `components` (samples, k), if these part many of the `scores`."""
    n, k = components.shape
    if not k:
        return None
    points = np.linalg.svd(components - components.mean(axis=0), full_matrices=False)[0].astype(float)
    some = points[:: -(-n // _MOST_SAMPLES)]
    first = fcluster(linkage(some, "ward"), k + 2, "maxclust") - 1
    labels = _nearest(points, _centres(some, first))
    while labels.max() > 0:
        placed, labels = _settle(points, labels)
        centres = _centres(placed, labels)
        distances = np.linalg.norm(centres[:, None] - centres, axis=2)
        pairs = sorted(itertools.combinations(range(len(centres)), 2), key=distances.__getitem__)
        kept, merged = next((pair for pair in pairs if not _apart(placed, labels, centres, *pair)), (0, 0))
        if kept == merged:
            break
        labels = np.unique(np.where(labels == merged, kept, labels), return_inverse=True)[1]
    if labels.max() == 0:
        return None
    sizes = np.bincount(labels)
    explained = _centres(scores.T, labels).T ** 2 @ sizes
    # A few blanks may differ in their few reagents alone.
    parted = np.sum(explained > len(sizes) + 4 * np.sqrt(2 * len(sizes)))
    if parted < max(const.LEAST_CLUSTER_BREADTH * len(scores) * (sizes.max() < 0.85 * n), 5):
        return None
    return np.argsort(np.argsort(-sizes, kind="stable"))[labels]


def refine_clusters(labels: np.ndarray, components: np.ndarray) -> np.ndarray:
    """Return the clusters with each sample in the one that more `components` put it nearest to."""
    labels = _settle(components.astype(float), labels)[1]
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]


def _settle(points: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the points in units of the clusters' pooled spread, and their labels, reassigned."""
    for _ in range(3):
        centres = _centres(points, labels)
        residuals = points - centres[labels]
        variances, axes = np.linalg.eigh(residuals.T @ residuals / (len(points) - len(centres)))
        axes /= np.sqrt(np.maximum(variances, 0) + 1e-9)
        labels = _nearest(points @ axes, centres @ axes)
    return points @ axes, labels


def _apart(points: np.ndarray, labels: np.ndarray, centres: np.ndarray, a: int, b: int) -> bool:
    """Say whether two clusters have a gap between them, as two stretches of one gradient do not."""
    axis = centres[b] - centres[a]
    first, second = ((points[labels == c] - centres[a]) @ axis / (axis @ axis) for c in (a, b))
    if min(len(first), len(second)) < _LEAST_CLUSTER:
        return False
    between = np.sum(first > 0.4) + np.sum(second < 0.6)
    spread = np.sqrt((first.var(ddof=1) + second.var(ddof=1)) / 2)
    smaller = min(len(first), len(second))
    needed = const.CLUSTER_SEPARATION + const.CHANCE_SEPARATION / smaller
    return between <= const.MOST_BETWEEN_CLUSTERS * smaller and spread * min(needed, 5) < 1


def _centres(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    member = labels == np.arange(labels.max() + 1)[:, None]
    return (member / member.sum(axis=1, keepdims=True)).astype(points.dtype) @ points


def _nearest(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    nearest = ((centres**2).sum(axis=1) - 2 * points @ centres.T).argmin(axis=1)
    return np.unique(nearest, return_inverse=True)[1]
