import shutil
from pathlib import Path

import pytest
from hypothesis import settings

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of public tables and known networks that may sit beside the checkout."""
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the public tables in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def public_table(shared):
    """A function that loads a TSV or BIOM table of ../shared/data by file name."""
    import biom

    return lambda name: biom.load_table(str(shared / "data" / name))


@pytest.fixture(scope="session")
def chromium():
    """The Chromium on PATH, headless."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("needs chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=program, args=flags)


@pytest.fixture
def open_page(chromium):
    """A function that opens a folder's index.html as a Playwright page, once its charts are drawn.

    Plotly takes most of a page's time, so `charts=False` leaves them undrawn. The test fails on any
    console error, dialog or request for something that is not on disk.
    """
    context = chromium.new_context(offline=True)
    context.set_default_timeout(60_000)
    faults = []

    def open_folder(folder, charts=True, width=1400):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 1000})
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        local = ("file:", "data:", "blob:")
        page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
        if not charts:
            idle = "window.Plotly = { react: () => new Promise(() => {}), purge() {} }"
            page.route(
                "**/plotly.min.js", lambda route: route.fulfill(body=idle, content_type="text/javascript")
            )
        page.goto((Path(folder) / "index.html").as_uri())
        if charts:
            page.evaluate("import('shell/plot.js').then((plot) => plot.chartsDrawn()).then(() => null)")
        assert not faults
        return page

    yield open_folder
    context.close()
    assert not faults


@pytest.fixture(scope="session")
def download():
    """A function that clicks a selector on a page and returns the bytes of what it downloads."""

    def click(page, selector):
        with page.expect_download() as started:
            page.click(selector)
        return Path(started.value.path()).read_bytes()

    return click


@pytest.fixture(scope="session")
def as_table():
    """A function that makes a biom.Table of a (features, samples) array, with IDs in sorted order."""
    import biom

    return lambda values: biom.Table(
        values, [f"F{j:04}" for j in range(values.shape[0])], [f"S{i:04}" for i in range(values.shape[1])]
    )


@pytest.fixture
def planted_counts():
    """30 x 300 counts in which only features 0 and 1 rise together, and 2 and 3 oppose each other."""
    import numpy as np

    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(30, 300))
    hidden[1] = 0.8 * hidden[0] + 0.6 * hidden[1]
    hidden[3] = -0.8 * hidden[2] + 0.6 * hidden[3]
    return rng.poisson(40 * np.exp(0.7 * hidden + rng.normal(0, 0.4, 300))).astype(float)
