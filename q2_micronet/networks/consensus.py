"""Modules that repeat: the consensus of many partitions, each of a graph that the study could have given."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_matrix
from scipy.spatial.distance import pdist, squareform

from q2_micronet.core.runtime import Workers, blocks
from q2_micronet.networks.louvain import louvain
from q2_micronet.networks.modules import by_size
from q2_micronet.networks.topology import LEAST_PROBABILITY, Pairs, Topology

_DRAWS, _DRAWS_IF_CERTAIN, _FEWEST_DRAWS = 128, 32, 16
_MOST_STEPS = 1_000_000  # draws × pairs, above which there are fewer draws
_STEPS_A_TASK = 30_000
_MOST_DOUBTFUL_A_NODE = 10
_MOST_APART = 0.55  # the share of the draws that may part two members of a module, on average
_FAINT = 0.1  # a pair drawn at less than this share of its weight is left out, to save time
_SURE_VARIANCE = 0.3  # of the log weight of a sure edge, whose strength is an estimate too
_NODES_A_BLOCK, _MOST_NODES_A_BLOCK = 300, 1_500
_NOISE = np.random.default_rng(0).standard_normal(2**14).astype(np.float32)


@dataclass(frozen=True)
class Consensus:
    modules: np.ndarray  # numbered from 0 by decreasing size
    confidence: np.ndarray
    draws: np.ndarray  # (draws, nodes): the partitions


def consensus_modules(pairs: Pairs, pool: Workers) -> Consensus:
    """Return the groups of nodes that most partitions keep together.

    A node's confidence is the probability that it has a positive link into its module, times the mean
    share of the other members that it is drawn with. Alone, it is the probability of no positive link.
    """
    pairs = _plausible(pairs)
    n = pairs.all.n_nodes
    draws = _draw_partitions(pairs, pool)
    positive = pairs.only(pairs.all.sign > 0)
    source, target = positive.all.source, positive.all.target

    modules = _average_linkage(positive.all, draws, pool)

    # Modularity puts every node somewhere, however faint its links, and a tie leaves a sure one out.
    inside = modules[source] == modules[target]
    sure = positive.all.only(positive.selected & inside).degree() > 0
    held = sure | (_linked(positive.only(inside)) > 0.5)
    modules = positive.all.only(inside & held[source] & held[target]).components()
    start, end = positive.all.both_ways()
    loose = np.flatnonzero(np.tile(positive.selected, 2) & (np.bincount(modules)[modules[start]] == 1))
    together = np.count_nonzero(draws[:, start[loose]] == draws[:, end[loose]], axis=0)
    loose = loose[np.argsort(-together, kind="stable")]
    joining = np.zeros(len(source), dtype=bool)
    joining[loose[np.unique(start[loose], return_index=True)[1]] % max(len(source), 1)] = True
    joined = positive.all.only(joining | (modules[source] == modules[target]))
    modules = by_size(joined.components(), pairs.edges().degree())

    sizes = np.bincount(modules)
    cells = (np.arange(len(draws))[:, None] * n + modules) * n + draws  # a draw, a module and a label
    _, cell, alike = np.unique(cells, return_inverse=True, return_counts=True)
    company = (alike[cell] - 1.0).sum(axis=0)
    company /= len(draws) * np.maximum(sizes[modules] - 1, 1)
    linked = _linked(positive.only(modules[source] == modules[target]))
    return Consensus(modules, np.where(sizes[modules] > 1, linked * company, 1 - _linked(positive)), draws)


def noise(pairs: Pairs, draws: slice) -> np.ndarray:
    """Return a standard normal value for each draw and pair, whichever other pairs there are.

    Two runs that scored a pair alike then draw it alike.
    """
    keys = (pairs.all.source * pairs.all.n_nodes + pairs.all.target).astype(np.uint64)
    keys *= np.uint64(0x9E3779B97F4A7C15)
    first, stride = ((keys >> np.uint64(shift)).astype(np.uint16) for shift in (48, 32))
    places = first + (stride | 1) * np.arange(draws.start, draws.stop, dtype=np.uint16)[:, None]
    return _NOISE.take(places & (len(_NOISE) - 1))


def draw_blocks(n_draws: int, pairs: Pairs) -> list[slice]:
    return blocks(n_draws, max(_STEPS_A_TASK // (len(pairs.selected) + pairs.all.n_nodes), 1))


def _plausible(pairs: Pairs) -> Pairs:
    """Return the edges, and the most probable of the other pairs."""
    ranked = np.sort(pairs.probability)[::-1][_MOST_DOUBTFUL_A_NODE * pairs.all.n_nodes :]
    least = max(ranked[:1].sum(), LEAST_PROBABILITY)
    return pairs.only(pairs.selected | (pairs.probability > least))


def _linked(pairs: Pairs) -> np.ndarray:
    """Return the probability that at least one of a node's pairs is real."""
    surprisal = np.tile(np.log(np.maximum(1 - pairs.probability, 1e-12)), 2)
    return -np.expm1(np.bincount(pairs.all.both_ways()[0], surprisal, pairs.all.n_nodes))


