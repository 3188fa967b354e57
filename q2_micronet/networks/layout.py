"""Coordinates for a drawing: a disc a module, linked discs together, unconnected nodes in rows below."""

import numpy as np
import scipy.sparse

from q2_micronet.core.runtime import kernel
from q2_micronet.networks.topology import Topology

# Lengths are in units at which a disc of n nodes has a radius of about √n.
_GAP = 0.8  # kept free around each disc
_ROW_SPACING = 2.0
_ASPECT = 1.35  # width over height
_PIXELS = 30  # a unit, so that Cytoscape's and Gephi's default nodes have room
_STEPS = 120
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def lay_out(topology: Topology, modules: np.ndarray) -> np.ndarray:
    """Return x and y as (2, nodes)."""
    points = np.zeros(topology.n_nodes, dtype=complex)
    connected = topology.degree() > 0
    if connected.any():
        discs = _discs(topology, modules)
        sizes = np.bincount(discs[connected])
        radii = np.sqrt(sizes) - 1 / sizes
        centres = _pack_discs(topology, discs, radii + _GAP)
        points[connected] = centres[discs[connected]]
        points += _within_discs(topology, discs, centres, radii)
    points[~connected] = _rows(np.count_nonzero(~connected), points[connected])
    return np.round(_PIXELS * np.stack([points.real, points.imag]), 1) + 0.0  # never -0.0


def _discs(topology: Topology, modules: np.ndarray) -> np.ndarray:
    """Return each node's disc, numbered in the order of placing: by connected component, then by size.

    A disc holds one module, and the modules of a single node that hang from it.
    """
    start, end = topology.both_ways()
    host = np.full(topology.n_nodes, topology.n_nodes)
    np.minimum.at(host, start, modules[end])
    hanging = (np.bincount(modules)[modules] == 1) & (host < topology.n_nodes)
    joins = Topology(topology.n_nodes, modules[hanging], host[hanging], np.ones(hanging.sum()))
    _, first, discs, sizes = np.unique(
        joins.components()[modules], return_index=True, return_inverse=True, return_counts=True
    )
    components = topology.components()
    order = np.lexsort((-sizes, components[first], -np.bincount(components)[components[first]]))
    return np.argsort(order)[discs]


def _sunflower(ranks: np.ndarray) -> np.ndarray:
    """Return evenly spread points, each farther from the origin than the last."""
    return np.sqrt(ranks + 0.5) * np.exp(1j * _GOLDEN_ANGLE * ranks)


