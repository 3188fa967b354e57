"""`stability`, with its two steps."""

import numpy as np

from q2_micronet.actions.batches import fingerprint, in_order, marked, share
from q2_micronet.actions.infer import takes_inference
from q2_micronet.actions.inference import Inference


@takes_inference()
def stability(output_dir: str, inference: Inference, splits: int = 50) -> None:
    """Write a page on how well a study's random halves agree, and on how often each edge is found."""
    batch = split_samples(splits=splits, batch_size=splits, **inference.arguments())
    summarize_stability(output_dir, batches=[batch], **inference.arguments())


@takes_inference()
def split_samples(inference: Inference, splits: int = 50, batch: int = 1, batch_size: int = 25) -> dict:
    """Return the edges of the halves of one batch of the splits."""
    from q2_micronet.core.runtime import workers
    from q2_micronet.resampling.stability import infer_halves

    own = share("splits", splits, batch, batch_size)
    inference.refuse_idle_metadata()
    with workers(inference.estimator.threads) as pool:
        study = inference.study()
        found = infer_halves(study, inference.estimator, own, pool)
    return marked(found, fingerprint(inference, study), own, splits)


@takes_inference()
def summarize_stability(output_dir: str, inference: Inference, batches: list[dict]) -> None:
    """Write the page of `stability` from the list of its `batches`."""
    from q2_micronet.core.runtime import workers
    from q2_micronet.networks.comparison import compare
    from q2_micronet.reports.comparison import describe_run
    from q2_micronet.reports.stability import write_stability
    from q2_micronet.resampling.stability import measure_stability
    from q2_micronet.resampling.subsets import infer_subset

    study, estimator = inference.study(), inference.estimator
    ordered = in_order(batches, fingerprint(inference, study))
    drawn = ordered[0]["splits"][0]
    with workers(estimator.threads) as pool:
        whole, first, second = (
            inference.network(part, infer_subset(part, estimator, pool), pool)
            for part in (study, study.take(np.flatnonzero(drawn)), study.take(np.flatnonzero(~drawn)))
        )
        halves = {"First half": first, "Second half": second}
        comparison = compare(halves, None)
    run = describe_run(study, vars(inference), halves)
    write_stability(output_dir, halves, comparison, measure_stability(ordered, whole), run)
