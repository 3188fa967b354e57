"""The search for what nobody declared: clusters of samples, hidden factors, and dependent samples."""

from dataclasses import dataclass, replace

import numpy as np

from q2_micronet.core import constants as const
from q2_micronet.core.discretize.clusters import find_clusters, refine_clusters
from q2_micronet.core.discretize.composition import Composition, Directions
from q2_micronet.core.discretize.dependence import find_dependence
from q2_micronet.core.discretize.factors import Components, are_factors, strong_components, with_curvature
from q2_micronet.core.discretize.reader import Reader
from q2_micronet.core.discretize.scores import Readings, blend, standardize
from q2_micronet.core.discretize.whitening import Whitener
from q2_micronet.core.runtime import Workers
from q2_micronet.core.study import Study
from q2_micronet.core.study.design import Design, orthonormal

# What moves many features shows in this many of them.
_PILOT_FEATURES = 512
_PRESENCE_COMPONENTS = 8


@dataclass(frozen=True)
class Adjusted:
    """The study's scores under one account of its samples."""

    design: Design  # the declared one, and any clusters found
    factors: np.ndarray  # (samples, k), the hidden factors that vary by degrees
    readings: Readings
    composition: Composition
    pilot: np.ndarray  # (some features, samples), standardized and without the missing directions
    directions: Directions  # of the pilot's features
    noise: np.ndarray  # the share of counting noise in each of the pilot's features
    whitener: Whitener | None = None

    def freedom(self) -> int:
        """Return the number of samples, less the terms that were fitted."""
        return len(self.factors) - self.design.given(self.factors).basis().shape[1]

    def effective_samples(self) -> float:
        """Return `freedom`, less what whitening gives up."""
        return max(self.freedom(), 1) * (self.whitener.efficiency if self.whitener else 1.0)


class StructureSearch:
    """Scores a study given what was `declared`, and then given whatever else it shows."""

    def __init__(self, study: Study, search: bool, pool: Workers) -> None:
        self._study, self._search, self._pool, self._reader = study, search, pool, Reader(study, pool)
        asked = study.per_feature([table.scale == "variable" for table in study.tables])
        rows = np.flatnonzero(~asked)
        self._rows = rows[:: -(-len(rows) // _PILOT_FEATURES)]
        self._taxa = study.per_feature([table.composition for table in study.tables])[self._rows]
        self.declared = self._read(study.design, np.empty((study.shape()[1], 0)))
        # What the user asked about is taken out before each search, so that no factor stands for it.
        self._variables = standardize(self.declared.readings.values[0, asked])[0].T
        self._asked = orthonormal(self._variables) if self._variables.any() else self._variables[:, :0]

    def run(self) -> Adjusted:
        """Return the scores given the clusters and factors that are found, if any are sought."""
        found = self._with_whitener(self._within(self.declared, self._habitats() if self._search else None))
        if not self._search:
            return found
        components, values = self._components(found)
        if (clustered := self._within(found, find_clusters(values, found.pilot))) is not found:
            found = self._with_whitener(clustered)
            components, values = self._components(found)
        factors = values[:, are_factors(components, found.directions, self._pool)].astype(float)
        if not factors.shape[1]:
            return found
        return self._with_whitener(
            self._read(found.design, with_curvature(factors, found.pilot, components.samples))
        )

    def _read(self, design: Design, factors: np.ndarray) -> Adjusted:
        readings, composition = self._reader.read(design, factors)
        some, shares = readings.part(self._rows), np.full(len(self._rows), const.FIRST_DROPOUT_SHARE)
        pilot, spread = standardize(blend(some.values, shares))
        directions = some.directions(composition.part(self._rows), shares, spread)
        pilot = standardize(directions.remove_from(pilot) * np.isfinite(spread)[:, None])[0]
        return Adjusted(
            design, factors, readings, composition, pilot, directions, np.minimum(some.noise / spread**2, 1)
        )

    def _with_whitener(self, adjusted: Adjusted) -> Adjusted:
        heard = self._taxa & adjusted.pilot.any(axis=1)
        pilot, design = adjusted.pilot[heard], adjusted.design
        if not (heard.any() and (dependence := find_dependence(pilot, design, self._search, self._pool))):
            return adjusted
        whitener = Whitener(dependence, pilot, adjusted.noise[heard].mean(), design.given(adjusted.factors))
        return replace(adjusted, whitener=whitener)

    def _habitats(self) -> np.ndarray | None:
        """Cluster the samples by which taxa they hold: to the size factor, absence looks like shallowness."""
        rows, study = self._rows[self._taxa], self._study
        present = np.vstack(
            [
                table.values[rows[(rows >= part.start) & (rows < part.stop)] - part.start] > 0
                for table, part in zip(study.tables, study.parts(), strict=True)
            ]
        ).astype(np.float32)
        telling = np.abs(present.mean(axis=1) - 0.5) < 0.5 - max(0.02, 3 / present.shape[1])
        present = np.divide(present[telling], np.sqrt(present.sum(axis=0) + 1))
        known = study.design.given(self._asked).basis().astype(np.float32)
        present = standardize(present - np.dot(present @ known, known.T))[0]
        vectors = strong_components(present, present.shape[1], self._pool).vectors[:, :_PRESENCE_COMPONENTS]
        clusters = find_clusters(present.T @ vectors, present)
        if clusters is None:
            return None
        return refine_clusters(clusters, np.hstack([present.T @ vectors, self._components(self.declared)[1]]))

    def _components(self, adjusted: Adjusted) -> tuple[Components, np.ndarray]:
        """Return the strong components of the whitened pilot, and their values (samples, k)."""
        pilot = adjusted.pilot
        if self._asked.size:
            pilot = standardize(pilot - pilot @ self._asked @ self._asked.T)[0]
        white = adjusted.whitener.whiten(pilot) if adjusted.whitener else pilot
        components = strong_components(white, adjusted.effective_samples(), self._pool)
        return components, pilot.T @ components.vectors

    def _within(self, adjusted: Adjusted, clusters: np.ndarray | None) -> Adjusted:
        """Adjust for `clusters` too, unless they would explain most of a variable."""
        if clusters is None or not clusters.any():
            return adjusted
        design = adjusted.design.within(clusters)
        explained = np.sum((design.basis().T @ self._variables) ** 2, axis=0) / len(clusters)
        return adjusted if (explained > 0.5).any() else self._read(design, adjusted.factors)
