"""The reference pages work as written, and the manual holds together."""

import re
import runpy
import shutil
from pathlib import Path

import biom
import numpy as np
import pandas as pd
import pytest
import qiime2

from q2_micronet import infer

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
PLANTED = {("F0000", "F0001"), ("F0002", "F0003")}


@pytest.fixture
def network(study, tmp_path):
    qiime2.Artifact.import_data("Network", infer(study)).save(str(tmp_path / "network.qza"))


def test_the_parameters_are_those_of_the_plugin():
    page = (ROOT / "docs/parameters.md").read_text("utf-8")
    fresh = runpy.run_path(str(ROOT / "tests/docs/reference.py"))["rewritten"](page)
    assert page == fresh, "run `python tests/docs/reference.py`"


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in PAGES:
        prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            text = target.read_text("utf-8") if anchor and target.exists() else ""
            headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
            slugs = [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]
            if not target.exists() or anchor not in ["", *slugs]:
                broken.append(f"{page.name} links to {path}#{anchor}")
    assert not broken


def test_the_readme_lists_every_page_and_a_test_runs_its_commands():
    readme = (ROOT / "README.md").read_text("utf-8")
    tests = "".join(
        path.read_text("utf-8") for path in ROOT.glob("tests/docs/test_*.py") if "released" not in path.name
    )
    for page in ROOT.glob("docs/*.md"):
        assert f"(docs/{page.name})" in readme
        if re.search(r"(?<!-->\n)^```(sh|bash|python)", page.read_text("utf-8"), re.MULTILINE):
            assert f'"docs/{page.name}"' in tests


def test_install(run_page):
    assert "infer-baseline" in run_page("docs/install.md")


@pytest.mark.usefixtures("study")
def test_python(run_page):
    printed = run_page("docs/python.md")
    assert "F0003" in printed and "(30, 30)" in printed


@pytest.mark.usefixtures("network")
def test_visualize(run_page, edges_of):
    run_page("docs/visualize.md")
    assert edges_of("strong.qza") == {("F0000", "F0001")}
    assert qiime2.Visualization.load("network.qzv").get_index_paths()


@pytest.mark.usefixtures("network")
def test_modules(run_page, planted_counts):
    run_page("docs/modules.md")
    modules = qiime2.Artifact.load("modules.qza").view(pd.DataFrame).sum()
    assert modules["module_1"] == planted_counts[:2].sum() and modules.sum() == planted_counts.sum()
    properties = qiime2.Artifact.load("samples.qza").view(qiime2.Metadata)
    assert properties.id_count == 300 and "module_1" in properties.columns


def test_network_format(run_page, save):
    features = ["Bacteroides", "Blautia", "Dorea", "Prevotella", "Roseburia", "rare"]
    save("table.qza", biom.Table(np.array([[1], [10], [100], [1000], [10000], [5]]), features, ["s"]))
    run_page("docs/network-format.md")
    assert qiime2.Artifact.load("module-1.qza").view(biom.Table).sum() == 10110
    assert "Bacteroides\tPrevotella\t-0.4" in Path("edges.tsv").read_text()


@pytest.mark.usefixtures("study")
def test_published_method(run_page, edges_of):
    run_page("docs/published-method.md")
    assert edges_of("published.qza") >= PLANTED
    assert qiime2.Artifact.load("states.qza").view(biom.Table).shape == (30, 300)


@pytest.mark.usefixtures("study")
def test_baselines(run_page, edges_of):
    run_page("docs/baselines.md")
    assert edges_of("spiec-easi.qza") & edges_of("spearman.qza") >= PLANTED


def test_simulation(run_page):
    run_page("docs/simulation.md")
    qiime2.Visualization.load("scores.qzv").export_data("scores")
    assert pd.read_table("scores/scores.tsv", index_col="network").loc["adaptive", "auc"] > 0.7


def test_benchmark(run_page, shared, tmp_path):
    for name in ("benchmarks/paper_grid.py", "docs/benchmark.md"):  # the script rewrites this copy
        (tmp_path / name).parent.mkdir()
        shutil.copyfile(ROOT / name, tmp_path / name)
    (tmp_path / "MicroNet-MIMRF").mkdir()
    run_page("docs/benchmark.md", {"MicroNet-MIMRF/data": shared / "data/published"})
    trials = qiime2.Artifact.load("results.qza").view(pd.DataFrame)
    assert trials.groupby("method")["auc"].count().to_dict() == {"adaptive": 10, "spearman": 10}
    before, after = (
        set((root / "docs/benchmark.md").read_text("utf-8").splitlines()) for root in (ROOT, tmp_path)
    )
    assert after - before and all(line.startswith("| `spearman`") for line in after - before)
