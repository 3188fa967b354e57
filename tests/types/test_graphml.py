import itertools

import networkx as nx
import numpy as np
import pytest
import qiime2
from hypothesis import example, given
from hypothesis import strategies as st
from qiime2.plugin import ValidationError

from q2_micronet.types.files import edge_arrays, graphml
from q2_micronet.types.formats import NetworkFormat

AWKWARD = [
    "007",
    "1e5",
    "NA",
    "k__Bacteria; g__[Ruminococcus]",
    "ACGT" * 60,
    "é菌",
    "<b>",
    "=1+1",
    " a\r\n\t",
]
TEXT = st.text(st.characters(min_codepoint=32, max_codepoint=0xD7FF) | st.sampled_from("\t\n\r&<>\"'"))
TEXT = TEXT.filter(bool)  # an empty text is not stored
NODE = st.fixed_dictionaries({}, optional={"taxon": TEXT, "module": st.integers(), "x": st.floats()})
EDGE = st.fixed_dictionaries(
    {},
    optional={
        "weight": st.floats(allow_nan=False, allow_infinity=False).filter(bool),
        "selected": st.booleans(),
        "shape": TEXT,
    },
)


@st.composite
def graphs(draw):
    graph = draw(st.sampled_from([nx.Graph, nx.DiGraph]))(method=draw(TEXT), seed=draw(st.integers()))
    graph.graph["format_version"] = 2 if graph.is_directed() else 1
    for feature in draw(st.lists(st.sampled_from(AWKWARD) | TEXT, unique=True, max_size=6)):
        graph.add_node(feature, Feature=feature, **draw(NODE))
    for pair in itertools.permutations(list(graph), 2):
        if draw(st.booleans()):
            graph.add_edge(*pair, **draw(EDGE))
    return graph


def document(body, keys="", graph='edgedefault="undirected"'):
    return (
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
        '<key id="f" for="node" attr.name="Feature" attr.type="string"/>'
        f'<key id="w" for="edge" attr.name="weight" attr.type="double"/>{keys}'
        f'<graph {graph}><node id="n0"><data key="f">a</data></node>'
        f'<node id="n1"><data key="f">b</data></node>{body}</graph></graphml>'
    )


def edge(weight, ends='source="n0" target="n1"'):
    return f'<edge {ends}><data key="w">{weight}</data></edge>'


