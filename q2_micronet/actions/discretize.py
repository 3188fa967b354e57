"""The `discretize` action."""

import biom


def discretize(table: biom.Table, min_prevalence: float = 0.1) -> biom.Table:
    """Return the paper's binary matrix D, with all of the table's features and samples."""
    from q2_micronet.core.published.discretize import discretize_all
    from q2_micronet.core.runtime import workers
    from q2_micronet.core.study import prepare_table

    prepared = prepare_table(table, min_prevalence)
    prepared.require_counts("discretize")
    with workers(1):
        return discretize_all(table, prepared)
