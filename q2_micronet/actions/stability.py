"""The `stability` action."""

import numpy as np

from q2_micronet.actions.inference import Inference, takes_inference
from q2_micronet.errors import InputError

MAX_SPLITS = 1_000


@takes_inference()
def stability(output_dir: str, inference: Inference, splits: int = 50) -> None:
    """Write a page on how well a study's random halves agree, and on how often each edge is found."""
    from q2_micronet.core.runtime import workers
    from q2_micronet.reports.comparison import describe_run
    from q2_micronet.reports.stability import write_stability
    from q2_micronet.resampling.stability import measure_stability, split_in_two
    from q2_micronet.resampling.subsets import infer_subset

    if not 1 <= splits <= MAX_SPLITS:
        raise InputError(f"splits must be from 1 to {MAX_SPLITS:,}, not {splits:,}.")
    inference.refuse_idle_metadata()
    estimator = inference.estimator
    with workers(estimator.threads) as pool:
        study = inference.study()
        halves = split_in_two(study, splits, np.random.default_rng(estimator.random_seed))
        whole, first, second = (
            inference.network(part, infer_subset(part, estimator, pool))
            for part in (study, *map(study.take, halves[0]))
        )
        measured = measure_stability(study, halves, estimator, pool)
        run = describe_run(study, estimator, inference.covariates, inference.subject_column)
        write_stability(output_dir, whole, {"First half": first, "Second half": second}, measured, run)
