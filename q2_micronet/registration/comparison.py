"""Declares `compare_networks`, `compare_groups`, `infer_groups`, `stability`, and their steps."""

from collections.abc import Callable
from typing import Any

from q2_types.feature_data import FeatureData, Taxonomy
from rachis.plugin import Collection, Float, List, Metadata, Plugin, Range, Str, Visualization

from q2_micronet.actions import batches
from q2_micronet.actions.compare import compare_networks
from q2_micronet.actions.groups import infer_groups, permute_groups, summarize_groups
from q2_micronet.actions.stability import split_samples, summarize_stability
from q2_micronet.registration import inference
from q2_micronet.registration.common import Count, citations, parameters
from q2_micronet.types import Network
from q2_micronet.types.results import MicronetBatch

_MAX_FDR = {
    "max_fdr": (
        Float % Range(0, 1, inclusive_start=False),
        "The share of false edges that you accept in each network.",
    )
}
_BATCH_SIZE = (
    Count,
    "How many make one job, which --parallel may run beside others. The result is the same.",
)
_WITHOUT_COHORTS = {name: entry for name, entry in inference.PARAMETERS.items() if name != "cohort_column"}


def register(plugin: Plugin) -> None:
    plugin.visualizers.register_function(
        function=compare_networks,
        name="Set finished networks side by side",
        description=(
            "Draws two or more networks on one layout, and shows their shared and unique edges, their degree "
            "and closeness, and the taxa whose degree differs most. It describes the differences. To learn "
            "whether groups of samples differ by more than chance, use compare-groups."
        ),
        inputs={"networks": List[Network], "taxonomy": FeatureData[Taxonomy]},
        input_descriptions={
            "networks": "Two to ten networks. Taxa are matched by their feature IDs.",
            "taxonomy": "Names the taxa. Not needed if the networks were inferred with one.",
        },
        **parameters(labels=(List[Str], "A name for each network, in the same order.")),
    )
    _register_groups(plugin)
    _register_stability(plugin)


def _like_infer(inputs: dict[str, tuple] | None = None, **own: tuple) -> dict:
    """Return the inputs and parameters of `infer`, and others as (type, help text)."""
    inputs = inputs or {}
    return {
        "inputs": inference.INPUTS | {name: kind for name, (kind, _) in inputs.items()},
        "input_descriptions": inference.INPUT_DESCRIPTIONS
        | {name: text for name, (_, text) in inputs.items()},
        **parameters("random_seed", "threads", **_WITHOUT_COHORTS | own),
    }


def _register_groups(plugin: Plugin) -> None:
    column = {
        "metadata": (Metadata, "Sample metadata, which holds the groups and the other named columns."),
        "group_column": (
            Str,
            "The metadata column that divides the samples into two to ten groups. A numeric one, such as "
            "age, is a trend, and if it has many values its thirds are the groups.",
        ),
    }
    shared: dict[str, Any] = column | _MAX_FDR
    permutations = (
        Count,
        "How many times the samples are reshuffled among the groups. More take longer, and allow smaller "
        "p-values: 999 allow 0.001.",
    )
    significance = (
        Float % Range(0, 1, inclusive_start=False),
        "The p-value at which the networks are said to differ, and the share of false ones that you accept "
        "among the modules, taxa and pairs that are said to have changed.",
    )
    plugin.pipelines.register_function(
        function=batches.compare_groups,
        name="Test what differs between the networks of groups of samples",
        description=(
            "Infers a network for each group, draws them side by side, and tests by permutation whether they "
            "differ, and then in which modules, taxa and pairs. Differences in group size, sequencing depth "
            "or a taxon's abundance do not count as a different network."
        ),
        **_like_infer(**shared, permutations=permutations, significance=significance, batch_size=_BATCH_SIZE),
        outputs=[("visualization", Visualization)],
        output_descriptions={"visualization": "The tests, and the groups' networks."},
        citations=[*inference.CITATIONS, citations["winkler2015permutation"], citations["tusher2001sam"]],
    )
    plugin.methods.register_function(
        function=infer_groups,
        name="Infer a network for each group of samples",
        description=(
            "Gives each group's network, as compare-groups draws it. All have the same features and layout."
        ),
        **_like_infer(None, **column),
        outputs=[("networks", Collection[Network])],
        output_descriptions={
            "networks": "Each group's network, under the group's name. Spaces and most signs in it become _."
        },
        citations=inference.CITATIONS,
    )
    _register_steps(
        plugin,
        permute_groups,
        summarize_groups,
        shared,
        {"permutations": permutations},
        significance=significance,
    )


def _register_stability(plugin: Plugin) -> None:
    splits = (Count, "How many times the samples are split at random into two halves.")
    plugin.pipelines.register_function(
        function=batches.stability,
        name="Check how much of a network can be reproduced",
        description=(
            "Splits the samples in two many times, keeping each subject whole, and infers a network from "
            "each half. Shows how well the halves agree, and how often each edge is found."
        ),
        **_like_infer(None, **_MAX_FDR, splits=splits, batch_size=_BATCH_SIZE),
        outputs=[("visualization", Visualization)],
        output_descriptions={"visualization": "The agreement of the halves, and each edge's frequency."},
        citations=[*inference.CITATIONS, citations["meinshausen2010stability"]],
    )
    _register_steps(plugin, split_samples, summarize_stability, _MAX_FDR, {"splits": splits})


def _register_steps(
    plugin: Plugin, run: Callable, summarize: Callable, shared: dict, total: dict, **last: tuple
) -> None:
    """Register a pipeline's hidden steps. The first takes the `total` to run, and the second takes `last`."""
    plugin.methods.register_function(
        function=run,
        name="Run one batch",
        description="One step of a pipeline: runs some of its permutations or splits.",
        **_like_infer(None, **shared, **total, batch=(Count, ""), batch_size=_BATCH_SIZE),
        outputs=[("results", MicronetBatch)],
        output_descriptions={"results": "What the last step needs of this batch."},
        hidden=True,
    )
    plugin.visualizers.register_function(
        function=summarize,
        name="Summarize the batches",
        description="The last step of a pipeline: writes its page.",
        **_like_infer({"batches": (List[MicronetBatch], "")}, **shared, **last),
        hidden=True,
    )
