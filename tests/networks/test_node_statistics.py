import math
import random
from collections import Counter
from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from q2_micronet.core.runtime import workers
from q2_micronet.networks.modules import find_modules, modularity
from q2_micronet.networks.node_statistics import annotate
from q2_micronet.networks.topology import topology_of


def annotated(graph):
    graph = nx.relabel_nodes(graph, str)
    annotate(graph)
    return graph


def modules_of(graph):
    modules = {}
    for node, module in graph.nodes(data="module"):
        modules.setdefault(int(module), set()).add(node)
    return [modules[number] for number in range(1, len(modules) + 1)]


@st.composite
def signed_graphs(draw):
    graph = nx.empty_graph(draw(st.integers(1, 25)), draw(st.sampled_from([nx.Graph, nx.DiGraph])))
    node = st.integers(0, len(graph) - 1)
    shape = st.sampled_from(["positive", "positive", "negative", "non-monotonic"])
    edges = draw(st.lists(st.tuples(node, node, shape), max_size=60))
    graph.add_edges_from((u, v, {"shape": shape}) for u, v, shape in edges if u != v)
    return graph


@given(signed_graphs())
def test_centralities_match_networkx_and_everything_is_defined(graph):
    graph = annotated(graph)
    assert dict(graph.nodes(data="degree")) == dict(graph.degree)
    assert dict(graph.nodes(data="closeness")) == pytest.approx(nx.closeness_centrality(graph))
    assert dict(graph.nodes(data="betweenness")) == pytest.approx(nx.betweenness_centrality(graph))
    if graph.is_directed():
        assert dict(graph.nodes(data="in_degree")) == dict(graph.in_degree)
        assert dict(graph.nodes(data="out_degree")) == dict(graph.out_degree)
    assert all(math.isfinite(node[name]) for node in graph.nodes.values() for name in ("zi", "pi", "x", "y"))
    sizes = [len(module) for module in modules_of(graph)]
    assert sizes == sorted(sizes, reverse=True)
    assert pdist([(node["x"], node["y"]) for node in graph.nodes.values()]).min(initial=99) > 10


@given(signed_graphs())
def test_order_of_nodes_and_edges_does_not_matter(graph):
    shuffled = type(graph)()
    shuffled.add_nodes_from(random.Random(0).sample(list(graph), len(graph)))
    shuffled.add_edges_from(list(graph.edges(data=True))[::-1])
    assert dict(annotated(shuffled).nodes(data=True)) == dict(annotated(graph).nodes(data=True))


def test_unselected_pairs_and_loops_do_not_count():
    plain, padded = nx.path_graph(6), nx.path_graph(6)
    padded.add_edges_from([(0, 5), (1, 4)], selected=False)
    padded.add_edge(2, 2)
    assert dict(annotated(padded).nodes(data=True)) == dict(annotated(plain).nodes(data=True))


def test_negative_edges_keep_modules_apart():
    graph = nx.complete_graph("abcdwxyz")
    assert len(modules_of(annotated(graph))) == 1
    graph.add_edges_from(product("abcd", "wxyz"), weight=-0.3)
    assert modules_of(annotated(graph)) == [set("abcd"), set("wxyz")]


def test_negative_edges_split_what_positive_edges_alone_would_join():
    graph = nx.ring_of_cliques(6, 4)
    graph.add_edges_from([(0, 6), (1, 7), (2, 4), (3, 5), (3, 6), (2, 7), (0, 4)])
    assert modules_of(annotated(graph))[0] == set("01234567")
    rivals = [pair for pair in combinations(range(8), 2) if not graph.has_edge(*pair)]
    graph.add_edges_from(rivals, weight=-1)
    graph.add_edges_from(product(range(8, 12), range(16, 24)), weight=-1)
    assert not any(module & set("012") and module & set("4567") for module in modules_of(annotated(graph)))


@pytest.mark.parametrize("graph", [nx.karate_club_graph(), nx.gnm_random_graph(300, 700, seed=0)])
def test_modularity_is_newmans_and_as_high_as_networkx_reaches(graph):
    nodes, topology = topology_of(graph)
    modules = find_modules(topology)
    parts = [np.array(nodes)[modules == module] for module in set(modules)]
    theirs = nx.community.louvain_communities(graph, weight=None, seed=0)
    assert modularity(topology, modules) == pytest.approx(nx.community.modularity(graph, parts, weight=None))
    assert modularity(topology, modules) > nx.community.modularity(graph, theirs, weight=None) - 0.01


def test_roles():
    graph = nx.disjoint_union_all([nx.star_graph(9)] * 4)
    graph.add_edges_from(("bridge", hub) for hub in (0, 10, 20, 30))
    nodes = annotated(graph).nodes
    assert (nodes["bridge"]["pi"], nodes["bridge"]["role"]) == (0.75, "connector")
    assert {nodes[hub]["role"] for hub in ("0", "10", "20", "30")} == {"module hub"}
    assert min(nodes[hub]["zi"] for hub in ("0", "10", "20", "30")) == pytest.approx(3)
    assert nodes["1"]["role"] == "peripheral"


@given(signed_graphs())
def test_zi_and_pi_follow_their_definitions(graph):
    graph = annotated(graph).to_undirected()
    for module in modules_of(graph):
        inner = {node: len(module.intersection(graph[node])) for node in module}
        values = np.array(list(inner.values()))
        for node in module:
            counts = Counter(graph.nodes[other]["module"] for other in graph[node]).values()
            pi = 1 - sum((count / sum(counts)) ** 2 for count in counts) if counts else 0
            zi = (inner[node] - values.mean()) / (values.std() or 1)
            assert (graph.nodes[node]["zi"], graph.nodes[node]["pi"]) == pytest.approx((zi, pi))


def test_a_node_is_drawn_among_its_module():
    graph = annotated(nx.planted_partition_graph(6, 20, 0.3, 0.01, seed=0))
    points = {node: complex(values["x"], values["y"]) for node, values in graph.nodes(data=True)}
    for node in graph:
        nearest = min(set(graph) - {node}, key=lambda other: abs(points[other] - points[node]))
        assert graph.nodes[nearest]["module"] == graph.nodes[node]["module"]


def test_any_number_of_threads_gives_one_result():
    graphs = [nx.gnm_random_graph(900, 1_500, seed=0) for _ in range(2)]
    for threads, graph in zip((1, 3), graphs, strict=True):
        nx.set_edge_attributes(graph, 0.8, "probability")
        with workers(threads) as pool:
            annotate(graph, pool)
    assert dict(graphs[0].nodes(data=True)) == dict(graphs[1].nodes(data=True))


@pytest.mark.parametrize(
    ("graph", "modules"), [(nx.star_graph(2_000), 1), (nx.caveman_graph(1_000, 2), 1_000)]
)
def test_a_huge_module_and_very_many_are_drawn_without_overlap(graph, modules):
    graph = annotated(graph)
    assert len(modules_of(graph)) == modules
    assert pdist([(node["x"], node["y"]) for node in graph.nodes.values()]).min() > 10
