"""Registers `infer`, whose inputs and parameters the actions that run it many times share."""

from q2_types.feature_data import FeatureData, Taxonomy
from qiime2.plugin import Bool, Choices, Float, Int, List, Metadata, Plugin, Range, Str

from q2_micronet.actions.examples import inference as examples
from q2_micronet.actions.infer import infer
from q2_micronet.core.estimator import METHODS, OWN_METHODS
from q2_micronet.registration.common import SHARED, Table, citations, parameters
from q2_micronet.types import Network

INPUTS = {"table": Table, "taxonomy": FeatureData[Taxonomy], "extra_tables": List[Table]}

INPUT_DESCRIPTIONS = {
    "table": "The abundance of each feature in each sample, as counts or proportions. Do not rarefy it.",
    "taxonomy": "Names for the features, to be stored in the network.",
    "extra_tables": "More tables of the same samples, such as fungi beside bacteria. Each is corrected for "
    "its own sequencing depth.",
}


def _left_empty(setting: str) -> str:
    defaults = (f"{getattr(METHODS[name].schedule, setting):g} for {name}" for name in OWN_METHODS)
    return f"Left empty: {', '.join(defaults)}."


PARAMETERS = {
    "metadata": (Metadata, "Sample metadata, which holds the covariates and the subject column."),
    "covariates": (
        List[Str],
        "Metadata columns to adjust for, such as sequencing run, site or pH. Without this, taxa that "
        "respond to the same thing look linked.",
    ),
    "subject_column": (
        Str,
        "The metadata column that says which person, animal or plot each sample is from. Give it whenever "
        "any was sampled more than once.",
    ),
    "shared_samples_only": (
        Bool,
        "With extra tables: use the samples that all tables have, instead of stopping when they differ.",
    ),
    "method": (
        Str % Choices(list(OWN_METHODS)),
        "adaptive is the more accurate, and gives each edge a probability. published follows the "
        "MicroNet-MIMRF paper step by step; it needs counts, and takes no covariates, subjects or "
        "extra tables.",
    ),
    "max_fdr": SHARED["max_fdr"],
    "min_prevalence": SHARED["min_prevalence"],
    "initial_temperature": (
        Float % Range(1, None),
        f"How hot the search starts. Rarely needs changing. {_left_empty('initial_temperature')}",
    ),
    "cooling_rate": (
        Float % Range(0, 1, inclusive_start=False),
        f"What each step multiplies the temperature by. Rarely needs changing. {_left_empty('cooling_rate')}",
    ),
    "sweeps": (
        Int % Range(1, None),
        f"How long the search runs. More makes the result depend less on the seed. {_left_empty('sweeps')}",
    ),
}

CITATIONS = [
    citations[key]
    for key in ("kaplan1958estimation", "besag1975pseudolikelihood", "kirkpatrick1983annealing")
]


def register(plugin: Plugin) -> None:
    plugin.methods.register_function(
        function=infer,
        name="Infer which taxa depend directly on which",
        description=(
            "Finds the pairs of features that rise and fall together, or in opposition, or in a U shape, "
            "beyond what sequencing depth and the other features explain. Each edge has a q-value: the "
            "expected share of false edges among those at least as sure."
        ),
        inputs=INPUTS,
        input_descriptions=INPUT_DESCRIPTIONS,
        **parameters("random_seed", "threads", **PARAMETERS),
        outputs=[("network", Network)],
        output_descriptions={"network": "The features, their direct associations, and their network roles."},
        citations=CITATIONS,
        examples={"infer_network": examples.infer_network, "adjust_for_batches": examples.adjust_for_batches},
    )
