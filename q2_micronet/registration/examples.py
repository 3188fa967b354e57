"""Usage examples, which the help pages show, q2galaxy makes its tools' tests of, and our tests run."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import biom
import networkx as nx
import numpy as np
import pandas as pd
from rachis import Artifact, Metadata

from q2_micronet.actions.benchmark import benchmark_batch
from q2_micronet.actions.infer import infer

_TAXA, _SAMPLES = [f"taxon-{j}" for j in range(30)], [f"sample-{i}" for i in range(120)]
_PH = np.linspace(4, 8, len(_SAMPLES))
_GRID: dict[str, Any] = {"topologies": ["watts-strogatz"], "n_samples": [100], "zero_inflation": [0.35]}


@dataclass(frozen=True)
class Example:
    """A call, and a `line` that some `file` of its first output, or of that output's `key`, must have."""

    arguments: dict[str, Any]  # a function stands for the artifact or the metadata that it makes
    file: str | None = None
    line: str = ""
    key: str | None = None

    def usage(self, action: str, outputs: list[str]) -> Callable:
        """Return the example as QIIME 2 takes it."""

        def example(use: Any) -> None:
            def variable(value: Any) -> Any:
                if isinstance(value, list):
                    return list(map(variable, value))
                init = use.init_metadata if value is metadata else use.init_artifact
                return init(value.__name__, value) if callable(value) else value

            first, *_ = use.action(
                use.UsageAction("micronet", action),
                use.UsageInputs(**{name: variable(value) for name, value in self.arguments.items()}),
                use.UsageOutputNames(**{name: name for name in outputs}),
            )
            if self.file:
                first.assert_has_line_matching(self.file, self.line, key=self.key)

        return example


def table() -> Artifact:
    """Return counts of 30 taxa, of which only the first twelve have anything to find."""
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(len(_TAXA), len(_SAMPLES)))
    hidden[1] = 0.9 * hidden[0] + 0.4 * hidden[1]
    hidden[3, :60] = 0.95 * hidden[2, :60] + 0.3 * hidden[3, :60]  # in the healthy
    hidden[4:8] += _PH - 6
    hidden[9, 1:] += hidden[8, :-1]  # a day later
    hidden[10:12, ::2] += 2  # in one sequencing run
    counts = biom.Table(rng.poisson(30 * np.exp(hidden)), _TAXA, _SAMPLES)
    return Artifact.import_data("FeatureTable[Frequency]", counts)


def metadata() -> Metadata:
    columns = {"run": ["A", "B"] * 60, "ph": _PH, "health": np.repeat(["healthy", "ill"], 60)}
    columns |= {"mouse": np.repeat(list("ABCDEFGH"), 15), "day": np.tile(np.arange(15.0), 8)}
    return Metadata(pd.DataFrame(columns, pd.Index(_SAMPLES, name="id")))


def known() -> Artifact:
    graph = nx.empty_graph(_TAXA)
    graph.add_edges_from(((_TAXA[j], _TAXA[j + 1]) for j in (0, 2, 4, 5, 6)), weight=0.4)
    return Artifact.import_data("Network", graph)


def direct() -> Artifact:
    return Artifact.import_data("Network", infer(table().view(biom.Table)))


def associated() -> Artifact:
    return Artifact.import_data("Network", infer(table().view(biom.Table), edges="associated"))


def pearson() -> Artifact:
    return Artifact.import_data("MicronetBenchmark", benchmark_batch(**_GRID, methods=["pearson"]))


def spearman() -> Artifact:
    return Artifact.import_data(
        "MicronetBenchmark", benchmark_batch(**_GRID, methods=["spearman"], replicates=5)
    )


def _edge(first: int, second: int) -> tuple[str, str]:
    return "network.graphml", f'.*<edge source="taxon-{first}" target="taxon-{second}".*'


_STUDY, _KNOWN = {"table": table, "metadata": metadata}, {"table": table, "network": known}
_GROUPS = _STUDY | {"group_column": "health"}
EXAMPLES = {
    "core_network": {"table_and_metadata": Example(_STUDY, *_edge(0, 1))},
    "infer": {
        "infer_network": Example({"table": table}, *_edge(0, 1)),
        "adjust_for_batches": Example(_STUDY | {"covariates": ["run"]}, *_edge(0, 1)),
        "associated_with_a_variable": Example(
            _STUDY | {"variables": ["run"], "edges": "associated"}, *_edge(0, 1)
        ),
    },
    "infer_dynamics": {
        "who_precedes_whom": Example(_STUDY | {"time_column": "day", "subject_column": "mouse"}, *_edge(8, 9))
    },
    "infer_groups": {"network_of_each_group": Example(_GROUPS, *_edge(2, 3), key="healthy")},
    "infer_baseline": {"sparcc": Example({"table": table, "method": "sparcc"}, *_edge(0, 1))},
    "discretize": {"binary_matrix": Example({"table": table})},
    "filter_edges": {
        "strong_positive_edges": Example(
            {"network": known, "min_weight": 0.2, "sign": "positive"}, *_edge(4, 5)
        )
    },
    "visualize": {"draw": Example(_KNOWN, "edges.tsv", r".*taxon-4\ttaxon-5\tpositive\t0\.4.*")},
    "summarize_modules": {"table_by_module": Example(_KNOWN)},
    "describe_samples": {
        "cohesion_and_scores": Example(_KNOWN, "sample-properties.tsv", r".*\tmodule_3\b.*")
    },
    "relate": {
        "modules_and_ph": Example(
            _KNOWN | _STUDY | {"variables": ["ph"]}, "effects.tsv", r"module_1\tph\tph\t120\t0\.[789].*"
        )
    },
    "summarize_study": {
        "two_networks": Example(
            {"direct_network": direct, "associated_network": associated},
            "methods.txt",
            r".* from 30 features in 120 samples.*",
        )
    },
    "compare_networks": {
        "side_by_side": Example(
            {"networks": [known, direct], "labels": ["Known", "Ours"]}, "networks.tsv", r"Known\t.*30\t5\t.*"
        )
    },
    "compare_groups": {
        "two_groups": Example(_GROUPS | {"permutations": 49}, "edges.tsv", r"taxon-2\ttaxon-3\t.*\t0\.02\b.*")
    },
    "stability": {
        "split_halves": Example(
            {"table": table, "splits": 5}, "frequencies.tsv", r"taxon-0\ttaxon-1\t.*\t1\.0\t.*"
        )
    },
    "simulate": {"small_world": Example({"topology": "watts-strogatz", "n_samples": 200, "depth": 10_000})},
    "simulate_series": {"short_series": Example({"n_subjects": 40, "n_visits": 6, "n_features": 30})},
    "evaluate": {
        "inferred_against_truth": Example(  # the line has the AUC
            {"truth": known, "networks": [associated]}, "scores.tsv", r"adaptive\t(0\.9|1\.0).*"
        )
    },
    "benchmark": {
        "small_grid": Example(
            _GRID | {"methods": ["adaptive", "spearman"], "replicates": 3},
            "trials.tsv",
            r"trial-6\t.*\tspearman\t3\t.*",
        )
    },
    "merge_benchmarks": {
        "two_methods": Example(
            {"results": [pearson, spearman]}, "trials.tsv", r"trial-6\t.*\tspearman\t5\t.*"
        )
    },
    "summarize_benchmark": {
        "one_method": Example({"results": spearman}, "summary.tsv", r".*\tspearman\t5\t0\t.*")
    },
}
