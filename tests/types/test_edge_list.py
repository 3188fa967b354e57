import csv
import json

import networkx as nx
import pytest
import qiime2
from hypothesis import given
from hypothesis import strategies as st
from qiime2.plugin import ValidationError

from q2_micronet.types.files import edge_list
from q2_micronet.types.formats import EdgeListFormat

CLEAN = "source,target,weight\n007,NA,0.5\n1e5,Bactéroides,-0.25\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("-", "−").rstrip(),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "\n" + CLEAN.replace("\n", "\n\n,,\n"),
        "My network, 2026\n\n" + CLEAN,
        CLEAN.replace("source,target,weight", "SOURCE,Target,Weight"),
        CLEAN.replace("source,target", "from,to"),
        CLEAN.replace("source,target", "Node_1,Node 2"),
        CLEAN.replace("weight", "Correlation"),
        "Source,Target,Weight,Sign\n007,NA,0.5,1\n1e5,Bactéroides,0.25,-1\n",
        CLEAN + "NA,007,0.50\nBactéroides,1e5,-0.25\n",
        '"","weight","target","source"\n"1",-0.25,"1e5","Bactéroides"\n"2",5e-1,"007","NA"\n',
    ],
)
def test_a_list_as_people_save_it_gives_the_same_network(imported, same, content):
    clean = imported(CLEAN, "EdgeListFormat").view(nx.Graph)
    assert list(clean.edges(data="weight")) == [("007", "NA", 0.5), ("1e5", "Bactéroides", -0.25)]
    same(imported(content, "EdgeListFormat").view(nx.Graph), clean)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "needs a header"),
        ("a,b,0.5\n", "line 1 is 'a,b,0.5'"),
        ("source,target,Source\n", "Line 1 has more than one column for 'source'"),
        (CLEAN.encode("cp1252"), "Line 3 is not UTF-8"),
        (CLEAN.encode("utf-16"), "Line 1 is not UTF-8"),
        (CLEAN + "\na,b,strong\n", "Line 5 has 'strong' for weight"),
        (CLEAN + "a,b,inf\n", "Line 4 has 'inf'"),
        (CLEAN + "a,b,\n", "Line 4 has no weight"),
        (CLEAN + "a,b\n", "Line 4 has no weight"),
        (CLEAN + "a,,1\n", "Line 4 has no target"),
        (CLEAN + "a,b,0,5\n", "Line 4 has 4 cells"),
        (CLEAN + 'a,b,"1,234"\n', "Line 4 .* decimals or thousands"),
        (CLEAN + '"a,b,1\nc,d,1\n', "Line 4 cannot be read"),
        (CLEAN + "NA,007,-0.5\n", "Line 4 joins '007' and 'NA' again.* Line 2 has"),
        ("source,target,selected\na,b,maybe\n", "Line 2 has 'maybe'"),
        ("source,target,weight,sign\na,b,-1,positive\n", "Line 2 has a weight of -1.0, against its sign"),
        ("source,target\n", "no rows"),
    ],
)
def test_a_faulty_list_gets_an_error_that_names_the_line(imported, content, cause):
    with pytest.raises(ValidationError, match=cause):
        imported(content, "EdgeListFormat")


def test_the_diagonal_and_zeros_of_a_melted_matrix_are_noted_and_are_not_edges(imported):
    graph = imported("from,to,weight\na,a,1\na,b,0.5\nc,a,0\n", "EdgeListFormat").view(nx.Graph)
    assert (list(graph), list(graph.edges)) == (["a", "b", "c"], [("a", "b")])
    assert len(json.loads(graph.graph["notes"])) == 2


def test_the_published_networks_import_with_their_true_edges(imported, shared):
    content = (shared / "data/published/Table_S1_health_group_microbial_network.csv").read_bytes()
    graph = imported(content, "EdgeListFormat").view(nx.Graph)
    assert (len(graph), sum(selected for *_, selected in graph.edges(data="selected"))) == (53, 161)


def test_an_export_holds_the_selected_edges_and_no_formula(network):
    file = qiime2.Artifact.import_data("Network", network).view(EdgeListFormat)
    assert file.path.read_text().splitlines() == [
        "source_label\ttarget_label\tsource\ttarget\tweight\tq_value\tshape",
        "007\t'=1+1\t007\t'=1+1\t-0.5\t0.01\tnegative",
        "NA\t<b>Bacteroidés (b)\tNA\tb\t0.30000000000000004\t0.02\tnon-monotonic",
    ]


def test_a_network_without_edges_exports_a_header():
    file = qiime2.Artifact.import_data("Network", nx.empty_graph(3)).view(EdgeListFormat)
    assert file.path.read_text() == "source\ttarget\tweight\n"


@given(
    ids=st.lists(
        st.text("=+-@#' \t\r\n\",;aé0", min_size=1, max_size=4), min_size=2, max_size=8, unique=True
    ),
    weight=st.floats(allow_nan=False, allow_infinity=False).filter(bool),
)
def test_any_ids_come_back_from_an_export_without_being_formulas(ids, weight, tmp_path_factory):
    path = tmp_path_factory.mktemp("edges") / "edges.tsv"
    graph = nx.path_graph(ids)
    nx.set_edge_attributes(graph, weight, "weight")
    edge_list.write(graph, path)
    with path.open(newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter="\t") for cell in row[:2]]
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)
    assert nx.to_dict_of_dicts(edge_list.read(path)) == nx.to_dict_of_dicts(graph)


def test_an_imported_list_gets_node_statistics(imported):
    nodes = imported("source,target\na,b\nb,c\nd,e\n", "EdgeListFormat").view(nx.Graph).nodes
    assert [nodes[node]["degree"] for node in "abcde"] == [1, 2, 1, 1, 1]
    assert [nodes[node]["module"] for node in "abcde"] == ["1", "1", "1", "2", "2"]


def test_one_clear_decimal_comma_settles_the_others(imported):
    graph = imported("source;target;weight\na;b;1,234\nb;c;0,5\n", "EdgeListFormat").view(nx.Graph)
    assert list(graph.edges(data="weight")) == [("a", "b", 1.234), ("b", "c", 0.5)]
