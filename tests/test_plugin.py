"""What QIIME 2 and its users expect of every action, and of loading the plugin."""

import subprocess
import sys

import pytest
from qiime2.sdk import PluginManager, usage

ACTIONS = PluginManager().plugins["micronet"].actions
EXAMPLES = [(action, example) for action in ACTIONS for example in ACTIONS[action].examples]


class CountingUsage(usage.ExecutionUsage):
    """Executes an example, and notes the actions that it calls and the values that it asserts."""

    def __init__(self):
        super().__init__()
        self.asserted, self.called = 0, []

    def action(self, action, inputs, outputs):
        self.called.append(action.action_id)
        return super().action(action, inputs, outputs)

    def usage_variable(self, name, factory, var_type):
        variable = super().usage_variable(name, factory, var_type)
        check = variable.assert_has_line_matching

        def count_and_check(*args, **kwargs):
            self.asserted += 1
            check(*args, **kwargs)

        variable.assert_has_line_matching = count_and_check
        return variable


@pytest.mark.parametrize(("action", "example"), EXAMPLES)
def test_a_usage_example_runs_and_asserts_a_value(action, example):
    use = CountingUsage()
    ACTIONS[action].examples[example](use)
    assert use.called == [action], "q2galaxy makes an example the test of one tool"
    # A feature table is a binary file, in which no line can be matched.
    outputs = {str(output.qiime_type) for output in ACTIONS[action].signature.outputs.values()}
    assert use.asserted or all(output.startswith("FeatureTable") for output in outputs)


@pytest.mark.parametrize("name", ACTIONS)
def test_an_action_is_described_and_shown(name):
    action = ACTIONS[name]
    signature = action.signature
    outputs = {} if action.type == "visualizer" else signature.outputs
    specs = {**signature.inputs, **signature.parameters, **outputs}
    assert [name for name, spec in specs.items() if not spec.has_description()] == []
    assert action.description
    assert action.examples


def imports_of(program):
    listing = subprocess.check_output([sys.executable, "-c", f"{program}; import sys; print(*sys.modules)"])
    return {module.partition(".")[0] for module in listing.decode().split()}


def test_loading_the_plugin_imports_nothing_slow():
    loaded = imports_of("import q2_micronet.plugin_setup") - imports_of("import q2_types.plugin_setup")
    assert loaded & {"numba", "plotly", "sklearn"} == set()
