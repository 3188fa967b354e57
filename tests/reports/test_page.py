"""The shell and its components, on a page that uses each of them once."""

import shutil

import numpy as np
import pandas as pd
import pytest

from q2_micronet.reports import page as shell

MARKUP = "<b>x</b></script>&amp;"
SCRIPT = """
import { byId, DATA } from "shell/dom.js";
import { plot } from "shell/plot.js";
import { DataTable } from "shell/table.js";
const columns = ["name", "value", "kept", "q_value"].map((key) => ({ key, label: key }));
new DataTable(byId("table"), { columns, rows: DATA.rows, pageSize: 4, download: "rows.tsv" });
plot(byId("bars"), [{ type: "bar", x: DATA.rows.map((row) => row.name).slice(0, 3), y: [1, 2, 3] }]);
"""
ROWS = pd.DataFrame(
    [
        (MARKUP, 10, False, 0.0, "Otu1"),
        ("007", np.nan, False, 0.5, "Otu10"),
        ("=1+1", 9, True, -0.0, "Otu2"),
        ("Blautia #1", 500, False, 0.25, "Otu3"),
        ("Blautia #10", 1500, False, 0.25, "Otu4"),
        ('Crème_"brûlée" unknown', 50, True, 0.25, "4469576"),
    ],
    columns=["name", "value", "kept", "q_value", "id"],
)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    assets = shutil.copytree(shell._ASSETS / "shell", tmp_path / "assets/shell").parent
    (assets / "trial").mkdir()
    (assets / "trial/body.html").write_text('<div id="table"></div><div id="bars"></div>')
    (assets / "trial/page.js").write_text(SCRIPT)
    monkeypatch.setattr(shell, "_ASSETS", assets)
    shell.write_page(tmp_path / "out", "trial", MARKUP, {"rows": ROWS}, {"rows.tsv": ROWS})
    return tmp_path / "out"


def test_text_is_shown_as_text(folder, read):
    page = read(folder, charts=True)
    assert page.inner_text("h1") == page.inner_text("#table td") == MARKUP
    assert {MARKUP, "007", "=1+1"} <= page.figure("#bars").texts()


def test_a_table_is_sorted_paged_and_filtered_and_stays_so_after_back(folder, read):
    page = read(folder)
    page.press("#table th >> text=value", "Enter")
    assert [row[1:] for row in page.rows("#table")[:2]] == [["9", "yes", "<0.0001"], ["10", "no", "<0.0001"]]
    page.click("#table >> text=Next")
    assert [row[1] for row in page.rows("#table")] == ["1,500", "–"]
    page.write("#table input", "yes")
    page.leave_and_come_back()
    assert [row[1] for row in page.rows("#table")] == ["9", "50"]
    saved, whole = page.table("#table")[1], pd.read_csv(folder / "rows.tsv", sep="\t", dtype=str)
    assert (
        saved[["name", "kept", "id"]].values.tolist() == whole[["name", "kept", "id"]].values[[2, 5]].tolist()
    )
    page.press("#table input", "Escape")
    assert len(page.rows("#table")) == 4


def test_a_search_finds_what_the_reader_sees(folder, read):
    page = read(folder)
    searches = {
        "500": ["500"],
        "1,500": ["1,500"],
        "1500": ["1,500"],
        "50": ["50"],
        "#1": ["500"],
        "blautia #10": ["1,500"],
        "#2": [],
        "Otu1": ["10"],
        "44695": [],
        "creme unknown": ["50"],
        "Crè…known": ["50"],
        "no 0.25": ["500", "1,500"],
        "(": [],
    }
    assert {query: [row[1] for row in page.find("#table", query)] for query in searches} == searches


def test_a_served_page_downloads_from_inside_a_frame(folder, chromium, tmp_path):
    """As in QIIME 2 View. The files are handed to the browser, with no server."""
    with chromium.new_context(offline=True) as context:
        context.route(
            "**/*", lambda route: route.fulfill(path=tmp_path / "out" / route.request.url.split("/", 3)[3])
        )
        (tmp_path / "out/view.html").write_text(
            '<iframe src="index.html" width="1000" height="600"></iframe>'
        )
        view = context.new_page()
        view.goto("http://localhost/view.html")
        with view.expect_download() as started:
            view.frame_locator("iframe").get_by_text("Download TSV").click()
        assert started.value.path().read_bytes() == (tmp_path / "out/rows.tsv").read_bytes()
