"""`stability` as a plain function. `batches` has its pipeline."""

from typing import TYPE_CHECKING

import numpy as np

from q2_micronet.actions.infer import takes_inference
from q2_micronet.actions.inference import Inference
from q2_micronet.core.study import Study
from q2_micronet.errors import InputError
from q2_micronet.resampling import Batch

if TYPE_CHECKING:
    from q2_micronet.core.runtime import Workers

MAX_SPLITS = 1_000


@takes_inference()
def stability(output_dir: str, inference: Inference, splits: int = 50) -> None:
    """Write a page on how well a study's random halves agree, and on how often each edge is found."""
    from q2_micronet.core.runtime import workers
    from q2_micronet.resampling.stability import infer_halves

    check_splits(inference, splits)
    with workers(inference.estimator.threads) as pool:
        study = inference.study()
        batch = infer_halves(study, inference.estimator, range(splits), pool)
        write_agreement(output_dir, inference, study, [batch], pool)


def check_splits(inference: Inference, splits: int) -> None:
    """Refuse settings that cannot be honoured."""
    if not 1 <= splits <= MAX_SPLITS:
        raise InputError(f"splits must be from 1 to {MAX_SPLITS:,}, not {splits:,}.")
    inference.refuse_idle_metadata()


def write_agreement(
    output_dir: str, inference: Inference, study: Study, batches: list[Batch], pool: "Workers"
) -> None:
    """Write the page of the splits in `batches`."""
    from q2_micronet.reports.comparison import describe_run
    from q2_micronet.reports.stability import write_stability
    from q2_micronet.resampling.stability import measure_stability
    from q2_micronet.resampling.subsets import infer_subset

    estimator, drawn = inference.estimator, batches[0]["splits"][0]
    whole, first, second = (
        inference.network(part, infer_subset(part, estimator, pool), pool)
        for part in (study, study.take(np.flatnonzero(drawn)), study.take(np.flatnonzero(~drawn)))
    )
    measured = measure_stability(batches, study.shape()[0])
    run = describe_run(study, estimator, inference.covariates, inference.subject_column)
    write_stability(output_dir, whole, {"First half": first, "Second half": second}, measured, run)
