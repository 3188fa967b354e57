"""Finds samples that fall into separate kinds, as runs, habitats and blanks do.

A Gaussian mixture with one covariance is fitted to the strong components. Its size is chosen by the
integrated completed likelihood (Biernacki, Celeux and Govaert 2000), which charges for every sample that
lies between two clusters, so that a gradient is not cut into pieces.
"""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.special import softmax

from q2_micronet.core import constants as const
from q2_micronet.core.discretize.scores import standardize
from q2_micronet.core.ordering import evenly
from q2_micronet.core.structure.dependence import link_curve
from q2_micronet.core.structure.spectrum import components_of


@dataclass(frozen=True)
class Mixture:
    """A linear rule that sorts samples into clusters, the largest first."""

    weights: np.ndarray  # (features, clusters)
    offsets: np.ndarray  # (clusters,)
    support: float  # the probability that it is the best of those that were tried

    def memberships(self, scores: np.ndarray) -> np.ndarray:
        """Return each sample's probability of each cluster but the first, (samples, clusters - 1)."""
        return softmax(scores.T @ self.weights + self.offsets, axis=1)[:, 1:]


def fit_mixtures(scores: np.ndarray) -> list[Mixture]:
    """Return the mixtures that standardized `scores` support, the best first. Often it has one cluster."""
    scores = scores[:, evenly(scores.shape[1], const.PILOT_SAMPLES)]
    vectors = components_of(scores, const.CLUSTER_COMPONENTS)
    points = (scores.T @ vectors).astype(float)
    n, k = points.shape
    if not k:
        return [Mixture(np.zeros((len(scores), 1)), np.zeros(1), 1.0)]
    tree = linkage(points, "ward")
    weights, offsets, fits = zip(
        *(_fit(points, fcluster(tree, count, "maxclust") - 1) for count in range(1, k + 2)), strict=True
    )
    # One subject's samples lie close together too, and must not count as many votes for a cluster.
    samples = (
        n
        / (1 + link_curve(standardize(scores - vectors @ (vectors.T @ scores))[0]).mean_links * (n - 1)) ** 2
    )
    criteria = samples * np.mean(fits, axis=1) - np.arange(k + 1) * (k + 1) / 2 * np.log(samples)
    draws = np.random.default_rng(0).multivariate_normal(criteria, samples * np.cov(fits), 1000)
    support = np.bincount(draws.argmax(axis=1)) / len(draws)
    return [Mixture(vectors @ weights[m], offsets[m], support[m]) for m in np.argsort(-support) if support[m]]


def _fit(points: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the weights and offsets that EM reaches from `labels`, and each completed log likelihood."""
    (n, k), points = points.shape, np.ascontiguousarray(points.T)
    members, total = np.eye(labels.max() + 1)[:, labels], points @ points.T / n + np.eye(k) / n
    for _ in range(const.EM_STEPS):
        shares = members.mean(axis=1) + 1e-9
        centres = points @ members.T / (n * shares)
        inverse = np.linalg.inv(total - centres * shares @ centres.T)
        weights = inverse @ centres
        offsets = np.log(shares) - (centres * weights).sum(axis=0) / 2
        log_odds = weights.T @ points + offsets[:, None]
        members = np.exp(log_odds - log_odds.max(axis=0))
        members /= members.sum(axis=0)
    misfit = (inverse @ points * points).sum(axis=0) - np.linalg.slogdet(inverse)[1]
    fits = (members * log_odds).sum(axis=0) - misfit / 2
    order = np.argsort(-shares, kind="stable")
    return weights[:, order], offsets[order], fits
