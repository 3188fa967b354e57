"""Times how fast a network's page is built, opened and panned.

    .venv/bin/python benchmarks/page.py

Needs Chromium on PATH. It draws without a graphics card, which is the slow case.
"""

import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import networkx as nx
import numpy as np
from playwright.sync_api import Browser, sync_playwright

from q2_micronet import visualize
from q2_micronet.networks.node_statistics import annotate

PAN = """async () => {
  const canvas = document.querySelector("#drawing canvas");
  const { x, y } = canvas.getBoundingClientRect();
  for (let step = 0; step < 60; step++) {
    const at = { buttons: 1, clientX: x + 40 + 4 * step, clientY: y + 40 };
    canvas.dispatchEvent(new PointerEvent("pointermove", at));
    await new Promise(requestAnimationFrame);
  }
}"""
CHARTS = "import('shell/plot.js').then((plot) => plot.chartsDrawn()).then(() => null)"


def network(n_nodes: int, n_edges: int, n_pairs: int = 0) -> nx.Graph:
    """Return a network with groups of 100 nodes, and unselected pairs up to `n_pairs`."""
    rng = np.random.default_rng(0)
    graph = nx.empty_graph(n_nodes)
    count = 0
    while count < n_edges:
        u, v = rng.integers(n_nodes, size=2).tolist()
        inside = rng.random() < 0.8
        v = min(u - u % 100 + v % 100, n_nodes - 1) if inside else v
        if u != v and not graph.has_edge(u, v):
            sign = 1 if inside or rng.random() < 0.5 else -1
            graph.add_edge(u, v, weight=sign * rng.uniform(0.1, 0.5), q_value=rng.uniform(0, 0.1))
            count += 1
    for _, (u, v) in zip(range(n_pairs - n_edges), nx.non_edges(graph.copy()), strict=False):
        graph.add_edge(u, v, weight=0.01, q_value=rng.uniform(0.1, 1), selected=False)
    graph.graph["max_fdr"] = 1.0 if n_pairs else 0.1
    graph = nx.relabel_nodes(graph, "OTU{:05}".format)
    nx.set_node_attributes(graph, {node: node for node in graph}, "Feature")
    return graph


def time_page(browser: Browser, graph: nx.Graph, folder: Path) -> None:
    annotate(graph)
    started = time.process_time()
    visualize(folder, graph)
    times = {"building": time.process_time() - started}
    page = browser.new_page(viewport={"width": 1400, "height": 1000})
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def spent(step: Callable[[], object]) -> float:
        def clock() -> float:
            page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
            metrics = devtools.send("Performance.getMetrics")["metrics"]
            return next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")

        before = clock()
        step()
        return clock() - before

    times["opening"] = spent(lambda: (page.goto((folder / "index.html").as_uri()), page.evaluate(CHARTS)))
    times["moving the slider"] = spent(lambda: page.press("#cut", "ArrowLeft"))
    page.hover("#drawing canvas", position={"x": 30, "y": 40})
    page.mouse.down()
    times["a frame of panning"] = spent(lambda: page.evaluate(PAN)) / 60
    print("  CPU seconds:", ", ".join(f"{name} {seconds:.3f}" for name, seconds in times.items()))
    page.close()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        visualize(folder, network(100, 200))  # compiles or loads the kernels
    flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        for sizes in [(335, 900, 0), (1_000, 20_000, 0), (1_000, 4_000, 499_500)]:
            print("Page of {:,} nodes, {:,} edges and {:,} stored pairs".format(*sizes[:2], max(sizes)))
            with tempfile.TemporaryDirectory() as folder:
                time_page(browser, network(*sizes), Path(folder))


if __name__ == "__main__":
    main()
