import networkx as nx
import numpy as np
import pytest

from q2_micronet.networks.chance import against_chance
from q2_micronet.networks.node_statistics import annotate


def judged(graph):
    graph = nx.relabel_nodes(graph, str)
    annotate(graph)
    return against_chance(graph, np.random.default_rng(0))


def test_cliques_are_more_clustered_than_chance_and_a_random_graph_is_not():
    cliques, random = nx.ring_of_cliques(6, 5), nx.gnm_random_graph(30, 66, seed=0)
    tests = judged(cliques).tests.set_index("name")
    assert tests["observed"]["clustering"] == pytest.approx(nx.average_clustering(cliques))
    assert tests["p"].tolist() == [1 / 200] * 2
    assert (judged(random).tests["p"] > 0.05).all()


def test_a_star_falls_apart_with_its_centre_directed_or_not():
    star = nx.star_graph(39)
    for graph in (star, star.to_directed()):
        first_step = judged(graph).robustness.iloc[1]
        assert first_step["degree"] == first_step["betweenness"] == 1 / 40 < 0.9 < first_step["random"]


def test_a_network_without_edges_is_not_judged():
    assert judged(nx.empty_graph(3)) is None
