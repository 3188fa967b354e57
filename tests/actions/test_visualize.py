"""The network's page, used in a browser as a reader would."""

import io
import json
from xml.etree import ElementTree

import networkx as nx
import pandas as pd
import pytest
import qiime2

from q2_micronet import filter_edges, visualize
from q2_micronet.errors import InputError
from q2_micronet.reports import network as report

MARKUP = "<img src=x onerror=alert(1)><b>"
LINEAGES = {
    "hub": f"k__Bacteria; p__Firmicutes; g__{MARKUP}",
    "007": "k__Bacteria; p__Firmicutes; g__Blautia",
    "1e5": "k__Bacteria; p__Firmicutes; g__Blautia",
    "NA": "k__Bacteria; p__Bacteroidota; f__Rikenellaceae; g__Alistipes",
    "lone": "k__Bacteria; p__Bacteroidota; g__Prévotella",
}
LEAVES = ["007", "1e5", "=1+1", "__proto__", "a", "b", "c", "d", "e"]


@pytest.fixture
def network():
    left_out = [{"kind": "samples", "reason": "empty", "ids": ["<i>s1"]}]
    graph = nx.Graph(max_fdr=1.0, n_samples=20, left_out=json.dumps(left_out), covariates='["<u>age"]')
    for leaf in LEAVES:
        graph.add_edge("hub", leaf, weight=0.4, q_value=0.001)
    graph.add_edge("007", "NA", weight=-0.3, q_value=0.04)
    graph.add_edge("NA", "f", weight=0.2, q_value=0.09, shape="non-monotonic")
    graph.add_edge("a", "lone", weight=0.1, q_value=0.3, selected=False)
    for i, node in enumerate(graph.nodes.values()):
        node.update(mean_abundance=(i + 1) / 100, prevalence=0.2)
    return graph


@pytest.fixture
def show(tmp_path, open_page):
    def show(graph, **inputs):
        visualize(tmp_path, graph, **inputs)
        page = open_page(tmp_path)
        page.evaluate("import('network/page.js').then((module) => void Object.assign(window, module))")
        page.evaluate("import('shell/dom.js').then(({ DATA }) => void (window.DATA = DATA))")
        return page

    return show


@pytest.fixture
def page(show, network):
    columns = {"<s>habit": ["oral", "gut"], "genome": [2.0, 6.0]}
    metadata = qiime2.Metadata(pd.DataFrame(columns, index=pd.Index(["hub", "007"], name="id")))
    return show(network, taxonomy=pd.Series(LINEAGES), metadata=metadata)


@pytest.fixture
def figure(download):
    """A function that downloads the drawing, and returns its elements of one kind."""
    return lambda page, tag: ElementTree.fromstring(download(page, "#drawing >> text=SVG")).findall(
        f".//{{*}}{tag}"
    )


def position(page, feature):
    point = page.evaluate("id => explorer.view.position(DATA.nodes.findIndex((n) => n.id === id))", feature)
    return {"x": point["x"], "y": point["y"]}


def test_search_and_click(page):
    page.fill("#search", "rikenell")
    assert page.inner_text("#details h3") == "1 match"
    page.press("#search", "Enter")
    assert page.inner_text("#details h3") == "Alistipes"

    page.click("#drawing canvas", position=position(page, "007"))
    headings = ["Blautia #2", "Positive: 1 neighbour", "Negative: 1 neighbour"]
    assert page.locator("#details h3").all_inner_texts() == headings
    assert {"007", "Firmicutes", "gut"} <= set(page.locator("#details dd").all_inner_texts())
    page.click("#details >> text=Alistipes")
    assert "U-shaped: 1 neighbour" in page.inner_text("#details")

    page.click("#node-table >> text=Prévotella")
    assert page.is_checked("#unconnected") and "No edges." in page.inner_text("#details")


def test_pan_and_zoom(page):
    hub, leaf = position(page, "hub"), position(page, "a")
    page.hover("#drawing canvas", position={"x": 20, "y": 20})
    page.mouse.down()
    page.hover("#drawing canvas", position={"x": 70, "y": 20})
    page.mouse.up()
    moved = (
        "([id, x]) => Math.abs(explorer.view.position(DATA.nodes.findIndex((n) => n.id === id)).x - x) < 2"
    )
    page.wait_for_function(moved, arg=["hub", hub["x"] + 50])
    page.dblclick("#drawing canvas", position=position(page, "hub"))
    page.wait_for_function(moved, arg=["a", hub["x"] + 50 + 2 * (leaf["x"] - hub["x"])])


def test_recolour_and_resize(page, figure):
    def legend():
        return {text.text for text in figure(page, "text")}

    page.select_option("#colour", label="Phylum")
    assert {"Firmicutes", "Bacteroidota", "Unknown", "Positive", "Negative", "U-shaped"} <= legend()
    fills = [circle.get("fill") for circle in figure(page, "g/{*}circle")]
    assert sorted(map(fills.count, set(fills))) == [1, 3, 8]
    page.select_option("#colour", label="<s>habit")
    assert {"<s>habit", "oral", "gut"} <= legend()
    page.select_option("#colour", label="genome")
    page.select_option("#size", label="Mean abundance")
    assert {"2", "4", "6", "Mean abundance"} <= legend()
    assert len({circle.get("r") for circle in figure(page, "g/{*}circle")}) == 12


