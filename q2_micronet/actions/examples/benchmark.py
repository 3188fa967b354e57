"""Usage examples of `benchmark` and its steps."""

from typing import Any

import rachis

from q2_micronet.actions.benchmark import benchmark_batch

_SETTING: dict[str, Any] = {
    "topologies": ["watts-strogatz"],
    "n_samples": [100],
    "zero_inflation": [0.35],
    "n_features": 20,
}


def small_grid(use: Any) -> None:
    results, page = use.action(
        use.UsageAction("micronet", "benchmark"),
        use.UsageInputs(**_SETTING, methods=["adaptive", "spearman"], replicates=3),
        use.UsageOutputNames(results="results", visualization="benchmark"),
    )
    results.assert_has_line_matching("trials.tsv", r"trial-6\t.*\tspearman\t3\t.*")
    page.assert_has_line_matching("summary.tsv", r".*\tadaptive\t3\t0\t.*")


def two_methods(use: Any) -> None:
    (merged,) = use.action(
        use.UsageAction("micronet", "merge_benchmarks"),
        use.UsageInputs(results=[_batch(use, "pearson"), _batch(use, "spearman")]),
        use.UsageOutputNames(merged_results="results"),
    )
    merged.assert_has_line_matching("trials.tsv", r"trial-2\t.*\tspearman\t1\t.*")


def one_method(use: Any) -> None:
    (page,) = use.action(
        use.UsageAction("micronet", "summarize_benchmark"),
        use.UsageInputs(results=_batch(use, "spearman", replicates=5)),
        use.UsageOutputNames(visualization="benchmark"),
    )
    page.assert_has_line_matching("summary.tsv", r".*\tspearman\t5\t0\t.*")


def _batch(use: Any, method: str, replicates: int = 1) -> Any:
    def run() -> rachis.Artifact:
        trials = benchmark_batch(**_SETTING, methods=[method], replicates=replicates)
        return rachis.Artifact.import_data("MicronetBenchmark", trials)

    return use.init_artifact(method, run)
