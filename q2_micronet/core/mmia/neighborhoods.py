"""The regression of every taxon on its neighbors, kept up to date as edges come and go.

Each taxon holds the correlations among its candidate partners, swept (Goodnight 1979) on those that
are neighbors. What any edge would add or take away can then be read in constant time.
"""

import math
from typing import NamedTuple

import numpy as np

from q2_micronet.core import constants as const
from q2_micronet.core.regression import effect_to_noise
from q2_micronet.core.runtime import lean_kernel

MOST_NEIGHBORS = 256


class Search(NamedTuple):
    """What is fixed during a search. A slot is one end of a candidate edge."""

    correlation: np.ndarray  # (features, features)
    ridge: float
    pairs: np.ndarray  # (edges, 2), of features
    samples: np.ndarray  # (edges,), the independent samples that each pair's evidence counts for
    effect: np.ndarray  # (edges,), the scale of the prior on an edge, in squared standard errors
    slots: np.ndarray  # (edges, 2)
    first_slot: np.ndarray  # (features + 1,)
    partner: np.ndarray  # (slots,)
    capacity: np.ndarray  # (features,), the most neighbors allowed
    first_cell: np.ndarray  # (features + 1,), into `Neighborhoods.swept`

    def marginal(self) -> np.ndarray:
        """Return each candidate's plain correlation."""
        return self.correlation[self.pairs[:, 0], self.pairs[:, 1]].astype(float)


class Neighborhoods(NamedTuple):
    """The state of all regressions for one graph."""

    degree: np.ndarray  # (features,)
    residual: np.ndarray  # (features,), the variance that the neighbors leave
    pivot: np.ndarray  # (slots,), the swept diagonal: negative if and only if the edge is present
    cross: np.ndarray  # (slots,), the swept correlation of the partner with the taxon
    neighbors: np.ndarray  # (slots,), from each taxon's first slot on: its neighbors' local slots
    swept: np.ndarray  # for each taxon, a row over its slots for each neighbor, and one to work in


