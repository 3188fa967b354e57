"""Registers `infer`, whose inputs and parameters the actions that run it many times share."""

from q2_types.feature_data import FeatureData, Taxonomy
from q2_types.feature_table import FeatureTable, Frequency, PresenceAbsence, RelativeFrequency
from rachis.plugin import Bool, Choices, Float, List, Metadata, Plugin, Range, Str

from q2_micronet.actions.infer import infer
from q2_micronet.core.estimator import EDGE_TYPES, METHODS, OWN_METHODS
from q2_micronet.core.study.lineages import RANK_CHOICES
from q2_micronet.registration.common import SHARED, Count, citations, parameters
from q2_micronet.types import Network

AnyTable = FeatureTable[Frequency | RelativeFrequency | PresenceAbsence]
INPUTS = {
    "table": AnyTable,
    "taxonomy": FeatureData[Taxonomy],
    "extra_tables": List[AnyTable],
    "extra_taxonomies": List[FeatureData[Taxonomy]],
    "prior": Network,
}

INPUT_DESCRIPTIONS = {
    "table": "The abundance of each feature in each sample, as counts, proportions or presence. "
    "Do not rarefy it.",
    "taxonomy": "The features' lineages. They name the nodes, and help to find edges, since relatives are "
    "linked more often.",
    "extra_tables": "More tables of the same samples, such as fungi beside bacteria. Each is corrected for "
    "its own sequencing depth.",
    "extra_taxonomies": "The lineages of the extra tables' features, in the order of those tables.",
    "prior": "The network of an earlier study, with other samples. Its edges need less evidence, as far as "
    "this study bears them out on the whole.",
}


def _left_empty(setting: str) -> str:
    defaults = (f"{getattr(METHODS[name].schedule, setting):g} for {name}" for name in OWN_METHODS)
    return f"Left empty: {', '.join(defaults)}."


LOADS = {
    "load_column": (
        Str,
        "The metadata column of each sample's total load, such as cells or 16S copies a gram, not as a "
        "logarithm. The results are then of absolute abundance.",
    ),
    "spike_ins": (
        List[Str],
        "The IDs of features that were added to every sample in the same amount. They give the load, and "
        "leave the table.",
    ),
    "concentrations": (Bool, "The table already holds absolute abundances, such as each strain's by qPCR."),
}

PARAMETERS = {
    "metadata": (Metadata, "Sample metadata, which holds the columns that other parameters name."),
    "covariates": (
        List[Str],
        "Metadata columns to adjust for, such as sequencing run, site, pH or date. What you declare need "
        "not be discovered.",
    ),
    "subject_column": (
        Str,
        "The metadata column that says which person, animal or plot each sample is from, if any was "
        "sampled more than once.",
    ),
    "time_column": (Str, "The metadata column, of numbers or ISO dates, that orders a subject's samples."),
    "cohort_column": (
        Str,
        "The metadata column that names each sample's cohort or study. An edge is then reported only if it "
        "can be expected in another cohort, and carries its weight in each.",
    ),
    **LOADS,
    "edges": (
        Str % Choices(list(EDGE_TYPES)),
        "direct finds the pairs that depend on each other given all others. associated finds all pairs that "
        "go together, which a small study can show many more of, and marks each as direct, indirect or "
        "undetermined.",
    ),
    "find_structure": (
        Bool,
        "Find and adjust for batches, habitats, gradients and repeated samples that were not declared.",
    ),
    "measurements": (
        Metadata,
        "Numbers that were measured in the same samples, such as metabolites or chemistry, on any scale. "
        "Each column becomes a node.",
    ),
    "variables": (List[Str], "Metadata columns to make nodes of, such as diagnosis or pH."),
    "table_names": (List[Str], "A name for each extra table, or for the main table and then each extra one."),
    "rank": (
        Str % Choices(list(RANK_CHOICES)),
        "Sum the features to this rank by the taxonomy, or take this rank from a table that stacks several.",
    ),
    "shared_samples_only": (
        Bool,
        "With extra tables or measurements: use only the samples that all have. Otherwise each sample is "
        "used for what it has.",
    ),
    "method": (
        Str % Choices(list(OWN_METHODS)),
        "adaptive is the more accurate, and gives each edge a probability. published follows the "
        "MicroNet-MIMRF paper step by step; it needs counts, and takes nothing but the table.",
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
        Count,
        f"How long the search runs. More makes the result depend less on the seed. {_left_empty('sweeps')}",
    ),
}

CITATIONS = [
    citations[key]
    for key in (
        "kaplan1958estimation",
        "besag1975pseudolikelihood",
        "kirkpatrick1983annealing",
        "lee2008treelets",
        "efron2004null",
        "johnson2010nonlocal",
        "storey2002fdr",
        "hu2010groups",
    )
]


def register(plugin: Plugin) -> None:
    plugin.methods.register_function(
        function=infer,
        name="Infer which taxa depend directly on which",
        description=(
            "Finds the pairs of features that rise and fall together, or in opposition, or in a U shape, "
            "beyond what sequencing depth, hidden batches and the other features explain. Each edge "
            "has a q-value: the expected share of false edges among those at least as sure."
        ),
        inputs=INPUTS,
        input_descriptions=INPUT_DESCRIPTIONS,
        **parameters("random_seed", "threads", **PARAMETERS),
        outputs=[("network", Network)],
        output_descriptions={"network": "The features, their direct associations, and their network roles."},
        citations=CITATIONS,
    )