def _draw_partitions(pairs: Pairs, pool: Workers) -> np.ndarray:
    """Weigh each pair at random: the less probable it is, the lighter and the more variable.

    The weights are log-normal, and not all or nothing: taxa that move as one are sure to be linked
    somehow, though no one pair of them is, and independent coin tosses would cut them apart.
    """
    n, ends = pairs.all.n_nodes, np.array([pairs.all.source, pairs.all.target])
    surprisal = -np.log(pairs.probability).astype(np.float32)
    spread, median = np.sqrt(surprisal + _SURE_VARIANCE * surprisal.any()), np.exp(-1.5 * surprisal)
    weight = (pairs.all.sign * pairs.strength / (pairs.strength.max(initial=0) or 1)).astype(np.float32)
    # Modularity halves even one tight group, if that is most of what a small study could show.
    resolution = np.clip(pairs.probability.sum() / 100, 0.5, 1) if surprisal.any() else 1.0
    faint = _FAINT if resolution == 1 else 0
    count = _DRAWS if surprisal.any() else _DRAWS_IF_CERTAIN
    count = max(min(_MOST_STEPS // (len(weight) + n), count), _FEWEST_DRAWS)
    orders = np.random.default_rng(0).permuted(np.tile(np.arange(n, dtype=np.uint32), (count, 1)), axis=1)

    def partition(draws: slice) -> np.ndarray:
        shares = median * np.exp(spread * noise(pairs, draws))
        return louvain(ends, weight * shares * (shares > faint), orders[draws], np.arange(n), resolution)

    return np.vstack(pool.map(partition, draw_blocks(count, pairs)))


def _average_linkage(links: Topology, draws: np.ndarray, pool: Workers) -> np.ndarray:
    """Merge groups while the draws keep their members together, then move the nodes that fit elsewhere.

    That takes a matrix of all pairs, so a large network is first cut into blocks, by Louvain's method on
    how often each link's ends are together. A block that is still too large is one module.
    """
    n, ends = links.n_nodes, np.array([links.source, links.target])
    nodes, coarse = np.flatnonzero(links.degree()), np.zeros(n, dtype=np.int64)
    if len(nodes) > 2 * _NODES_A_BLOCK:
        together = sum((row[ends[0]] == row[ends[1]] for row in draws), np.zeros(ends.shape[1])) / len(draws)
        coarse[:] = louvain(ends, together[None], np.arange(n)[None], np.arange(n))[0]
    sizes = np.bincount(coarse[nodes])
    # Small blocks share a matrix, and one above that size has its own.
    block = np.cumsum(np.diff(np.cumsum(sizes) // _NODES_A_BLOCK, prepend=0) > 0)
    block = np.where(sizes > _NODES_A_BLOCK, -1 - np.arange(len(sizes)), block)[coarse[nodes]]

    def merges(members: np.ndarray) -> np.ndarray:
        """Return pairs of nodes, which join the members of each group."""
        if not 1 < len(members) <= _MOST_NODES_A_BLOCK:
            return np.column_stack([members[:-1], members[1:]])
        distance = pdist(draws[:, members].T, "hamming")  # the share of the draws that part two nodes
        groups = fcluster(linkage(distance, "average"), _MOST_APART, "distance")
        groups = _settle(groups, squareform(_MOST_APART - distance))
        _, first, groups = np.unique(groups, return_index=True, return_inverse=True)
        return np.column_stack([members, members[first[groups]]])

    found = pool.map(merges, [nodes[block == number] for number in np.unique(block)])
    one, other = np.vstack([np.empty((0, 2), dtype=np.int64), *found]).T
    return Topology(n, one, other, one).components()


def _settle(groups: np.ndarray, affinity: np.ndarray) -> np.ndarray:
    """Move nodes while that adds to the affinity within groups: the first mergers may hinge on one draw."""
    nodes = np.arange(len(groups))
    pull = csr_matrix((np.ones(len(nodes)), (groups, nodes))) @ affinity  # group 0 starts empty
    while (gain := pull.max(axis=0) - pull[groups, nodes]).max() > 1e-9:
        node = gain.argmax()
        old, groups[node] = groups[node], pull[:, node].argmax()
        pull[old] -= affinity[node]
        pull[groups[node]] += affinity[node]
    return groups