@pytest.mark.parametrize("most_in_graphml", [0, edge_arrays.MOST_EDGES_IN_GRAPHML])
@given(graph=graphs())
@example(graph=nx.Graph())
def test_a_network_survives_saving_and_loading(graph, most_in_graphml, same, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(edge_arrays, "MOST_EDGES_IN_GRAPHML", most_in_graphml)
        path = qiime2.Artifact.import_data("Network", graph).save(str(tmp_path_factory.mktemp("qza") / "n"))
    same(qiime2.Artifact.load(path).view(nx.Graph), graph)


def test_networkx_reads_what_we_write_and_the_reverse(network, same, tmp_path):
    graphml.write(network, tmp_path / "ours")
    theirs = nx.read_graphml(tmp_path / "ours")
    del theirs.graph["node_default"], theirs.graph["edge_default"]
    same(theirs, network)
    nx.write_graphml(network, tmp_path / "theirs")
    same(graphml.read(tmp_path / "theirs"), network)


def test_numpy_values_and_unnamed_nodes_are_stored():
    graph = nx.Graph([(1, 2, {"weight": np.float32(0.5), "selected": np.False_, "n": np.int8(3)})])
    stored = qiime2.Artifact.import_data("Network", graph).view(nx.Graph)
    assert dict(stored.nodes(data="Feature")) == {"1": "1", "2": "2"}
    assert repr(stored["1"]["2"]) == "{'weight': 0.5, 'selected': False, 'n': 3}"


def test_nodes_are_named_by_feature_and_defaults_apply(imported):
    keys = '<key id="s" for="edge" attr.name="score" attr.type="int"><default>4</default></key><key id="y"/>'
    body = '<desc>x</desc><edge source="n0" target="n1"><data key="y"><drawing/></data></edge>'
    graph = imported(document(body, keys), "NetworkFormat").view(nx.Graph)
    assert list(graph.edges(data=True)) == [("a", "b", {"score": 4})]


VERSION = '<key id="v" for="graph" attr.name="format_version" attr.type="long"/>'


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "does not start as XML"),
        ("source,target\na,b\n", "EdgeListFormat"),
        (b"\x89HDF\r\n\x1a\n\0\0", "does not start as XML"),
        ('<?xml version="1.0" encoding="none"?><graphml/>', "does not start as XML"),
        ("<gexf/>", "starts with <gexf>"),
        ("<graphml/>", "holds 0"),
        (document("</graph><graph>"), "holds 2"),
        (document(edge(1))[:-30], "cut short"),
        (document('<edge source="n0" target="n1" directed="true"/>'), "edge found in undirected graph"),
        (document('<node id="n2"/>'), "n2' lacks the attribute 'Feature'"),
        (document('<node id="n1"/>'), "n1.* twice"),
        (
            document('<node id="n2"><data key="f">a</data></node>'),
            "More than one node has the Feature or name 'a'",
        ),
        (document('<node id="n2"><data key="f"/></node>'), "lacks the attribute"),
        (document('<node id="n2"><graph/></node>'), "none nested"),
        (document('<node id="n2"><data key="q"/></node>'), "no key q"),
        (document("<hyperedge/>"), "hyperedge"),
        (document(edge(1, 'source="n0" target="n9"')), "'n9', which is not the id of a node"),
        (document(edge(1) + edge(2, 'source="n1" target="n0"')), "joins 'a' and 'b' again"),
        (document(edge("heavy")), "'heavy'"),
        (document(edge("NaN")), "'a' and 'b' has no weight"),
        (document("", '<key id="q" attr.name="q" attr.type="date"/>'), "'date'"),
        (document('<data key="v">4</data>', VERSION), "format version 4.*Upgrade"),
    ],
    ids=lambda value: value if isinstance(value, str) and "<" not in value else "",
)
def test_a_damaged_or_foreign_file_is_refused_with_the_cause(imported, content, cause):
    with pytest.raises(ValidationError, match=cause):
        imported(content, "NetworkFormat")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("level", ["min", "max"])
def test_entities_are_never_expanded(tmp_path, encoding, level):
    (tmp_path / "other.txt").write_text("c")
    for entity in ('"c"', f'SYSTEM "{(tmp_path / "other.txt").as_uri()}"'):
        body = document('<node id="n2"><data key="f">&e;</data></node>')
        (tmp_path / "n").write_text(f"<!DOCTYPE graphml [<!ENTITY e {entity}>]>{body}", encoding)
        with pytest.raises(ValidationError, match="DOCTYPE"):
            NetworkFormat(str(tmp_path / "n"), "r").validate(level)


@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        (nx.MultiGraph([("a", "b")]), "one edge a pair"),
        (nx.Graph([("a", "a")]), "'a' has one to itself"),
        (nx.Graph([("a", "b", {"weight": np.inf})]), "finite"),
        (nx.Graph([(1, "1")]), "More than one node"),
        (nx.Graph([("a\x07", "b")]), r"XML cannot store: 'a\\x07'"),
        (nx.Graph([("a", "b", {"via": "\ufffe"})]), "XML cannot store"),
        (nx.Graph([("a", "b", {"\x00": 1})]), "XML cannot store"),
    ],
)
def test_a_graph_that_could_not_be_read_back_is_not_written(graph, cause):
    with pytest.raises(ValidationError, match=cause):
        qiime2.Artifact.import_data("Network", graph, nx.Graph)
