"""A reader's hands, and the networks that several tests of pages share."""

import io
import json
from dataclasses import dataclass
from xml.etree import ElementTree

import biom
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import qiime2

from q2_micronet import visualize

MARKUP = "<img src=x onerror=alert(1)><b>"
LONG = "Averyveryverylongname" * 15


@dataclass
class Figure:
    """A saved SVG file."""

    name: str
    root: ElementTree.Element

    def layer(self, name):
        return [part for group in self.root.findall(f".//{{*}}g[@class='{name}']") for part in group]

    def texts(self, layer=None):
        parts = self.layer(layer) if layer else [self.root]
        return {text for part in parts for text in part.itertext()}

    def caption(self):
        return " ".join(self.root.find("{*}g[@id='caption']").itertext())

    def lit(self, layer):
        return [p for p in self.layer(layer) if float(p.get("fill-opacity", p.get("stroke-opacity"))) > 0.2]


class Reader:
    """Uses a page with the keyboard and the mouse alone."""

    def __init__(self, page):
        self.page = page

    def __getattr__(self, name):
        return getattr(self.page, name)

    def choose(self, menu, text):
        options = self.locator(f"{menu} option").all_text_contents()
        steps = options.index(text) - options.index(self.chosen(menu))
        for _ in range(abs(steps)):
            self.press(menu, "ArrowDown" if steps > 0 else "ArrowUp")

    def chosen(self, menu):
        return self.locator(f"{menu} option:checked").text_content()

    def write(self, box, text):
        self.click(box, click_count=3)
        self.keyboard.press("Backspace")
        self.keyboard.type(text)

    def rows(self, table):
        return [row.split("\t") for row in self.locator(f"{table} tbody tr").all_inner_texts()]

    def find(self, table, query):
        self.write(f"{table} input", query)
        return self.rows(table)

    def facts(self, where="#facts"):
        names, values = (self.locator(f"{where} {tag}").all_inner_texts() for tag in ("dt", "dd"))
        return dict(zip(names, values, strict=True))

    def save(self, selector):
        with self.expect_download() as started:
            self.click(selector)
        return started.value.suggested_filename, started.value.path().read_bytes()

    def figure(self, where="#drawing"):
        name, content = self.save(f"{where} button:text-is('SVG')")
        return Figure(name, ElementTree.fromstring(content))

    def table(self, where):
        name, content = self.save(f"{where} >> text=Download TSV")
        return name, pd.read_csv(io.BytesIO(content), sep="\t", dtype=str, keep_default_na=False)

    def traces(self, where):
        self.evaluate("import('shell/plot.js').then((plot) => plot.chartsDrawn()).then(() => null)")
        return self.locator(f"{where} .chart").first.evaluate("(chart) => chart.data")

    def leave_and_come_back(self):
        self.goto("data:text/html,elsewhere")
        self.go_back()

    def fits_the_window(self):
        return self.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.fixture
def read(open_page):
    """A function that opens a page for a `Reader`. Its charts are drawn only if they are asked for."""
    return lambda folder, charts=False, **options: Reader(open_page(folder, charts, **options))


@pytest.fixture(scope="session")
def small_network():
    """A function that makes a star of odd IDs, with a negative, a U-shaped and an unselected edge."""

    def make():
        left_out = [{"kind": "samples", "reason": "empty", "ids": ["<i>s1"]}]
        graph = nx.Graph(max_fdr=1.0, n_samples=20, left_out=json.dumps(left_out), covariates='["<u>age"]')
        for leaf in ["007", "1e5", "=1+1", "__proto__", "a", "b", "c", "d", LONG]:
            graph.add_edge("hub", leaf, weight=0.4, q_value=0.0, probability=1.0)
        graph.add_edge("007", "NA", weight=-0.3, q_value=0.04)
        graph.add_edge("NA", "f", weight=0.2, q_value=0.09, shape="non-monotonic")
        graph.add_edge("a", "lone", weight=0.1, q_value=0.3, selected=False)
        for i, node in enumerate(graph.nodes.values()):
            node.update(mean_abundance=(i + 1) / 100, prevalence=0.2)
        return graph

    return make


@pytest.fixture(scope="session")
def small_page(small_network, tmp_path_factory):
    """The folder of `small_network`'s page, with a taxonomy, feature metadata and a table."""
    lineages = {
        "hub": f"k__Bacteria; p__Firmicutes; g__{MARKUP}",
        "007": "k__Bacteria; p__Firmicutes; g__Blautia",
        "1e5": "k__Bacteria; p__Firmicutes; g__Blautia",
        "NA": "k__Bacteria; p__Bacteroidota; f__Rikenellaceae; g__Alistipes",
        "lone": "k__Bacteria; p__Verrucomicrobiota; g__Prévotella",
    }
    columns = {"<s>habit": ["oral", "gut"], "degree": [2.0, 6.0]}
    metadata = qiime2.Metadata(pd.DataFrame(columns, index=pd.Index(["hub", "007"], name="id")))
    graph, folder = small_network(), tmp_path_factory.mktemp("small")
    counts = np.full((len(graph), 3), 5)
    counts[list(graph).index("007")], counts[list(graph).index("NA")] = [35, 0, 5], [10, 45, 40]
    table = biom.Table(counts, list(graph), ["s1", "s2", "s3"])
    visualize(folder, graph, pd.Series(lineages), metadata, table)
    return folder


@pytest.fixture(scope="session")
def planted_study():
    """A function that makes counts in which t0 and t1 rise together, and t2 and t3 in `changed` samples."""

    def make(n, changed=slice(0)):
        rng = np.random.default_rng(0)
        hidden = rng.normal(size=(20, n))
        hidden[1] = 0.9 * hidden[0] + 0.4 * hidden[1]
        hidden[3, changed] = 0.9 * hidden[2, changed] + 0.4 * hidden[3, changed]
        counts = rng.poisson(30 * np.exp(hidden))
        return biom.Table(counts, [f"t{j}" for j in range(20)], [f"S{i:03}" for i in range(n)])

    return make
