"""Times node statistics, and how fast a network's page is built, opened and panned.

    .venv/bin/python benchmarks/page.py [--pages-only]

Needs Chromium on PATH. It draws without a graphics card, which is the slow case.
"""

import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import networkx as nx
import numpy as np
from playwright.sync_api import Browser, sync_playwright

from q2_micronet import visualize
from q2_micronet.networks.node_statistics import annotate

# Drags the network for 60 frames, and returns the milliseconds that each took.
PAN = """async () => {
  const canvas = document.querySelector("#drawing canvas");
  const { x, y } = canvas.getBoundingClientRect();
  const frames = [];
  let last = await new Promise(requestAnimationFrame);
  for (let step = 0; step < 60; step++) {
    canvas.dispatchEvent(new PointerEvent("pointermove", { clientX: x + 40 + 4 * step, clientY: y + 40 }));
    const now = await new Promise(requestAnimationFrame);
    frames.push(now - last);
    last = now;
  }
  return frames;
}"""
# The page's last script draws the network, so the first frame after that script holds it.
WATCH = """window.networkShown = new Promise((done) => {
  const look = () => {
    if (document.querySelector("#details h3")) setTimeout(() => done(performance.now()));
    else requestAnimationFrame(look);
  };
  requestAnimationFrame(look);
})"""
OPENED = "async () => [await networkShown, await chartsDrawn.then(() => performance.now())]"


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


def timed(function: Callable, *arguments: object) -> str:
    wall, cpu = time.perf_counter(), time.process_time()
    function(*arguments)
    return f"{time.perf_counter() - wall:.3f} s ({time.process_time() - cpu:.3f} s CPU)"


def time_page(browser: Browser, graph: nx.Graph) -> None:
    annotate(graph)
    with tempfile.TemporaryDirectory() as folder:
        print(f"  built in {timed(visualize, folder, graph)}")
        page = browser.new_page(viewport={"width": 1400, "height": 1000})
        page.add_init_script(WATCH)
        devtools = page.context.new_cdp_session(page)
        devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
        page.goto((Path(folder) / "index.html").as_uri())
        shown, whole = page.evaluate(OPENED)
        metrics = {item["name"]: item["value"] for item in devtools.send("Performance.getMetrics")["metrics"]}
        print(f"  network shown after {shown / 1000:.2f} s")
        print(f"  every chart after {whole / 1000:.2f} s ({metrics['ThreadTime']:.2f} s main-thread CPU)")
        page.hover("#drawing canvas", position={"x": 30, "y": 40})
        page.mouse.down()
        frames = page.evaluate(PAN)
        print(f"  panned at {1000 / np.mean(frames):.0f} frames a second; slowest frame {max(frames):.0f} ms")
        page.close()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        visualize(folder, network(100, 200))  # compiles or loads the kernels
    flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        for sizes in [(335, 900, 0), (3_000, 15_000, 0), (1_000, 4_000, 499_500)]:
            print("Page of {:,} nodes, {:,} edges and {:,} stored pairs".format(*sizes[:2], max(sizes)))
            time_page(browser, network(*sizes))
    if "--pages-only" not in sys.argv:
        for sizes in [(127, 300), (335, 900), (1_000, 4_000), (3_000, 15_000), (10_000, 50_000)]:
            print(
                "Node statistics of {:,} nodes and {:,} edges:".format(*sizes),
                timed(annotate, network(*sizes)),
            )


if __name__ == "__main__":
    main()
