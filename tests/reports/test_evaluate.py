"""The page of `evaluate`."""

import networkx as nx

from q2_micronet import evaluate

MARKUP = "<b>x</b></script>"


def test_scores_and_curves_with_labels_as_text(tmp_path, read):
    truth = nx.path_graph("abcde")
    evaluate(tmp_path, truth, [truth, nx.path_graph("abc"), nx.empty_graph(truth)], [MARKUP, "007", "=1+1"])
    page = read(tmp_path, charts=True, width=720)
    assert page.rows("#table")[0][:4] == [MARKUP, "1", "1", "1"]
    for chart in ("#roc", "#precision-recall"):
        figure = page.figure(chart)
        assert {MARKUP, "007", "=1+1", "Chance", "Reported edges"} <= figure.texts()
        assert "4 true edges among 10 pairs" in figure.caption()
    assert page.inner_text("#notices").startswith(f"{MARKUP}, 007, =1+1: only the reported edges")
    assert "2 features: in the truth, but not in 007" in page.inner_text("#unmatched")
    assert page.fits_the_window()


def test_a_truth_without_edges(tmp_path, read):
    evaluate(tmp_path, nx.empty_graph("abcd"), [nx.path_graph("abcd")])
    assert "The truth has no edges" in read(tmp_path).inner_text("#notices")


def test_directed_networks(tmp_path, read):
    evaluate(tmp_path, nx.DiGraph(["ab", "bc"]), [nx.DiGraph(["ab", "cb"], forecast_gain=0.2)])
    page = read(tmp_path)
    assert page.facts()["Ordered pairs"] == "6" and "20%" in page.rows("#table")[0]
    assert "points the right way" in page.inner_text("#notices")
