"""What QIIME 2 and its users expect of every action, and of loading the plugin."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest
from qiime2.sdk import PluginManager, usage

import q2_micronet

ACTIONS = PluginManager().plugins["micronet"].actions
EXAMPLES = [(action, example) for action in ACTIONS for example in ACTIONS[action].examples]
FRAMEWORK = {"qiime2", "rachis", "q2_types"}
# Each imports only those after it, and those after `types` do not import QIIME 2.
LAYERS = (
    *("plugin_setup", "registration", "actions", "types", "reports", "resampling", "simulation", "traits"),
    *("networks", "baselines", "core", "spreadsheet", "errors", "__init__", "__version__"),
)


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
    first, *_ = ACTIONS[action].signature.outputs.values()
    assert use.asserted or first.qiime_type.name == "FeatureTable"


@pytest.mark.parametrize("name", [name for name in ACTIONS if not name.startswith("_")])
def test_an_action_is_described_and_shown(name):
    action = ACTIONS[name]
    signature = action.signature
    outputs = {} if action.type == "visualizer" else signature.outputs
    specs = {**signature.inputs, **signature.parameters, **outputs}
    assert [name for name, spec in specs.items() if not spec.has_description()] == []
    assert action.description
    assert action.examples
    assert action.type == "pipeline" or callable(getattr(q2_micronet, name))


@pytest.mark.parametrize("name", ["infer", "core_network", "compare_groups", "infer_groups", "stability"])
def test_the_help_puts_the_common_parameters_first_and_the_annealing_last(name):
    order = [*ACTIONS[name].signature.parameters]
    assert order[-3:] == ["sweeps", "initial_temperature", "cooling_rate"]
    assert max(map(order.index, ["covariates", "max_fdr", "min_prevalence"])) < order.index("threads")
    assert "batch_size" not in order[: order.index("min_prevalence")]


def imports_of(program, after="pass"):
    program = (
        f"import sys; {after}; before = {{*sys.modules}}; {program}; print(*sys.modules.keys() - before)"
    )
    listing = subprocess.check_output([sys.executable, "-c", program])
    return {module.partition(".")[0] for module in listing.decode().split()}


def test_loading_the_plugin_imports_nothing_slow():
    loaded = imports_of("import q2_micronet.plugin_setup", after="import q2_types.plugin_setup")
    assert "q2_micronet" in loaded and loaded & {"numba", "plotly", "sklearn"} == set()


def test_the_estimator_fits_an_array_without_qiime2():
    program = (
        "import numpy; from q2_micronet import MicroNet; rng = numpy.random.default_rng(0); "
        "z = rng.normal(size=(100, 20)); z[:, 1] += 2 * z[:, 0]; "
        "assert MicroNet().fit(rng.poisson(50 * numpy.exp(z))).weights_[0, 1] > 0.5"
    )
    assert imports_of(program) & FRAMEWORK == set()


def test_imports_point_one_way():
    package, faults = Path(q2_micronet.__file__).parent, []
    for path in package.rglob("*.py"):
        own = path.relative_to(package).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert not getattr(node, "level", 0), f"{path} has a relative import"
                for alias in node.names:
                    top, *rest = f"{getattr(node, 'module', '')}.{alias.name}".strip(".").split(".")
                    upward = top == "q2_micronet" and LAYERS.index(rest[0]) < LAYERS.index(own)
                    if upward or (top in FRAMEWORK and LAYERS.index(own) > LAYERS.index("types")):
                        faults.append(f"{path}:{node.lineno}")
    assert faults == []
