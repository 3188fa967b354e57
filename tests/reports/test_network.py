"""The page of one network, used as a reader would."""

import json
import math

import biom
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import qiime2

from q2_micronet import filter_edges, visualize
from q2_micronet.reports import network as report

MARKUP = "<img src=x onerror=alert(1)><b>"
POSITION = """async (id) => {
  const { explorer } = await import("network/page.js");
  const { NODES } = await import("network/model.js");
  const { x, y } = explorer.view.position(NODES.findIndex((node) => node.id === id));
  return { x, y };
}"""


@pytest.fixture
def page(small_page, read):
    return read(small_page)


@pytest.fixture
def show(tmp_path, read):
    def show(graph, charts=False, **inputs):
        visualize(tmp_path, graph, **inputs)
        return read(tmp_path, charts)

    return show


def position(page, feature):
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done, 150)))")
    return page.evaluate(POSITION, feature)


def headings(page):
    return page.locator("#details h3").all_inner_texts()


def test_taxa_are_found_and_followed_by_keyboard(page):
    page.write("#search", "rikenell")
    assert headings(page) == ["1 match"]
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert headings(page) == ["Alistipes (NA)", "Negative: 1 neighbour", "U-shaped: 1 neighbour"]
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert headings(page)[0] == "Blautia (007)"
    assert {"007", "Firmicutes", "gut"} <= set(page.locator("#details dd").all_inner_texts())
    page.click("#details >> text=Clear")
    assert headings(page) == ["Best connected"] and page.input_value("#search") == ""

    page.write("#search", "prevotella")
    page.keyboard.press("Enter")
    assert not page.is_checked("#unconnected") and "No edges." in page.inner_text("#details")
    page.press("#node-table tbody tr", "Enter")
    assert headings(page)[0] == f"{MARKUP} (hub)"


def test_a_node_an_edge_and_a_module_are_selected_and_cleared(page):
    def lit():
        figure = page.figure()
        return len(figure.lit("nodes")), len(figure.lit("edges"))

    page.click("#drawing canvas", position=position(page, "007"))
    assert lit() == (3, 2)
    ends = [position(page, end) for end in ("NA", "f")]
    page.click("#drawing canvas", position={key: (ends[0][key] + ends[1][key]) / 2 for key in "xy"})
    assert "U-shaped" in page.inner_text("#details dl")
    page.click("#edge-table tbody tr")
    assert lit() == (2, 1) and " – " in headings(page)[0]
    page.click("#module-table tbody tr")
    assert headings(page) == ["Module 1 (10 taxa)"] and lit() == (10, 9)
    assert "Selected: Module 1" in page.figure().caption()
    page.keyboard.press("Escape")
    assert lit() == (2, 1)
    page.click("#details >> text=Clear")
    assert lit() == (12, 11)


def test_pan_and_zoom(page):
    hub, leaf = position(page, "hub"), position(page, "a")
    page.hover("#drawing canvas", position={"x": 20, "y": 20})
    page.mouse.down()
    page.hover("#drawing canvas", position={"x": 70, "y": 20})
    page.mouse.up()
    page.keyboard.press("ArrowRight")
    assert position(page, "hub")["x"] == pytest.approx(hub["x"] - 10, abs=2)
    page.dblclick("#drawing canvas", position=position(page, "hub"))
    assert position(page, "a")["x"] == pytest.approx(hub["x"] - 10 + 2 * (leaf["x"] - hub["x"]), abs=3)
    assert "Zoom: 2" in page.figure().caption()


def test_colours_and_sizes_are_in_the_legend_the_caption_and_the_name(page):
    usual = page.figure()
    assert {"Positive", "Negative", "U-shaped", "Weight, either sign", "0.4", "Degree"} <= usual.texts(
        "legend"
    )
    page.choose("#colour", "Phylum")
    page.click("#unconnected")
    figure = page.figure()
    fills = [node.get("fill") for node in figure.layer("nodes")]
    assert sorted(map(fills.count, set(fills))) == [1, 1, 3, 8]
    assert {"Firmicutes", "Verrucomicrobiota", "Unknown"} <= figure.texts("legend")
    assert "Colour: Phylum" in figure.caption() and "colour-phylum" in figure.name != usual.name
    page.choose("#colour", "degree")
    page.choose("#size", "Mean abundance")
    figure = page.figure()
    assert {"2", "4", "6", "Mean abundance"} <= figure.texts("legend")
    assert len({node.get("r") for node in figure.layer("nodes")}) == 13


