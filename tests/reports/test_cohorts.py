"""Intervals and cohorts, in the page of one network."""

import itertools
import json

import networkx as nx
import numpy as np
import pytest

from q2_micronet import visualize

COHORTS = ["<b>Paris", "Oslo", "Lima"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A clique that Lima has at half its strength, and a negative edge of which Lima lacks one end."""
    facts = {"cohorts": COHORTS, "cohort_samples": [100, 100, 50], "small_cohorts": ["Apia"]}
    graph = nx.Graph(scale="absolute", **{name: json.dumps(value) for name, value in facts.items()})

    def add(u, v, weights, heterogeneity):
        weight = round(np.nanmean(weights), 3)
        graph.add_edge(u, v, weight=weight, weight_low=weight - 0.1, weight_high=weight + 0.1, q_value=0.01)
        graph.edges[u, v].update(
            heterogeneity=heterogeneity,
            cohorts_agreeing=int(np.isfinite(weights).sum()),
            cohort_weights=";".join(map(str, weights)),
            cohort_errors=";".join("nan" if np.isnan(own) else "0.1" for own in weights),
        )

    for k, pair in enumerate(itertools.combinations("abcd", 2), 2):
        add(*pair, [k / 10, k / 10, k / 20], k / 10)
    add("Fusobacterium", "cancer", [-0.2, -0.4, np.nan], 0.9)
    folder = tmp_path_factory.mktemp("cohorts")
    visualize(folder, graph)
    return folder


def test_an_edge_has_its_interval_wherever_it_has_its_weight(folder, read):
    page = read(folder)
    row = page.find("#edge-table", "cancer")[0]
    assert row[3:7] == ["-0.3", "-0.4 to -0.2", "2 of 2", "90%"]
    saved = page.table("#edge-table")[1].iloc[0]
    assert float(saved["weight_low"]) == -0.4 and saved["cohort_weights"].endswith("-0.4;nan")
    page.write("#search", "cancer")
    page.keyboard.press("Enter")
    assert "-0.3 (-0.4 to -0.2)" in page.inner_text("#details")
    assert page.facts()["Scale"] == "absolute" and "say anything: Apia" in page.inner_text("#cohorts")


def test_a_cell_of_the_heat_map_opens_a_forest_plot(folder, read):
    page = read(folder, charts=True)
    page.choose("#cohort-order", "Most heterogeneous")
    assert page.traces("#cohort-map")[0]["z"][:2] == [[-0.2, -0.4, None], [0.7, 0.7, 0.35]]
    page.click("#cohort-map .nsewdrag", position={"x": 10, "y": 5})
    page.wait_for_selector("#forest .chart")
    cohorts, pooled = page.traces("#forest")
    assert cohorts["x"] == [-0.2, -0.4] and cohorts["error_x"]["array"] == pytest.approx([0.2, 0.2], abs=0.02)
    assert pooled["x"] == [-0.3] and pooled["error_x"]["array"] == pytest.approx([0.1])
    figure = page.figure("#forest")
    assert {"<b>Paris", "(n = 50)", "Not measured", "All cohorts"} <= figure.texts()
    assert all(part in figure.caption() for part in ("Fusobacterium – cancer", "I²: 90%", "q-value: 0.01"))
    page.keyboard.press("Escape")
    assert page.is_hidden("#forest")
    page.write("#cohort-choices input", "cancer")
    assert len(page.traces("#cohort-map")[0]["z"]) == 1


def test_a_modules_preservation_is_set_against_the_other_cohorts(folder, read):
    page = read(folder, charts=True, width=420)
    assert page.traces("#preservation-map")[0]["z"] == [[1.2, 1.2, 0.5]] and page.fits_the_window()
    lima = page.table("#preservation-table")[1].set_index("cohort").loc["Lima"].astype(float)
    assert lima.tolist() == pytest.approx([1, 6, 1, 0.5, 1, 13.5 / 6**0.5], abs=1e-3)
    page.click("#preservation-table tbody tr")
    assert page.inner_text("#details h3") == "Module 1 (4 taxa)"
