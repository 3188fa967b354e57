"""Declares `compare_networks`, `compare_groups` and `stability`."""

from q2_types.feature_data import FeatureData, Taxonomy
from qiime2.plugin import Float, Int, List, Metadata, Plugin, Range, Str

from q2_micronet.actions.compare import compare_networks
from q2_micronet.actions.examples import comparison as examples
from q2_micronet.actions.groups import compare_groups
from q2_micronet.actions.stability import stability
from q2_micronet.registration import inference
from q2_micronet.registration.common import citations, parameters
from q2_micronet.types import Network

_INPUT_DESCRIPTIONS = inference.INPUT_DESCRIPTIONS | {"taxonomy": "Names for the features."}
_MAX_FDR = (
    Float % Range(0, 1, inclusive_start=False),
    "The share of false edges that you accept in each network.",
)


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
        examples={"side_by_side": examples.side_by_side},
    )
    groups = {
        "metadata": (Metadata, "Sample metadata, which holds the groups, any covariates and any subjects."),
        "group_column": (Str, "The metadata column that divides the samples into two to ten groups."),
        "permutations": (
            Int % Range(1, None),
            "How many times the samples are reshuffled among the groups. More take longer, and allow "
            "smaller p-values: 999 allow 0.001.",
        ),
        "significance": (
            Float % Range(0, 1, inclusive_start=False),
            "The p-value at which the networks are said to differ, and the share of false ones that you "
            "accept among the edges and taxa that are said to have changed.",
        ),
    }
    plugin.visualizers.register_function(
        function=compare_groups,
        name="Test whether groups of samples have different networks",
        description=(
            "Infers a network for each group, draws them side by side, and tests by permutation whether they "
            "differ: as a whole, in summary statistics, and in each edge and taxon. Differences in group "
            "size, sequencing depth or a taxon's abundance do not count as a different network."
        ),
        inputs=inference.INPUTS,
        input_descriptions=_INPUT_DESCRIPTIONS,
        **parameters("random_seed", "threads", **inference.PARAMETERS | groups | {"max_fdr": _MAX_FDR}),
        citations=[*inference.CITATIONS, citations["winkler2015permutation"], citations["tusher2001sam"]],
        examples={"two_groups": examples.two_groups},
    )
    splits = (Int % Range(1, None), "How many times the samples are split at random into two halves.")
    plugin.visualizers.register_function(
        function=stability,
        name="Check how much of a network can be reproduced",
        description=(
            "Splits the samples in two many times, keeping each subject whole, and infers a network from "
            "each half. Shows how well the halves agree, and how often each edge is found."
        ),
        inputs=inference.INPUTS,
        input_descriptions=_INPUT_DESCRIPTIONS,
        **parameters("random_seed", "threads", splits=splits, **inference.PARAMETERS | {"max_fdr": _MAX_FDR}),
        citations=[*inference.CITATIONS, citations["meinshausen2010stability"]],
        examples={"split_halves": examples.split_halves},
    )
