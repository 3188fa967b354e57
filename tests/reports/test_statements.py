"""What pages and saved figures say is what was found, and can be read."""

import json
import re

import biom
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import qiime2

import q2_micronet as micronet

SAMPLES = pd.Index([f"s{i:03}" for i in range(60)], name="id")


@pytest.fixture
def show(tmp_path, read):
    def show(graph, charts=False, width=1400, **inputs):
        micronet.visualize(tmp_path, graph, **inputs)
        return read(tmp_path, charts, width=width)

    return show


def clustered(**facts):
    """A triangle, from samples of which every third is in a cluster."""
    scores = json.dumps([[int(i % 3 == 0) for i in range(60)]])
    return nx.Graph(["ab", "bc", "ca"], samples=json.dumps(list(SAMPLES)), factor_scores=scores, **facts)


def test_a_looser_cut_calls_no_taxon_with_edges_one_without(small_page, read):
    page = read(small_page)
    page.choose("#colour", "Role")
    page.press("#cut", "End")
    figure = page.figure()
    assert "No edges at q ≤ 0.1 (1)" in figure.texts("legend")
    assert "q-value ≤ 0.3" in figure.caption() and "own edges (q-value ≤ 0.1)" in figure.caption()


def test_a_tight_cut_draws_no_taxon_without_edges_until_its_module_is_chosen(small_page, read):
    page = read(small_page)
    page.press("#cut", "Home")
    assert len(page.figure().layer("nodes")) == int(page.facts()["With edges"]) == 10
    page.click("#positive")
    page.click("#module-table tbody tr")
    assert page.inner_text("#details h3") == "Module 1 (10 taxa)" and len(page.figure().lit("nodes")) == 10


def test_a_saved_figure_names_the_taxa_that_the_screen_does(show):
    page = show(nx.relabel_nodes(nx.barabasi_albert_graph(80, 2, seed=0), "Taxon {}".format), width=420)
    page.evaluate(
        """() => {
          const pen = CanvasRenderingContext2D.prototype;
          const write = pen.fillText;
          window.written = new Set();
          pen.fillText = function (text, ...rest) { written.add(text); write.call(this, text, ...rest); };
        }"""
    )
    page.choose("#names", "Many")
    on_screen = {text for text in page.evaluate("[...written]") if text.startswith("Taxon ")}
    assert page.figure().texts("names") == on_screen and len(on_screen) > 5


def test_a_zoomed_curve_says_so_and_one_curve_can_be_singled_out(tmp_path, read):
    truth = nx.path_graph("abcde")
    micronet.evaluate(tmp_path, truth, [truth, nx.path_graph("abc")], ["whole", "part"])
    page = read(tmp_path, charts=True)
    assert "AUC: whole 1.000, part 0.750" in page.figure("#roc").caption()
    area = page.locator("#roc .nsewdrag")
    area.hover(position={"x": 40, "y": 40})
    page.mouse.down()
    area.hover(position={"x": 200, "y": 200}, force=True)
    page.mouse.up()
    assert "Zoomed" in page.figure("#roc").caption()
    page.choose("#single", "part")
    assert {trace["name"] for trace in page.traces("#roc") if trace.get("opacity", 1) < 1} == {"whole"}


def test_a_box_plot_has_its_effect_and_the_sizes_of_its_groups(planted_study, tmp_path, read):
    table = planted_study(60)
    groups = pd.DataFrame({"group": np.repeat(["x", "y"], [25, 35])}, pd.Index(table.ids(), name="id"))
    network = nx.path_graph(table.ids("observation").tolist())
    micronet.relate(tmp_path, table, network, qiime2.Metadata(groups), ["group"])
    figure = read(tmp_path, charts=True).figure("#samples")
    assert re.search(r"Effect -?0\.\d+, q [=<]", figure.caption()) and {"n = 25", "n = 35"} <= figure.texts()


def test_a_cluster_is_called_one_and_has_no_trend_in_the_order_of_ids(show):
    page = show(clustered(sample_groups=json.dumps([-1] * 60), effective_samples=52.2), charts=True)
    assert set(page.traces("#factor-scores")[0]["y"]) == {0, 1}
    assert {"In the cluster", "n = 20", "n = 40"} <= page.figure("#factor-scores").texts()
    notes = page.inner_text("#hidden-notes")
    assert "a cluster of 20 samples" in notes and "60 samples as 52 all the same, because" in notes


