"""The `benchmark` pipeline, and the three actions that it is made of."""

from dataclasses import asdict

import biom
import pandas as pd

from q2_micronet.simulation.grid import Grid


def benchmark(  # type: ignore[no-untyped-def]  # QIIME 2 refuses annotations on a pipeline
    ctx,
    template=None,
    topologies=None,
    n_samples=None,
    zero_inflation=None,
    methods=None,
    replicates=100,
    slow_replicates=3,
    batch_size=10,
    n_features=None,
    mean_degree=None,
    diagonal=None,
    diagonal_margin=0.1,
    min_strength=0.0,
    u_shaped=0.0,
    abundance_spread=1.0,
    depth=None,
    depth_spread=0.7,
    max_fdr=0.1,
    min_prevalence=0.1,
    random_seed=0,
):
    """Run the grid in batches, which QIIME 2 may spread over workers, and summarize it."""
    arguments = {k: v for k, v in locals().items() if k not in ("ctx", "slow_replicates", "batch_size")}
    grid = Grid.of(topologies, n_samples, zero_inflation, methods, template is not None)
    grid.check_size(replicates)
    run = ctx.get_action("micronet", "benchmark_batch")
    parts = []
    for batch in grid.batches(replicates, slow_replicates, batch_size):
        (part,) = run(**arguments | asdict(grid) | batch)
        parts.append(part)
    # With a recycle pool, QIIME 2 2024.10 would wait for these while it holds the lock that they need.
    parts = [part.result() if hasattr(part, "result") else part for part in parts]
    (results,) = ctx.get_action("micronet", "merge_benchmarks")(parts)
    (visualization,) = ctx.get_action("micronet", "summarize_benchmark")(results)
    return results, visualization


def benchmark_batch(
    template: biom.Table = None,
    topologies: list[str] | None = None,
    n_samples: list[int] | None = None,
    zero_inflation: list[float] | None = None,
    methods: list[str] | None = None,
    replicates: int = 1,
    first_replicate: int = 1,
    n_features: int | None = None,
    mean_degree: float | None = None,
    diagonal: float | None = None,
    diagonal_margin: float = 0.1,
    min_strength: float = 0.0,
    u_shaped: float = 0.0,
    abundance_spread: float = 1.0,
    depth: int | None = None,
    depth_spread: float = 0.7,
    max_fdr: float = 0.1,
    min_prevalence: float = 0.1,
    random_seed: int = 0,
) -> pd.DataFrame:
    """Return the scores of each method on some replicates of the grid."""
    arguments = dict(locals())
    from q2_micronet.core.study.table import prepare
    from q2_micronet.simulation.study import Scenario
    from q2_micronet.simulation.trials import Conditions, run_trials

    grid = Grid.of(topologies, n_samples, zero_inflation, methods, template is not None)
    model = None if template is None else prepare(template, min_prevalence)
    scenario = Scenario.of(arguments | {"n_samples": None, "zero_inflation": None}, model)
    conditions = Conditions(scenario, model, max_fdr, min_prevalence)
    return run_trials(grid, conditions, range(first_replicate, first_replicate + replicates), random_seed)


def merge_benchmarks(results: pd.DataFrame) -> pd.DataFrame:
    """Join a list of results into one table."""
    from q2_micronet.simulation.results import merge_trials

    return merge_trials(results)


def summarize_benchmark(output_dir: str, results: pd.DataFrame) -> None:
    """Write a page of means, 95% intervals and plots."""
    from q2_micronet.reports.benchmark import write_benchmark

    write_benchmark(output_dir, results)
