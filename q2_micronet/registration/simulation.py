"""Declares `simulate` and `evaluate`."""

from q2_types.feature_table import FeatureTable, Frequency
from rachis.plugin import Bool, Choices, Float, Int, List, Plugin, Range, Str

from q2_micronet.actions.evaluate import evaluate
from q2_micronet.actions.simulate import simulate
from q2_micronet.registration.common import Count, Table, citations, parameters
from q2_micronet.simulation.grid import TOPOLOGIES
from q2_micronet.types import Network

Topology = Str % Choices(TOPOLOGIES)
Share = Float % Range(0, 1)
Positive = Float % Range(0, None, inclusive_start=False)

TOPOLOGY = "A network is random (erdos-renyi), small-world (watts-strogatz) or has hubs (barabasi-albert)."

TEMPLATE = (
    "A real table to imitate. Each simulated feature takes the ID and the distribution of one of its "
    "features, zeros included. The associations are simulated, and say nothing about the real taxa."
)

# What the simulated community is like: name -> (type, help text).
COMMUNITY = {
    "n_features": (
        Int % Range(2, None),
        "How many features to simulate. Left empty: 50, or as many as the template has.",
    ),
    "mean_degree": (
        Float % Range(0, None),
        "The mean number of partners of a feature; 0 gives a table without associations. Left empty: "
        "4.9 for erdos-renyi, as in the paper, and 4 otherwise, but at most a quarter of the features.",
    ),
    "diagonal": (
        Positive,
        "The diagonal of the precision matrix. The larger it is, the weaker every association: at 1 "
        "hardly any can be found. Left empty: the least possible, plus the diagonal margin.",
    ),
    "diagonal_margin": (
        Float % Range(0.001, None),
        "When no diagonal is given, how far it lies above the least possible. A smaller margin gives "
        "stronger associations.",
    ),
    "min_strength": (
        Float % Range(0, 1, inclusive_end=True),
        "The weakest association as a share of the strongest. At 0, as in the paper, some are too faint "
        "to find; at 1 all are equally strong.",
    ),
    "u_shaped": (
        Float % Range(0, 0.5, inclusive_end=True),
        "The share of the edges that are U-shaped: one feature is high when the other is either low or high.",
    ),
    "abundance_spread": (
        Float % Range(0, 5, inclusive_end=True),
        "How much features differ in abundance (standard deviation of the natural logarithm). Not used "
        "with a template.",
    ),
    "depth": (
        Int % Range(1, 10**9),
        "The median number of reads in a sample. With it, samples are sequenced to uneven depths and "
        "show only proportions, as real ones do. Left empty: counts follow absolute abundance, as in the "
        "paper.",
    ),
    "depth_spread": (
        Float % Range(0, 3, inclusive_end=True),
        "How much samples differ in depth (standard deviation of the natural logarithm). Used only with "
        "a depth.",
    ),
}


def register(plugin: Plugin) -> None:
    plugin.methods.register_function(
        function=simulate,
        name="Simulate a table with a known network",
        description=(
            "Draws a random network, and a table of counts whose features depend on each other along its "
            "edges. Use it to test a method, or to see how many samples a study like yours needs."
        ),
        inputs={"template": Table},
        input_descriptions={"template": TEMPLATE},
        **parameters(
            "min_prevalence",
            "random_seed",
            topology=(Topology, f"The kind of network to simulate. {TOPOLOGY}"),
            n_samples=(
                Count,
                "How many samples to simulate. Left empty: 500, or as many as the template has.",
            ),
            zero_inflation=(
                Share,
                "The share of the counts to set to zero, low counts more often than high ones. Left "
                "empty: 0.35, or 0 with a template, which brings its own zeros.",
            ),
            **COMMUNITY,
        ),
        outputs=[("table", FeatureTable[Frequency]), ("network", Network)],
        output_descriptions={
            "table": "The simulated counts.",
            "network": "The true network. Weights are partial correlations of the hidden abundances.",
        },
        citations=[citations["kurtz2015spieceasi"]],
    )
    plugin.visualizers.register_function(
        function=evaluate,
        name="Score networks against a known one",
        description=(
            "Shows how well each network recovers a true one: ROC and precision-recall curves, AUC, "
            "Matthews correlation, the share of false edges, and how often signs are right."
        ),
        inputs={"truth": Network, "networks": List[Network]},
        input_descriptions={
            "truth": "The network known to be true, such as that of a simulated table.",
            "networks": (
                "The networks to score. Curves are whole only for networks that keep every scored pair "
                "(a maximum FDR of 1, or a baseline that keeps all pairs)."
            ),
        },
        **parameters(
            labels=(List[Str], "A name for each network, in the same order. Left empty: their methods."),
            ignore_unknown_features=(
                Bool,
                "Ignore the edges of features that the truth does not have, for a truth that covers only "
                "some taxa. Otherwise those edges count as false.",
            ),
        ),
        citations=[citations["matthews1975comparison"]],
    )
