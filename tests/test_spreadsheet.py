import json

import networkx as nx
import pandas as pd

from q2_micronet import visualize
from q2_micronet.spreadsheet import write_tsv


def test_text_is_never_a_formula_and_the_rest_is_kept(tmp_path):
    names = ["=1+1", " @SUM(A1)", "-x", "+x", "007", "a\t=b", "a\r=b", "é<b>"]
    frame = pd.DataFrame({"=name": names, "kind": pd.Categorical(["=k"] * 8), "weight": -0.5})
    write_tsv(frame, tmp_path / "table.tsv")

    read = pd.read_csv(tmp_path / "table.tsv", sep="\t", dtype=str)
    assert read["'=name"].tolist() == [f"'{name}" for name in names[:4]] + names[4:]
    assert set(read["kind"]) == {"'=k"}
    assert set(read["weight"]) == {"-0.5"}
    assert frame["=name"].tolist() == names


def test_no_download_of_the_network_page_holds_a_formula(tmp_path):
    samples = json.dumps(["=1+1", "-3", "-3+1"])
    network = nx.Graph([("a", "b")], samples=samples, factor_scores="[[-1.5, 0, 2]]")
    visualize(tmp_path, network)
    for name in ("samples.tsv", "sample-metadata.tsv"):
        assert pd.read_table(tmp_path / name, dtype=str).iloc[:, 0].tolist() == ["'=1+1", "-3", "'-3+1"]
