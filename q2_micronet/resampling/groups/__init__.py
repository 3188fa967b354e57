"""The permutation test of whether groups of samples share one network.

What is permuted is free of each group's depth, abundances and covariates, and differs only in dependence.
"""

from dataclasses import replace

import numpy as np

from q2_micronet.core.estimator import MicroNet
from q2_micronet.core.runtime import Workers, blocks
from q2_micronet.core.study import Study
from q2_micronet.core.study.limits import require_size
from q2_micronet.networks.build import build_network
from q2_micronet.resampling import Batch
from q2_micronet.resampling.dependence import subjects_of, with_found_structure
from q2_micronet.resampling.groups.arrangements import arrange, within_declared
from q2_micronet.resampling.groups.contrasts import least_evidence, lowered
from q2_micronet.resampling.groups.evidence import Evidence
from q2_micronet.resampling.groups.labels import Groups
from q2_micronet.resampling.groups.matching import match
from q2_micronet.resampling.subsets import infer_subset

MAX_FEATURES = 2_000
MAX_CELLS = 20_000_000
_PERMUTATIONS_A_TASK = 50


def permute(
    study: Study, groups: Groups, estimator: MicroNet, permutations: int, share: slice, pool: Workers
) -> Batch:
    """Return the evidence of the true `groups`, and of a `share` of the `permutations`.

    These alone depend on the random seed. Arrays named "study_" go into `Rewiring` as they are.
    """
    require_size(study.shape(), "A comparison of groups", MAX_FEATURES, MAX_CELLS)
    declared = found = study.design
    if estimator.find_structure:
        found = within_declared(with_found_structure(study, pool), declared, groups)
    study = replace(study.dense(), design=found.within(groups.codes))
    plan = arrange(groups, study.design, permutations, np.random.default_rng(estimator.random_seed))
    matched, others = match(study, groups, plan, pool), range(1, len(plan.labels))[share]
    # The labels take no part in finding the modules, so every arrangement may use the same ones.
    modules = _modules(study, estimator.edges, pool)[matched.tested]
    members = (modules == np.flatnonzero(np.bincount(modules) > 1)[:, None]).astype(np.float32)
    evidence = Evidence(matched, plan, members, estimator.edges == "direct", pool)
    own = evidence.own(groups.members())
    least = lowered(own["pairs"])

    def weigh(part: slice) -> tuple[list[Batch], np.ndarray]:
        results, as_large = [], np.zeros(len(least), dtype=np.uint8)
        for result in map(evidence.permuted, others[part]):
            as_large += (pairs := result["pairs"]) >= least
            results.append(result | {"pairs": pairs[pairs > least_evidence(len(pairs))], "ties": least[:0]})
        return results, as_large

    parts = pool.map(weigh, blocks(len(others), _PERMUTATIONS_A_TASK), "Permutations, in fifties")
    results = [result for part, _ in parts for result in part]
    seen = matched.reliability > 0
    plain, tested = (
        np.where(seen[:, :, None] & seen[:, None], [*map(view.within, groups.members())], np.nan)
        for view in (evidence.plain, evidence.pairs)
    )
    size = seen @ members.T
    inside = np.vecdot(members @ np.nan_to_num(plain), members) - size
    return own | {
        **{name: np.array([r[name] for r in (own, *results)]).T for name in ("totals", "modules", "taxa")},
        "pairs_as_large": sum((as_large for _, as_large in parts), np.zeros(len(least), dtype=np.int32)),
        "pairs_by_chance": np.concatenate([least[:0], *(result["pairs"] for result in results)]),
        "study_tested": matched.tested,
        "study_members": members > 0,
        "study_correlations": tested[:, evidence.lower],
        "study_cohesion": inside / np.where(size > 1, size * (size - 1), np.nan),
        "study_subjects": np.arange(study.shape()[1]) if found.subjects is None else found.subjects,
        "study_found_subjects": subjects_of(found).max() < subjects_of(declared).max(),
        "study_found_batches": np.array(
            study.design.basis().size > declared.within(groups.codes).basis().size
        ),
        "study_decks": plan.decks,
        "study_exhaustive": np.array(plan.exhaustive),
        "study_smallest_p": np.array(plan.smallest_p()),
    }


def _modules(study: Study, edge_type: str, pool: Workers) -> np.ndarray:
    """Return each feature's module in the network of all samples."""
    edges = infer_subset(study, MicroNet(edges=edge_type, find_structure=False), pool)
    network = build_network(study.joined()[0], edges, "adaptive", pool=pool)
    return np.array([int(network.nodes[id_]["module"]) for id_ in study.feature_ids()])
