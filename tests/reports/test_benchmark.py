"""The page of `benchmark`."""

import numpy as np
import pandas as pd
import pytest

from q2_micronet import summarize_benchmark
from q2_micronet.simulation.results import MEASURES, ROC_COLUMNS, tidy


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Every measure is the number of samples over 1,000, or half of that for one topology."""
    levels = {
        "conditions": ["first", "second"],
        "topology": ["erdos-renyi", "barabasi-albert"],
        "n_samples": [50, 500],
        "method": ["adaptive", "pearson", "spearman", "mena"],
        "replicate": range(3),
    }
    trials = pd.MultiIndex.from_product(levels.values(), names=levels).to_frame(index=False)
    value = trials["n_samples"] / np.where(trials["topology"] == "erdos-renyi", 1000, 2000)
    numbers = [*MEASURES, *ROC_COLUMNS]
    trials = trials.assign(
        zero_inflation=0.2, seed=trials["replicate"], error="", **dict.fromkeys(numbers, value)
    )
    trials.loc[trials["method"] == "spearman", "mcc"] = -1e-5
    trials.loc[trials["replicate"] > 0, "sign_accuracy"] = np.nan
    trials.loc[trials["conditions"] == "second", "auc"] = np.nan
    trials.loc[trials["method"] == "mena", numbers] = np.nan
    trials.loc[trials["method"] == "mena", "error"] = "LinAlgError: <b>singular</b>"
    folder = tmp_path_factory.mktemp("benchmark")
    summarize_benchmark(folder, tidy(trials))
    return folder


def test_the_figures_follow_the_menus_also_after_back(folder, read):
    page = read(folder, charts=True)
    before = page.figure("#bars")
    page.choose("#n_samples", "50")
    page.leave_and_come_back()
    assert page.chosen("#n_samples") == "50"
    assert page.traces("#bars")[0]["y"] == pytest.approx([0.05, 0.025])
    assert {row[1] for row in page.rows("#table")} == {"50"}
    after = page.figure("#bars")
    assert before.name != after.name and "Samples: 50;" in after.caption()
    assert "No value" in after.texts()

    roc = page.figure("#roc > div:first-child")
    assert {"Chance", "adaptive (0.050)"} <= roc.texts()
    legend, curves = (page.locator(f"#roc {part}").first.bounding_box() for part in (".legend", ".nsewdrag"))
    assert legend["y"] + legend["height"] <= curves["y"]
    scales = page.locator("#growth .chart").evaluate_all(
        "(charts) => charts.map((c) => c.layout.yaxis.range)"
    )
    assert scales[0] == scales[1]
    page.choose("#conditions", "second")
    assert page.is_hidden("#curves")


def test_the_table_keeps_its_filter_and_order_and_says_what_a_mean_rests_on(folder, read):
    page = read(folder, width=720)
    assert [row[5] for row in page.find("#table", "spearman")] == ["0.000"] * 2
    assert len(page.find("#table", "Scale-free")) == len(page.find("#table", "barabasi-albert")) == 4
    page.click("#table th >> text=Method")
    page.click("#table th >> text=Method")
    page.choose("#measure", "Sign accuracy")
    assert [row[3:6] for row in page.rows("#table")] == [
        ["spearman", "1", "0.250"],
        ["pearson", "1", "0.250"],
        ["mena", "0", "–"],
        ["adaptive", "1", "0.250"],
    ]
    assert len(page.table("#table")[1]) == 4
    page.click("#every")
    assert {row[1] for row in page.find("#table", "500")} == {"500"}
    assert {row[1] for row in page.find("#table", "50")} == {"50"}
    assert page.fits_the_window()


def test_a_click_in_the_legend_singles_a_method_out(folder, read):
    page = read(folder, charts=True)
    page.locator("#roc .legend .traces", has_text="pearson").first.click()
    page.wait_for_selector("#single option:checked:text-is('pearson')", state="attached")
    strong = [trace["meta"] for trace in page.traces("#roc") if "meta" in trace and "opacity" not in trace]
    assert strong == ["pearson"] and "Single out: pearson" in page.figure("#bars").caption()


def test_failed_runs_are_counted_and_quoted(folder, read):
    page = read(folder)
    assert page.inner_text("#failed").startswith("24 of the runs failed")
    assert page.inner_text("#errors") == "mena, 24 runs: LinAlgError: <b>singular</b>"
