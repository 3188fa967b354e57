"""Other tools' files. Those in data/foreign were composed in each tool's layout, and hold one network."""

import json
import shutil
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest
import qiime2
from qiime2.plugin import ValidationError

from q2_micronet import visualize
from q2_micronet.types import foreign, formats
from q2_micronet.types.files import gml

SAMPLES = Path(__file__).with_name("data") / "foreign"
WEIGHTS = {("Blautia", "Dorea"): 0.5, ("Dorea", "Rothia"): -0.25, ("Blautia", "Veillonella"): 0.75}
LISTS = (".csv", ".tsv", ".txt", ".lsa")
FORMATS = dict.fromkeys(LISTS, "EdgeListFormat") | {
    ".graphml": "NetworkFormat",
    ".gml": "GraphModelingLanguageFormat",
    ".gexf": "GEXFFormat",
    ".edgelist": "FlashWeaveFormat",
    ".sif": "SIFFormat",
    ".eda": "SIFFormat",
    ".matrix": "AssociationMatrixFormat",
    "": "AssociationMatrixDirectoryFormat",
}


def load(path, format_name=None):
    return qiime2.Artifact.import_data("Network", str(path), format_name or FORMATS[path.suffix]).view(
        nx.Graph
    )


def weights(graph):
    assert not graph.is_directed()
    edges = graph.edges(data=True)
    return {tuple(sorted((u, v))): edge.get("weight") for u, v, edge in edges if edge.get("selected", True)}


