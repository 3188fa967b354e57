"""The Louvain method on the signed modularity of Gómez et al. (2009).

Positive edges draw nodes into one module and negative edges keep them apart. The graph libraries under
a BSD-like licence have no signed modularity.
"""

import numpy as np

from q2_micronet.core.runtime import lean_kernel

_LEAST_GAIN = 1e-9


def louvain(
    ends: np.ndarray, weights: np.ndarray, orders: np.ndarray, start: np.ndarray, resolution: float = 1.0
) -> np.ndarray:
    """Return a partition for each row of `weights` (one an edge) and `orders` (in which to visit nodes).

    `ends` is (2, edges), weights are at most about 1, and `start` has a label a node.
    """
    n, m = len(start), ends.shape[1]
    partitions = np.empty(orders.shape, np.uint32)
    room = [np.empty((5, n + 2), np.uint32), np.empty((5, n))]
    room += [np.empty((3, 2 * m), np.uint32), np.empty((2, 2 * m))]
    ends, weights = ends.astype(np.uint32), weights.astype(np.float32, copy=False)
    for weight, order, partition in zip(weights, orders.astype(np.uint32), partitions, strict=True):
        _louvain(ends, weight, resolution, order, start.astype(np.uint32), partition, *room)
    return partitions


@lean_kernel
def _louvain(
    ends: np.ndarray,
    weights: np.ndarray,
    resolution: float,
    order: np.ndarray,
    labels: np.ndarray,
    merged: np.ndarray,
    nodes: np.ndarray,
    sums: np.ndarray,
    edges: np.ndarray,
    values: np.ndarray,
) -> None:
    """Move nodes, merge each module into one node, and repeat until nothing merges. Sets `merged`."""
    queue, starts, waiting, sizes, renamed = nodes[0], nodes[1], nodes[2], nodes[3], nodes[4]
    positive, negative, all_positive, all_negative, pull = sums[0], sums[1], sums[2], sums[3], sums[4]
    source, target, neighbors, weight, links = edges[0], edges[1], edges[2], values[0], values[1]
    n, m = len(labels), 0
    for k in range(len(weights)):
        source[m], target[m], weight[m] = ends[0, k], ends[1, k], weights[k]
        m += weights[k] != 0
    # Degrees are scaled so that a product of two is the weight expected by chance.
    up = down = 1e-300
    for k in range(m):
        up += 2 * max(weight[k], 0)
        down -= 2 * min(weight[k], 0)
    up, down = np.sqrt(resolution / up), np.sqrt(1 / down)
    for i in range(n):
        merged[i], queue[i] = i, order[i]
        positive[i] = negative[i] = pull[i] = 0
    for k in range(m):
        for i in (source[k], target[k]):
            positive[i] += up * max(weight[k], 0)
            negative[i] -= down * min(weight[k], 0)

    while True:
        for i in range(n + 2):
            starts[i] = 0
        for k in range(m):
            starts[source[k] + 2] += 1
            starts[target[k] + 2] += 1
        for i in range(n):
            starts[i + 2] += starts[i + 1]
            waiting[i], sizes[i], renamed[i], all_positive[i], all_negative[i] = 1, 0, n, 0, 0
        for k in range(m):
            for i, j in ((source[k], target[k]), (target[k], source[k])):
                neighbors[starts[i + 1]], links[starts[i + 1]] = j, weight[k]
                starts[i + 1] += 1
        for i in range(n):
            sizes[labels[i]] += 1
            all_positive[labels[i]] += positive[i]
            all_negative[labels[i]] += negative[i]

        # A node is looked at again only after a neighbour has moved (Traag et al. 2019).
        head, tail, left, free = 0, 0, n, 0
        while left:
            i = queue[head]
            head, left, waiting[i] = head + 1 if head + 1 < n else 0, left - 1, 0
            own = best = labels[i]
            sizes[own] -= 1
            all_positive[own] -= positive[i]
            all_negative[own] -= negative[i]
            for k in range(starts[i], starts[i + 1]):
                pull[labels[neighbors[k]]] += links[k]
            most = pull[own] - positive[i] * all_positive[own] + negative[i] * all_negative[own]
            if most < -_LEAST_GAIN:  # better off alone, under a label that no node has
                while sizes[free]:
                    free = (free + 1) % n
                best, most = np.uint32(free), 0.0
            for k in range(starts[i], starts[i + 1]):
                label = labels[neighbors[k]]
                gain = pull[label] - positive[i] * all_positive[label] + negative[i] * all_negative[label]
                if (pull[label] > 0) & (gain > most + _LEAST_GAIN):
                    best, most = label, gain
                pull[label] = 0
            labels[i] = best
            sizes[best] += 1
            all_positive[best] += positive[i]
            all_negative[best] += negative[i]
            if best != own:
                for k in range(starts[i], starts[i + 1]):
                    j = neighbors[k]
                    if not waiting[j] and labels[j] != best:
                        queue[tail], waiting[j] = j, 1
                        tail, left = tail + 1 if tail + 1 < n else 0, left + 1

        count = 0
        for label in range(n):
            if sizes[label]:
                renamed[label] = count
                positive[count], negative[count] = all_positive[label], all_negative[label]
                count += 1
        for i in range(len(labels)):
            merged[i] = renamed[labels[merged[i]]]
        if count == n:
            return
        between = 0
        for k in range(m):
            i, j = renamed[labels[source[k]]], renamed[labels[target[k]]]
            source[between], target[between], weight[between] = i, j, weight[k]
            between += i != j
        n, m = count, between
        for i in range(n):
            labels[i] = queue[i] = i
