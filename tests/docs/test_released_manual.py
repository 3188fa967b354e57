"""The commands of the first release's manual still work. Those that today's manual repeats run with it."""

from pathlib import Path

import biom
import numpy as np
import pandas as pd
import pytest
import qiime2

from q2_micronet import simulate

RELEASE = "4ee6273"
PLANTED = {("F0000", "F0001"), ("F0002", "F0003")}


@pytest.fixture
def run_released(run_page):
    return lambda page, links=None: run_page(page, links, commit=RELEASE)


def table_of(name):
    return qiime2.Artifact.load(name).view(pd.DataFrame)


@pytest.mark.usefixtures("study")
def test_tutorial(run_released, edges_of):
    assert "F0003" in run_released("docs/tutorial.md")
    assert edges_of("network.qza") == PLANTED
    assert qiime2.Visualization.load("stability.qzv").get_index_paths()


def test_network_format(run_released, save):
    features = ["Bacteroides", "Blautia", "Dorea", "Prevotella", "Roseburia", "rare"]
    save("table.qza", biom.Table(np.array([[1], [10], [100], [1000], [10000], [5]]), features, ["s"]))
    assert "'Blautia': '1'" in run_released("docs/network-format.md")
    assert table_of("by-module.qza").loc["s", "1"] == 10110


def test_importing(run_released):
    Path("table.tsv").write_text("#OTU ID\ta\tb\n007\t1204\t88\n")
    Path("taxonomy.tsv").write_text("Feature ID\tTaxon\n007\tk__Bacteria\n")
    Path("dada2.tsv").write_text("\ta\tb\nTACG\t579\t405\n")  # as the page's R code writes it
    Path("merged.txt").write_text("#mpa\nclade_name\ta\tb\ng__B\t100\t100\ng__B|s__luti\t24.5\t100\n")
    run_released("docs/importing.md")
    assert table_of("dada2.qza").loc["a", "TACG"] == 579
    assert biom.load_table("species.tsv").get_value_by_ids("luti", "a") == 0.245


@pytest.mark.usefixtures("study")
@pytest.mark.parametrize(
    "page", ["README", "baselines", "benchmark", "published-method", "simulation", "visualize"]
)
def test_the_other_pages(run_released, save, page):
    """`run_page` fails at the first command that does."""
    save("pilot.qza", simulate(n_samples=60, n_features=20, depth=2000)[0])
    run_released("README.md" if page == "README" else f"docs/{page}.md")


def test_ibd_case_study(run_released, shared):
    run_released("docs/ibd-case-study.md", {"data": shared / "data"})