@pytest.mark.parametrize("path", sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
def test_each_kind_of_file_gives_its_taxa_and_signed_weights(path):
    graph = load(path)
    signs_only = path.name in ("conet.graphml", "mena.sif")
    assert weights(graph) == {pair: w / abs(w) if signs_only else w for pair, w in WEIGHTS.items()}
    assert ("Lone" in graph) == (path.suffix not in (*LISTS, ".eda"))
    assert graph.nodes["Dorea"]["degree"] == 2


def test_the_files_that_the_tools_wrote_give_their_expected_reading(shared, tmp_path):
    folder = shared / "foreign"
    index = pd.read_csv(folder / "index.tsv", sep="\t").fillna("")
    for row in index[index["file"].str.startswith("networks")].itertuples():
        path = folder / row.file
        if row.companion:
            shutil.copy(path, tmp_path)
            shutil.copy(folder / row.companion, tmp_path)
        graph = load(tmp_path if row.companion else path, "AssociationMatrixFormat" * ("matrix" in path.name))
        table = pd.read_csv(folder / row.expected, sep="\t")
        expected = {tuple(sorted(pair)): weight for *pair, weight in table.to_numpy()}
        assert weights(graph) == pytest.approx(expected), row.file
        assert set(graph) == set().union(*expected, [row.isolated]) - {""}, row.file


@pytest.mark.parametrize(
    "content",
    [
        "source,target,weight,sign\na,b,0.5,1.0\nb,c,0.25,-1.0\n",
        "source,target,weight,sign\na,b,0.5,pos\nb,c,0.25,neg\n",
        "source,target,weight,Direction\na,b,0.5,+\nb,c,0.25,−\n",
        "source,target,weight,edge\na,b,0.5,1\nb,c,-0.25,1\na,c,0.1,0\n",
        "source,target,weight\na,b,0.5\nsource,target,weight\nb,c,-0.25\n# made by R, version 4\n",
        "Edges from A to B\nfrom to weight\na b 0.5\nb c -0.25\n",
        "from\tto\tweight\t\n7\ta\tb\t0.5\t\n3\tb\tc\t-0.25\t\n",
        "source,target,weight,r\na,b,1,0.5\nb,c,1,-0.25\n",
        "interaction,name,selected,weight\n-,a (-) b,false,0.5\n-,b (-) c,true,-0.25\n",
    ],
)
def test_a_list_in_another_spelling_keeps_its_signs(imported, content):
    assert weights(imported(content, "EdgeListFormat").view(nx.Graph)) == {("a", "b"): 0.5, ("b", "c"): -0.25}


@pytest.mark.parametrize(
    "content",
    [
        ",a,b,c\na,1,0.5,0\nb,,1,-0.25\nc,,,1\n",
        ",a,b,c\na,1\nb,0.5,1\nc,NA,-0.25,1\n",
        '"a" "b" "c"\n"a" 0 0.5 0\n"b" 0.5 0 -0.25\n"c" 0 -0.25 0\n',
        ";c;a;b\nb;-0,25;0,5;1\na;0;1;0,5\nc;1;0;-0,25\n",
    ],
)
def test_a_matrix_may_be_a_triangle_and_in_any_order(imported, content):
    graph = imported(content, "AssociationMatrixFormat").view(nx.Graph)
    assert weights(graph) == {("a", "b"): 0.5, ("b", "c"): -0.25}


@pytest.mark.parametrize(
    ("format_name", "content", "cause"),
    [
        ("EdgeListFormat", "source,target,beta\na,b,0.5\n", "column 'beta'"),
        ("EdgeListFormat", "source,target,weight,z\na,b,0.5,-3\n", "column 'z'"),
        ("EdgeListFormat", "source,target,score\na,b,-3\n", "column 'score'"),
        ("EdgeListFormat", "source,target,weight,color\na,b,1,red\nb,c,2,blue\n", "column 'color'"),
        ("EdgeListFormat", "source,target,weight,how\na,b,1,neg\nb,c,2,pos\n", "column 'how'"),
        ("EdgeListFormat", "source,target,pearson,spearman\na,b,0.1,-0.2\n", "'pearson', 'spearman'"),
        ("EdgeListFormat", "source,target,weight,sign\na,b,0.5,up\n", "Line 2 has 'up' for sign"),
        ("EdgeListFormat", "source,target,q_value\na,b,-3\n", "Line 2 has '-3' for q_value"),
        ("EdgeListFormat", '"from","to","weight"\n"a",NA,0.5\n', "Line 2 has no to"),
        ("EdgeListFormat", "source,target\n#a,b\n", "Line 2 may be a comment"),
        ("EdgeListFormat", "source,target,directed\na,b,true\nb,c,false\n", "Some edges are directed"),
        ("SIFFormat", "a eats b\nb helps c\n", "column 'interaction'"),
        ("SIFFormat", "a,pp,b\n", "no line such as"),
        ("FlashWeaveFormat", "a\tb\n", "Line 1 must have"),
        ("AssociationMatrixFormat", "", "same features"),
        ("AssociationMatrixFormat", "id,s1,s2\na,1,2\nb,3,4\n", "rows are 'a', 'b'"),
        ("AssociationMatrixFormat", ",a,b\na,0,0.5\nb,0.4,0\n", "must be symmetric"),
        ("GraphModelingLanguageFormat", "graph [ node 5 ]", "not GML"),
        ("GraphModelingLanguageFormat", "graph [" + " a [" * 3000 + " ]" * 3001, "not GML"),
        ("GEXFFormat", '<!DOCTYPE gexf [<!ENTITY e "c">]><gexf/>', "DOCTYPE"),
    ],
    ids=lambda value: value[:30],
)
def test_what_is_not_understood_is_refused_by_name(imported, format_name, content, cause):
    with pytest.raises(ValidationError, match=cause):
        imported(content, format_name)


def test_p_values_that_are_no_p_values_are_refused(tmp_path):
    shutil.copy(SAMPLES / "fastspar/pvalues.tsv", tmp_path / "correlations.tsv")
    shutil.copy(SAMPLES / "fastspar/correlations.tsv", tmp_path / "pvalues.tsv")
    with pytest.raises(ValidationError, match="from 0 to 1"):
        load(tmp_path, "AssociationMatrixDirectoryFormat")


def test_a_folder_holds_two_matrices_and_p_values_are_no_network(tmp_path):
    with pytest.raises(ValidationError, match="one matrix of strengths"):
        load(SAMPLES / "fastspar/pvalues.tsv", "AssociationMatrixFormat")
    shutil.copytree(SAMPLES / "fastspar", tmp_path / "all")
    shutil.copy(SAMPLES / "fastspar/pvalues.tsv", tmp_path / "all/covariances.tsv")
    with pytest.raises(ValidationError, match="covariances"):
        load(tmp_path / "all")


def test_the_limit_on_pairs_applies_after_the_cut(monkeypatch):
    monkeypatch.setattr(foreign, "MOST_PAIRS", len(WEIGHTS))
    assert weights(load(SAMPLES / "fastspar")) == WEIGHTS


@pytest.mark.parametrize(
    ("module", "limit"),
    [(foreign, "MOST_NODES"), (foreign, "MOST_PAIRS"), (foreign, "MOST_STEPS"), (formats, "MOST_MEGABYTES")],
)
def test_a_file_past_a_limit_is_refused(module, limit, monkeypatch):
    monkeypatch.setattr(module, limit, 0)
    with pytest.raises(ValidationError, match="at most"):
        load(SAMPLES / "spearman.csv")


def test_names_that_are_nearly_the_same_stay_apart_and_are_noted(imported):
    graph = imported("source,target\nBlautia,a\nBLAUTIA.,b\n", "EdgeListFormat").view(nx.Graph)
    assert len(graph) == 4
    assert "'BLAUTIA.', 'Blautia'" in graph.graph["notes"]


def test_a_graph_object_from_igraphs_file_is_named_by_taxon():
    artifact = qiime2.Artifact.import_data("Network", nx.read_graphml(SAMPLES / "igraph.graphml"))
    assert weights(artifact.view(nx.Graph)) == WEIGHTS


def test_what_is_stored_opens_though_its_import_would_be_refused(tmp_path):
    nx.write_graphml(nx.Graph([("a", "b", {"beta": -0.5})]), tmp_path / "network.graphml")
    assert load(tmp_path, "NetworkDirectoryFormat")["a"]["b"] == {"beta": -0.5}


def test_scnic_keeps_its_modules_and_gains_the_other_statistics(tmp_path):
    theirs = nx.Graph([("a", "b", {"r": -0.5}), ("b", "c", {"r": 0.4})])
    theirs.nodes["a"]["module"] = "module_0"
    nx.write_gml(theirs, tmp_path / "network.gml")
    nodes = load(tmp_path / "network.gml").nodes
    assert dict(nodes(data="module")) == {"a": "module_0", "b": None, "c": None}
    assert (nodes["b"]["degree"], nodes["b"]["betweenness"]) == (2, 1)
    assert nodes["a"].keys() & {"x", "role"} == {"x"}


def test_gml_spells_small_numbers_as_igraph_needs_them(tmp_path):
    gml.write(nx.Graph([("1e5", " 1.E5", {"q_value": 1e-300})]), tmp_path / "n")
    assert "q_value 1.0E-300" in (tmp_path / "n").read_text()
    assert list(gml.read(tmp_path / "n").edges(data="q_value")) == [(" 1.E5", "1e5", 1e-300)]


def test_attributes_of_the_wrong_kind_are_set_aside(tmp_path):
    graph = nx.Graph([("a", "b", {"lag": "soon"})], covariates="age", n_samples="many", notes=json.dumps([1]))
    graph.nodes["a"]["mean_abundance"] = "high"
    visualize(tmp_path, graph)
    assert (tmp_path / "index.html").exists()
    assert graph.graph["covariates"] == "age"
    stored = qiime2.Artifact.import_data("Network", graph).view(nx.Graph)
    assert stored.graph == {
        "imported_covariates": "age",
        "imported_n_samples": "many",
        "imported_notes": "[1]",
    }
    assert (stored.nodes["a"]["imported_mean_abundance"], stored["a"]["b"]) == (
        "high",
        {"imported_lag": "soon"},
    )


def test_a_graph_may_have_an_id_as_yed_gives_it(imported):
    graph = imported('graph [ id 7 node [ id 0 label "a" ] ]', "GraphModelingLanguageFormat").view(nx.Graph)
    assert graph.graph["imported_id"] == 7