def test_a_measurement_is_no_taxon(show):
    graph = nx.Graph([("a", "b"), ("a", "c"), ("a", "acid"), ("b", "acid")])
    nx.set_node_attributes(graph, dict.fromkeys("abc", "taxon") | {"acid": "measurement"}, "kind")
    page = show(graph, taxonomy=pd.Series(dict.fromkeys("abc", "k__Bacteria; p__Firmicutes")))
    page.choose("#colour", "Phylum")
    legend = page.figure().texts("legend")
    assert {"Firmicutes", "Measurements"} <= legend and "Unknown" not in legend
    assert "Network of 3 taxa and 1 measurement" in page.figure().caption()
    assert "Taxon" not in page.inner_text("#edge-table thead")
    page.choose("#heat-map-rows", "Taxa")
    page.choose("#heat-map-columns", "Measurements")
    assert sum(path.get("d").count("M") for path in page.figure("#heat-map").layer("cells")) == 2


def test_advice_follows_from_the_result(show):
    empty = nx.empty_graph(["Blautia", "Dialister", "Roseburia"])
    empty.graph.update(method="sparcc", n_samples=500)
    page = show(empty)
    advice = page.inner_text("#empty")
    assert "--p-min-correlation" in advice and "500 samples" not in advice and not page.inner_text("#hints")

    empty.graph.update(method="adaptive", edge_type="direct", associated_pairs=12)
    assert "associated_visualization.qzv" in show(empty).inner_text("#empty")

    graph = nx.Graph([("a", "ill")], samples=json.dumps(list(SAMPLES)))
    nx.set_node_attributes(graph, {"a": "taxon", "ill": "variable"}, "kind")
    page = show(graph, table=biom.Table(np.ones((2, 60)), ["a", "b"], SAMPLES))
    page.click("#edge-table tbody tr")
    details = page.inner_text("#details")
    assert "--m-measurements-file" in details and "See the samples" not in details


def test_the_plot_of_an_edge_has_a_trend_and_ticks_and_room_in_a_narrow_window(show):
    rising = np.linspace(200, 260, 60)
    table = biom.Table(np.array([rising, rising + 30, 970 - 2 * rising]), list("abc"), SAMPLES)
    page = show(clustered(), charts=True, width=420, table=table)
    page.click("#edge-table tr:has(td:text-is('a')):has(td:text-is('b'))")
    _, trend = page.traces("#scatter")
    assert np.all(np.diff(trend["y"]) > 0) and page.locator("#scatter .xtick").count() > 1
    assert not page.find("#property-table", "power law") and page.fits_the_window()


def test_long_names_leave_room_for_a_chart(tmp_path, read):
    names = {node: f"{node} of a species with a very long name indeed" for node in "abcd"}
    networks = [nx.relabel_nodes(graph, names) for graph in (nx.path_graph("abcd"), nx.star_graph("abcd"))]
    micronet.compare_networks(tmp_path, networks)
    page = read(tmp_path, charts=True, width=420)
    assert page.locator("#changes .nsewdrag").bounding_box()["width"] > 200 and page.fits_the_window()


def test_no_arrowhead_lies_under_a_name(show):
    graph = nx.relabel_nodes(nx.gnm_random_graph(14, 40, seed=0, directed=True), "Strain{:02}".format)
    figure = show(graph).figure()
    heads = [part.get("d")[1:-1].split() for part in figure.layer("edges") if part.get("fill") != "none"]
    centres = np.array(heads, dtype=float).reshape(-1, 3, 2).mean(axis=1)
    names = np.array([[name.get("x"), name.get("y")] for name in figure.layer("names")], dtype=float)
    offsets = centres[:, None] - names  # from the left end of each name's baseline
    assert len(names) > 10 and not np.all((offsets > [0, -8]) & (offsets < [40, 0]), axis=2).any()


def test_a_missing_file_gets_a_message(small_page, chromium):
    def serve(route):
        if route.request.url.endswith("index.html"):
            return route.fulfill(path=small_page / "index.html")
        return route.fulfill(status=404, body="Not found")

    with chromium.new_context(offline=True) as context:
        context.route("**/*", serve)
        page = context.new_page()
        page.goto("http://localhost/index.html")
        page.click("#edge-table >> text=Download TSV")
        assert "edges.tsv could not be downloaded" in page.inner_text("#edge-table [role=alert]")
        assert "plotly.min.js did not load" in page.inner_text("#roles .notice")
