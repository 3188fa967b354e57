"""What a study's two networks say of it, and which metadata its hidden structure goes with."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd
from scipy.special import fdtrc

from q2_micronet.core.study.columns import interpret
from q2_micronet.errors import InputError, name_some
from q2_micronet.networks.taxonomy import labels
from q2_micronet.networks.topology import selected_edges, shape_of
from q2_micronet.traits.samples import found_by_inference

_LEAST_SHARE = 0.25
_CHANCE = 0.01  # that any of the columns is named for a factor that none goes with
_LEAST_FREEDOM = 8
_MOST_NAMES = 4


@dataclass(frozen=True)
class Overview:
    facts: dict  # what the direct network records of the run
    kinds: Counter  # of the nodes
    shapes: Counter  # of the direct edges
    links: Counter  # of the associated pairs
    sparse: bool  # if so, the modules are the associated network's
    modules: pd.DataFrame
    hidden: pd.DataFrame  # by sample: the factors, and `sample_group`
    # For each column of `hidden`, the metadata's columns and their shares of variance; None without metadata.
    matches: dict[str, dict[str, float]] | None
    unlisted: list[str]  # the samples that the metadata lacks
    # For each factor whose closest column is categorical, the `size` and `mean` score of each of its levels.
    levels: dict[str, pd.DataFrame]
    between_tables: dict[str, int]  # the "direct" and "associated" edges; empty if there is one table


def is_sparse(direct: nx.Graph) -> bool:
    """Say whether the edges are under one for four nodes, and the associated pairs are more."""
    return len(selected_edges(direct)) < min(len(direct) / 4, direct.graph["associated_pairs"])


def survey(direct: nx.Graph, associated: nx.Graph, metadata: pd.DataFrame | None) -> Overview:
    for name, graph in (("direct", direct), ("associated", associated)):
        if graph.graph.get("edge_type") != name:
            raise InputError(f"`{name}_network` must come from `infer` with `edges` set to {name!r}.")
    if set(direct) != set(associated) or direct.graph["samples"] != associated.graph["samples"]:
        raise InputError("The two networks differ in their samples or features. Give those of one study.")
    hidden, sparse, matches, unlisted = found_by_inference(direct), is_sparse(direct), None, []
    if metadata is not None:
        unlisted = list(hidden.index.difference(metadata.index))
        if len(unlisted) == len(hidden):
            raise InputError(
                f"The metadata has none of the table's samples. It lists {name_some(metadata.index)}, but "
                f"they are {name_some(unlisted)}."
            )
        matches = match_columns(hidden, metadata)
    return Overview(
        direct.graph,
        Counter(kind for _, kind in direct.nodes(data="kind", default="taxon")),
        Counter(shape_of(edge) for *_, edge in selected_edges(direct)),
        Counter(edge.get("link") for *_, edge in selected_edges(associated)),
        sparse,
        _modules(associated if sparse else direct),
        hidden,
        matches,
        unlisted,
        _levels(hidden, metadata, matches or {}),
        _between_tables(direct, associated),
    )


def _levels(hidden: pd.DataFrame, metadata: pd.DataFrame, matches: dict) -> dict[str, pd.DataFrame]:
    levels = {}
    for factor, found in matches.items():
        if found and factor != "sample_group":
            column = metadata[next(iter(found))].reindex(hidden.index)
            with suppress(InputError):
                column = interpret(column)
            if not pd.api.types.is_numeric_dtype(column):
                levels[factor] = hidden[factor].groupby(column).agg(["size", "mean"])
    return levels


def _between_tables(*graphs: nx.Graph) -> dict[str, int]:
    tables = {node: (facts.get("table"), facts.get("kind")) for node, facts in graphs[0].nodes(data=True)}
    if len(set(tables.values())) < 2:
        return {}
    return {
        graph.graph["edge_type"]: sum(tables[u] != tables[v] for u, v, _ in selected_edges(graph))
        for graph in graphs
    }


def match_columns(hidden: pd.DataFrame, metadata: pd.DataFrame) -> dict[str, dict[str, float]]:
    """Return the columns that go with each factor, the closest first, and those that the groups share.

    Of the latter the finest comes first: a subject before its age or its sex.
    """
    shares: dict[str, dict[str, float]] = {name: {} for name in hidden}
    metadata = metadata.reindex(hidden.index)
    for name in metadata.nunique().sort_values(ascending=False, kind="stable").index if shares else []:
        column = metadata[name]
        with suppress(InputError):  # a column that nobody named may be in any state
            column = interpret(column)
        column = column.dropna()
        for key, values in hidden.loc[column.index].items():
            grouped = key == "sample_group"
            share, p_value = _explained(*((column.astype(str), values) if grouped else (values, column)))
            if share >= (0.5 if grouped else _LEAST_SHARE) and p_value < _CHANCE / metadata.shape[1]:
                shares[key][name] = round(share, 2)
    return {
        key: dict(
            (list(found.items()) if key == "sample_group" else Counter(found).most_common())[:_MOST_NAMES]
        )
        for key, found in shares.items()
    }


def _explained(outcome: pd.Series, by: pd.Series) -> tuple[float, float]:
    """Return the adjusted share of the variance of `outcome` that `by` explains, and the F test's p-value.

    Two numbers are compared by rank, and a category is explained in its indicators (Goodman and Kruskal).
    """
    n, is_number = len(by), pd.api.types.is_numeric_dtype
    terms = 1 if is_number(by) else by.nunique() - 1
    if (freedom := n - 1 - terms) < _LEAST_FREEDOM or min(by.nunique(), outcome.nunique()) < 2:
        return 0.0, 1.0
    if is_number(by):
        share = outcome.rank().corr(by.rank()) ** 2
    elif is_number(outcome):
        share = outcome.groupby(by).transform("mean").var() / outcome.var()
    else:
        cells, chance = outcome.groupby([by, outcome]).size(), (outcome.value_counts() ** 2).sum() / n
        share = (((cells**2).groupby(level=0).sum() / by.value_counts()).sum() - chance) / (n - chance)
    rest = max(1 - share, 1e-12) / freedom
    return float(1 - rest * (n - 1)), fdtrc(terms, freedom, share / terms / rest)


def _modules(graph: nx.Graph) -> pd.DataFrame:
    """Return the modules of two nodes or more, the largest first."""
    nodes = pd.DataFrame.from_dict(dict(graph.nodes(data=True)), orient="index")
    nodes = nodes.assign(label=pd.Series(labels(graph))).sort_values("degree", ascending=False, kind="stable")
    rows = [
        (
            f"module_{module}",
            len(some),
            np.mean(some["module_confidence"]),
            ", ".join(some["label"][:_MOST_NAMES]),
        )
        for module, some in nodes.groupby(nodes["module"].astype(int))
        if len(some) > 1
    ]
    return pd.DataFrame(rows, columns=["module", "nodes", "confidence", "best_connected"]).round(3)
