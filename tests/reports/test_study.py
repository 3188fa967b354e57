"""The summary of a study."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import qiime2

from q2_micronet import infer, summarize_study


@pytest.fixture(scope="module")
def networks(planted_study):
    """Both networks of a study, with a cluster of the first 40 samples, and a pair that links two tables."""
    table = planted_study(120)
    direct, associated = (infer(table, edges=edges) for edges in ("direct", "associated"))
    for graph in (direct, associated):
        graph.graph["factor_scores"] = json.dumps([[1] * 40 + [0] * 80])
        graph.graph["factor_shares"] = "[1]"
        graph.add_node("acid", **graph.nodes["t9"] | {"kind": "measurement"})
        nx.add_path(graph, [f"t{j}" for j in range(10, 20)], weight=0.3, link="direct")
    associated.add_edge("acid", "t0", weight=0.4, link="indirect")
    return direct, associated


def summary(networks, folder, read, **columns):
    samples = pd.Index(json.loads(networks[0].graph["samples"]), name="id")
    summarize_study(str(folder), *networks, qiime2.Metadata(pd.DataFrame(columns, samples)))
    return read(folder, width=420)


def test_a_factor_is_told_by_its_sites_and_the_methods_are_copied(networks, tmp_path, read):
    page = summary(networks, tmp_path, read, site=np.repeat(["tongue", "gut", "palm"], 40))
    assert "cluster of 40 samples" in page.inner_text("#hidden")
    assert "holds the samples of tongue (40 of 40)" in page.inner_text("#hidden")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.click("text=Copy the paragraph")
    page.wait_for_selector("text=Copied.")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert "scale of relative abundance" in copied and page.facts()["Abundance"] == "relative"
    assert copied == (tmp_path / "methods.txt").read_text("utf-8").strip() and page.fits_the_window()


def test_edges_between_tables_are_counted_and_no_subject_is_advised_as_a_covariate(networks, tmp_path, read):
    page = summary(networks, tmp_path, read, host_subject_id=np.repeat(list("abcdef"), 20))
    supports, steps = page.inner_text("#supports"), page.inner_text("#steps")
    assert page.facts()["Associated, between tables"] == "1" and page.facts()["Direct, between tables"] == "0"
    assert "none between the tables" in supports and "Report the direct network" not in supports
    assert "--p-subject-column host_subject_id" in steps and "--p-covariates" not in steps


def test_a_slight_factor_has_its_share_and_calls_for_no_covariate(networks, tmp_path, read):
    direct = networks[0].copy()
    direct.graph.update(factor_scores=json.dumps([list(range(120))]), factor_shares="[0.05]")
    page = summary((direct, networks[1]), tmp_path, read, ph=np.arange(120) / 20)
    assert "a gradient, of which 5% was removed. It goes with “ph”" in page.inner_text("#hidden")
    assert "--p-covariates" not in page.inner_text("#steps")
