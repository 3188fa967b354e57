from collections import Counter

import networkx as nx
import numpy as np
import pytest
import scipy.stats

from q2_micronet.networks import structure
from q2_micronet.networks.topology import topology_of


@pytest.fixture
def graph():
    graph = nx.relabel_nodes(nx.gnm_random_graph(60, 110, seed=1), "{:02}".format)
    nx.set_edge_attributes(graph, dict.fromkeys(list(graph.edges)[::4], -1.0), "weight")
    assert list(nx.isolates(graph))
    return graph


def pairs(topology):
    return frozenset(map(frozenset, zip(topology.source, topology.target, strict=True)))


def test_clustering_matches_networkx(graph):
    expected = nx.average_clustering(graph, [node for node in graph if graph[node]])
    assert structure.clustering(topology_of(graph)[1]) == pytest.approx(expected)


def test_robustness_matches_networkx(graph):
    nodes, topology = topology_of(graph)
    order = np.random.default_rng(0).permutation(np.flatnonzero(topology.degree()))
    expected = []
    for share in structure.REMOVED_SHARES:
        left = graph.subgraph(nodes[i] for i in order[round(share * len(order)) :])
        expected.append(max(map(len, nx.connected_components(left)), default=0) / len(order))
    assert structure.robustness(topology, order) == pytest.approx(expected)


def test_rewiring_keeps_each_degree_of_each_sign_and_little_else(graph):
    before = topology_of(graph)[1]
    after = structure.rewire(before, np.random.default_rng(0))
    for sign in (1, -1):
        assert (after.only(after.sign == sign).degree() == before.only(before.sign == sign).degree()).all()
    assert len(pairs(after)) == 110 and all(len(pair) == 2 for pair in pairs(after))
    assert len(pairs(after) & pairs(before)) < 25


def test_rewiring_is_uniform():
    ring, rng = topology_of(nx.cycle_graph(5))[1], np.random.default_rng(0)
    counts = Counter(pairs(structure.rewire(ring, rng)) for _ in range(1200))
    assert len(counts) == 12  # the rings of five labelled nodes
    assert scipy.stats.chisquare(list(counts.values())).pvalue > 0.01
