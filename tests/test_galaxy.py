"""Galaxy tools, made and run by q2galaxy. No Galaxy server takes part."""

import json
import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from uuid import uuid4
from xml.etree import ElementTree

import pytest
import qiime2
from qiime2.sdk import PluginManager, Result, usage

from q2_micronet.types.formats import IMPORTED

PLUGIN = PluginManager().plugins["micronet"]
ACTIONS = {name: action for name, action in PLUGIN.actions.items() if not name.startswith("_")}

pytestmark = pytest.mark.skipif(find_spec("q2galaxy") is None, reason="needs q2galaxy")

# q2galaxy's markup draws these from planemo, whatever the plugin.
Q2GALAXY_ERRORS = {"InputsDataOptionsFilterAttribFiltersType", "InputsDataOptionsFiltersRef"}


def q2galaxy(folder, *arguments):
    (folder / "conda-meta").mkdir(exist_ok=True)  # q2galaxy insists on a conda environment
    environment = {"CONDA_PREFIX": str(folder)} | dict(os.environ)
    command = [sys.executable, "-m", "q2galaxy", *arguments]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tools")
    q2galaxy(folder, "template", "plugin", "micronet", ".")
    return sorted(folder.glob("suite_*/qiime2__*.xml"))


@pytest.mark.parametrize("name", ACTIONS)
def test_an_action_has_a_form_with_all_its_fields(tools, name):
    tool = ElementTree.parse(tools[0].with_name(f"qiime2__micronet__{name}.xml"))
    signature = ACTIONS[name].signature
    fields = {field.get("name") for field in tool.iterfind("inputs//*")}
    assert {*signature.inputs, *signature.parameters} - fields <= {"threads"}
    assert {output.get("name") for output in tool.iterfind("outputs/*")} == set(signature.outputs)


def test_the_import_tool_offers_every_format(tmp_path):
    q2galaxy(tmp_path, "template", "builtins", ".")
    form = ElementTree.parse(next(tmp_path.glob("suite_*/qiime2__tools__import.xml")))
    assert {option.get("value") for option in form.iter("option")} >= set(IMPORTED)


@pytest.mark.skipif(shutil.which("planemo") is None, reason="needs planemo on PATH")
def test_the_tools_lint_clean(tools):
    skipped = "BioToolsValid,EDAMTermsValid"  # these ask outside services
    report = subprocess.run(["planemo", "lint", "--skip", skipped, *tools], capture_output=True, text=True)
    assert report.stdout.count("Linting tool") == len(tools)
    errors = re.findall(r"ERROR \((\w+)\): (.*)", report.stdout)
    assert [error for error in errors if error[0] not in Q2GALAXY_ERRORS] == []


class GalaxyUsage(usage.ExecutionUsage):
    """Runs an example's action as Galaxy does: from a form in JSON, with files in and files out."""

    def action(self, action, inputs, outputs):
        from q2galaxy.__main__ import run

        signature = ACTIONS[action.action_id].signature
        given = inputs.map_variables(lambda variable: variable.execute())
        form = {
            name: filled(given.get(name, spec.default)) for name, spec in signature.signature_order.items()
        }
        Path("form.json").write_text(json.dumps(form))
        run.callback("micronet", action.action_id, "form.json")
        variables = usage.Usage.action(self, action, inputs, outputs)
        for name, variable in zip(signature.outputs, variables, strict=True):
            (saved,) = [*Path().glob(f"{name}.qz?"), *Path().glob(name)]
            variable.value = (qiime2.ResultCollection if saved.is_dir() else Result).load(saved)
        return variables


def filled(value):
    """Return a value as Galaxy puts it in a form."""
    if isinstance(value, list):
        return [filled(item) for item in value]
    if isinstance(value, qiime2.Artifact):
        return dict.fromkeys(("source_path", "staging_path"), value.save(str(uuid4())))
    if isinstance(value, qiime2.Metadata | qiime2.MetadataColumn):
        file = {"type": "tsv", "source": {"source_path": value.save(f"{uuid4()}.tsv")}}
        return [file] if isinstance(value, qiime2.Metadata) else file | {"column": ["2"]}
    return value


@pytest.mark.parametrize("name", ACTIONS)
def test_an_action_runs_from_its_form_and_passes_its_examples_checks(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    next(iter(ACTIONS[name].examples.values()))(GalaxyUsage())
    assert {path.stem for path in tmp_path.iterdir()} >= set(ACTIONS[name].signature.outputs)
