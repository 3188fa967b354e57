"""The `compare_groups` and `stability` pipelines, and the steps that QIIME 2 may spread over workers."""

import hashlib
from dataclasses import replace

import numpy as np
import rachis
from rachis.plugin import IContext

from q2_micronet.actions.groups import PERMUTATIONS_A_BATCH, check_test, read_grouped, write_test
from q2_micronet.actions.infer import takes_inference
from q2_micronet.actions.inference import Inference
from q2_micronet.actions.stability import check_splits, write_agreement
from q2_micronet.core.study import Study
from q2_micronet.errors import InputError
from q2_micronet.resampling import Batch


@takes_inference()
def compare_groups(
    ctx: IContext,
    inference: Inference,
    metadata: rachis.Metadata,
    group_column: str,
    permutations: int = 999,
    significance: float = 0.05,
    *,
    batch_size: int = PERMUTATIONS_A_BATCH,
) -> rachis.Visualization:
    """Run the permutations in batches, and write their page."""
    check_test(permutations, significance)
    arguments = inference.arguments() | {"group_column": group_column}
    batches = _run(
        ctx, "_permute_groups", permutations, batch_size, arguments | {"permutations": permutations}
    )
    return ctx.get_action("micronet", "_summarize_groups")(
        batches=batches, significance=significance, **arguments
    )[0]


@takes_inference()
def stability(
    ctx: IContext, inference: Inference, splits: int = 50, *, batch_size: int = 25
) -> rachis.Visualization:
    """Run the splits in batches, and write their page."""
    check_splits(inference, splits)
    batches = _run(ctx, "_split_samples", splits, batch_size, inference.arguments() | {"splits": splits})
    return ctx.get_action("micronet", "_summarize_stability")(batches=batches, **inference.arguments())[0]


@takes_inference()
def permute_groups(
    inference: Inference,
    metadata: rachis.Metadata,
    group_column: str,
    permutations: int = 999,
    batch: int = 1,
    batch_size: int = PERMUTATIONS_A_BATCH,
) -> dict:
    """Return the evidence of one batch of the permutations."""
    from q2_micronet.core.runtime import workers
    from q2_micronet.resampling.groups import GroupTest

    check_test(permutations)
    own = _share(permutations, batch, batch_size)
    with workers(inference.estimator.threads) as pool:
        study, groups = read_grouped(inference, group_column)
        found = GroupTest(study, groups, inference.estimator, permutations, pool).run(own.start, own.stop)
    return _marked(found, _fingerprint(inference, study, group_column), own, permutations)


@takes_inference()
def split_samples(inference: Inference, splits: int = 50, batch: int = 1, batch_size: int = 25) -> dict:
    """Return the edges of the halves of one batch of the splits."""
    from q2_micronet.core.runtime import workers
    from q2_micronet.resampling.stability import infer_halves

    check_splits(inference, splits)
    own = _share(splits, batch, batch_size)
    with workers(inference.estimator.threads) as pool:
        study = inference.study()
        return _marked(
            infer_halves(study, inference.estimator, own, pool), _fingerprint(inference, study), own, splits
        )


@takes_inference()
def summarize_groups(
    output_dir: str,
    inference: Inference,
    batches: list[dict],
    metadata: rachis.Metadata,
    group_column: str,
    significance: float = 0.05,
) -> None:
    """Write the page of `compare_groups` from the list of its `batches`."""
    from q2_micronet.core.runtime import workers

    with workers(inference.estimator.threads) as pool:
        study, groups = read_grouped(inference, group_column)
        ordered = _in_order(batches, _fingerprint(inference, study, group_column))
        write_test(output_dir, inference, study, groups, ordered, significance, pool)


@takes_inference()
def summarize_stability(output_dir: str, inference: Inference, batches: list[dict]) -> None:
    """Write the page of `stability` from the list of its `batches`."""
    from q2_micronet.core.runtime import workers

    with workers(inference.estimator.threads) as pool:
        study = inference.study()
        write_agreement(
            output_dir, inference, study, _in_order(batches, _fingerprint(inference, study)), pool
        )


def _run(ctx: IContext, step: str, total: int, batch_size: int, arguments: dict) -> list:
    run = ctx.get_action("micronet", step)
    jobs = [run(batch=k + 1, batch_size=batch_size, **arguments) for k in range(-(-total // batch_size))]
    return [part for (part,) in jobs]


def _share(total: int, batch: int, batch_size: int) -> range:
    if not (own := range(total)[(batch - 1) * batch_size : batch * batch_size]):
        raise InputError(f"There is no batch {batch:,}, with {total:,} in batches of {batch_size:,}.")
    return own


def _fingerprint(inference: Inference, study: Study, group_column: str | None = None) -> str:
    columns = (group_column, inference.covariates, inference.subject_column, inference.time_column)
    digest = hashlib.sha256(repr((replace(inference.estimator, threads=1), columns)).encode())
    for table in study.tables:
        digest.update(repr(table.feature_ids.tolist()).encode() + (table.values > 0).tobytes())
    return digest.hexdigest()


def _marked(arrays: Batch, fingerprint: str, own: range, total: int) -> dict:
    """Return the view of a `MicronetBatch`."""
    return {"run": {"range": [own.start, own.stop, total], "fingerprint": fingerprint}, "arrays": arrays}


def _in_order(batches: list[dict], fingerprint: str) -> list[Batch]:
    batches = sorted(batches, key=lambda batch: batch["run"]["range"])
    starts, stops, totals = np.transpose([batch["run"]["range"] for batch in batches])
    complete = [*starts, totals[0]] == [0, *stops] and not np.ptp(totals)
    if not complete or any(batch["run"]["fingerprint"] != fingerprint for batch in batches):
        raise InputError("Give each batch of one run once, with the inputs and parameters that made them.")
    return [batch["arrays"] for batch in batches]
