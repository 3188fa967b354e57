"""Permutation tests of a network's summary statistics, with a network inferred for every permuted group."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from q2_micronet.core.discretize import Scores
from q2_micronet.core.discretize.noise import design_effect
from q2_micronet.core.edges import Edges, benjamini_hochberg
from q2_micronet.core.estimator import MicroNet
from q2_micronet.core.mmia import search_graphs
from q2_micronet.core.precision import fit_precision
from q2_micronet.core.relations import Relations
from q2_micronet.core.runtime import SERIAL, Workers
from q2_micronet.core.study import Study
from q2_micronet.core.study.limits import MIN_SAMPLES
from q2_micronet.networks.summary import SUMMARIES, summarize
from q2_micronet.networks.topology import Topology
from q2_micronet.resampling.groups.arrangements import Arrangements, members_of, share_as_large
from q2_micronet.resampling.groups.contrasts import adjust
from q2_micronet.resampling.subsets import NO_EDGES, infer_subset, selected_topology

# A short search moves a few borderline edges, alike in every arrangement, and saves most of the time.
_SWEEPS = 10
# This share of the arrangements may leave a group with fewer samples than the rest are cut to.
_SHORT_ARRANGEMENTS = 0.05


@dataclass(frozen=True)
class Summaries:
    """The tests of `SUMMARIES`, in their order."""

    observed: np.ndarray  # (groups, statistics)
    expected: np.ndarray  # (groups, statistics), the mean over the arrangements
    p_value: np.ndarray
    q_value: np.ndarray


def compare_summaries(
    infer: Callable[[np.ndarray], Topology],
    arrangements: Arrangements,
    rng: np.random.Generator,
    pool: Workers,
) -> Summaries:
    """Test whether the groups' networks differ more than those of permuted groups of the same sizes.

    `infer` gives the network of some samples. Subjects bring unequal numbers of samples, and more samples
    give more edges, so each group is cut to one size throughout.
    """
    sizes = np.array([np.bincount(groups) for groups in arrangements.groups])
    sizes = np.minimum(sizes[0], np.quantile(sizes, _SHORT_ARRANGEMENTS, axis=0).astype(int))
    priority = rng.random(arrangements.groups.shape[1])

    def measure(groups: np.ndarray) -> list[np.ndarray]:
        members = zip(members_of(groups), sizes, strict=True)
        return [summarize(infer(np.sort(m[np.argsort(priority[m])[:size]]))) for m, size in members]

    values = np.array(pool.map(measure, arrangements.groups, "Permutations of the networks"))
    expected = values.mean(axis=0)
    p_value = share_as_large((values - expected).var(axis=1).round(12))
    # Mean degree is the number of edges over a constant, so the two count as one test.
    distinct = np.array([name != "mean_degree" for name in SUMMARIES])
    q_value = benjamini_hochberg(p_value[distinct])[np.cumsum(distinct) - 1]
    return Summaries(values[0], expected, p_value, q_value)


def subgroup_networks(study: Study, scores: Scores, estimator: MicroNet) -> Callable[[np.ndarray], Topology]:
    """Return the function that infers the network of some samples of a matched study with these `scores`."""
    estimator = replace(estimator, sweeps=estimator.sweeps or _SWEEPS)

    def from_counts(samples: np.ndarray) -> Edges:
        return infer_subset(study.take(samples), estimator, SERIAL)

    def from_scores(samples: np.ndarray) -> Edges:
        design = study.design.take(samples)
        values, freedom = adjust(scores.values.take(samples, axis=1), design)
        if freedom + 1 < MIN_SAMPLES:
            return NO_EDGES
        n_effective = freedom / design_effect(values, design.subjects, SERIAL)
        own = replace(
            scores,
            values=values,
            freedom=freedom,
            effective_samples=n_effective,
            overlaps=(),
        )
        settings = estimator.arguments()
        precision = fit_precision(study.take(samples), own, settings["rng"], SERIAL)
        return search_graphs(
            precision, Relations(study), estimator.max_fdr, settings["schedule"], settings["rng"], SERIAL
        )

    infer = from_scores if estimator.method == "adaptive" else from_counts
    return lambda samples: selected_topology(infer(samples), len(scores.values))