def test_filter(page, figure):
    assert len({line.get("stroke-dasharray") for line in figure(page, "g/{*}line")}) == 3
    for key, cut, count in [("ArrowLeft", "0.075", 10), ("End", "0.3", 12)]:
        page.press("#cut", key)
        assert page.inner_text("#cut-value") == cut
        assert len(figure(page, "g/{*}line")) == page.locator("#edge-table tbody tr").count() == count
    page.uncheck("#shapes [value=positive]")
    assert page.inner_text("#shown").startswith("Showing 2 edges.")


def test_downloads(page, download):
    def table(selector):
        content = download(page, f"{selector} >> text=Download TSV")
        return pd.read_csv(io.BytesIO(content), sep="\t", dtype=str, keep_default_na=False)

    nodes, edges = table("#node-table").set_index("id"), table("#edge-table")
    assert {"007", "1e5", "NA", "'=1+1"} <= set(nodes.index)
    assert nodes.loc["hub", ["degree", "role", "<s>habit"]].tolist() == ["9", "module hub", "oral"]
    assert len(edges) == 11
    assert edges.iloc[9][["source", "target_label", "weight"]].tolist() == ["007", "Alistipes", "-0.3"]
    assert download(page, "#drawing >> text=PNG").startswith(b"\x89PNG")
    assert b"Within-module" in download(page, "#roles >> text=SVG")


def test_markup_shows_as_text(page, figure):
    page.click("#drawing canvas", position=position(page, "hub"))
    page.hover("#drawing canvas", position=position(page, "hub"))
    assert page.inner_text(".tip").startswith(MARKUP)
    assert page.inner_text("#details h3") == page.inner_text("#node-table td") == MARKUP
    assert page.text_content("#roles .annotation-text").startswith(MARKUP[:15])
    assert MARKUP in {text.text for text in figure(page, "text")}
    page.click("#left-out >> text=1 sample: empty")
    page.wait_for_selector("#left-out >> text=<i>s1")
    assert "<u>age" in page.inner_text("#run-notes")
    assert page.locator("main img, main b, main i, main u, main s").count() == 0


def test_structure_is_judged_against_chance(show):
    page = show(nx.ring_of_cliques(6, 5))
    rows = [row.split("\t") for row in page.locator("#chance-table tbody tr").all_inner_texts()]
    assert [(row[0], row[1], row[-1]) for row in rows] == [
        ("Clustering", "0.84", "0.005"),
        ("Modularity", "0.742", "0.005"),
    ]
    assert page.is_hidden("#cut") and "does not record" in page.inner_text("#run")


@pytest.mark.parametrize(("samples", "cause"), [(20, "too few samples"), (2000, "weak or absent")])
def test_a_network_without_edges_says_why(show, network, samples, cause):
    network.clear_edges()
    network.graph["n_samples"] = samples
    page = show(network)
    text = page.inner_text("#empty")
    assert cause in text and "min_prevalence" in text
    assert ("at least 0.76" in text) == (samples == 20)
    assert page.is_hidden("#structure")


def test_a_small_study_with_hardly_any_edges_is_told_why(show, network):
    network.add_nodes_from(range(300))
    text = show(network).inner_text("#empty")
    assert "few edges" in text and "too few samples" in text and "slider" in text


def test_a_network_emptied_by_a_filter_says_so(show, network):
    assert "had 11 edges before" in show(filter_edges(network, min_weight=0.9)).inner_text("#empty")


@pytest.mark.parametrize("size", [0, 1, 2])
def test_tiny_networks(show, size):
    assert show(nx.path_graph(size)).inner_text("#facts dd") == str(size)


def test_only_the_surest_of_too_many_edges_are_drawn(show, network, monkeypatch, tmp_path):
    monkeypatch.setattr(report, "MOST_EDGES_SHOWN", 10)
    monkeypatch.setattr(report, "MOST_EDGES_RANDOMIZED", 10)
    page = show(network)
    assert "10 surest of the 11 edges" in page.inner_text("#crowded")
    assert "U-shaped" not in page.inner_text("#edge-table")
    assert len(pd.read_csv(tmp_path / "edges.tsv", sep="\t")) == 11


def test_stored_modules_are_shown_and_the_input_is_left_alone(network, tmp_path):
    network = filter_edges(network)
    network.nodes["lone"]["module"] = "mine"
    before = network.copy()
    visualize(tmp_path, network, pd.Series(LINEAGES))
    assert "mine" in pd.read_csv(tmp_path / "nodes.tsv", sep="\t")["module"].tolist()
    assert nx.utils.graphs_equal(network, before)


def test_sample_metadata_is_refused(network, tmp_path):
    metadata = qiime2.Metadata(pd.DataFrame({"age": [3]}, index=pd.Index(["s1"], name="sample-id")))
    with pytest.raises(InputError, match=r"'s1'.*one row a feature"):
        visualize(tmp_path, network, metadata=metadata)
    assert not list(tmp_path.iterdir())
