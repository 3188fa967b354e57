import networkx as nx
import numpy as np
import pandas as pd
import pytest
import qiime2


def load(name):
    return qiime2.Artifact.load(f"{name}.qza").view(nx.Graph)


def test_commands_work_and_give_what_the_page_reports(run_page, shared):
    run_page("docs/time-series.md", links={"data": shared / "data"})
    mice, found, truth = map(load, ("mice-network", "network", "truth"))
    weights = [mice["low_fibre"][f"Strain{number}"]["weight"] for number in (4, 15, 13, 26)]
    assert weights == pytest.approx([-0.36, -0.30, 0.30, 0.31], abs=0.02)
    assert mice.graph["scale"] == "absolute" and mice.graph["forecast_gain"] == pytest.approx(0.02, abs=0.01)
    assert len(found.edges & truth.edges) > max(0.85 * len(found.edges), 0.6 * len(truth.edges))


def test_the_page_on_loads(run_page, study, save):
    cells = np.random.default_rng(0).lognormal(20, 0.3, study.shape[1])
    save("metadata.tsv", pd.DataFrame({"cells": cells}, study.ids()))
    run_page("docs/loads.md")
    assert load("absolute").graph["scale"] == "absolute"
