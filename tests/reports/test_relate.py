import biom
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import qiime2

from q2_micronet import relate

MARKUP = "<img src=x onerror=alert(1)>"
TAXA, SAMPLES = [f"t{j:02}" for j in range(30)], pd.Index([f"s{i}" for i in range(120)], name="id")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Butyrate follows the twins t00 and t01, and the ill have less of t10 to t12."""
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("relate")
    hidden, ill = rng.normal(size=(30, 120)), np.arange(120) % 2
    hidden[1] = hidden[0]
    hidden[10:13] -= 1.5 * ill
    molecules = pd.DataFrame(rng.normal(size=(120, 40)), SAMPLES).add_prefix("HMDB")
    molecules["HMDB7"] += 1.5 * hidden[0]
    names = pd.DataFrame(
        {"KEGG": "C1", "name": ["butyrate", MARKUP]}, pd.Index(["HMDB7", "HMDB8"], name="id")
    )
    network = nx.compose(nx.empty_graph(TAXA), nx.Graph([("t00", "t01"), ("t10", "t11"), ("t11", "t12")]))
    relate(
        folder,
        biom.Table(rng.poisson(400 * np.exp(hidden)), TAXA, SAMPLES),
        network,
        qiime2.Metadata(pd.DataFrame({"ill": np.where(ill, "yes", "no")}, SAMPLES)),
        ["ill"],
        measurements=qiime2.Metadata(molecules),
        feature_metadata=qiime2.Metadata(names),
    )
    return folder


def test_a_search_finds_a_molecule_a_taxon_and_its_module(folder, read):
    page = read(folder, charts=True)
    page.write("#search", "butyr")
    assert {row[2] for row in page.rows("#taxa")} == {"butyrate"}
    assert np.shape(page.traces("#taxon-map")[0]["z"]) == (30, 1)
    page.check("#shortlists")
    (row,) = page.rows("#taxa")
    assert {row[0], row[-1]} == {"t00", "t01"}
    assert page.table("#taxa")[1][["variable", "shortlist"]].to_numpy().tolist() == [["HMDB7", "True"]]

    page.write("#search", "t11")
    assert "t11 is in Module 1, of 3." in page.inner_text("#matches")
    assert {row[0] for row in page.rows("#effects")} == {"Module 1"}
    page.keyboard.press("Escape")
    assert np.shape(page.traces("#taxon-map")[0]["z"]) == (30, 41)
    assert {"butyrate", MARKUP, "ill=yes"} <= page.figure("#taxon-map").texts()


def test_a_click_or_a_key_opens_a_cell(folder, read):
    page = read(folder, charts=True)
    page.write("#search", "ill")
    (effects,) = np.transpose(page.traces("#heat-map")[0]["z"])
    page.locator("#heat-map").scroll_into_view_if_needed()
    box = page.locator("#heat-map .nsewdrag").bounding_box()
    page.mouse.click(box["x"] + box["width"] / 3, box["y"] + (effects.argmin() + 0.5) / 2 * box["height"])
    page.wait_for_selector("#samples path.box")
    assert page.inner_text("#plot-title") == "Module 1 against ill"
    assert set(page.table("#members")[1]["id"]) == {"t10", "t11", "t12"}

    page.write("#search", "butyrate")
    page.locator("#taxa tbody tr").first.press("Enter")
    assert "cannot tell it from t0" in page.inner_text("#result")
    points = page.traces("#samples")[0]
    assert len(points["x"]) == 120 and np.corrcoef(points["x"], points["y"])[0, 1] > 0.7
    page.go_back()
    assert page.inner_text("#plot-title") == "Module 1 against ill"
    page.choose("#outcome", "Module 2")
    assert page.inner_text("#plot-title") == "Module 2 against ill"


def test_the_page_fits_a_phone(folder, read):
    assert read(folder, charts=True, width=390).fits_the_window()
