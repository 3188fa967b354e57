"""Coordinates for a drawing: a disc a module, linked discs together, unconnected nodes in rows below."""

import numpy as np

from q2_micronet.core.runtime import SERIAL, Workers, lean_kernel
from q2_micronet.networks.topology import Topology

# Lengths are in units at which a disc of n nodes has a radius of about √n.
_GAP = 0.8  # kept free around each disc
_ROW_SPACING = 2.0
_ASPECT = 1.35  # width over height
_PIXELS = 30  # a unit, so that Cytoscape's and Gephi's default nodes have room
_STEPS = 80
# Past these, discs and nodes go in rings, since the finer ways cost the square of their number.
_MOST_DISCS_PACKED = 250
_MOST_NODES_RELAXED = 400
_NODES_A_TASK = 128
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def lay_out(topology: Topology, modules: np.ndarray, pool: Workers = SERIAL) -> np.ndarray:
    """Return x and y as (2, nodes)."""
    points = np.zeros(topology.n_nodes, dtype=complex)
    connected = (topology.degree() > 0) | (np.bincount(modules)[modules] > 1)
    if connected.any():
        discs = _discs(topology, modules)
        sizes = np.bincount(discs[connected])
        radii = np.sqrt(sizes) - 1 / sizes
        centres = _place_discs(topology, discs, radii)
        points[connected] = centres[discs[connected]]
        points += _within_discs(topology, discs, centres, radii, pool)
    points[~connected] = _rows(int((~connected).sum()), points[connected])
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
    _, discs, sizes = np.unique(joins.components()[modules], return_inverse=True, return_counts=True)
    components = Topology(
        len(sizes), discs[topology.source], discs[topology.target], topology.sign
    ).components()
    order = np.lexsort((-sizes, components, -np.bincount(components, sizes)[components]))
    return np.argsort(order)[discs]


def _sunflower(ranks: np.ndarray) -> np.ndarray:
    """Return evenly spread points, each farther from the origin than the last."""
    return np.sqrt(ranks + 0.5) * np.exp(1j * _GOLDEN_ANGLE * ranks)