def plan_search(correlation: np.ndarray, typical: float, pairs: np.ndarray, samples: np.ndarray) -> Search:
    """Lay out the slots of the candidate `pairs`, worth `samples` each where most are worth `typical`."""
    p = len(correlation)
    order = np.argsort(pairs.ravel().astype(np.min_scalar_type(p)), kind="stable")
    slots = np.empty_like(order)
    slots[order] = np.arange(len(order))
    widths = np.bincount(pairs.ravel(), minlength=p)
    # The room for a taxon's neighbors is most of a chain's memory, and few need much of it.
    strong = correlation[pairs[:, 0], pairs[:, 1]] ** 2 * samples > 2 * math.log(p)
    capacity = np.minimum(widths, 12 + np.bincount(pairs[strong].ravel(), minlength=p))
    capacity = np.minimum(capacity, min(max(int(typical) // 3, 3), MOST_NEIGHBORS))
    first_slot, first_cell = (np.append(0, np.cumsum(count)) for count in (widths, widths * (capacity + 1)))
    return Search(
        correlation,
        const.SEARCH_RIDGE / effect_to_noise(typical),
        pairs,
        samples,
        const.MOMENT_SCALE * effect_to_noise(samples),
        slots.reshape(-1, 2),
        first_slot,
        pairs[:, ::-1].ravel()[order].astype(np.uint32),
        capacity,
        first_cell,
    )


def empty_graph(search: Search) -> Neighborhoods:
    """Return the state without edges."""
    p = len(search.correlation)
    owner = np.repeat(np.arange(p), np.diff(search.first_slot))
    return Neighborhoods(
        degree=np.zeros(p, dtype=np.int64),
        residual=np.ones(p),
        pivot=np.full(len(owner), 1 + search.ridge),
        cross=search.correlation[owner, search.partner].astype(float),
        neighbors=np.zeros(len(owner), dtype=np.int64),
        swept=np.empty(search.first_cell[-1]),
    )


def partial_correlations(search: Search, present: np.ndarray) -> np.ndarray:
    """Return each candidate's partial correlation given the other `present` edges of its two taxa."""
    state = empty_graph(search)
    _add_all(search, state, np.flatnonzero(present))
    cross, pivot, residual = (
        state.cross[search.slots],
        state.pivot[search.slots],
        state.residual[search.pairs],
    )
    explained = cross**2 / np.maximum(np.abs(pivot), 1e-12)
    squared = explained / np.where(pivot < 0, residual + explained, residual)
    return (np.sign(cross) * np.sqrt(np.minimum(squared, 1 - 1e-6))).mean(axis=1)


@lean_kernel
def _add_all(search: Search, state: Neighborhoods, edges: np.ndarray) -> None:
    for edge in edges:
        if bayes_factor(search, state, edge, 1.0) > 0:
            flip(search, state, edge)


@lean_kernel
def bayes_factor(search: Search, state: Neighborhoods, edge: int, temperature: float) -> float:
    """Return the Bayes factor of `edge` given all other edges, or 0 if there is no room for it.

    The evidence is the mutual information that the edge adds to each taxon's neighbors, -log(residual) / 2 a
    sample. The pseudo-likelihood counts an edge at both ends, hence the mean. It is weighed under a moment
    prior (Johnson and Rossell 2010), which puts no mass on effects near zero.
    """
    j, k = search.pairs[edge, 0], search.pairs[edge, 1]
    a, b = search.slots[edge, 0], search.slots[edge, 1]
    pivot_j, pivot_k = state.pivot[a], state.pivot[b]
    left_j = 1 - state.cross[a] ** 2 / (pivot_j * state.residual[j])
    left_k = 1 - state.cross[b] ** 2 / (pivot_k * state.residual[k])
    present = pivot_j < 0
    if not present and (
        state.degree[j] == search.capacity[j]
        or state.degree[k] == search.capacity[k]
        or min(left_j, left_k) < 1e-9
    ):
        return 0.0
    size, g = search.samples[edge], search.effect[edge]
    chi2 = size * abs(math.log(left_j * left_k)) / (2 * temperature)
    shrunk = chi2 * g / (1 + g)
    return (1 + shrunk) / ((1 + g) * math.sqrt(1 + g)) * math.exp(min(shrunk / 2, 500.0))


@lean_kernel
def flip(search: Search, state: Neighborhoods, edge: int) -> None:
    """Add `edge` if it is absent, else remove it."""
    correlation = search.correlation
    for end in range(2):
        j = search.pairs[edge, end]
        first, last = search.first_slot[j], search.first_slot[j + 1]
        width, k, degree = last - first, search.slots[edge, end] - first, state.degree[j]
        partner, neighbors = search.partner[first:last], state.neighbors[first:last]
        pivots, cross = state.pivot[first:last], state.cross[first:last]
        swept = state.swept[search.first_cell[j] : search.first_cell[j + 1]]
        row, pivot = swept[-width:], pivots[k]
        adding = pivot > 0
        if adding:
            _gather(row, correlation[partner[k]], partner)
            for a in range(degree):
                _subtract(row, np.float64(correlation[partner[k], partner[neighbors[a]]]), swept[a * width :])
            for a in range(degree):
                row[neighbors[a]] = swept[a * width + k]
        else:
            a = 0
            while neighbors[a] != k:
                a += 1
            degree -= 1
            _scale(row, 1.0, swept[a * width :])
            _scale(swept[a * width : (a + 1) * width], 1.0, swept[degree * width :])
            neighbors[a] = neighbors[degree]

        sign, inverse = (1.0 if adding else -1.0), 1 / pivot
        for a in range(degree):
            weight = swept[a * width + k] * inverse
            _subtract(swept[a * width : (a + 1) * width], weight, row)
            swept[a * width + k] = sign * weight
        weight = cross[k] * inverse
        state.residual[j] -= weight * cross[k]
        _subtract(cross, weight, row)
        _subtract_squares(pivots, inverse, row)
        pivots[k], cross[k] = -inverse, sign * weight
        if adding:
            _scale(swept[degree * width : (degree + 1) * width], inverse, row)
            swept[degree * width + k], neighbors[degree] = -inverse, k
            degree += 1
        state.degree[j] = degree


# As functions of their own, these loops are vectorized; written in place, they are not.


@lean_kernel
def _gather(target: np.ndarray, source: np.ndarray, positions: np.ndarray) -> None:
    for c in range(len(target)):
        target[c] = source[positions[c]]


@lean_kernel
def _scale(target: np.ndarray, weight: float, source: np.ndarray) -> None:
    for c in range(len(target)):
        target[c] = weight * source[c]


@lean_kernel
def _subtract(target: np.ndarray, weight: float, source: np.ndarray) -> None:
    for c in range(len(target)):
        target[c] -= weight * source[c]


@lean_kernel
def _subtract_squares(target: np.ndarray, weight: float, source: np.ndarray) -> None:
    for c in range(len(target)):
        target[c] -= weight * source[c] * source[c]
