"""`compare_groups` and `infer_groups` as plain functions. `batches` has the former's pipeline."""

from typing import TYPE_CHECKING

import rachis
from networkx import Graph

from q2_micronet.actions.infer import takes_inference
from q2_micronet.actions.inference import Inference
from q2_micronet.core.study import Study
from q2_micronet.errors import InputError
from q2_micronet.resampling import Batch

if TYPE_CHECKING:
    from q2_micronet.core.runtime import Workers
    from q2_micronet.resampling.groups.labels import Groups

MAX_PERMUTATIONS = 20_000
PERMUTATIONS_A_BATCH = 1_000


@takes_inference()
def compare_groups(
    output_dir: str,
    inference: Inference,
    metadata: rachis.Metadata,
    group_column: str,
    permutations: int = 999,
    significance: float = 0.05,
) -> None:
    """Write a page that shows a network for each value of `group_column`, and tests what differs."""
    from q2_micronet.core.runtime import workers
    from q2_micronet.resampling.groups import GroupTest

    check_test(permutations, significance)
    with workers(inference.estimator.threads) as pool:
        study, groups = read_grouped(inference, group_column)
        test = GroupTest(study, groups, inference.estimator, permutations, pool)
        starts = range(0, permutations, PERMUTATIONS_A_BATCH)
        batches = [test.run(start, start + PERMUTATIONS_A_BATCH) for start in starts]
        write_test(output_dir, inference, study, groups, batches, significance, pool)


@takes_inference()
def infer_groups(inference: Inference, metadata: rachis.Metadata, group_column: str) -> dict[str, Graph]:
    """Return each group's network by its name, all on the same features and layout."""
    from q2_micronet.core.runtime import workers
    from q2_micronet.networks.comparison import compare

    study, groups = read_grouped(inference, group_column)
    with workers(inference.estimator.threads) as pool:
        networks = _networks(inference, study, groups, pool)
        places = compare(networks, None).nodes[["x", "y"]].to_dict("index")
    for name, network in networks.items():
        network.graph.update(group_column=groups.column, group=name)
        for node, place in places.items():
            network.nodes[node].update(place)
    return networks


def check_test(permutations: int, significance: float = 0.05) -> None:
    """Refuse settings that cannot be honoured."""
    if not 0 < significance < 1:
        raise InputError(f"significance must be above 0 and below 1, not {significance:g}.")
    if not 1 <= permutations <= MAX_PERMUTATIONS:
        raise InputError(f"permutations must be from 1 to {MAX_PERMUTATIONS:,}, not {permutations:,}.")


def read_grouped(inference: Inference, group_column: str) -> tuple[Study, "Groups"]:
    """Return the study and its groups."""
    from q2_micronet.resampling.groups.labels import read_study

    def prepare(least: float) -> Study:
        return Inference(**inference.arguments() | {"min_prevalence": least}).study()

    metadata = inference.metadata.to_dataframe()
    return read_study(prepare, inference.estimator.min_prevalence, metadata, group_column)


def write_test(
    output_dir: str,
    inference: Inference,
    study: Study,
    groups: "Groups",
    batches: list[Batch],
    significance: float,
    pool: "Workers",
) -> None:
    """Write the page of the test whose permutations are in `batches`."""
    from q2_micronet.reports.comparison import describe_run
    from q2_micronet.reports.groups import write_groups
    from q2_micronet.resampling.groups.rewiring import find_rewiring

    run = describe_run(study, inference.estimator, inference.covariates, inference.subject_column)
    run |= {"group_column": groups.column, "significance": significance, "edges": inference.estimator.edges}
    write_groups(
        output_dir, study, groups, _networks(inference, study, groups, pool), find_rewiring(batches), run
    )


def _networks(inference: Inference, study: Study, groups: "Groups", pool: "Workers") -> dict[str, Graph]:
    from q2_micronet.resampling.subsets import infer_subset

    return {
        name: inference.network(subset, infer_subset(subset, inference.estimator, pool), pool)
        for name, subset in zip(groups.names, map(study.take, groups.members()), strict=True)
    }
