"""The page of `stability`."""

import numpy as np

from q2_micronet import stability


def test_a_repeated_edge_is_found_and_shown(planted_study, tmp_path, read):
    stability(tmp_path, planted_study(160), splits=5)
    page = read(tmp_path, charts=True, width=720)
    assert page.rows("#frequencies-table")[0][:4] == ["t0", "t1", "1", "yes"]
    assert "Splits: 5" in page.figure("#agreement").caption()
    page.press("#frequencies-table tbody tr", "Enter")
    assert page.inner_text("#selected").startswith("Selected: t0 – t1. Over all splits, 100% of the halves")
    assert len(page.figure().lit("edges")) == 2  # once in each half
    page.keyboard.press("Escape")
    assert page.inner_text("#selected") == "" and page.fits_the_window()


def test_an_edge_of_other_splits_is_listed_by_frequency_and_marked(planted_study, tmp_path, read):
    stability(tmp_path, planted_study(160), splits=20, max_fdr=0.5)
    page = read(tmp_path)
    frequency = "#frequencies-table input[aria-label='Filter by Frequency']"
    page.write(frequency, "> 0.5")
    assert [row[:2] for row in page.rows("#frequencies-table")] == [["t0", "t1"]]
    drawn = {(row[0], row[1]) for row in page.rows("#edges-table")}
    page.write(frequency, "< 0.5")
    place = [(row[0], row[1]) in drawn for row in page.rows("#frequencies-table")].index(False)
    page.click(f"#frequencies-table tbody tr:nth-child({place + 1})")
    figure = page.figure()
    assert len(figure.lit("edges")) == 2 and "Not an edge here" in figure.texts("legend")


def test_halves_without_edges_are_explained(as_table, tmp_path, read):
    stability(tmp_path, as_table(np.random.default_rng(0).poisson(30, (8, 24))), splits=3)
    assert "No half has any edge" in read(tmp_path).inner_text("#stability-notes")
