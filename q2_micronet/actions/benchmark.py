"""The `benchmark` pipeline, and the three actions that it is made of."""

from dataclasses import asdict

import biom
import pandas as pd
from rachis import Artifact, Visualization
from rachis.plugin import IContext

from q2_micronet.simulation.grid import Grid


def benchmark(
    ctx: IContext,
    template: Artifact = None,
    topologies: list[str] | None = None,
    n_samples: list[int] | None = None,
    zero_inflation: list[float] | None = None,
    methods: list[str] | None = None,
    replicates: int = 100,
    slow_replicates: int = 3,
    batch_size: int = 10,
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
) -> tuple[Artifact, Visualization]:
    """Run the grid in batches, which QIIME 2 may spread over workers, and summarize it."""
    arguments = {k: v for k, v in locals().items() if k not in ("ctx", "slow_replicates", "batch_size")}
    grid = Grid.of(topologies, n_samples, zero_inflation, methods, template is not None)
    grid.check_size(replicates)
    run = ctx.get_action("micronet", "_benchmark_batch")
    batches = grid.batches(replicates, slow_replicates, batch_size)
    jobs = [run(**arguments | asdict(grid) | batch) for batch in batches]
    parts = [part for (part,) in jobs]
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
    from q2_micronet.core.study import prepare_table
    from q2_micronet.simulation.study import Scenario
    from q2_micronet.simulation.trials import Conditions, run_trials

    grid = Grid.of(topologies, n_samples, zero_inflation, methods, template is not None)
    model = None if template is None else prepare_table(template, min_prevalence)
    scenario = Scenario.of(arguments | {"n_samples": None, "zero_inflation": None}, model)
    conditions = Conditions(scenario, model, max_fdr, min_prevalence)
    return run_trials(grid, conditions, range(first_replicate, first_replicate + replicates), random_seed)


def merge_benchmarks(results: list[pd.DataFrame]) -> pd.DataFrame:
    """Join a list of results into one table."""
    from q2_micronet.simulation.results import merge_trials

    return merge_trials(results)


def summarize_benchmark(output_dir: str, results: pd.DataFrame) -> None:
    """Write a page of means, 95% intervals and plots."""
    from q2_micronet.reports.benchmark import write_benchmark

    write_benchmark(output_dir, results)
