"""Guimerà and Amaral's roles: how a node's edges are spread within and among modules."""

import numpy as np
import scipy.special

from q2_micronet.core.runtime import Workers, lean_kernel
from q2_micronet.networks.consensus import Consensus, draw_blocks, noise
from q2_micronet.networks.topology import Pairs

# The bounds of Olesen et al. (2007).
HUB_ZI = 2.5
CONNECTOR_PI = 0.62
_MOST_DRAWS = 50
_ROLES = np.array(["peripheral", "connector", "module hub", "network hub"])


def find_roles(pairs: Pairs, consensus: Consensus, pool: Workers) -> dict[str, np.ndarray]:
    """Return `zi`, `pi`, `role`, and as `role_confidence` the share of the draws that give that role.

    A draw has its own modules, and keeps each edge with its probability. Zi is 0 in a module whose nodes
    all have one degree, and Pi is 0 for a node without edges.
    """
    edges = pairs.only(pairs.selected)
    n, (start, end) = edges.all.n_nodes, edges.all.both_ways()
    # A pair that is joined each way counts once.
    order = np.unique(start * n + end, return_index=True)[1]
    starts, neighbors = np.searchsorted(start[order], np.arange(n + 1)), end[order]
    edge = order % max(len(edges.selected), 1)
    counted = (np.diff(starts) > 0) | (np.bincount(consensus.modules)[consensus.modules] > 1)

    def roles(partitions: np.ndarray, kept: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        zi, pi = np.zeros((2, len(partitions), n))
        _zi_pi(starts, neighbors, kept.take(edge, axis=1), partitions, counted, np.zeros((4, n)), zi, pi)
        return zi, pi, 2 * (zi > HUB_ZI) + (pi > CONNECTOR_PI)

    (zi,), (pi,), (role,) = roles(consensus.modules[None].astype(np.uint32), edges.selected[None])
    count = min(len(consensus.draws), _MOST_DRAWS)
    least = -scipy.special.ndtri(edges.probability)
    alike = pool.map(
        lambda draws: (roles(consensus.draws[draws], noise(edges, draws) > least)[2] == role).sum(axis=0),
        draw_blocks(count, edges),
    )
    confidence = sum(alike, np.zeros(n)) / count
    return {"zi": zi, "pi": pi, "role": _ROLES[role], "role_confidence": confidence.round(3)}


@lean_kernel
def _zi_pi(
    starts: np.ndarray,
    neighbors: np.ndarray,
    kept: np.ndarray,
    partitions: np.ndarray,
    counted: np.ndarray,
    room: np.ndarray,
    zi: np.ndarray,
    pi: np.ndarray,
) -> None:
    links, sizes, sums, squares = room[0], room[1], room[2], room[3]
    for draw in range(len(partitions)):
        labels = partitions[draw]
        for i in range(len(labels)):
            sizes[i] = sums[i] = squares[i] = 0
        for i in range(len(labels)):
            degree = squared = 0.0
            for k in range(starts[i], starts[i + 1]):
                label, real = labels[neighbors[k]], kept[draw, k]
                squared += real * (2 * links[label] + 1)
                links[label] += real
                degree += real
            zi[draw, i], pi[draw, i] = links[labels[i]], (degree**2 - squared) / max(degree**2, 1)
            sizes[labels[i]] += counted[i]
            sums[labels[i]] += zi[draw, i]
            squares[labels[i]] += zi[draw, i] ** 2
            for k in range(starts[i], starts[i + 1]):
                links[labels[neighbors[k]]] = 0
        for i in range(len(labels)):
            size, total = sizes[labels[i]], sums[labels[i]]
            spread = np.sqrt(size * squares[labels[i]] - total**2)
            zi[draw, i] = (size * zi[draw, i] - total) / spread if spread else 0
