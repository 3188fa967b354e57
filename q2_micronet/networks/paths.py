"""Shortest paths, by Brandes's (2001) search from every node, in memory that follows the edges."""

from dataclasses import dataclass

import numpy as np

from q2_micronet.core.runtime import SERIAL, Workers, blocks, lean_kernel, progress
from q2_micronet.networks.topology import Topology

_STEPS_A_TASK = 1_000_000
_TASKS_AT_ONCE = 64  # each returns a number a node
_FAR = np.uint32(2**32 - 1)


@dataclass(frozen=True)
class Paths:
    """Paths follow the direction of edges. Closeness and betweenness are as networkx defines them."""

    closeness: np.ndarray
    betweenness: np.ndarray
    mean_length: float  # over the pairs that a path joins
    diameter: int


def shortest_paths(topology: Topology, pool: Workers = SERIAL) -> Paths:
    n = topology.n_nodes
    # Searching against the edges gives the distances to a node, on which closeness is defined.
    start, end = (topology.target, topology.source) if topology.directed else topology.both_ways()
    degree = np.bincount(start, minlength=n)
    starts = np.append(0, np.cumsum(degree)).astype(np.uint32)
    neighbors = end[np.argsort(start, kind="stable")].astype(np.uint32)

    # A leaf's paths are those of the node that it hangs from, so one search serves both.
    hangs = (degree[start] == 1) & ((degree[end] > 1) | (end < start)) & (not topology.directed)
    leaves, stems = start[hangs], end[hangs]
    copies = np.bincount(stems, minlength=n) + 1.0
    copies[leaves] = 0
    sources = np.flatnonzero(copies * degree)
    totals, through = np.zeros((3, n)), np.zeros(n)

    def search(block: slice) -> np.ndarray:
        sums = np.zeros((3, n))
        room = np.full((4, max(n, len(neighbors)) + 1), _FAR)
        _search(starts, neighbors, sources[block], copies, totals, sums, room)
        return sums[0]

    tasks = blocks(len(sources), max(_STEPS_A_TASK // (len(neighbors) + 1), 8))
    waves = blocks(len(tasks), _TASKS_AT_ONCE)
    for wave in progress(waves, len(waves), "Shortest paths"):
        through += sum(pool.map(search, tasks[wave]))

    reached, lengths, longest = totals
    through += (copies - 1).clip(0) * (reached - 1)
    reached[leaves] = reached[stems]
    lengths[leaves] = lengths[stems] + reached[stems] - 1
    longest[leaves] = longest[stems] + (degree[stems] > 1)
    return Paths(
        closeness=reached**2 / np.maximum(lengths * (n - 1), 1),
        betweenness=through / max((n - 1) * (n - 2), 1),
        mean_length=float(lengths.sum() / max(reached.sum(), 1)),
        diameter=int(longest.max(initial=0)),
    )


@lean_kernel
def _search(
    starts: np.ndarray,
    neighbors: np.ndarray,
    sources: np.ndarray,
    copies: np.ndarray,
    totals: np.ndarray,
    sums: np.ndarray,
    room: np.ndarray,
) -> None:
    """Set each source's `totals` (nodes reached, distances, longest), and add its paths to `sums[0]`."""
    through, counts, dependency = sums[0], sums[1], sums[2]
    distance, queue, before, after = room[0], room[1], room[2], room[3]
    one = np.uint64(1)  # unsigned indices are not tested for wrapping round
    for source in sources:
        queue[0], distance[source], counts[source] = source, 0, 1
        head, tail, steps = np.uint64(0), one, np.uint64(0)
        while head < tail:
            node = queue[head]
            if tail == len(counts) and distance[node] == distance[queue[tail - one]]:
                break  # all nodes are reached, and no shortest path leads on from the farthest
            head += one
            farther = distance[node] + one
            for k in range(starts[node], starts[node + one]):
                # Always write, and keep what counts: a branch here would be mispredicted half the time.
                other = neighbors[k]
                known = distance[other]
                queue[tail], before[steps], after[steps] = other, node, other
                tail += np.uint64(known == _FAR)
                steps += np.uint64(known >= farther)
                distance[other] = min(known, farther)
        for k in range(steps):
            counts[after[k]] += counts[before[k]]
        for k in range(one, tail):
            dependency[queue[k]] = 1 / counts[queue[k]]
        for k in range(steps):
            dependency[before[steps - one - k]] += dependency[after[steps - one - k]]
        totals[0, source], totals[2, source] = tail - one, distance[queue[tail - one]]
        length, weight = np.uint64(0), copies[source]
        for k in range(one, tail):
            node = queue[k]
            through[node] += weight * (dependency[node] - 1 / counts[node]) * counts[node]
            length += distance[node]
            distance[node], counts[node] = _FAR, 0
        totals[1, source] = length
        distance[source], counts[source] = _FAR, 0