@pytest.mark.parametrize(("key", "cut", "count"), [("ArrowLeft", "0.075", 10), ("End", "0.3", 12)])
def test_the_slider_rules_the_text_the_figures_and_the_download(page, key, cut, count):
    page.press("#cut", key)
    page.leave_and_come_back()
    assert page.get_attribute("#cut", "aria-valuetext") == page.facts()["q-value cut"] == cut
    assert page.facts()["Edges"] == str(count) and len(page.rows("#edge-table")) == count
    assert page.inner_text("#shown").startswith(f"Showing {count} edges (q-value ≤ {cut})")
    assert "own 11 edges (q-value ≤ 0.1)" in page.inner_text("#modules")
    name, saved = page.table("#edge-table")
    assert name == f"edges_q-value-{cut}.tsv" and len(saved) == count
    assert len(page.figure().layer("edges")) == count
    for where in ("#drawing", "#chord", "#heat-map"):
        assert f"q-value ≤ {cut}" in page.figure(where).caption()


def test_a_filtered_download_has_the_rows_of_the_whole_one(page):
    whole = page.table("#edge-table")[1]
    assert whole.iloc[9][["source", "target_label", "weight"]].tolist() == ["007", "Alistipes (NA)", "-0.3"]
    assert page.rows("#edge-table")[0][4:] == ["<0.0001", ">0.999"]
    assert (
        len(page.find("#edge-table", "U-shaped")) == len(page.find("#edge-table", "alistipes blautia")) == 1
    )
    page.write("#edge-table input", "=1+1")
    part = page.table("#edge-table")[1]
    assert list(part) == list(whole) and part.iloc[0, :6].tolist() in whole.iloc[:, :6].to_numpy().tolist()

    nodes = page.table("#node-table")[1].set_index("id")
    assert {"007", "1e5", "NA", "'=1+1"} <= set(nodes.index)
    columns = ["degree", "role", "<s>habit", "degree (metadata)"]
    assert nodes.loc["hub", columns].tolist() == ["9", "module hub", "oral", "2"]
    page.click("#positive")
    page.write("#edge-table input", "")
    assert page.inner_text("#shown").startswith("Showing 2 edges") and len(page.table("#edge-table")[1]) == 2


def test_a_narrow_window_keeps_the_drawing_and_its_saved_figure_wide(small_page, read):
    def span(figure):
        return np.ptp([float(node.get("cx")) for node in figure.layer("nodes")])

    wide, narrow = read(small_page), read(small_page, width=400)
    assert span(narrow.figure()) == pytest.approx(span(wide.figure()), rel=0.1)
    places = [position(narrow, node)["x"] for node in ("a", "b", "c", "d", "f", "007", "1e5")]
    assert np.ptp(places) > 120 and narrow.fits_the_window()


def test_charts_and_markup(small_page, read):
    page = read(small_page, charts=True)
    page.choose("#colour", "Role")
    page.click("#unconnected")
    drawing, chart = page.figure(), page.traces("#roles")
    fills = [node.get("fill") for node in drawing.layer("nodes")]
    assert [trace["name"] for trace in chart] == [
        "No edges at q ≤ 0.1 (1)",
        "Peripheral (11)",
        "Module hub (1)",
    ]
    for trace in chart:
        assert trace["name"] in drawing.texts("legend") and fills.count(trace["marker"]["color"]) == len(
            trace["x"]
        )
    assert "q-value ≤ 0.1" in page.figure("#roles").caption()
    assert "This network" in page.figure("#chance").texts()

    page.click("#edge-table tr:has-text('Negative')")
    (scatter,) = page.traces("#scatter")
    assert scatter["y"] == pytest.approx(np.log10([0.1, 0.45, 0.4]))
    assert scatter["x"][::2] == pytest.approx(np.log10([0.35, 0.05])) and scatter["x"][1] < -1.35
    assert {"Absent", "Blautia (007)"} <= page.figure("#scatter").texts()
    for where in ("#drawing", "#chord", "#heat-map", "#scatter"):
        assert page.save(f"{where} button:text-is('PNG')")[1].startswith(b"\x89PNG")

    page.hover("#drawing canvas", position=position(page, "hub"))
    assert page.inner_text("#drawing .tip").startswith(MARKUP)
    assert page.text_content("#roles .annotation-text").startswith(MARKUP[:15])
    page.click("#left-out >> text=1 sample: empty")
    page.wait_for_selector("#left-out >> text=<i>s1")
    assert "<u>age" in page.inner_text("#run-notes")
    assert page.locator("main img, main b, main i, main u, main s").count() == 0


