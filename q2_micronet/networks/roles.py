"""Guimerà and Amaral's roles: how a node's edges are spread within and among modules."""

import numpy as np
import scipy.special

from q2_micronet.core.runtime import Workers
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
    start, end, edge = start[order], end[order], order % max(len(edges.selected), 1)
    counted = (edges.all.degree() > 0) | (np.bincount(consensus.modules)[consensus.modules] > 1)

    def roles(partitions: np.ndarray, kept: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        draw, real = np.nonzero(kept[:, edge])
        zi, pi = _zi_pi(partitions, draw * n + start[real], partitions[draw, end[real]], counted)
        return zi, pi, 2 * (zi > HUB_ZI) + (pi > CONNECTOR_PI)

    (zi,), (pi,), (role,) = roles(consensus.modules[None], edges.selected[None])
    count = min(len(consensus.draws), _MOST_DRAWS)
    least = -scipy.special.ndtri(edges.probability)
    alike = pool.map(
        lambda draws: (roles(consensus.draws[draws], noise(edges, draws) > least)[2] == role).sum(axis=0),
        draw_blocks(count, edges),
    )
    confidence = sum(alike, np.zeros(n)) / count
    return {"zi": zi, "pi": pi, "role": _ROLES[role], "role_confidence": confidence.round(3)}


def _zi_pi(
    partitions: np.ndarray, nodes: np.ndarray, reached: np.ndarray, counted: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return both for each draw and node. Edges go from `nodes`, numbered through all draws, to modules."""
    (count, n), labels = partitions.shape, partitions.ravel()
    keys, links = np.unique(nodes * n + reached, return_counts=True)
    degree, squared = np.bincount(nodes, minlength=count * n), np.bincount(keys // n, links**2, count * n)
    within = np.bincount(nodes[reached == labels[nodes]], minlength=count * n)
    modules = labels + n * np.arange(count).repeat(n)
    summed = (np.tile(counted, count), within, within**2)
    size, total, squares = (np.bincount(modules, values)[modules] for values in summed)
    spread = np.sqrt(size * squares - total**2)
    zi = np.divide(size * within - total, spread, out=np.zeros(count * n), where=spread > 0)
    return zi.reshape(count, n), ((degree**2 - squared) / np.maximum(degree**2, 1)).reshape(count, n)