def _pack_discs(topology: Topology, discs: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Put each disc in turn on the free spot nearest to the middle and to the discs it is linked with."""
    start, end = (discs[nodes] for nodes in topology.both_ways())
    links = scipy.sparse.csr_matrix((np.ones(len(start)), (start, end)))
    reach = np.sqrt(2 * np.square(radii).sum()) + radii.max()
    count = 1500 + 8 * len(radii)
    spots = _sunflower(np.arange(count)) * reach / np.sqrt(count)
    x, y = spots.real * np.sqrt(_ASPECT), spots.imag / np.sqrt(_ASPECT)
    remoteness = np.abs(spots) ** 2
    clearance = np.full(count, np.inf)
    centres = np.zeros(len(radii), dtype=complex)
    for disc, radius in enumerate(radii):
        row = slice(*links.indptr[disc : disc + 2])
        weights = links.data[row] * (links.indices[row] < disc)
        partners = weights @ centres[links.indices[row]] / max(weights.sum(), 1)
        cost = remoteness + 0.5 * weights.any() * ((x - partners.real) ** 2 + (y - partners.imag) ** 2)
        spot = np.where(clearance >= min(radius, clearance.max()), cost, np.inf).argmin()
        centres[disc] = x[spot] + 1j * y[spot]
        np.minimum(clearance, np.sqrt((x - x[spot]) ** 2 + (y - y[spot]) ** 2) - radius, out=clearance)
    return centres


def _within_discs(
    topology: Topology, discs: np.ndarray, centres: np.ndarray, radii: np.ndarray
) -> np.ndarray:
    """Return each node's offset from its disc's centre."""
    degree = topology.degree()
    order = np.lexsort((-degree, discs))[: np.count_nonzero(degree)]
    place = np.zeros(topology.n_nodes, dtype=np.int64)
    place[order] = np.arange(len(order))
    start, end = topology.both_ways()
    inside = discs[start] == discs[end]
    disc = discs[order]
    bounds = np.searchsorted(disc, np.arange(len(radii) + 1))

    # A node with edges to other modules leans towards them.
    away = centres[discs[end[~inside]]] - centres[discs[start[~inside]]]
    lean = np.zeros(len(order), dtype=complex)
    np.add.at(lean, place[start[~inside]], away / np.abs(away))
    lean /= np.sqrt(degree[order])

    start, end = place[start[inside]], place[end[inside]]
    inner_degree = np.bincount(start, minlength=len(order))
    stiffness = 1.5 / np.sqrt(inner_degree[start] * inner_degree[end])
    points = _sunflower(np.arange(len(order)) - bounds[disc])
    state = np.stack([points.real, points.imag, lean.real, lean.imag, lean.real, lean.imag])
    _relax(state, bounds, start, end, stiffness)

    points = state[0] + 1j * state[1]
    points -= (np.add.reduceat(points, bounds[:-1]) / np.diff(bounds))[disc]
    extent = np.maximum(np.maximum.reduceat(np.abs(points), bounds[:-1]), 1e-9)
    offsets = np.zeros(topology.n_nodes, dtype=complex)
    offsets[order] = points * (radii / extent)[disc]
    return offsets


@kernel
def _relax(
    state: np.ndarray, bounds: np.ndarray, start: np.ndarray, end: np.ndarray, stiffness: np.ndarray
) -> None:
    """Let the nodes of each disc repel one another, held by their edges and by the disc's centre."""
    x, y, lean_x, lean_y, force_x, force_y = state[0], state[1], state[2], state[3], state[4], state[5]
    for step in range(_STEPS):
        for k in range(len(start)):
            force_x[start[k]] += stiffness[k] * (x[end[k]] - x[start[k]])
            force_y[start[k]] += stiffness[k] * (y[end[k]] - y[start[k]])
        for disc in range(len(bounds) - 1):
            first, last = np.uint64(bounds[disc]), np.uint64(bounds[disc + 1])  # unsigned loops vectorize
            for i in range(first, last):
                here_x, here_y = x[i], y[i]
                for j in range(first, last):
                    dx, dy = x[j] - here_x, y[j] - here_y
                    nearness = 1 / (dx * dx + dy * dy + 0.01)
                    push = nearness * (1 + 10 * nearness)
                    force_x[j] += push * dx
                    force_y[j] += push * dy
            longest = 0.02 + 0.5 * np.sqrt(last - first) * (1 - step / _STEPS) ** 3
            for i in range(first, last):
                scale = longest / (np.sqrt(force_x[i] ** 2 + force_y[i] ** 2) + 2 * longest)
                x[i] += scale * force_x[i]
                y[i] += scale * force_y[i]
                force_x[i] = 2 * lean_x[i] - 0.6 * x[i]
                force_y[i] = 2 * lean_y[i] - 0.6 * y[i]


def _rows(count: int, above: np.ndarray) -> np.ndarray:
    """Return points in centred rows under the points `above`."""
    above = above if len(above) else np.zeros(1)
    columns = int(max(np.ptp(above.real) / _ROW_SPACING, np.sqrt(_ASPECT * count))) + 1
    row, column = np.divmod(np.arange(count), columns)
    top = (above.real.min() + above.real.max()) / 2 + 1j * (above.imag.max() + 1.5 * _ROW_SPACING)
    return top + _ROW_SPACING * (column - (min(columns, count) - 1) / 2 + 1j * row)
