"""Finding things in a page, picking rows, and going back."""

import json

import networkx as nx
import pandas as pd
import pytest

from q2_micronet import compare_networks, visualize

LINEAGES = {
    "n1": "k__Bacteria; f__Veillonellaceae; g__Dialister",
    "n2": "k__Bacteria; f__Veillonellaceae; g__Veillonella",
    "n3": "k__Bacteria; f__Bacteroidaceae; g__Bacteroides",
    "n4": "k__Bacteria; f__Tannerellaceae; g__Parabacteroides",
    "n5": "k__Bacteria; f__Lachnospiraceae; g__Blautia",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A module of seven around Dialister and one of four, and a cluster of three of the eight samples."""
    samples = [f"s{i}" for i in range(8)]
    graph = nx.Graph(samples=json.dumps(samples), factor_scores=json.dumps([[1, 0, 0, 1, 0, 0, 1, 0]]))
    for k, leaf in enumerate(["n2", "n3", "n4", "n5", "n6", "n7"], 1):
        graph.add_edge("n1", leaf, weight=k / 10)
    graph.add_edges_from([("m1", "m2"), ("m1", "m3"), ("m1", "m4")], weight=0.05)
    folder = tmp_path_factory.mktemp("genera")
    visualize(folder, graph, pd.Series(LINEAGES))
    return folder


def title(page):
    return page.inner_text("#details h3")


def test_whole_names_come_before_parts_of_names(folder, read):
    page = read(folder)
    page.write("#search", "Veillonella")
    page.keyboard.press("Enter")
    assert title(page) == "Veillonella (n2)"
    assert [row[1] for row in page.find("#edge-table", "Bacteroides")] == ["Bacteroides (n3)"]
    assert [row[1] for row in page.find("#edge-table", "Parabact")] == ["Parabacteroides (n4)"]
    assert not page.find("#node-table", "Lachnospiraceae")  # no cell shows it


def test_a_group_is_not_found_in_its_negation_nor_an_arrow_in_its_reverse(tmp_path, read):
    ill = nx.DiGraph([("F22", "F07"), ("F07", "F22"), ("F01", "F02")])
    well = nx.DiGraph([(f"F3{k}", "F01") for k in range(5)])
    compare_networks(tmp_path, [ill, well], labels=["IBD", "nonIBD"])
    page = read(tmp_path)
    assert {row[2] for row in page.find("#edges-table", "IBD")} == {"IBD"}
    assert [row[:2] for row in page.find("#edges-table", "F22 → F07")] == [["F22", "F07"]]


def test_rows_are_picked_by_a_column_and_downloaded_as_they_are_listed(folder, read):
    page = read(folder)
    assert len(page.find("#node-table", "module 1")) == 7
    assert [row[0] for row in page.find("#sample-table", "Factor 1")] == ["s0", "s3", "s6"]

    weight = "#edge-table input[aria-label='Filter by Weight']"
    for query, kept in {"> 0.5": 1, "≤ 0.1": 4, "0.3": 1, "heavy": 0, "0.2 to 0.4": 3}.items():
        page.write(weight, query)
        assert len(page.rows("#edge-table")) == kept
        assert ("Type a number" in page.inner_text("#edge-table")) == (query == "heavy")
    for order in (["0.2", "0.3", "0.4"], ["0.4", "0.3", "0.2"]):
        page.click("#edge-table th >> text=Weight")
        assert page.table("#edge-table")[1]["weight"].tolist() == order
    page.write(weight, "")
    page.click("#edge-table th >> text=Weight")
    assert page.table("#edge-table")[1]["weight"].astype(float).is_monotonic_increasing


def test_esc_and_back_undo_one_step(folder, read):
    page = read(folder)
    page.write("#search", "Blautia")
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    assert title(page) == "Blautia (n5)"
    page.click("#details button:has-text('Dialister')")
    page.click("#module-table tbody tr")
    page.leave_and_come_back()
    assert title(page) == "Module 1 (7 taxa)"
    page.go_back()
    page.wait_for_selector("#details h3:text-is('Dialister (n1)')")
    for expected in ("Blautia (n5)", "1 match", "Best connected"):
        page.keyboard.press("Escape")
        assert title(page) == expected


def test_a_narrow_window_shows_the_neighbours_of_what_was_found(folder, read):
    page = read(folder, width=420)
    page.write("#search", "Dialister")
    page.keyboard.press("Enter")
    panel, last = page.locator("#details"), page.locator("#details button:has-text('Veillonella (n2)')")
    shown, own = panel.bounding_box(), last.bounding_box()
    assert own["y"] + own["height"] <= shown["y"] + shown["height"] and page.fits_the_window()
