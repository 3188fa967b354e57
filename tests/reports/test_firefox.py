"""Every page in Firefox. Playwright cannot drive Debian's, so Mozilla's own Marionette does."""

import shutil
import socket
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import qiime2

import q2_micronet


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        pytest.skip("needs firefox-esr on PATH")
    driver = pytest.importorskip("marionette_driver.marionette")
    folder = tmp_path_factory.mktemp("firefox")
    prefs = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(folder),
        "browser.download.alwaysOpenPanel": False,
        "browser.download.viewableInternally.enabledTypes": "",
        "browser.sessionhistory.max_total_viewers": 0,  # so that Back loads a page anew
        "network.dns.disabled": True,
    }
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    log = str(folder / "log")
    browser = driver.Marionette("127.0.0.1", port, bin=program, headless=True, prefs=prefs, gecko_log=log)
    browser.start_session()
    browser.timeout.implicit = 60
    browser.set_window_rect(width=1400, height=1000)
    browser.downloads = folder
    yield browser
    browser.quit()
    browser.cleanup()


def find(browser, selector):
    return browser.find_element("css selector", selector)


def saved(browser, selector, pattern):
    from marionette_driver import Wait

    find(browser, selector).click()
    (path,) = Wait(browser, 60).until(
        lambda _: [p for p in browser.downloads.glob(pattern) if p.stat().st_size]
    )
    content = path.read_bytes()
    path.unlink()
    return content


def test_the_networks_page(firefox, small_page):
    from marionette_driver.keys import Keys

    firefox.navigate((small_page / "index.html").as_uri())
    find(firefox, "#search").send_keys("rikenell", Keys.TAB, Keys.ENTER)
    assert find(firefox, "#details h3").text == "Alistipes (NA)"
    find(firefox, "#drawing canvas").send_keys(Keys.ESCAPE)
    assert find(firefox, "#details h3").text == "1 match"

    find(firefox, "#cut").send_keys(Keys.END)
    find(firefox, "#layout").send_keys(Keys.DOWN)
    firefox.navigate("about:blank")
    firefox.go_back()
    assert find(firefox, "#shown").text.startswith("Showing 12 edges (q-value ≤ 0.3)")
    assert saved(firefox, "#edge-table .end button", "edges_q-value-0.3.tsv").count(b"\n") == 13
    drawing = ElementTree.fromstring(saved(firefox, "#drawing .end button", "network_*circle-by-module*.svg"))
    assert len(drawing.find(".//{*}g[@class='edges']")) == 12
    find(firefox, "#edge-table td").click()
    find(firefox, "#scatter .point")
    for figure in ("scatter", "chord", "heat-map"):
        assert saved(firefox, f"#{figure} .end button + button", f"{figure}*.png").startswith(b"\x89PNG")


def test_the_other_pages(firefox, planted_study, tmp_path):
    from marionette_driver.keys import Keys

    table, networks = planted_study(60), [nx.Graph(["ab", "bc"]), nx.Graph(["ab", "ca"])]
    groups = pd.DataFrame({"group": np.repeat(["x", "y"], 30)}, pd.Index(table.ids(), name="id"))
    trials = q2_micronet.benchmark_batch(n_samples=[20, 30], n_features=12, methods=["pearson"])
    q2_micronet.evaluate(tmp_path / "evaluate", networks[0], networks)
    q2_micronet.compare_groups(tmp_path / "groups", table, qiime2.Metadata(groups), "group", permutations=5)
    q2_micronet.stability(tmp_path / "stability", table, splits=2)
    q2_micronet.compare_networks(tmp_path / "compare", networks)
    q2_micronet.summarize_benchmark(tmp_path / "benchmark", trials)
    q2_micronet.relate(
        tmp_path / "relate",
        table,
        nx.path_graph(table.ids("observation").tolist()),
        qiime2.Metadata(groups),
        ["group"],
    )

    charts = {"evaluate": "roc", "groups": "permutations", "stability": "agreement", "relate": "heat-map"}
    for name, chart in charts.items():
        firefox.navigate((tmp_path / name / "index.html").as_uri())
        assert b"caption" in saved(firefox, f"#{chart} .end button", "*.svg")
    firefox.navigate((tmp_path / "compare/index.html").as_uri())
    find(firefox, "#which").send_keys(Keys.DOWN)
    assert find(firefox, "#edge-count").text == "In every network: 1 edge."
    firefox.navigate((tmp_path / "benchmark/index.html").as_uri())
    find(firefox, "#n_samples").send_keys(Keys.UP)
    firefox.refresh()
    assert find(firefox, "#table td:nth-child(2)").text == find(firefox, "#n_samples :checked").text == "20"
