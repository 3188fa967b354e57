import networkx as nx
import pytest
import qiime2


@pytest.fixture
def network():
    """Two modules, one U-shaped edge, one isolated node, and one pair that did not pass the cut."""
    graph = nx.Graph(method="adaptive", format_version=1, notes="[]", samples='["s1", "s2"]')
    for number, (feature, module) in enumerate([("007", 1), ("=1+1", 1), ("NA", 2), ("b", 2), ("lone", 3)]):
        graph.add_node(feature, Feature=feature, module=module, degree=1, x=0.5 * number, y=-0.25)
    graph.nodes["b"].update(genus="<b>Bacteroidés", label="<b>Bacteroidés")
    graph.add_edge("007", "=1+1", weight=-0.5, q_value=0.01, shape="negative", selected=True)
    graph.add_edge("NA", "b", weight=0.1 + 0.2, q_value=0.02, shape="non-monotonic", selected=True)
    graph.add_edge("007", "b", weight=0.01, q_value=0.9, shape="positive", selected=False)
    return graph


@pytest.fixture
def imported(tmp_path):
    """A function that imports text or bytes as a Network, as `qiime tools import` does."""

    def import_file(content, format_name):
        path = tmp_path / "input"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return qiime2.Artifact.import_data("Network", str(path), format_name)

    return import_file


@pytest.fixture(scope="session")
def same():
    """A function that asserts that two graphs are equal in every value and in its type."""

    def flatten(graph):
        key = tuple if graph.is_directed() else frozenset
        edges = {key(edge[:2]): sorted(edge[2].items()) for edge in graph.edges(data=True)}
        nodes = [(node, sorted(data.items())) for node, data in graph.nodes(data=True)]
        return (
            repr(sorted(graph.graph.items())),
            repr(nodes),
            {pair: repr(data) for pair, data in edges.items()},
        )

    def compare(first, second):
        assert flatten(first) == flatten(second)

    return compare
