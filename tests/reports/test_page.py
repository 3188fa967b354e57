"""The shell and its components, on a page that uses each of them once."""

import shutil
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from q2_micronet.reports import page as shell

MARKUP = "<b>x</b></script>&amp;"
SCRIPT = """
import { byId, DATA } from "shell/dom.js";
import { NetworkView } from "shell/network.js";
import { plot } from "shell/plot.js";
import { EDGE_STYLES } from "shell/style.js";
import { DataTable } from "shell/table.js";
const columns = [{ key: "name", label: "Name" }, { key: "value", label: "Value" }];
new DataTable(byId("table"), { columns, rows: DATA.rows, pageSize: 2, download: "rows.tsv" });
plot(byId("bars"), [{ type: "bar", x: DATA.rows.map((row) => row.name), y: [1, 2, 3] }]);
const nodes = DATA.rows.map((row, i) => ({ x: i, y: i % 2, label: row.name }));
const panels = [0, 1].map((i) => ({
  title: `Group ${i}`, nodes, edges: [{ source: i, target: 2, ...EDGE_STYLES.negative }],
}));
const view = new NetworkView(byId("drawing"), { onSelect: (index) => (document.title = `node ${index}`) });
window.view = view;
view.show({ panels, legend: [{ title: "Edges", items: Object.values(EDGE_STYLES) }] });
"""


@pytest.fixture
def page(tmp_path, monkeypatch, open_page):
    assets = shutil.copytree(shell._ASSETS / "shell", tmp_path / "assets/shell").parent
    (assets / "trial").mkdir()
    parts = "".join(f'<div id="{name}"></div>' for name in ("drawing", "table", "bars"))
    (assets / "trial/body.html").write_text(parts)
    (assets / "trial/page.js").write_text(SCRIPT)
    monkeypatch.setattr(shell, "_ASSETS", assets)
    rows = pd.DataFrame({"name": [MARKUP, "007", "=1+1"], "value": [10, np.nan, 9]})
    shell.write_page(tmp_path / "out", "trial", MARKUP, {"rows": rows}, {"rows.tsv": rows})
    return open_page(tmp_path / "out")


def test_text_is_shown_as_text(page):
    assert page.inner_text("h1") == MARKUP
    assert page.inner_text("#table td") == MARKUP
    assert page.locator("#bars .xtick text").all_text_contents() == [MARKUP, "007", "=1+1"]


def test_table_sorts_pages_and_filters(page):
    values = page.locator("#table td.number")
    page.click("#table th >> text=Value")
    assert values.all_inner_texts() == ["9", "10"]
    page.click("#table >> text=Next")
    assert values.all_inner_texts() == ["–"]
    page.fill("#table input", "=1")
    assert values.all_inner_texts() == ["9"]


def test_a_node_is_clicked_in_any_panel(page):
    point = page.evaluate("view.position(1, 1)")
    page.click("#drawing canvas", position={"x": point["x"], "y": point["y"]})
    assert page.title() == "node 1"


def test_a_served_page_downloads_from_inside_a_frame(page, tmp_path):
    """As in QIIME 2 View. The files are handed to the browser, with no server."""
    with page.context.browser.new_context(offline=True) as context:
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


def test_downloads(page, download):
    assert "'=1+1" in download(page, "#table >> text=Download TSV").decode()
    for figure in ("#bars", "#drawing"):
        assert download(page, f"{figure} >> text=PNG").startswith(b"\x89PNG")
        assert MARKUP in ElementTree.fromstring(download(page, f"{figure} >> text=SVG")).itertext()
