"""`compare_groups` with its two steps, and `infer_groups`."""

from typing import TYPE_CHECKING

import rachis
from networkx import Graph

from q2_micronet.actions.batches import fingerprint, in_order, marked, share
from q2_micronet.actions.infer import takes_inference
from q2_micronet.actions.inference import Inference
from q2_micronet.core.study import Study
from q2_micronet.errors import InputError

if TYPE_CHECKING:
    from q2_micronet.networks.comparison import Comparison
    from q2_micronet.resampling.groups.labels import Groups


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
    if not 0 < significance < 1:
        raise InputError(f"significance must be above 0 and below 1, not {significance:g}.")
    arguments = inference.arguments() | {"group_column": group_column}
    batch = permute_groups(permutations=permutations, batch_size=permutations, **arguments)
    summarize_groups(output_dir, batches=[batch], significance=significance, **arguments)


@takes_inference()
def permute_groups(
    inference: Inference,
    metadata: rachis.Metadata,
    group_column: str,
    permutations: int = 999,
    batch: int = 1,
    batch_size: int = 1_000,
) -> dict:
    """Return the evidence of one batch of the permutations."""
    from q2_micronet.core.runtime import workers
    from q2_micronet.resampling.groups import permute

    own = share("permutations", permutations, batch, batch_size)
    study, groups = _read(inference, group_column)
    with workers(inference.estimator.threads) as pool:
        found = permute(study, groups, inference.estimator, permutations, slice(own.start, own.stop), pool)
    return marked(found, fingerprint(inference, study, groups.codes, groups.trend), own, permutations)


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
    from q2_micronet.reports.comparison import describe_run
    from q2_micronet.reports.groups import write_groups
    from q2_micronet.resampling.groups.rewiring import find_rewiring

    study, groups = _read(inference, group_column)
    test = find_rewiring(in_order(batches, fingerprint(inference, study, groups.codes, groups.trend)))
    networks, comparison = _networks(inference, study, groups)
    run = describe_run(study, vars(inference), networks)
    run |= {"group_column": group_column, "significance": significance}
    write_groups(output_dir, study.feature_ids(), groups, networks, comparison, test, run)


@takes_inference()
def infer_groups(inference: Inference, metadata: rachis.Metadata, group_column: str) -> dict[str, Graph]:
    """Return each group's network by its name, all on the same features and layout."""
    networks, comparison = _networks(inference, *_read(inference, group_column))
    for name, network in networks.items():
        network.graph.update(group_column=group_column, group=name)
        network.add_nodes_from(comparison.nodes[["x", "y"]].to_dict("index").items())
    return networks


def _read(inference: Inference, group_column: str) -> tuple[Study, "Groups"]:
    from q2_micronet.resampling.groups.labels import read_study

    def prepare(least: float) -> Study:
        return Inference(**vars(inference) | {"min_prevalence": least}).study()

    return read_study(prepare, inference.min_prevalence, inference.metadata.to_dataframe(), group_column)


def _networks(inference: Inference, study: Study, groups: "Groups") -> tuple[dict[str, Graph], "Comparison"]:
    from q2_micronet.core.runtime import workers
    from q2_micronet.networks.comparison import compare
    from q2_micronet.resampling.subsets import infer_subset

    with workers(inference.estimator.threads) as pool:
        networks = {
            name: inference.network(subset, infer_subset(subset, inference.estimator, pool), pool)
            for name, subset in zip(groups.names, map(study.take, groups.members()), strict=True)
        }
        return networks, compare(networks, None)
