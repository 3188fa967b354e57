"""Registers `discretize` and `infer_baseline`."""

from q2_types.feature_data import FeatureData, Taxonomy
from q2_types.feature_table import FeatureTable, PresenceAbsence
from rachis.plugin import Bool, Choices, Float, Int, Plugin, Range, Str

from q2_micronet.actions.baseline import infer_baseline
from q2_micronet.actions.discretize import discretize
from q2_micronet.core.estimator import BASELINES, BOUNDS
from q2_micronet.registration.common import SHARED, Table, citations, parameters
from q2_micronet.types import Network

_OPTIONS = {
    "max_fdr": (
        SHARED["max_fdr"][0],
        "For pearson, spearman, and sparcc with permutations: the false discovery rate at which to cut. "
        "1 keeps every pair. Left empty: 0.1.",
    ),
    "min_correlation": (
        Float % Range(*BOUNDS["min_correlation"], inclusive_end=True),
        "For pearson, spearman and sparcc: the weakest correlation, positive or negative, that makes an "
        "edge. Left empty: 0.3 for sparcc, 0 for the others.",
    ),
    "draws": (
        Int % Range(*BOUNDS["draws"], inclusive_end=True),
        "For sparcc: how many random readings of the counts to take the median over. Left empty: 20.",
    ),
    "permutations": (
        Int % Range(*BOUNDS["permutations"], inclusive_end=True),
        "For sparcc: how many shuffled tables to test each correlation against; 999 is usual. Each takes "
        "as long as a run without the test. Left empty: no test.",
    ),
    "subsamples": (
        Int % Range(*BOUNDS["subsamples"], inclusive_end=True),
        "For spiec-easi and harmonies: on how many subsets of the samples to judge the network's "
        "stability. Left empty: 20.",
    ),
    "max_instability": (
        Float % Range(*BOUNDS["max_instability"], inclusive_end=True),
        "For spiec-easi and harmonies: how much the subsets' networks may differ. Higher gives more "
        "edges. Left empty: 0.05.",
    ),
    "sweeps": (
        Int % Range(*BOUNDS["sweeps"], inclusive_end=True),
        "For harmonies: how long to sample its model of the counts. Left empty: 10,000.",
    ),
}

_CITED = (
    "friedman2012sparcc",
    "deng2012mena",
    "jiang2020harmonies",
    "kurtz2015spieceasi",
    "friedman2008glasso",
    "liu2010stars",
    "benjamini1995fdr",
)


def register(plugin: Plugin) -> None:
    plugin.methods.register_function(
        function=discretize,
        name="Mark where each feature reaches its expected count",
        description=(
            "The first stage of the published MicroNet-MIMRF method. Fits a zero-inflated Poisson model, "
            "then writes 1 where a count is at least what the model expects of that feature in that "
            "sample, and 0 elsewhere. A 0 thus means low or absent. Every sample and feature is kept."
        ),
        inputs={"table": Table},
        input_descriptions={"table": "Whole read counts of each feature in each sample."},
        **parameters(
            min_prevalence=(
                SHARED["min_prevalence"][0],
                "Fit the model to the features found in at least this share of the samples. Rarer "
                "features still appear in the result.",
            )
        ),
        outputs=[("states", FeatureTable[PresenceAbsence])],
        output_descriptions={"states": "1 where a count reaches its expectation, else 0."},
        citations=[citations["lambert1992zip"]],
    )
    plugin.methods.register_function(
        function=infer_baseline,
        name="Infer a network by an established method",
        description=(
            "Runs one of the methods that MicroNet-MIMRF is compared with, and gives a network that all "
            "other actions accept. A method refuses a setting that it does not use."
        ),
        inputs={"table": Table, "taxonomy": FeatureData[Taxonomy]},
        input_descriptions={
            "table": "The abundance of each feature in each sample. The sparcc, harmonies and spiec-easi "
            "methods need whole read counts.",
            "taxonomy": "Names for the features, to be stored in the network.",
        },
        **parameters(
            "min_prevalence",
            "random_seed",
            "threads",
            method=(
                Str % Choices(list(BASELINES)),
                "pearson and spearman correlate relative abundances, and mena cuts Spearman's correlation "
                "by random matrix theory. sparcc corrects correlations for abundances being relative. "
                "spiec-easi looks for direct associations only; harmonies does so after modelling the zeros.",
            ),
            keep_all_pairs=(
                Bool,
                "Also keep the pairs that do not pass the method's cut, for ROC curves or later filtering.",
            ),
            **_OPTIONS,
        ),
        outputs=[("network", Network)],
        output_descriptions={"network": "The features, and the associations that the method found."},
        citations=[citations[key] for key in _CITED],
    )
