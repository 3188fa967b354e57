"""The `compare_groups` action."""

import qiime2

from q2_micronet.actions.inference import Inference, takes_inference
from q2_micronet.errors import InputError


@takes_inference()
def compare_groups(
    output_dir: str,
    inference: Inference,
    metadata: qiime2.Metadata,
    group_column: str,
    permutations: int = 999,
    significance: float = 0.05,
) -> None:
    """Write a page that shows a network for each value of `group_column`, and tests whether they differ."""
    from q2_micronet.core.runtime import workers
    from q2_micronet.reports.comparison import describe_run
    from q2_micronet.reports.groups import write_groups
    from q2_micronet.resampling.groups import GroupTest
    from q2_micronet.resampling.groups.arrangements import members_of
    from q2_micronet.resampling.groups.labels import read_groups
    from q2_micronet.resampling.subsets import infer_subset

    if not 0 < significance < 1:
        raise InputError(f"significance must be above 0 and below 1, not {significance:g}.")
    estimator = inference.estimator
    with workers(estimator.threads) as pool:
        study = inference.study()
        groups, names = read_groups(metadata.to_dataframe(), group_column, study.tables[0].sample_ids)
        test = GroupTest(study, groups, permutations, estimator.random_seed, pool)
        networks = {
            name: inference.network(subset, infer_subset(subset, estimator, pool))
            for name, subset in zip(names, map(study.take, members_of(groups)), strict=True)
        }
        run = describe_run(study, estimator, inference.covariates, inference.subject_column)
        run |= {"group_column": group_column, "significance": significance}
        rewiring, summaries = test.rewiring(), test.summaries(estimator)
        write_groups(output_dir, study, networks, test, rewiring, summaries, run)
