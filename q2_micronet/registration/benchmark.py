"""Declares `benchmark` and the actions that it is made of."""

from rachis.plugin import Choices, Float, List, Plugin, Range, Str, Visualization

from q2_micronet.actions.benchmark import benchmark, benchmark_batch, merge_benchmarks, summarize_benchmark
from q2_micronet.registration.common import Count, Table, citations, parameters
from q2_micronet.registration.simulation import COMMUNITY, TEMPLATE, TOPOLOGY, Share, Topology
from q2_micronet.simulation.grid import METHODS, SLOW_METHODS
from q2_micronet.types.results import MicronetBenchmark

_GRID = {
    "topologies": (List[Topology], f"The kinds of network to simulate. {TOPOLOGY} Left empty: all three."),
    "n_samples": (List[Count], "The numbers of samples to try. Left empty: 50, 100 and 500."),
    "zero_inflation": (
        List[Share],
        "The shares of the counts to set to zero. Left empty: 0.35 and 0.5, or 0 with a template, which "
        "brings its own zeros.",
    ),
    "methods": (
        List[Str % Choices(METHODS)],
        "The methods to score. adaptive and published are those of infer, and the others those of "
        "infer-baseline. Left empty: all of them.",
    ),
    "replicates": (Count, "How many tables to simulate for each setting."),
    "max_fdr": (
        Float % Range(0, 1, inclusive_start=False),
        "The share of false edges to accept, for adaptive, published, pearson and spearman; the "
        "others keep their usual cuts. Curves use all pairs.",
    ),
    **COMMUNITY,
}
_TEMPLATE = {"inputs": {"template": Table}, "input_descriptions": {"template": TEMPLATE}}
_SOURCES = (
    "kurtz2015spieceasi",
    "friedman2012sparcc",
    "deng2012mena",
    "jiang2020harmonies",
    "matthews1975comparison",
)
_RESULTS = "The scores of each method on each simulated table."


def register(plugin: Plugin) -> None:
    sources = [citations[key] for key in _SOURCES]
    plugin.pipelines.register_function(
        function=benchmark,
        name="Compare methods on simulated tables",
        description=(
            "Simulates tables over a grid of network kinds, sample sizes and zero inflation, runs each "
            "method on each, and scores it against the true network. The defaults are the grid of the "
            "MicroNet-MIMRF paper. With a template, it shows how many samples a study like yours needs."
        ),
        **_TEMPLATE,
        **parameters(
            "min_prevalence",
            "random_seed",
            **_GRID,
            slow_replicates=(
                Count,
                f"Slow methods ({', '.join(SLOW_METHODS)}) run on at most this many of the replicates.",
            ),
            batch_size=(
                Count,
                "How many replicates of the grid make one job for the fast methods. It does not change "
                "the results.",
            ),
        ),
        outputs=[("results", MicronetBenchmark), ("visualization", Visualization)],
        output_descriptions={"results": _RESULTS, "visualization": "Means, 95% intervals and plots."},
        citations=sources,
    )
    plugin.methods.register_function(
        function=benchmark_batch,
        name="Run one batch of a benchmark",
        description="One step of benchmark: runs some replicates of the grid.",
        **_TEMPLATE,
        **parameters(
            "min_prevalence",
            "random_seed",
            **_GRID,
            first_replicate=(Count, "The number of the first replicate; raise it to extend an earlier run."),
        ),
        outputs=[("results", MicronetBenchmark)],
        output_descriptions={"results": _RESULTS},
        citations=sources,
        hidden=True,
    )
    plugin.methods.register_function(
        function=merge_benchmarks,
        name="Join benchmark results",
        description=(
            "One step of benchmark: joins results into one table. Runs under different conditions stay "
            "apart, and a run that is given twice counts once."
        ),
        inputs={"results": List[MicronetBenchmark]},
        input_descriptions={"results": "The results to join."},
        parameters={},
        outputs=[("merged_results", MicronetBenchmark)],
        output_descriptions={"merged_results": _RESULTS},
    )
    plugin.visualizers.register_function(
        function=summarize_benchmark,
        name="Summarize benchmark results",
        description="One step of benchmark: shows means, 95% intervals and ROC curves for each setting.",
        inputs={"results": MicronetBenchmark},
        input_descriptions={"results": _RESULTS},
        parameters={},
    )
