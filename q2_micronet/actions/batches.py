"""The `compare_groups` and `stability` pipelines, whose batches QIIME 2 may spread over workers."""

import hashlib
from dataclasses import replace

import numpy as np
import rachis
import scipy.sparse
from rachis.plugin import IContext

from q2_micronet.actions.infer import takes_inference
from q2_micronet.actions.inference import Inference
from q2_micronet.core.study import Study
from q2_micronet.errors import InputError
from q2_micronet.resampling import Batch

MOST = {"permutations": 20_000, "splits": 1_000}


@takes_inference()
def compare_groups(
    ctx: IContext,
    inference: Inference,
    metadata: rachis.Metadata,
    group_column: str,
    permutations: int = 999,
    significance: float = 0.05,
    *,
    batch_size: int = 1_000,
) -> rachis.Visualization:
    """Run the permutations in batches, and write their page."""
    arguments = inference.arguments() | {"group_column": group_column}
    batches = _run(ctx, "_permute_groups", "permutations", permutations, batch_size, arguments)
    summarize = ctx.get_action("micronet", "_summarize_groups")
    return summarize(batches=batches, significance=significance, **arguments)[0]


@takes_inference()
def stability(
    ctx: IContext, inference: Inference, splits: int = 50, *, batch_size: int = 25
) -> rachis.Visualization:
    """Run the splits in batches, and write their page."""
    batches = _run(ctx, "_split_samples", "splits", splits, batch_size, inference.arguments())
    return ctx.get_action("micronet", "_summarize_stability")(batches=batches, **inference.arguments())[0]


def _run(ctx: IContext, step: str, name: str, total: int, batch_size: int, arguments: dict) -> list:
    run, starts = ctx.get_action("micronet", step), share(name, total, 1, total)[::batch_size]
    jobs = [run(batch=k + 1, batch_size=batch_size, **{name: total}, **arguments) for k in range(len(starts))]
    return [part for (part,) in jobs]


def share(name: str, total: int, batch: int, batch_size: int) -> range:
    """Return the numbers of one batch of the "permutations" or "splits"."""
    if not 1 <= total <= MOST[name]:
        raise InputError(f"{name} must be from 1 to {MOST[name]:,}, not {total:,}.")
    if not (own := range(total)[(batch - 1) * batch_size : batch * batch_size]):
        raise InputError(f"There is no batch {batch:,}, with {total:,} in batches of {batch_size:,}.")
    return own


def fingerprint(inference: Inference, study: Study, *more: np.ndarray | None) -> str:
    """Return a digest of all that a batch follows from."""
    design = study.design
    arrays = [design.covariates.round(6), design.subjects, design.times, study.prior, *more]
    for table in study.tables:
        values = scipy.sparse.csc_matrix(table.values)
        arrays += [table.feature_ids.astype(str), values.data.astype(np.float32), values.indices]
    digest = hashlib.sha256(repr(replace(inference.estimator, threads=1)).encode())
    for array in arrays:
        digest.update(b"" if array is None else array.tobytes())
    return digest.hexdigest()


def marked(arrays: Batch, digest: str, own: range, total: int) -> dict:
    """Return the view of a `MicronetBatch`."""
    return {"run": {"range": [own.start, own.stop, total], "fingerprint": digest}, "arrays": arrays}


def in_order(batches: list[dict], digest: str) -> list[Batch]:
    """Return the arrays of the batches, if they are the whole of the run with this `fingerprint`."""
    batches = sorted(batches, key=lambda batch: batch["run"]["range"])
    starts, stops, totals = np.transpose([batch["run"]["range"] for batch in batches])
    complete = [*starts, totals[0]] == [0, *stops] and not np.ptp(totals)
    if not complete or any(batch["run"]["fingerprint"] != digest for batch in batches):
        raise InputError("Give each batch of one run once, with the inputs and parameters that made them.")
    return [batch["arrays"] for batch in batches]
