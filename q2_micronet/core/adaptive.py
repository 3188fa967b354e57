"""The `adaptive` method: the paper's three stages, on the model that docs/method.md writes down."""

from dataclasses import replace
from typing import Any

import numpy as np

from q2_micronet.core import constants as const
from q2_micronet.core.edges import Edges, cut_for
from q2_micronet.core.hidden import describe_hidden
from q2_micronet.core.mmia import search_graphs
from q2_micronet.core.ordering import content_order, with_feature_order
from q2_micronet.core.pairs.associations import AssociationTest
from q2_micronet.core.pairs.cohorts import measure_in_cohort, replicated
from q2_micronet.core.pairs.intervals import with_intervals
from q2_micronet.core.pairs.links import with_links
from q2_micronet.core.precision import Precision, fit_precision
from q2_micronet.core.precision.correlations import top_up
from q2_micronet.core.precision.errors import Errors, with_directions
from q2_micronet.core.precision.moments import gather_moments, pooled
from q2_micronet.core.relations import PairClasses
from q2_micronet.core.runtime import Workers
from q2_micronet.core.schedule import Schedule
from q2_micronet.core.study import Study


def estimate(study: Study, pool: Workers, edges: str, **settings: Any) -> Edges:
    """Return the direct or the associated pairs."""
    fit = Fit(study, pool, **settings)
    return fit.direct() if edges == "direct" else fit.associated()


class Fit:
    """One fit of the model, from which both kinds of pairs are read."""

    def __init__(
        self,
        study: Study,
        pool: Workers,
        find_structure: bool,
        max_fdr: float,
        schedule: Schedule,
        rng: np.random.Generator,
    ) -> None:
        self._features, samples = content_order(study)
        self._study = study = with_feature_order(study, self._features)
        self._pool, self._max_fdr, self._relations = pool, max_fdr, PairClasses(study)
        cohorts = np.zeros(len(samples)) if study.design.cohorts is None else study.design.cohorts[samples]
        members = [samples[cohorts == cohort] for cohort in np.unique(cohorts)]
        parts = [gather_moments(study, own, find_structure, pool) for own in members]
        moments = pooled(parts, same_clusters=False)
        precision = fit_precision(study, moments, find_structure, pool)
        self._hidden, self._find_structure = describe_hidden(moments, precision), find_structure
        if self._hidden.whole.size:
            # A strong factor also moves what a zero means, so the first stage takes it as a covariate.
            given = replace(study, design=study.design.given(self._hidden.whole))
            again = [gather_moments(given, own, find_structure, pool) for own in members]
            precision = fit_precision(
                study, pooled(again, same_clusters=False), False, pool, precision.directions
            )
            parts = [replace(part, adjusted=new.adjusted) for part, new in zip(parts, again, strict=True)]
        self._precision, self._cohorts = precision, parts if len(parts) > 1 else []
        self._correlation = top_up(moments.marginal.covariance, moments.directions, pool)
        self._errors = with_directions(
            moments.marginal.errors, self._correlation, moments.directions
        ).widened(precision.inflation)
        del moments, parts  # the search needs the room
        found = search_graphs(precision, self._relations, max_fdr, schedule, rng, pool)
        self._direct = self._measured(found, precision.errors, direct=True)
        self._test = AssociationTest(self._correlation, self._errors, self._relations, pool)

    def direct(self) -> Edges:
        """Return the pairs that depend on each other given all others."""
        count = (
            self.associated().selected.sum() if self._cohorts else self._test.count(cut_for(self._max_fdr))
        )
        return self._described(self._direct, edge_type="direct", associated_pairs=int(count))

    def associated(self) -> Edges:
        """Return the pairs that go together, directly or not."""
        edges, ids = self._test.strongest(cut_for(self._max_fdr)), self._study.feature_ids()
        edges = with_links(
            edges,
            self._direct,
            self._correlation,
            self._hidden.loadings,
            self._errors.samples,
            ids,
            self._pool,
        )
        return self._described(self._measured(edges, self._errors, direct=False), edge_type="associated")

    def _measured(self, edges: Edges, errors: Errors, direct: bool) -> Edges:
        """Add the weights' intervals and, with cohorts, keep the edges that replicate."""
        if self._cohorts:
            measured = [
                measure_in_cohort(edges, direct, cohort, self._precision, self._pool)
                for cohort in self._cohorts
            ]
            weights, precisions = np.swapaxes(measured, 0, 1)
            edges, variances = replicated(edges, weights, precisions, self._relations, self._max_fdr)
            variances += (errors.extra[edges.source] + errors.extra[edges.target]) / 2
        else:
            variances = errors.of_pairs(edges.source, edges.target).astype(float)
        return with_intervals(edges, variances, len(self._features), cut_for(self._max_fdr))

    def _described(self, edges: Edges, **facts: Any) -> Edges:
        """Add what was found of the study, and return to the study's own order of features."""
        within = np.where(
            edges.attributes["within"] == "", self._relations.within(edges.source, edges.target), "genome"
        )
        facts["effective_samples"] = float(self._precision.errors.samples)
        edges = replace(
            edges,
            attributes=edges.attributes | {"within": within},
            facts=facts,
            notes=_notes(self._precision),
        )
        if self._find_structure:
            edges = replace(
                edges, facts=facts | self._hidden.facts, node_attributes=self._hidden.node_attributes
            )
        return edges.renumbered(self._features)


def _notes(precision: Precision) -> tuple[str, ...]:
    """Return what limits this network, other than the number of samples."""
    notes, errors = [], precision.errors
    if errors.extra.max() * errors.samples > 1:
        fewest = 1 / (1 / errors.samples + errors.extra.max())
        notes.append(
            "Among so few features, a real association is hard to tell from a change of sequencing depth, "
            f"so the samples count for as few as {fewest:.0f}. More features would help."
        )
    if len(errors.extra) <= const.FEW_TAXA:
        notes.append(
            f"Among {const.FEW_TAXA} features or fewer, an undeclared gradient or batch cannot be "
            "told from a network. Name any that you know of in `covariates`."
        )
    if silent := np.count_nonzero(~errors.varying()) - len(precision.copies):
        notes.append(
            f"{silent:,} feature(s) can have no edges: the covariates or the sequencing depth explain all "
            "of their variation."
        )
    if len(precision.copies):
        notes.append(
            f"{len(precision.copies):,} feature(s) keep one ratio to a more abundant one, as copies of a "
            "gene in one genome do. Each is linked directly to that feature alone, which has their edges."
        )
    return tuple(notes)
