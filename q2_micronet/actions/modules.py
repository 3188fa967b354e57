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
    metadata: rachis.Metadata | None = None,
    variables: list[str] | None = None,
    covariates: list[str] | None = None,
    subject_column: str | None = None,
    min_module_size: int = 2,
    max_fdr: float = 0.05,
    threads: int = 1,
    measurements: rachis.Metadata | None = None,
    cluster_column: str | None = None,
    feature_metadata: rachis.Metadata | None = None,
    load_column: str | None = None,
    spike_ins: list[str] | None = None,
    concentrations: bool = False,
) -> None:
    """Write a page, `index.html`, the taxa's effects, `taxa.tsv`, and the modules', `effects.tsv`."""
    from q2_micronet.core.runtime import workers
    from q2_micronet.core.study.loads import read_loads
    from q2_micronet.reports.relate import write_relations
    from q2_micronet.traits.members import find_members
    from q2_micronet.traits.relate import Question, relate_taxa
    from q2_micronet.traits.relations import with_names
    from q2_micronet.types.graphs import by_feature

    if not 0 < max_fdr <= 1:
        raise InputError(f"max_fdr must be above 0 and at most 1, not {max_fdr:g}.")
    frame, sheet = (None if given is None else given.to_dataframe() for given in (metadata, measurements))
    table, loads = read_loads(table, frame, load_column, spike_ins, concentrations)
    asked = Question(
        frame,
        sheet,
        list(variables or []),
        list(covariates or []),
        subject_column,
        cluster_column,
        max_fdr,
        loads,
    )
    with workers(threads) as pool:
        relations = relate_taxa(find_members(table, by_feature(network), min_module_size, pool), asked, pool)
    if feature_metadata is not None:
        relations = with_names(relations, feature_metadata.to_dataframe())
    write_relations(output_dir, relations, asked.covariates, max_fdr)