def test_the_circle_keeps_each_group_together(page):
    page.choose("#layout", "Circle by phylum")
    figure = page.figure()
    points = np.array([complex(float(n.get("cx")), float(n.get("cy"))) for n in figure.layer("nodes")])
    radii = np.linalg.lstsq(np.c_[points.real, points.imag, np.ones(12)], abs(points) ** 2, rcond=None)[0]
    points -= complex(*radii[:2]) / 2
    assert np.ptp(abs(points)) < 1
    fills = np.array([node.get("fill") for node in figure.layer("nodes")])[np.argsort(np.angle(points))]
    assert np.count_nonzero(fills != np.roll(fills, 1)) == 3
    assert "Firmicutes" in figure.texts("names") and "Circle by phylum" in figure.caption()


def test_the_chord_diagram_counts_the_edges_between_groups(page):
    figure = page.figure("#chord")
    assert {"Firmicutes (12)", "Bacteroidota (2)", "Unknown (8)", "U-shaped (1)"} <= figure.texts("legend")
    assert len(figure.layer("ribbons")) == 4
    page.click("#chord-inner")
    assert "Firmicutes (8)" in page.figure("#chord").texts("legend")
    page.choose("#chord-by", "Module")
    assert "1 (1)" in page.figure("#chord").texts("legend")


def test_a_cell_of_the_heat_map_is_an_edge(page):
    cells = {path.get("fill"): path.get("d") for path in page.figure("#heat-map").layer("cells")}
    assert sorted(outline.count("M") for outline in cells.values()) == [2, 2, 18]
    canvas = page.locator("#heat-map canvas")
    box = canvas.bounding_box()
    for step in range(12):  # along a row of the first module, to its hub
        canvas.hover(position={"x": box["width"] - 80 - 28 * step, "y": 260})
        if "Positive, 0.4" in (hint := page.inner_text("#heat-map .tip")):
            break
    page.mouse.down()
    page.mouse.up()
    assert set(headings(page)[0].split(" – ")) == set(hint.splitlines()[0].split(" – "))


def test_structure_is_judged_against_chance(show):
    page = show(nx.ring_of_cliques(6, 5))
    assert [(row[0], row[1], row[-1]) for row in page.rows("#chance-table")] == [
        ("Clustering", "0.84", "0.005"),
        ("Modularity", "0.742", "0.005"),
    ]
    assert page.find("#property-table", "density") == [["Density", f"{66 / math.comb(30, 2):.3}"]]
    assert page.is_hidden("#cut") and "does not record" in page.inner_text("#run")
    assert "--i-taxonomy" in page.inner_text("#hints")


def test_an_associated_network_with_hidden_structure_and_other_kinds_of_node(show):
    samples = [f"s{i}" for i in range(4)]
    facts = {"factor_scores": [[-1, 0, 1, 2]], "sample_groups": [0, 0, -1, -1], "samples": samples}
    graph = nx.Graph(
        edge_type="associated", effective_samples=3.1, **{k: json.dumps(v) for k, v in facts.items()}
    )
    graph.add_edge("a", "b", weight=0.5, link="direct", within="genus")
    graph.add_edge("a", "c", weight=0.4, link="indirect", via="b")
    graph.add_edge("b", "pH", weight=0.4, link="undetermined")
    graph.add_edge("b", "site=gut", weight=-0.4, link="direct")
    graph = filter_edges(graph)
    nx.set_node_attributes(
        graph, {**dict.fromkeys("abc", "taxon"), "pH": "measurement", "site=gut": "variable"}, "kind"
    )
    graph.nodes["c"].update(factor_1=-0.8, module_confidence=0.75, role_confidence=0.5)
    measurements = pd.DataFrame({"pH": [5, 6, 7, np.nan], "site": list("gtgt")}, pd.Index(samples, name="id"))
    table = biom.Table(np.ones((3, 4)), list("abc"), samples)
    page = show(graph, charts=True, table=table, measurements=qiime2.Metadata(measurements))

    assert {"Taxa": "3", "Variables": "1", "Hidden factors": "1"}.items() <= page.facts().items()
    figure = page.figure()
    assert sorted(node.tag.split("}")[1] for node in figure.layer("nodes")) == ["circle"] * 3 + ["path"] * 2
    assert {"Measurement", "Variable", "Direct", "Indirect or undetermined"} <= figure.texts("legend")
    page.click("#edge-table tr:has-text('pH')")
    assert page.traces("#scatter")[0]["y"] == [5, 6, 7, None]
    page.click("#within")
    assert page.facts()["Associated edges"] == "3"
    page.choose("#link", "Indirect")
    assert page.rows("#edge-table") == [["a", "c", "Positive", "0.4", "indirect", "b", "–"]]

    notes = page.inner_text("#hidden-notes")
    assert "1 hidden factor" in notes and "2 samples in 1 group" in notes and "4 samples as 3" in notes
    assert page.rows("#sample-group-table") == [["group_0", "2", "s0, s1"]]
    assert page.traces("#factor-scores")[0]["y"] == [-1, 0, 1, 2]
    assert page.save("#hidden-notes a")[1].startswith(b"id\tfactor_1\tsample_group")
    page.click("#loading-table tr:has-text('-0.8')")
    assert "(confidence 75%)" in page.inner_text("#details")


