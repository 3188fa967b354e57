import json

import networkx as nx
import pytest

from q2_micronet import filter_edges, infer, simulate
from q2_micronet.errors import InputError
from q2_micronet.networks.filtering import own_cut


@pytest.fixture
def network():
    """A chain a–b–c–d–e, and two pairs that did not pass the cut."""
    graph = nx.Graph(max_fdr=1.0, notes='["earlier"]')
    names = ("weight", "q_value", "probability", "shape", "selected")
    for pair, *values in [
        ("ab", 0.5, 0.001, 0.99, "positive", True),
        ("bc", -0.4, 0.02, 0.9, "negative", True),
        ("cd", 0.2, 0.05, 0.8, "non-monotonic", True),
        ("de", 0.1, 0.09, 0.7, "positive", True),
        ("ae", 0.6, 0.15, 0.6, "positive", False),
        ("ac", 0.6, 0.19, 0.3, "positive", False),
    ]:
        graph.add_edge(*pair, **dict(zip(names, values, strict=True)))
    return graph


def edges(graph):
    return " ".join(sorted("".join(sorted(edge)) for edge in graph.edges))


@pytest.mark.parametrize(
    ("bounds", "expected"),
    [
        ({}, "ab bc cd de"),
        ({"max_q_value": 0.02}, "ab bc"),
        ({"max_q_value": 0.2}, "ab ac ae bc cd de"),
        ({"min_weight": 0.4}, "ab bc"),
        ({"max_weight": 0.2}, "cd de"),
        ({"sign": "positive"}, "ab de"),
        ({"sign": "negative"}, "bc"),
        ({"sign": "non-monotonic"}, "cd"),
        ({"max_q_value": 0.2, "min_weight": 0.3, "sign": "positive"}, "ab ac ae"),
        ({"min_weight": 1}, ""),
    ],
)
def test_bounds_and_statistics(network, bounds, expected):
    before = network.copy()
    filtered = filter_edges(network, **bounds)
    assert edges(filtered) == expected
    assert dict(filtered.nodes(data="degree")) == {node: expected.count(node) for node in "abcde"}
    assert dict(filtered.nodes(data="closeness")) == pytest.approx(nx.closeness_centrality(filtered))
    assert json.loads(filtered.graph["notes"])[0] == "earlier"
    assert nx.utils.graphs_equal(network, before)


@pytest.mark.parametrize(("asked", "recorded"), [(0.02, 0.02), (0.2, 0.2), (1, 0.19)])
def test_the_new_cut_is_recorded(network, asked, recorded):
    assert own_cut(filter_edges(network, max_q_value=asked)) == recorded


def test_a_looser_cut_cannot_bring_back_dropped_pairs_and_says_so(network):
    filtered = filter_edges(filter_edges(network, max_q_value=0.02), max_q_value=0.2)
    assert (edges(filtered), filtered.graph["max_fdr"]) == ("ab bc", 0.02)
    assert "added none" in filtered.graph["notes"]


def test_a_looser_cut_does_not_pass_over_a_methods_second_test(network):
    network.add_edge("b", "d", weight=0.01, q_value=0.08, selected=False)
    assert edges(filter_edges(network, max_q_value=0.2)) == "ab bc cd de"


def test_a_bare_network_is_filtered_by_what_it_has():
    graph = nx.Graph([("a", "b", {"weight": -1.0}), ("b", "c")])
    assert edges(filter_edges(graph, sign="positive")) == "bc"
    with pytest.raises(InputError, match="'a' and 'b' has no q_value"):
        filter_edges(graph, max_q_value=0.1)
    with pytest.raises(InputError, match="'b' and 'c' has no weight"):
        filter_edges(graph, min_weight=0.1)


@pytest.mark.parametrize(
    ("bounds", "expected"),
    [
        ({"between_tables": True}, "bc de"),
        ({"link": "indirect"}, "cd"),
        ({"around": ["a"]}, "ab"),
        ({"around": ["Blautia"], "steps": 2}, "ab bc"),
        ({"around": ["Blautia (a)", "e"]}, "ab de"),
        ({"around": ["a"], "steps": 9, "sign": "positive"}, "ab"),
    ],
)
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_tables_links_and_neighbourhoods(network, kind, bounds, expected):
    graph = kind()
    graph.add_edges_from(network.edges(data=True), link="direct")
    graph.edges["c", "d"]["link"] = "indirect"
    nx.set_node_attributes(graph, {"a": "16S", "b": "16S", "c": "ITS", "d": "ITS"}, "table")
    graph.nodes["e"]["kind"], graph.nodes["a"]["genus"] = "measurement", "Blautia"
    filtered = filter_edges(graph, **bounds)
    assert edges(filtered) == expected
    assert type(filtered) is kind and all(graph.has_edge(*edge) for edge in filtered.edges)


def test_a_filter_that_drops_nothing_keeps_the_modules():
    network = infer(simulate(n_samples=60, n_features=40)[0])
    assert dict(filter_edges(network).nodes(data=True)) == dict(network.nodes(data=True))


def test_networks_without_edges_or_nodes():
    assert list(filter_edges(nx.empty_graph("ab"), max_q_value=0.1, min_weight=0.1)) == ["a", "b"]
    assert not filter_edges(nx.Graph())


@pytest.mark.parametrize(
    "bounds",
    [
        {"sign": "+"},
        {"link": "direct"},
        {"between_tables": True},
        {"steps": 2},
        {"around": ["z"]},
        {"min_weight": 0.5, "max_weight": 0.2},
    ],
)
def test_impossible_bounds(network, bounds):
    with pytest.raises(InputError, match=next(iter(bounds))):
        filter_edges(network, **bounds)


def test_cutting_later_gives_what_inferring_at_that_cut_gives():
    table, _ = simulate(n_samples=200, n_features=40, min_strength=0.5, zero_inflation=0.1)
    everything = infer(table, max_fdr=1)
    sizes = set()
    for cut in (0.01, 0.3):
        direct, later = infer(table, max_fdr=cut), filter_edges(everything, max_q_value=cut)
        assert edges(later) == edges(direct)
        assert dict(later.nodes(data=True)) == dict(direct.nodes(data=True))
        sizes.add(later.number_of_edges())
    assert len(sizes) == 2
