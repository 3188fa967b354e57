"""Runs the commands of a page of the manual, as it is now or as it was released."""

import os
import re
import shlex
import subprocess
import sys
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path

import biom
import numpy as np
import pandas as pd
import pytest
import qiime2

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^(?:<!-- (not run|tested with): (.*) -->\n+)?```(\w*)\n((?:.*\n)*?)```$", re.MULTILINE)
COMMAND = re.compile(r"^((?:qiime|biom) (?:.*\\\n)*.*)\n", re.MULTILINE)
OUTPUT = re.compile(r"(?:--o-\S+|--output-\w+(?<!format)|-o) (\S+)")


def steps_of(text):
    """Return a page's steps as (kind, code): "command" for `qiime` and `biom`, else "sh" or "python"."""
    steps = []
    for mark, extra, kind, code in BLOCK.findall(text):
        if mark != "not run" and kind == "python":
            steps.append((kind, code))
        elif mark != "not run" and kind in ("sh", "bash"):
            for position, part in enumerate(COMMAND.split(code)):
                if position % 2:
                    words = shlex.split(f"{part} {extra}".replace("\\\n", ""), comments=True)
                    steps.append(("command", shlex.join(words)))
                elif part.strip():
                    steps.append(("sh", part))
    return steps


def steps_of_today():
    return {step for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")] for step in steps_of(read(page))}


def read(page):
    return (ROOT / page).read_text("utf-8")


def changed_steps(page, commit):
    """Return the steps of `page` at `commit` that the manual no longer has, and those that they need."""
    try:
        shown = subprocess.run(
            ["git", "show", f"{commit}:{page}"], cwd=ROOT, capture_output=True, encoding="utf-8", check=True
        )
    except (FileNotFoundError, subprocess.CalledProcessError):
        pytest.skip(f"needs git and commit {commit}")
    today, kept = steps_of_today(), []
    for kind, code in reversed(steps_of(shown.stdout)):
        needed = any(name in later for name in OUTPUT.findall(code) for _, later in kept)
        if kind != "command" or needed or (kind, code) not in today:
            kept.insert(0, (kind, code))
    return kept


@pytest.fixture(scope="session")
def programs(tmp_path_factory):
    """The command lines of `qiime` and `biom`. In a process of its own, each would take seconds to start."""
    from biom.cli import cli

    command = entry_points(group="console_scripts")["qiime"]
    util = import_module(f"{command.module.partition('.')[0]}.util")
    folder = str(tmp_path_factory.mktemp("cli"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(util, "get_app_dir", lambda: folder)  # leaves the user's cache of plugins alone
        yield {"qiime": command.load(), "biom": cli}


@pytest.fixture
def run_page(programs, tmp_path, monkeypatch, capfd):
    """A function that runs the `sh` and `python` blocks of a Markdown page, in order, in `tmp_path`.

    It returns what they printed. A block under `<!-- not run: why -->` is passed over, and one under
    `<!-- tested with: options -->` has these added to its commands. `links` maps names that the page uses
    to the files or folders that they stand for. With `commit`, it runs what the page had then and has lost.
    """
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)

    def run(page, links=None, commit=None):
        for name, target in (links or {}).items():
            (tmp_path / name).symlink_to(target)
        steps, variables = changed_steps(page, commit) if commit else steps_of(read(page)), {}
        assert steps or commit, f"{page} has no commands"
        for kind, code in steps:
            if kind == "python":
                exec(compile(code, page, "exec"), variables)
            elif kind == "sh":
                subprocess.run(["bash", "-euo", "pipefail", "-c", code], check=True)
            else:
                program, *arguments = shlex.split(code)
                # biom's own entry point closes the standard output when it ends.
                command = programs[program]
                if program == "biom":
                    command = command.commands[arguments.pop(0)]
                with pytest.raises(SystemExit) as ended:
                    command.main(arguments, program)
                assert not ended.value.code, code
        return capfd.readouterr().out

    return run


@pytest.fixture
def save(tmp_path):
    """A function that saves a table, a taxonomy or sample metadata in `tmp_path`."""

    def write(name, data):
        if isinstance(data, pd.DataFrame):
            return qiime2.Metadata(data.rename_axis("id")).save(str(tmp_path / name))
        if isinstance(data, biom.Table):
            return qiime2.Artifact.import_data("FeatureTable[Frequency]", data).save(str(tmp_path / name))
        lineages = data.rename("Taxon").rename_axis("Feature ID")
        return qiime2.Artifact.import_data("FeatureData[Taxonomy]", lineages).save(str(tmp_path / name))

    return write


@pytest.fixture
def study(save, as_table, planted_counts):
    """Saves `planted_counts` as table.qza, with taxonomy.qza and metadata.tsv, and returns the table."""
    table, rng = as_table(planted_counts), np.random.default_rng(1)
    lineages = [f"k__Bacteria; p__Firmicutes; g__Genus{j // 2}" for j in range(30)]
    columns = {
        "run": ["a", "b"] * 150,
        "ph": rng.normal(7, 1, 300),
        "subject": [f"p{i // 3}" for i in range(300)],
        "date": ["2020-01-05", "2020-02-11", "2020-03-02"] * 100,
    }
    save("table.qza", table)
    save("taxonomy.qza", pd.Series(lineages, table.ids("observation")))
    save("metadata.tsv", pd.DataFrame(columns, table.ids()))
    return table


@pytest.fixture
def edges_of(tmp_path):
    """A function that returns the edges of a saved network, each as its two IDs in order."""

    def load(name):
        edges = qiime2.Artifact.load(str(tmp_path / name)).view(pd.DataFrame)
        return {tuple(sorted(pair)) for pair in zip(edges["source"], edges["target"], strict=True)}

    return load
