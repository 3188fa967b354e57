"""The page of `compare_networks`."""

import networkx as nx
import pytest

from q2_micronet import compare_networks

LONG = "A very long label " * 12
LABELS = ["<b>ill", "=well", LONG]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Three networks that share a–b. Two share b–c, with opposite signs, and the rest is unique."""
    networks = [nx.Graph(edges.split()) for edges in ("ab bc cd de ef", "ab bc ag gh", "ab ah")]
    for network in networks:
        nx.set_edge_attributes(network, 0.5, "weight")
    networks[1].edges["b", "c"]["weight"] = -0.5
    networks[0].edges["e", "f"]["shape"] = "non-monotonic"
    folder = tmp_path_factory.mktemp("three")
    compare_networks(folder, networks, labels=LABELS)
    return folder


@pytest.mark.parametrize(
    ("choice", "pairs", "lines"),
    [
        ("In every network", ["ab"], 3),
        ("In one network", ["ag", "ah", "cd", "de", "ef", "gh"], 6),
        ("Only in =well", ["ag", "gh"], 2),
        ("With another sign", ["bc"], 2),
    ],
)
def test_the_menu_of_edges_rules_the_drawing_the_count_the_table_and_its_file(
    folder, read, choice, pairs, lines
):
    page = read(folder)
    page.choose("#which", choice)
    assert page.inner_text("#shown").startswith(f"{choice}: {len(pairs)} edge")
    assert [row[0] + row[1] for row in page.rows("#edges-table")] == pairs
    _, saved = page.table("#edges-table")
    assert (saved["source"] + saved["target"]).tolist() == pairs
    figure = page.figure()
    assert len(figure.layer("edges")) == lines and f"Edges: {choice}" in figure.caption()


def test_the_table_says_where_an_edge_is_found_and_a_row_lights_that_edge(folder, read):
    page = read(folder)
    assert page.find("#edges-table", "U-shaped")[0][:4] == ["e", "f", "<b>ill", "0.5 (U-shaped)"]
    assert page.find("#edges-table", "-0.5")[0][:3] == ["b", "c", "<b>ill, =well"]
    page.click("#edges-table tbody tr")
    assert len(page.figure().lit("edges")) == 2
    page.keyboard.press("Escape")
    figure = page.figure()
    assert len(figure.lit("edges")) == 11
    assert min(float(line.get("stroke-width")) for line in figure.layer("edges")) > 1.5
    assert "--i-taxonomy" in page.inner_text("#notices")


def test_panels_stack_in_a_narrow_window_but_not_in_its_saved_figure(folder, read):
    page = read(folder, charts=True, width=720)
    box = page.locator("#drawing canvas").bounding_box()
    assert box["height"] > 1.8 * box["width"] and page.fits_the_window()
    panels = page.figure().root.findall(".//{*}clipPath/{*}rect")
    assert [float(panel.get("width")) for panel in panels] == [500] * 3
    assert {"<b>ill", "=well"} <= page.figure("#degree").texts()


def test_back_restores_the_menus_with_what_they_show(folder, read):
    page = read(folder)
    page.choose("#which", "In every network")
    page.click("nav >> text=Edges")
    page.leave_and_come_back()
    assert page.chosen("#which") == "In every network"
    assert len(page.rows("#edges-table")) == 1 and len(page.figure().layer("edges")) == 3


def test_directed_networks_keep_their_directions(tmp_path, read):
    networks = [nx.DiGraph(edges, forecast_gain=0.25) for edges in (["ab", "ba"], ["ba", "ca"])]
    for network in networks:
        nx.set_edge_attributes(network, 7.0, "lag")
    compare_networks(tmp_path, networks)
    page = read(tmp_path)
    assert page.rows("#edges-table") == [
        ["b", "a", "Network 1, Network 2", "yes", "yes", "7", "7"],
        ["a", "b", "Network 1", "yes", "–", "7", "–"],
        ["c", "a", "Network 2", "–", "yes", "–", "7"],
    ]
    assert page.rows("#networks-table")[0][-1] == "25%"
    taxon = page.table("#taxa-table")[1].set_index("id").loc["a"]
    assert taxon[["in_degree (Network 2)", "out_degree (Network 2)"]].tolist() == ["2", "0"]
    figure = page.figure()
    assert sum(part.get("fill") != "none" for part in figure.layer("edges")) == 4  # the arrows' heads
    assert "Earlier to later" in figure.texts("legend")


def test_networks_without_edges_or_common_taxa_are_explained(tmp_path, read):
    compare_networks(tmp_path, [nx.empty_graph("ab"), nx.Graph(["cd"]), nx.Graph()])
    notices = read(tmp_path, charts=True).inner_text("#notices")
    assert "No edges in: Network 1, Network 3" in notices and "no taxon in common" in notices
