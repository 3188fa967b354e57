"""The page of `compare_groups`."""

import re

import biom
import numpy as np
import pandas as pd
import qiime2

from q2_micronet import compare_groups

HALVES = np.repeat(["<b>ill", "=well"], 80)


def metadata_of(table, **columns):
    return qiime2.Metadata(pd.DataFrame(columns, pd.Index(table.ids(), name="id")))


def test_a_significant_change_is_told_drawn_and_listed(planted_study, tmp_path, read):
    table = planted_study(160, changed=slice(80))
    compare_groups(tmp_path, table, metadata_of(table, group=HALVES), "group", permutations=39)
    page = read(tmp_path, charts=True)
    assert "differ at the significance level of 0.05 (p = 0.025 ± 0.03)" in page.inner_text("#verdict")
    assert re.search("of t[23] and t[23], is tighter in <b>ill than in =well", page.inner_text("#verdict"))
    caption = page.figure("#permutations").caption()
    assert "39 permutations" in caption and "p = 0.025" in caption
    assert page.save("#modules-table a.button")[1] == (tmp_path / "modules.tsv").read_bytes()

    everything = page.figure()
    page.choose("#which", "Significantly changed")
    changed = page.figure()
    assert page.inner_text("#shown").startswith("Significantly changed: 1 edge.")
    assert [row[:3] for row in page.rows("#edges-table")] == [["t2", "t3", "<b>ill"]]
    assert [line.get("stroke-width") for line in changed.layer("edges")] == ["4"]
    assert len(everything.layer("edges")) > 1 and everything.name != changed.name
    assert {"Changed", "<b>ill: 1 edge", "=well: 0 edges"} <= changed.texts()

    page.leave_and_come_back()
    assert page.chosen("#which") == "Significantly changed" and len(page.rows("#edges-table")) == 1


def test_a_changed_pair_is_drawn_though_no_group_has_the_edge(planted_study, tmp_path, read):
    table = planted_study(160, changed=slice(80))
    compare_groups(tmp_path, table, metadata_of(table, group=HALVES), "group", max_fdr=1e-300)
    page = read(tmp_path)
    assert "±" not in page.inner_text("#verdict") and not page.figure().layer("edges")
    strong, weak = (
        float(line.get("stroke-width")) for line in page.figure("#changed-drawing").layer("edges")
    )
    assert strong > 3 * weak

    page.press("#modules-table tbody tr:has-text('t0')", "Enter")
    unchanged = page.figure("#changed-drawing")
    assert {"t0", "t1"} == unchanged.texts() & {"t0", "t1", "t2", "t3"}
    assert re.match(r"Module \d shows no change \(q = ", unchanged.caption())
    page.keyboard.press("Escape")
    assert page.figure("#changed-drawing").caption().startswith("All changes at q ≤ 0.05")


def test_the_page_says_what_few_subjects_can_show_and_what_was_left_out(planted_study, tmp_path, read):
    table = planted_study(160)
    values = table.matrix_data.toarray()
    values[5, 80:] = values[:, 5] = 0
    table = biom.Table(values, table.ids("observation"), table.ids())
    metadata = metadata_of(table, group=HALVES, subject=np.repeat(list("abcdef"), [27, 27, 26] * 2))
    compare_groups(tmp_path, table, metadata, "group", subject_column="subject")
    page = read(tmp_path, width=720)
    verdict, left_out = page.inner_text("#verdict"), page.inner_text("#left-out")
    assert "smallest possible p-value is 0.1" in verdict and "All 20 possible arrangements" in verdict
    assert "1 sample: empty" in left_out and "1 feature: drawn but not tested" in left_out
    assert page.fits_the_window()


def test_the_verdict_names_a_change_that_lies_in_no_module(planted_study, tmp_path, read):
    """A pair of opposite signs in the two groups is no edge of all samples together."""
    table = planted_study(160, changed=slice(None))
    values = table.matrix_data.toarray()
    values[3, 80:] = np.rint(900 / (values[3, 80:] + 1))
    table = biom.Table(values, table.ids("observation"), table.ids())
    compare_groups(tmp_path, table, metadata_of(table, group=HALVES), "group", permutations=99)
    verdict = read(tmp_path).inner_text("#verdict")
    assert re.search(
        r"t2 and t3 have a partial correlation of 0\.\d+ in <b>ill, and -0\.\d+ in =well", verdict
    )
