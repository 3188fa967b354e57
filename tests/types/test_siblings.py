"""Beside q2-makarsa or q2-SCNIC, played by the small plugins in siblings/."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest
import qiime2

from q2_micronet.types.siblings import owner_of_network

SIBLINGS = Path(__file__).with_name("siblings")


def run(folder, *arguments):
    path = os.pathsep.join([str(folder), str(SIBLINGS), os.environ.get("PYTHONPATH", "")])
    done = subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=os.environ | {"PYTHONPATH": path}, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()


def install(name, folder):
    info = folder / f"q2_{name}-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: q2-{name}\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[qiime2.plugins]\n{name} = q2_{name}.plugin_setup:plugin\n")


@pytest.mark.parametrize("first", ["sibling", "micronet"])
@pytest.mark.parametrize(
    ("name", "stored_as"),
    [("makarsa", "NetworkDirectoryFormat"), ("SCNIC", "GraphModelingLanguageDirectoryFormat")],
)
def test_artifacts_pass_both_ways(name, stored_as, first, network, same, tmp_path):
    install(name, tmp_path)
    qiime2.Artifact.import_data("Network", network).save(str(tmp_path / "saved-alone.qza"))
    run(tmp_path, SIBLINGS / "session.py", name, name if first == "sibling" else first)

    seen = pickle.loads((tmp_path / "seen.pickle").read_bytes())
    assert seen["owner"] == name
    same(seen["ours"], network)
    assert nx.to_dict_of_dicts(seen["ours as networkx"]) == nx.to_dict_of_dicts(network)
    assert list(seen["theirs"].edges(data="weight")) == [("007", "b", -0.5)]
    assert (seen["their edges"]["source"], seen["their nodes"]) == (["007"], ("007", "b"))
    assert (list(seen["filtered"].edges), list(seen["directed"].edges)) == ([("007", "b")], [("b", "a")])
    assert list(seen["listed"].edges) == [("007", "=1+1"), ("NA", "b")]

    ours, theirs = (qiime2.Artifact.load(tmp_path / file) for file in ("saved-beside.qza", "theirs.qza"))
    ours.validate()
    theirs.validate()
    assert ours.format.__name__ == theirs.format.__name__ == stored_as
    same(ours.view(nx.Graph), network)
    same(theirs.view(nx.Graph), seen["theirs"])


def test_a_siblings_folder_on_the_path_does_not_count_as_installed(monkeypatch):
    monkeypatch.syspath_prepend(SIBLINGS)
    assert owner_of_network() is None
