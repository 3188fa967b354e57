"""What q2galaxy needs of every action and format. These tests need no q2galaxy."""

import gc

import networkx as nx
import pytest
import qiime2
from qiime2.plugin import model
from qiime2.sdk import PluginManager
from qiime2.sdk.plugin_manager import GetFormatFilters

MANAGER = PluginManager()
PLUGIN = MANAGER.plugins["micronet"]
SHOWN = [name for name in PLUGIN.actions if not name.startswith("_")]
EXPORTS = [
    (kind, name)
    for kind in PLUGIN.artifact_classes
    for name, record in MANAGER.get_formats(filter=GetFormatFilters.EXPORTABLE, semantic_type=kind).items()
    if not issubclass(record.format, model.DirectoryFormat)
]


@pytest.mark.parametrize("name", SHOWN)
def test_a_form_offers_every_type_that_an_input_takes(name):
    """q2galaxy offers the data sets whose type is the `repr` of a member of the input's type."""
    for spec in PLUGIN.actions[name].signature.inputs.values():
        kind = spec.qiime_type.fields[0] if spec.qiime_type.name == "List" else spec.qiime_type
        taken = {known for known, record in MANAGER.artifact_classes.items() if record.semantic_type <= kind}
        assert taken and taken <= set(map(repr, kind))


@pytest.mark.parametrize("name", SHOWN)
def test_the_description_explains_the_choices(name):
    """Galaxy shows no help beside a list of choices."""
    action = PLUGIN.actions[name]
    for parameter, spec in action.signature.parameters.items():
        kind = spec.qiime_type.fields[0] if spec.qiime_type.name == "List" else spec.qiime_type
        if choices := (kind.to_ast().get("predicate") or {}).get("choices"):
            assert spec.description in action.description
            if parameter not in ("rank", "methods"):  # ranks need no words, and methods name their actions
                assert [choice for choice in choices if choice not in spec.description] == []


@pytest.fixture(scope="module")
def artifacts():
    actions = PLUGIN.actions
    table, network = actions["simulate"](n_samples=40, n_features=12)
    grid = {"n_samples": [40], "n_features": 12, "methods": ["pearson"]}
    others = (*actions["describe_samples"](table, network), *actions["_benchmark_batch"](**grid))
    return {str(artifact.type): artifact for artifact in (network, *others)}


@pytest.mark.parametrize(("kind", "name"), sorted(EXPORTS))
def test_an_exported_file_has_an_extension(artifacts, kind, name):
    """Galaxy collects no other file."""
    file = artifacts[kind].view(MANAGER.formats[name].format)
    gc.collect()
    assert file.path.suffix[1:].isalpha() and file.path.stat().st_size > 0


def test_no_field_of_a_directory_format_has_an_underscore():
    """q2galaxy splits `import_FIELD` at every underscore."""
    fields = [field for record in PLUGIN.formats.values() for field in getattr(record.format, "_fields", [])]
    assert "associations" in fields
    assert [field for field in fields if "_" in field] == []


@pytest.mark.parametrize("label", ["Blautia", "#1", "# 1", "=1+1", "12"])
def test_an_edge_list_starts_with_the_names_and_imports_by_id(label):
    graph = nx.Graph([("a", "b", {"weight": -0.5})])
    nx.set_node_attributes(graph, {"a": label, "b": "Dorea"}, "genus")
    file = qiime2.Artifact.import_data("Network", graph).view(MANAGER.formats["EdgeListFormat"].format)
    assert file.path.read_text().startswith("source_label\ttarget_label\tsource\ttarget\tweight")
    back = qiime2.Artifact.import_data("Network", str(file), "EdgeListFormat").view(nx.Graph)
    assert list(back.edges(data="weight")) == [("a", "b", -0.5)]
