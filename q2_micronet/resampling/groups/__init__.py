"""The permutation test of whether groups of samples share one network.

The groups are matched, so that they show each taxon equally well, and then scored together. What is
permuted is thus free of each group's depth, abundances and covariates, and differs only in dependence.
"""

from dataclasses import replace

import numpy as np

from q2_micronet.core.discretize import discretize
from q2_micronet.core.estimator import MicroNet
from q2_micronet.core.precision import fit_precision
from q2_micronet.core.runtime import Workers
from q2_micronet.core.study import Study
from q2_micronet.core.study.design import Design
from q2_micronet.core.study.limits import require_size
from q2_micronet.errors import InputError
from q2_micronet.resampling.groups.arrangements import arrange, members_of
from q2_micronet.resampling.groups.contrasts import Residuals, rescale
from q2_micronet.resampling.groups.matching import match_groups
from q2_micronet.resampling.groups.rewiring import Rewiring, find_rewiring
from q2_micronet.resampling.groups.summaries import Summaries, compare_summaries, subgroup_networks

MAX_FEATURES = 2_000
MAX_CELLS = 20_000_000
MAX_PERMUTATIONS = 20_000


class GroupTest:
    """A study whose samples are in `groups` (0, 1, ...), made ready for `permutations` of them."""

    def __init__(
        self, study: Study, groups: np.ndarray, permutations: int, random_seed: int, pool: Workers
    ) -> None:
        require_size(study.shape(), "A comparison of groups", MAX_FEATURES, MAX_CELLS)
        if not 1 <= permutations <= MAX_PERMUTATIONS:
            raise InputError(f"permutations must be from 1 to {MAX_PERMUTATIONS:,}, not {permutations:,}.")
        self._seed, self._pool = random_seed, pool
        rng = np.random.default_rng(random_seed)
        self._matched, self.tested = match_groups(study, groups, rng)
        self.arrangements = arrange(groups, study.design.subjects, permutations, rng)
        self._scores = discretize(replace(self._matched, design=_within_groups(study.design, groups)), pool)
        for samples in members_of(groups):
            self._scores.values[:, samples] = rescale(self._scores.values[:, samples])

    def rewiring(self) -> Rewiring:
        """Test the whole network, each pair and each taxon."""
        coefficients = fit_precision(
            self._matched, self._scores, np.random.default_rng(self._seed), self._pool
        ).coefficients
        direct, plain = (
            Residuals(self._scores.values, c, self._matched.design) for c in (coefficients, 0 * coefficients)
        )
        return find_rewiring(direct, plain, self.arrangements, self._pool)

    def summaries(self, estimator: MicroNet) -> Summaries:
        """Test the summary statistics of the networks that `estimator` infers."""
        infer = subgroup_networks(self._matched, self._scores, estimator)
        return compare_summaries(infer, self.arrangements, np.random.default_rng(self._seed), self._pool)


def _within_groups(design: Design, groups: np.ndarray) -> Design:
    """Return the design in which each group has its own mean and its own effect of every covariate."""
    columns = []
    for samples in members_of(groups):
        basis = design.take(samples).basis()
        columns.append(np.zeros((len(groups), basis.shape[1])))
        columns[-1][samples] = basis
    return replace(design, covariates=np.hstack(columns), strata=())
