"""Counts dependent samples for what they are worth, as a mixed model would.

The eigenvectors of the links turn the samples into uncorrelated components, such as a subject's mean and
the contrasts of its visits. Each is scaled by its own variance, and the result is turned back.
"""

import numpy as np
import scipy.sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse.csgraph import connected_components, reverse_cuthill_mckee
from scipy.spatial.distance import squareform

from q2_micronet.core import constants as const
from q2_micronet.core.runtime import Workers, blocks
from q2_micronet.core.structure.dependence import rising_means
from q2_micronet.core.study.design import orthonormal


class Whitener:
    """Makes the samples uncorrelated, without amplifying what is only counting noise.

    Technical replicates differ by nothing else, and so come out pooled.
    """

    def __init__(
        self, links: scipy.sparse.csr_array, scores: np.ndarray, noise: float, pool: Workers
    ) -> None:
        """Of the variance of the standardized `scores`, the share `noise` is counting noise."""
        self._pool, self._sets = pool, _linked_sets(links)
        self._links = [_among(links, samples) for samples in self._sets]
        fitted = pool.map(np.linalg.eigh, self._links)
        self._axes, implied = [axes for _, axes in fitted], np.zeros(links.shape[0])
        for samples, (values, _) in zip(self._sets, fitted, strict=True):
            implied[samples] = np.log(np.maximum(1 + values, const.LEAST_LINK))
        bins = np.unique(implied.round(1), return_inverse=True)[1]
        measured = np.log(rising_means(bins, np.mean(self._turn(scores) ** 2, axis=0))[bins] + 1e-3)
        # The links were chosen on these scores, which would overstate a variance that the links barely imply.
        self._log_variance = measured.clip(-2 * np.abs(implied), 2 * np.abs(implied))
        variances = np.exp(self._log_variance)
        self._gains = np.sqrt(
            np.maximum(1 - (min(const.TECHNICAL_NOISE * noise, 0.6) / variances) ** 2, 0.02) / variances
        ).astype(np.float32)

    def __bool__(self) -> bool:
        return bool(self._sets)

    def whiten(self, scores: np.ndarray, covariates: np.ndarray) -> np.ndarray:
        """Return uncorrelated scores, which are still clear of the `covariates` (samples, terms)."""
        white = self._turn(scores) * self._gains
        basis = orthonormal((self._turn(covariates.T) * self._gains).T)
        white -= white @ basis.astype(np.float32) @ basis.T.astype(np.float32)
        white *= (np.linalg.norm(scores, axis=1) / (np.linalg.norm(white, axis=1) + 1e-12))[:, None]
        return self._turn(white, back=True)

    def spectrum(self, scores: np.ndarray) -> np.ndarray:
        """Return each feature's variance in each octave of the components, (features, octaves).

        The product of two rows is how many times noisier dependence makes a correlation (Dutilleul 1993).
        """
        octaves = np.unique(np.rint(self._log_variance / np.log(2)), return_inverse=True)[1]
        member = np.eye(octaves.max() + 1, dtype=np.float32)[octaves]
        return self._turn(scores) ** 2 @ (member / np.sqrt(member.sum(axis=0) * np.float32(len(member))))

    def redundancy(self) -> float:
        """Return the share by which dependence raises the variance of a plain correlation."""
        variances = np.exp(self._log_variance)
        return float(variances.var() / variances.mean() ** 2)

    def groups(self, subjects: np.ndarray | None) -> np.ndarray:
        """Return, for each sample, the first one of its group: of its subject, or of those linked to it."""
        n = len(self._gains)
        found = np.arange(n)
        for samples, links in zip(self._sets, self._links, strict=True):
            tree = linkage(squareform(1 - links.clip(max=1), checks=False), "average")
            found[samples] = _firsts(fcluster(tree, 1 - const.GROUP_LINK, "distance"), samples)
        declared = found if subjects is None else _firsts(subjects, np.arange(n))
        joined = scipy.sparse.coo_array((np.ones(2 * n), ([*range(n)] * 2, [*found, *declared])), (n, n))
        return _firsts(connected_components(joined, directed=False)[1], np.arange(n))

    def _turn(self, scores: np.ndarray, back: bool = False) -> np.ndarray:
        """Return `scores` (features, samples) as (features, components), or the reverse."""
        if not self:
            return scores
        turned = scores.T.astype(np.float32, order="C")

        def turn(k: int) -> None:
            turned[self._sets[k]] = (self._axes[k] if back else self._axes[k].T) @ turned[self._sets[k]]

        self._pool.map(turn, range(len(self._sets)))
        return np.ascontiguousarray(turned.T)


def _among(links: scipy.sparse.csr_array, samples: np.ndarray) -> np.ndarray:
    return links[samples].toarray()[:, samples]


def _firsts(labels: np.ndarray, samples: np.ndarray) -> np.ndarray:
    _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return samples[first[inverse]]


def _linked_sets(links: scipy.sparse.csr_array) -> list[np.ndarray]:
    """Return the sets of samples that links join. One too large to decompose is cut where it is narrow."""
    order, labels = reverse_cuthill_mckee(links, symmetric_mode=True), connected_components(links)[1]
    order = order[np.argsort(labels[order], kind="stable")]
    sets = np.split(order, np.cumsum(np.bincount(labels))[:-1])
    parts = (samples[part] for samples in sets for part in blocks(len(samples), const.PILOT_SAMPLES))
    return [samples for samples in parts if len(samples) > 1]
