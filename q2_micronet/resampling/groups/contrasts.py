"""How much each pair's partial correlation differs between groups.

Every taxon is regressed once on its neighbors in all samples together, without the groups' labels. The
correlation of two taxa's residuals within a group then moves with their own partial correlation there
and, to first order, with no other pair's. So a changed edge does not implicate the edges around it.
"""

import math
from dataclasses import dataclass

import numpy as np
import scipy.sparse

from q2_micronet.core.runtime import kernel
from q2_micronet.core.study.design import Design

# A group's own variance is steadied by this many subjects' worth of all groups' variance,
_POOLED_SUBJECTS = 30
# and that by this many subjects' worth of the variance that unrelated normal values would have.
_NORMAL_SUBJECTS = 10
_LEAST_SPREAD = 1e-3
# What edges are expected to be like. These bear on the test's power; its p-values come from permutations.
_TYPICAL_DEGREE = 6
_TYPICAL_STRENGTH = 0.25


@dataclass(frozen=True)
class Contrasts:
    """How the groups of one arrangement differ. Pairs are in the order of `Residuals.ends`."""

    pairs: np.ndarray  # the few pairs with any evidence of a change
    evidence: np.ndarray  # their log Bayes factors
    partial: np.ndarray  # (groups, all pairs), the partial correlations


def adjust(values: np.ndarray, design: Design) -> tuple[np.ndarray, int]:
    """Return a group's rows, clear of its covariates and standardized, and their degrees of freedom."""
    basis = design.basis().astype(values.dtype)
    values = values - values @ basis @ basis.T
    return rescale(values), len(basis) - basis.shape[1]


def rescale(values: np.ndarray) -> np.ndarray:
    """Give each row a standard deviation of 1, or make it 0 if it hardly varies."""
    spread = values.std(axis=1, keepdims=True)
    return values / np.where(spread > _LEAST_SPREAD, spread, np.inf)


class Residuals:
    """What each taxon's neighbors leave unexplained, ready to be split into groups.

    Row j of `coefficients` regresses taxon j on its neighbors. If all are 0, correlations are compared.
    """

    def __init__(self, scores: np.ndarray, coefficients: scipy.sparse.csr_matrix, design: Design) -> None:
        self._values = (scores - coefficients @ scores).astype(np.float32)
        self._design = design
        self.n_features = len(self._values)
        self.ends = np.tril_indices(self.n_features, -1)
        # Regressing on each other takes a pair's association out of its residuals twice over.
        spread = np.maximum(self._values.std(axis=1), _LEAST_SPREAD)
        removed = coefficients.toarray() * spread / spread[:, None]
        self._removed = (removed + removed.T)[self.ends].astype(np.float32)
        self._edge_chance = min(_TYPICAL_DEGREE / self.n_features, 0.5)

    def contrast(self, members: list[np.ndarray]) -> Contrasts:
        """Compare the groups that hold these samples."""
        correlation, variance = np.zeros((2, len(members), len(self._removed)), dtype=np.float32)
        subjects, freedom = np.zeros((2, len(members), 1), dtype=np.float32)
        for g, samples in enumerate(members):
            design = self._design.take(samples)
            values, freedom[g] = adjust(self._values.take(samples, axis=1), design)
            codes = samples if self._design.subjects is None else self._design.subjects[samples]
            sizes = np.unique(codes, return_counts=True)[1]
            subjects[g] = len(sizes)
            matrix = values @ values.T / np.float32(len(samples))
            correlation[g] = matrix[self.ends]
            by_subject = np.ascontiguousarray(values.T[np.argsort(codes, kind="stable")])
            _add_influences(by_subject, sizes, matrix, variance[g])
            variance[g] /= len(samples)

        pooled = ((subjects * variance).sum(axis=0) + _NORMAL_SUBJECTS) / (subjects.sum() + _NORMAL_SUBJECTS)
        weight = freedom * (subjects + _POOLED_SUBJECTS) / (subjects * variance + _POOLED_SUBJECTS * pooled)
        partial = correlation + self._removed
        evidence = _evidence_of_change(partial, weight, self._edge_chance)
        pairs = np.flatnonzero(evidence > 0)
        return Contrasts(pairs, evidence[pairs], partial)


def _evidence_of_change(partial: np.ndarray, weight: np.ndarray, edge_chance: float) -> np.ndarray:
    """Return the log Bayes factor for an edge that is each group's own, against a shared one or none.

    Unlike a plain difference, it is not impressed by noise of opposite signs on the many unlinked pairs.
    `weight` is the inverse variance of `partial`; both are (groups, pairs).
    """

    def for_an_edge(weighted: np.ndarray, weight: np.ndarray) -> np.ndarray:
        gain = 1 + weight * _TYPICAL_STRENGTH**2
        return ((weighted * _TYPICAL_STRENGTH) ** 2 / gain - np.log(gain)) / 2

    weighted = weight * partial
    anywhere = _softplus(for_an_edge(weighted, weight)).sum(axis=0)
    own = anywhere + np.log(-np.expm1(-anywhere) / (2 ** len(partial) - 1))
    shared = for_an_edge(weighted.sum(axis=0), weight.sum(axis=0)) + math.log(edge_chance / (1 - edge_chance))
    return own - _softplus(shared) - math.log1p(-edge_chance)


def _softplus(values: np.ndarray) -> np.ndarray:
    """Return log(1 + exp(values)), several times faster than `np.logaddexp`."""
    return np.maximum(values, 0) + np.log1p(np.exp(-np.abs(values)))


@kernel
def _add_influences(values: np.ndarray, sizes: np.ndarray, correlation: np.ndarray, out: np.ndarray) -> None:
    """Add to each pair's entry of `out` the square of every subject's influence on its correlation."""
    p = values.shape[1]
    products, halves = np.empty(p, dtype=np.float32), np.empty(p, dtype=np.float32)
    first = 0
    for size in sizes:
        halves[:] = 0
        for i in range(first, first + size):
            _add_multiple(halves, np.float32(0.5), values[i] * values[i])
        for j in range(1, p):
            products[:j] = 0
            for i in range(first, first + size):
                _add_multiple(products[:j], values[i, j], values[i])
            start = j * (j - 1) // 2
            _add_squares(out[start : start + j], products, correlation[j], halves, halves[j])
        first += size


@kernel
def _add_multiple(total: np.ndarray, factor: float, row: np.ndarray) -> None:
    for k in range(len(total)):
        total[k] += factor * row[k]


@kernel
def _add_squares(
    total: np.ndarray, products: np.ndarray, correlation: np.ndarray, halves: np.ndarray, own_half: float
) -> None:
    for k in range(len(total)):
        influence = products[k] - correlation[k] * (halves[k] + own_half)
        total[k] += influence * influence