def _place_discs(topology: Topology, discs: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Return the discs' centres. One with many edges to others gets more room, so that they can be seen."""
    start, end = (discs[nodes] for nodes in topology.both_ways())
    outward = np.bincount(start[start != end], minlength=len(radii)) / (radii + 1) ** 2
    radii = radii * (1 + 0.1 * np.log1p(outward)) + _GAP
    count = min(len(radii), _MOST_DISCS_PACKED)
    drawing = (end < start) & (start < count) & (np.tile(topology.sign, 2) >= 0)
    links = np.bincount(start[drawing] * count + end[drawing], minlength=count**2).reshape(count, count)
    reach = np.sqrt(2 * np.square(radii[:count]).sum()) + radii[:count].max()
    n_spots = 1500 + 8 * count
    spots = _sunflower(np.arange(n_spots)) * reach / np.sqrt(n_spots)
    places = spots.real * np.sqrt(_ASPECT) + 1j * spots.imag / np.sqrt(_ASPECT)
    centres = np.zeros(len(radii), dtype=complex)
    centres[:count] = _pack(places, np.abs(spots) ** 2, links, radii)

    ring = (np.hypot(centres.real / _ASPECT, centres.imag) + radii)[:count].max()
    rest = count + np.argsort(-radii[count:], kind="stable")
    while len(rest):
        radius = radii[rest[0]]
        placed, rest = np.split(rest, [max(int(np.pi / np.arcsin(radius / (ring + radius))), 1)])
        turn = np.linspace(0, 2 * np.pi, len(placed), endpoint=False)
        centres[placed] = (ring + radius) * (_ASPECT * np.cos(turn) + 1j * np.sin(turn))
        ring += 2 * radius
    return centres


def _pack(spots: np.ndarray, remoteness: np.ndarray, links: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Put each disc in turn on the free spot nearest to the middle and to the discs it is linked with."""
    centres, clearance = np.zeros(len(links), dtype=complex), np.full(len(spots), np.inf)
    for disc, total in enumerate(links.sum(axis=1)):
        partners, pull = links[disc] @ centres / max(total, 1), 0.5 * (total > 0)
        if disc == 0 and len(links) > 1:  # off the middle, or all edges between the next two would cross it
            partners, pull = -radii[1], 4.0
        overlap = np.maximum(radii[disc] - clearance, 0)
        centres[disc] = spots[np.argmin(remoteness + pull * np.abs(spots - partners) ** 2 + 1e12 * overlap)]
        clearance = np.minimum(clearance, np.abs(spots - centres[disc]) - radii[disc])
    return centres


def _within_discs(
    topology: Topology, discs: np.ndarray, centres: np.ndarray, radii: np.ndarray, pool: Workers
) -> np.ndarray:
    """Return each node's offset from its disc's centre."""
    degree = topology.degree()
    order = np.lexsort((-degree, discs))[: np.count_nonzero(discs < len(radii))]
    place = np.zeros(topology.n_nodes, dtype=np.int64)
    place[order] = np.arange(len(order))
    start, end = topology.both_ways()
    inside = discs[start] == discs[end]
    disc = discs[order]
    bounds = np.searchsorted(disc, np.arange(len(radii) + 1))

    # A node with edges to other modules leans towards them.
    away = centres[discs[end[~inside]]] - centres[discs[start[~inside]]]
    lean = _sums(place[start[~inside]], away / np.abs(away), len(order))
    lean /= np.sqrt(degree[order].clip(1))
    lean /= np.abs(lean).clip(1)

    by_start = np.argsort(place[start[inside]], kind="stable")
    start, end = place[start[inside]][by_start], place[end[inside]][by_start]
    inner_degree = np.bincount(start, minlength=len(order))
    stiffness = (1.5 / np.sqrt(inner_degree[start] * inner_degree[end])).astype(np.float32)
    points = _sunflower(np.arange(len(order)) - bounds[disc])
    state = np.array([points.real, points.imag, lean.real, lean.imag, lean.real, lean.imag], np.float32)
    large = np.diff(bounds) > _MOST_NODES_RELAXED
    ends = np.array([start, end], dtype=np.uint32)
    limits = np.column_stack([bounds, np.searchsorted(start, bounds)]).astype(np.uint64)
    small = np.flatnonzero(~large)
    tasks = np.split(small, np.flatnonzero(np.diff(bounds[small] // _NODES_A_TASK)) + 1)
    pool.map(lambda some: _relax(state, some, limits, ends, stiffness), tasks)

    points = state[0].astype(float) + 1j * state[1]
    for k in np.flatnonzero(large):
        (first, first_edge), (last, last_edge) = limits[k : k + 2].tolist()
        own = ends[:, first_edge:last_edge] - first
        points[first:last] = _turn_in_rings(points[first:last], lean[first:last], *own)
    points -= (np.add.reduceat(points, bounds[:-1]) / np.diff(bounds))[disc]
    extent = np.maximum(np.maximum.reduceat(np.abs(points), bounds[:-1]), 1e-9)
    offsets = np.zeros(topology.n_nodes, dtype=complex)
    offsets[order] = points * (radii / extent)[disc]
    return offsets


def _sums(nodes: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    return np.bincount(nodes, values.real, count) + 1j * np.bincount(nodes, values.imag, count)


def _turn_in_rings(spots: np.ndarray, lean: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Let the nodes of each ring trade `spots`, so that each faces its neighbours."""
    ring = np.abs(spots) // 3
    points, by_angle = spots.copy(), spots[np.lexsort((np.angle(spots), ring))]
    for _ in range(12):
        heading = np.exp(1j * np.angle(points))
        heading += lean + _sums(start, heading[end], len(spots))
        points[np.lexsort((np.angle(heading), ring))] = by_angle
    return points


@lean_kernel
def _relax(
    state: np.ndarray, discs: np.ndarray, limits: np.ndarray, ends: np.ndarray, stiffness: np.ndarray
) -> None:
    """Let the nodes of each disc repel one another, held by their edges and by the disc's centre."""
    x, y, lean_x, lean_y, force_x, force_y = state[0], state[1], state[2], state[3], state[4], state[5]
    start, end, one, soft, hard = ends[0], ends[1], np.float32(1), np.float32(0.01), np.float32(10)
    for disc in discs:
        first, last = limits[disc, 0], limits[disc + 1, 0]  # unsigned loops vectorize
        for step in range(_STEPS if last - first > 2 else 4):
            for k in range(limits[disc, 1], limits[disc + 1, 1]):
                force_x[start[k]] += stiffness[k] * (x[end[k]] - x[start[k]])
                force_y[start[k]] += stiffness[k] * (y[end[k]] - y[start[k]])
            for i in range(first, last):
                here_x, here_y = x[i], y[i]
                for j in range(first, last):
                    dx, dy = x[j] - here_x, y[j] - here_y
                    nearness = one / (dx * dx + dy * dy + soft)
                    push = nearness * (one + hard * nearness)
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
