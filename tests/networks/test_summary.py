import networkx as nx
import numpy as np
import pytest
import scipy.special
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

from q2_micronet.errors import InputError
from q2_micronet.networks.comparison import compare
from q2_micronet.networks.spectrum import eigenvector_centrality, natural_connectivity
from q2_micronet.networks.summary import describe_network
from q2_micronet.networks.topology import topology_of


def mean_exponential(graph):
    values = np.linalg.eigvalsh(nx.to_numpy_array(graph, weight=None))
    return scipy.special.logsumexp(values) - np.log(len(graph))


@given(st.integers(2, 30), st.integers(1, 50), st.booleans())
def test_figures_match_networkx(nodes, edges, directed):
    graph = nx.gnm_random_graph(nodes, edges, seed=0, directed=directed)
    plain = graph.to_undirected()
    lengths = [d for _, row in nx.all_pairs_shortest_path_length(graph) for d in row.values() if d]
    expected = {
        "density": nx.density(graph),
        "mean_path_length": np.mean(lengths),
        "diameter": max(lengths),
        "clustering": nx.average_clustering(plain, [node for node in plain if plain[node]]),
        "components": sum(len(part) > 1 for part in nx.connected_components(plain)),
        "natural_connectivity": mean_exponential(plain),
    }
    found = describe_network(graph)
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_degree_figures():
    graph = nx.barabasi_albert_graph(300, 2, seed=0)
    counts = np.array(nx.degree_histogram(graph))
    line = scipy.stats.linregress(np.log(np.flatnonzero(counts)), np.log(counts[counts > 0]))
    found = describe_network(graph)
    assert (found["power_law_exponent"], found["power_law_r2"]) == pytest.approx(
        (-line.slope, line.rvalue**2)
    )
    assert found["assortativity"] == pytest.approx(nx.degree_pearson_correlation_coefficient(graph))


@pytest.mark.parametrize("nodes", [0, 1, 3])
def test_without_edges(nodes):
    found = describe_network(nx.empty_graph(nodes))
    assert (found["nodes"], found["density"], found["modules"]) == (nodes, 0, 0)
    assert np.isnan(found["diameter"])


@pytest.mark.parametrize("edges", [1_500, 20_000])
def test_natural_connectivity_of_many_nodes(edges):
    graph = nx.gnm_random_graph(1_200, edges, seed=0)
    assert natural_connectivity(topology_of(graph)[1]) == pytest.approx(mean_exponential(graph), abs=0.01)


def test_eigenvector_matches_networkx_and_treats_equal_components_alike():
    club = nx.Graph(nx.karate_club_graph().edges)
    nodes, topology = topology_of(nx.disjoint_union_all([club, club, nx.path_graph(3)]))
    found = dict(zip(nodes, eigenvector_centrality(topology), strict=True))
    expected = list(nx.eigenvector_centrality(club, tol=1e-12, max_iter=999).values())
    assert [found[i] * 2**0.5 for i in range(71)] == pytest.approx(expected * 2 + [0] * 3, abs=1e-6)


def test_directed_networks_are_compared_by_direction_and_only_with_their_like():
    one, other = nx.DiGraph(["ab", "ba", "cb"]), nx.DiGraph(["ba", "bc"])
    result = compare({"one": one, "other": other}, None)
    assert result.pairs.loc[0, ["shared_edges", "only_first", "only_second"]].tolist() == [1, 2, 1]
    assert result.shape.index.is_unique and len(result.shape) == 4
    with pytest.raises(InputError, match=r"directed network \('one'\).*undirected one \('plain'\)"):
        compare({"one": one, "plain": nx.Graph(other)}, None)
