"""Declares `infer_dynamics` and `simulate_series`."""

from q2_types.feature_table import FeatureTable, Frequency
from rachis.plugin import Choices, Float, Int, List, Plugin, Range, Str

from q2_micronet.actions.dynamics import TAKEN, infer_dynamics, simulate_series
from q2_micronet.registration import inference, simulation
from q2_micronet.registration.common import Count, parameters
from q2_micronet.types import Network
from q2_micronet.types.results import SampleProperties


def _taken(entries: dict) -> dict:
    return {name: entry for name, entry in entries.items() if name in TAKEN}


def register(plugin: Plugin) -> None:
    variables = (
        List[Str],
        "Metadata columns that may drive the features, such as a treatment, or follow them, such as a "
        "symptom. A treatment's value should describe the time up to the subject's next sample.",
    )
    plugin.methods.register_function(
        function=infer_dynamics,
        name="Infer which taxon precedes which, from time series",
        description=(
            "Finds a directed network, in which A -> B says that A now tells of B at the next time point, "
            "given B's own past and its other drivers. Takes one long series or many short ones, with uneven "
            "gaps. The network also records how much better it forecasts held-out subjects than each "
            "feature's own past does."
        ),
        inputs=_taken(inference.INPUTS),
        input_descriptions=_taken(inference.INPUT_DESCRIPTIONS),
        **parameters("random_seed", "threads", **_taken(inference.PARAMETERS) | {"variables": variables}),
        outputs=[("network", Network)],
        output_descriptions={"network": "The features, with edges from the earlier to the later."},
    )
    plugin.methods.register_function(
        function=simulate_series,
        name="Simulate time series with a known directed network",
        description="Follows subjects day by day, and sequences their samples.",
        inputs={},
        **parameters(
            "random_seed",
            dynamics=(
                Str % Choices(["linear", "lotka-volterra"]),
                "In linear dynamics a feature responds to its drivers' log abundances of the day before. In "
                "lotka-volterra dynamics it responds to their abundances all through the day.",
            ),
            topology=(simulation.Topology, f"The kind of network to simulate. {simulation.TOPOLOGY}"),
            n_subjects=(Count, "How many subjects to follow. All obey one network."),
            n_visits=(Int % Range(2, None), "On how many days in a row each subject is to be sampled."),
            n_features=(Int % Range(2, None), "How many features to simulate."),
            mean_degree=(
                Float % Range(0, None),
                "A feature's mean number of drivers plus followers; 0 gives series without edges. Left "
                "empty: 2, but at most a quarter of the features.",
            ),
            missed_visits=(simulation.Share, "The share of the visits that give no sample."),
            same_day_share=(
                Float % Range(0, 1, inclusive_end=True),
                "The share of the features that move with a partner on the same day, which is no edge.",
            ),
            season=(
                Float % Range(0, 5, inclusive_end=True),
                "The usual height, in natural logarithms, of a 30-day cycle in which each feature peaks on a "
                "day of its own.",
            ),
            depth=(Int % Range(1, 10**9), "The median number of reads in a sample."),
        ),
        outputs=[
            ("table", FeatureTable[Frequency]),
            ("network", Network),
            ("samples", SampleProperties),
        ],
        output_descriptions={
            "table": "The simulated reads.",
            "network": "The true network, with edges from driver to follower.",
            "samples": "Each sample's `subject` and `day`. Any action takes it as metadata.",
        },
    )
