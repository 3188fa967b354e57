"""The permutation test of whether groups of samples share one network.

The groups are matched, so that they show each taxon equally well, and then scored together. What is
permuted is thus free of each group's depth, abundances and covariates, and differs only in dependence.
"""

from dataclasses import replace

import numpy as np

from q2_micronet.core.estimator import MicroNet
from q2_micronet.core.runtime import Workers
from q2_micronet.core.study import Study
from q2_micronet.core.study.limits import require_size
from q2_micronet.networks.consensus import consensus_modules
from q2_micronet.networks.topology import scored_pairs
from q2_micronet.resampling import Batch
from q2_micronet.resampling.dependence import subjects_of, with_found_structure
from q2_micronet.resampling.groups.arrangements import arrange, within_declared
from q2_micronet.resampling.groups.contrasts import Correlations, bayes_factor, squared_z
from q2_micronet.resampling.groups.labels import Groups
from q2_micronet.resampling.groups.matching import matched_scores
from q2_micronet.resampling.subsets import infer_subset, topology_of_edges

MAX_FEATURES = 2_000
MAX_CELLS = 20_000_000
# The prior odds that all links of a taxon or module change as one, against that one of them does.
_AS_ONE = 0.1
# How many zeros to add, and of which kind, is estimated. Its error is in the true groups, and in no others.
_VARIANCE_OF_ZEROING = 0.4


class GroupTest:
    """A study in `groups`, made ready for `permutations` of them, which alone depend on the random seed."""

    def __init__(
        self, study: Study, groups: Groups, estimator: MicroNet, permutations: int, pool: Workers
    ) -> None:
        require_size(study.shape(), "A comparison of groups", MAX_FEATURES, MAX_CELLS)
        declared = found = study.design
        if estimator.find_structure:
            found = within_declared(with_found_structure(study, pool), declared, groups)
        study = replace(study, design=found.within(groups.codes))
        more_terms = study.design.basis().shape[1] > declared.within(groups.codes).basis().shape[1]
        self._arrangements = plan = arrange(
            groups, study.design, permutations, np.random.default_rng(estimator.random_seed)
        )
        weights = plan.weights()
        tested, scores, zeroed = matched_scores(study, groups, weights, np.random.default_rng(0), pool)
        self._extra_variance = _VARIANCE_OF_ZEROING * zeroed

        # The labels take no part in finding the modules, so every arrangement may use the same ones.
        modules = _modules(study, estimator.edges, pool)[tested]
        sizes = np.bincount(modules)
        self._members = members = (modules == np.flatnonzero(sizes > 1)[:, None]).astype(np.float32)
        self._plain = self._pairs = Correlations(scores, plan.units, weights, False, pool)
        if estimator.edges == "direct":
            self._pairs = Correlations(scores, plan.units, weights, True, pool)
        self._strength = self._pairs.on_strength()
        self._cohesion = members @ self._plain.on_strength(modules == modules[:, None])
        self._between = None
        if len(members) > 1:
            self._between = Correlations(members @ scores, plan.units, weights, False, pool)

        size = members.sum(axis=1)
        inside = [((members @ self._plain.within(m)) * members).sum(axis=1) for m in groups.members()]
        self._facts = {
            "tested": tested,
            "members": members > 0,
            "correlations": np.array([self._pairs.within(m)[self._pairs.ends] for m in groups.members()]),
            "cohesion": (np.array(inside) - members @ scores.any(axis=1)) / (size * (size - 1)),
            "subjects": np.arange(len(weights)) if study.design.subjects is None else study.design.subjects,
            "found_subjects": np.array(subjects_of(study.design).max() < subjects_of(declared).max()),
            "found_batches": np.array(more_terms),
            "decks": plan.decks,
            "exhaustive": np.array(plan.exhaustive),
            "smallest_p": np.array(plan.smallest_p()),
        }

    def run(self, start: int, stop: int) -> Batch:
        """Return the evidence of the study's own arrangement, and of these of the others."""
        others = np.arange(1, len(self._arrangements.labels))[start:stop]
        contrasts, members = self._arrangements.contrasts(np.append(0, others)), self._members
        pairs = self._pairs.scan(contrasts, self._extra_variance)
        plain = pairs if self._plain is self._pairs else self._plain.scan(contrasts, self._extra_variance)
        taxa = pairs.features + _AS_ONE * bayes_factor(squared_z(self._strength, contrasts), pairs.inflation)

        # A module may have changed its cohesion, its ties to another module, or some of its taxa.
        ways = np.zeros((3, len(members), len(contrasts)))
        ties = np.zeros((len(members), len(members)))
        ways[0] = _AS_ONE * bayes_factor(squared_z(self._cohesion, contrasts), plain.inflation)
        if self._between is not None:
            between = self._between.scan(contrasts, self._extra_variance, plain.inflation)
            ways[1], ties[self._between.ends] = _AS_ONE * between.features, between.own
        size = members.sum(axis=1, keepdims=True)
        ways[2] = members @ taxa / size
        return self._facts | {
            "totals": np.array([pairs.total, plain.total]),
            "modules": ways.sum(axis=0) * size * len(size) / max(size.sum(), 1),
            "ways": ways[..., 0],
            "ties": ties + ties.T,
            "taxa": taxa,
            "pairs": pairs.own,
            "pairs_as_large": pairs.as_large,
            "pairs_by_chance": pairs.by_chance,
        }


def _modules(study: Study, edge_type: str, pool: Workers) -> np.ndarray:
    """Return each feature's module in the network of all samples."""
    edges = infer_subset(study, MicroNet(edges=edge_type, find_structure=False), pool)
    probability = np.ones(len(edges.weight)) if edges.probability is None else edges.probability
    topology = topology_of_edges(edges, study.shape()[0])
    return consensus_modules(scored_pairs(topology, edges.selected, edges.weight, probability), pool).modules