def test_a_directed_network_has_arrows_lags_and_both_degrees(show):
    graph = nx.DiGraph(["ba", "ab", "ca"], edge_type="lagged", forecast_gain=0.125)
    nx.set_edge_attributes(graph, {pair: {"weight": 0.3, "lag": 7.0} for pair in graph.edges})
    page = show(graph)
    assert "12.5% less squared error" in page.inner_text("#forecast")
    assert ["c", "a", "Positive", "0.3", "7"] in page.rows("#edge-table")
    assert page.table("#node-table")[1].iloc[0][["id", "in_degree", "out_degree"]].tolist() == ["a", "2", "1"]

    figure = page.figure()
    tips = [part.get("d")[1:].split()[:2] for part in figure.layer("edges") if part.get("fill") != "none"]
    nodes = {node: complex(*position(page, node).values()) for node in "abc"}
    nearest = [min(nodes, key=lambda node: abs(nodes[node] - complex(*map(float, tip)))) for tip in tips]
    assert sorted(nearest) == ["a", "a", "b"]
    page.click("#edge-table tbody tr")
    assert len(page.figure().lit("edges")) == 2  # one line and its head, not the way back
    page.click("#node-table tbody tr")
    assert set(headings(page)) == {"a", "Precedes: 1 neighbour", "Follows: 2 neighbours"}


@pytest.mark.parametrize("pairs", [240, 0])
def test_a_nearly_empty_direct_network_points_to_its_associated_pairs(show, small_network, pairs):
    network = small_network()
    network.add_nodes_from(map(str, range(300)))
    network.graph.update(edge_type="direct", associated_pairs=pairs)
    text = show(network).inner_text("#empty")
    assert "few edges" in text and "20 samples" in text and "slider" in text and "min_prevalence" not in text
    assert ("supports 240 associated pairs" in text) == ("--p-edges associated" in text) == bool(pairs)


def test_a_network_emptied_by_a_filter_says_so(show, small_network):
    page = show(filter_edges(small_network(), min_weight=0.9))
    assert "had 11 edges before" in page.inner_text("#empty") and page.is_hidden("#structure")


@pytest.mark.parametrize("size", [0, 1, 2])
def test_tiny_networks(show, size):
    page = show(nx.path_graph(size))
    page.choose("#layout", "Circle by module")
    assert page.facts()["Taxa"] == str(size) and len(page.figure().layer("nodes")) == size


def test_only_the_surest_of_too_many_edges_are_drawn(show, small_network, monkeypatch):
    monkeypatch.setattr(report, "MOST_EDGES_SHOWN", 10)
    monkeypatch.setattr(report, "MOST_PAIRS_SHOWN", 10)
    monkeypatch.setattr("q2_micronet.networks.chance.MOST_EDGES_RANDOMIZED", 10)
    page = show(small_network())
    assert "10 surest of the 11 edges" in page.inner_text("#crowded") and page.is_hidden("#chance")
    assert len(page.rows("#edge-table")) == 10 and len(page.table("#edge-table")[1]) == 11
