"""What QIIME 2 promises around an action: citations, replay, and no partial output."""

import re
import runpy
import signal
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest
import qiime2
from qiime2.core.archive import provenance_lib as replay
from qiime2.sdk import PluginManager

QIIME = Path(sys.executable).with_name("qiime")
ACTIONS = PluginManager().plugins["micronet"].actions


@pytest.fixture(scope="module")
def table():
    return ACTIONS["simulate"](n_samples=150, n_features=40, min_strength=1.0, zero_inflation=0.1).table


@pytest.fixture(scope="module")
def network(table):
    return ACTIONS["infer"](table, max_fdr=0.2, random_seed=7).network


def test_citations_give_the_paper_and_the_methods_used(network, tmp_path):
    printed = subprocess.check_output([QIIME, "tools", "citations", network.save(str(tmp_path / "n"))])
    assert b"10.1093/bioadv/vbae167" in printed
    for citation in (*ACTIONS["infer"].citations, *ACTIONS["simulate"].citations):
        assert citation.fields["doi"].encode() in printed


def test_the_help_hides_the_steps_that_only_pipelines_call():
    shown = subprocess.check_output([QIIME, "micronet", "--help"], text=True)
    assert "compare-groups" in shown
    steps = "infer-networks permute-groups split-samples summarize-groups summarize-stability benchmark-batch"
    for step in steps.split():
        assert step not in shown
        assert f"_{step.replace('-', '_')}" in ACTIONS


def test_replaying_the_provenance_reproduces_a_network(network, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    replay.replay_provenance(replay.ReplayPythonUsage, network.save("original.qza"), "replay.py")
    runpy.run_path("replay.py")

    original = network.view(nx.Graph)
    replayed = [qiime2.Artifact.load(path).view(nx.Graph) for path in tmp_path.glob("network*.qza")]
    assert original.number_of_edges() > 10
    assert sum(nx.utils.graphs_equal(graph, original) for graph in replayed) == 1


def test_an_interrupted_run_leaves_no_output(table, tmp_path):
    table.save(str(tmp_path / "table.qza"))
    options = "--i-table table.qza --o-network network.qza --p-threads 2 --p-sweeps 200000 --verbose"
    with subprocess.Popen(
        [QIIME, "micronet", "infer", *options.split()],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        # A shell's background jobs ignore the signal, and so would their children.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as run:
        try:
            assert any(re.search(r"\d of \d", line) for line in run.stderr), "the run ended without progress"
            run.send_signal(signal.SIGINT)
            assert run.wait(timeout=120) != 0
        finally:
            run.kill()
    assert [path.name for path in tmp_path.iterdir()] == ["table.qza"]
