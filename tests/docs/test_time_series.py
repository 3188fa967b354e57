import networkx as nx
import qiime2


def test_commands_work_and_give_what_the_page_reports(run_page, shared):
    run_page("docs/time-series.md", links={"data": shared / "field" / "cases" / "strangers_M3-A"})
    guts, found, truth = (
        qiime2.Artifact.load(f"{name}.qza").view(nx.Graph) for name in ("guts-network", "network", "truth")
    )
    assert guts.is_directed() and guts.graph["n_samples"] == 256
    assert guts.number_of_edges() == 0 and abs(guts.graph["forecast_gain"]) < 0.005
    assert len(found.edges & truth.edges) > 0.75 * max(len(found.edges), len(truth.edges))
