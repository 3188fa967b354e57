"""The actions that take a network back to its samples."""

import biom
import pandas as pd
import rachis
from networkx import Graph

from q2_micronet.errors import InputError


def summarize_modules(table: biom.Table, network: Graph, min_module_size: int = 2) -> biom.Table:
    """Return the table with a row for each module, `module_1` and so on, and `unassigned` for the rest."""
    from q2_micronet.core.runtime import workers
    from q2_micronet.traits.members import find_members, module_table
    from q2_micronet.types.graphs import by_feature

    with workers(1) as pool:
        return module_table(find_members(table, by_feature(network), min_module_size, pool))


def describe_samples(
    table: biom.Table, network: Graph, min_module_size: int = 2, threads: int = 1
) -> pd.DataFrame:
    """Return each sample's subnetwork, cohesion and module scores, and what `infer` found of it."""
    from q2_micronet.core.runtime import workers
    from q2_micronet.traits.members import find_members
    from q2_micronet.traits.samples import sample_properties
    from q2_micronet.types.graphs import by_feature

    with workers(threads) as pool:
        return sample_properties(find_members(table, by_feature(network), min_module_size, pool), pool)


def relate(
    output_dir: str,
    table: biom.Table,
    network: Graph,
    metadata: rachis.Metadata,
    variables: list[str],
    covariates: list[str] | None = None,
    subject_column: str | None = None,
    min_module_size: int = 2,
    max_fdr: float = 0.05,
    threads: int = 1,
) -> None:
    """Write the page of the modules' effects, `index.html`, and `effects.tsv` into `output_dir`."""
    from q2_micronet.core.runtime import workers
    from q2_micronet.reports.relate import write_relations
    from q2_micronet.traits.members import find_members
    from q2_micronet.traits.relate import relate_modules
    from q2_micronet.types.graphs import by_feature

    if not 0 < max_fdr <= 1:
        raise InputError(f"max_fdr must be above 0 and at most 1, not {max_fdr:g}.")
    adjusted = list(covariates or [])
    with workers(threads) as pool:
        members = find_members(table, by_feature(network), min_module_size, pool)
        relations = relate_modules(
            members, metadata.to_dataframe(), list(variables), adjusted, subject_column, pool
        )
    write_relations(output_dir, relations, adjusted, max_fdr)
