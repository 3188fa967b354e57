"""What samples share: clusters such as runs and habitats, links such as subjects and series, and factors."""

from dataclasses import dataclass, replace

import numpy as np

from q2_micronet.core import constants as const
from q2_micronet.core.discretize.scores import Readings, Scores, standardize
from q2_micronet.core.ordering import evenly
from q2_micronet.core.runtime import Workers
from q2_micronet.core.structure.clusters import Mixture, fit_mixtures
from q2_micronet.core.structure.dependence import find_links
from q2_micronet.core.structure.spectrum import components_of
from q2_micronet.core.structure.whitening import Whitener
from q2_micronet.core.study import Study
from q2_micronet.core.study.design import orthonormal


@dataclass(frozen=True)
class Structure:
    """The clusters of some samples, and their dependence within those."""

    mixtures: list[Mixture]  # none if no clusters were sought
    memberships: np.ndarray  # (samples, clusters - 1), by the best mixture
    covariates: np.ndarray  # (samples, terms), orthonormal: the declared ones
    clusters: np.ndarray  # (samples, any); times its transpose, the mean projection on the mixtures' clusters
    whitener: Whitener  # false if the samples are independent

    def adjust(self, readings: Readings) -> Readings:
        """Return the readings as they would be in independent samples of one cluster."""
        if not (self.clusters.size or self.whitener):
            return readings
        values = np.empty_like(readings.values)
        for reading, out in zip(readings.values, values, strict=True):
            np.subtract(reading, np.dot(reading @ self.clusters, self.clusters.T), out=out)
            if self.whitener:
                out[:] = self.whitener.whiten(out, self.covariates)
        return replace(
            readings, values=values, freedom=max(readings.freedom - round(np.sum(self.clusters**2)), 1)
        )

    def spectrum(self, scores: np.ndarray) -> np.ndarray:
        """Return `Whitener.spectrum`, with the variance between the clusters as one more octave.

        That counts as far as the samples are dependent, since a cluster may then be just a large subject.
        """
        between = np.sum((scores @ self.clusters) ** 2, axis=1, keepdims=True)
        weight = min(self.whitener.redundancy(), 1) / max(np.sum(self.clusters**2), 1) / len(self.clusters)
        return np.hstack([self.whitener.spectrum(scores), between * np.float32(np.sqrt(weight))])


def find_structure(
    study: Study, scores: Scores, search: bool, pool: Workers, mixtures: list[Mixture] | None = None
) -> Structure:
    """Return the structure that the study declares and, with `search`, that its taxa show.

    Any `mixtures` from other samples of the same study are used as they are.
    """
    n = scores.values.shape[1]
    taxa = np.flatnonzero(study.per_feature([t.composition or t is study.tables[0] for t in study.tables]))
    rows = taxa[evenly(len(taxa), const.PILOT_FEATURES)]
    pilot = standardize(
        scores.directions.remove_from(scores.values, rows) * scores.values[rows].any(axis=1)[:, None]
    )[0]
    pilot = without(pilot, variable_basis(study, scores))
    search &= len(rows) > const.FEW_TAXA
    mixtures = mixtures or (fit_mixtures(pilot) if search else [])
    covariates, clusters = study.design.basis(), np.empty((n, 0), dtype=np.float32)
    for mixture in mixtures:
        if (members := mixture.memberships(pilot)).size:
            basis = orthonormal(members - covariates @ (covariates.T @ members))
            clusters = np.hstack([clusters, np.sqrt(mixture.support) * basis], dtype=np.float32)
    memberships = mixtures[0].memberships(pilot) if mixtures else clusters
    pilot = without(pilot, clusters)
    whitener = Whitener(
        find_links(_without_hub(pilot), study.design, search, pool), pilot, scores.noise[rows].mean(), pool
    )
    return Structure(mixtures, memberships, covariates, clusters, whitener)


def variable_basis(study: Study, scores: Scores) -> np.ndarray:
    """Return a basis (samples, any) of the variables, which explain what they can before anything hidden."""
    return orthonormal(np.column_stack([np.ones(study.shape()[1]), scores.values[study.variables()].T]))


def _without_hub(scores: np.ndarray) -> np.ndarray:
    """Take out the taxon that is closest to the strongest component, as far as it is that component.

    The samples in which a hub is high are alike, and would otherwise be taken to depend on each other.
    """
    for vector in components_of(scores, 1).T:
        hub, component = scores[np.abs(vector).argmax()], vector @ scores
        scores = without(scores, hub[:, None] * (hub @ component) / (hub @ hub) / np.linalg.norm(component))
    return scores


def without(scores: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Return the standardized residuals of `scores` from the orthonormal `basis` (samples, terms)."""
    basis = basis.astype(np.float32)
    return standardize(scores - np.dot(scores @ basis, basis.T))[0]
