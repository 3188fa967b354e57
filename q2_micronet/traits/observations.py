"""The values of a network's nodes in the samples that it was inferred from."""

import json
from dataclasses import dataclass

import biom
import networkx as nx
import numpy as np
import pandas as pd

from q2_micronet.core.runtime import SERIAL
from q2_micronet.core.study.columns import interpret, need_reading
from q2_micronet.errors import InputError, name_some
from q2_micronet.traits.members import Members, find_members


@dataclass(frozen=True)
class Observations:
    """Both frames have a row a sample and a column a node, and NaN where a value was not given."""

    shares: pd.DataFrame  # of the taxa, in each sample's total; "present" or "absent" if that is all there is
    measured: pd.DataFrame  # numbers or categories


def observe(graph: nx.Graph, table: biom.Table | None, measurements: pd.DataFrame | None) -> Observations:
    """Look the nodes up in a feature table and among the columns of sample metadata."""
    if graph.is_directed():
        raise InputError(
            "A lagged edge joins two time points, so a plot of two taxa in the same samples would not show "
            "it. Leave out `table` and `measurements` for a directed network."
        )
    frames = {}
    if table is not None:
        frames["table"] = _shares(find_members(table, graph, 1, SERIAL))
    if measurements is not None:
        frames["measurements"] = _measured(graph, measurements)
    samples = json.loads(graph.graph.get("samples", "[]")) or next(iter(frames.values())).index.tolist()
    for name, frame in frames.items():
        if frame.columns.empty or frame.index.intersection(samples).empty:
            what, ids = ("nodes", graph) if frame.columns.empty else ("samples", samples)
            raise InputError(
                f"`{name}` has none of the network's {what}, which are {name_some(ids)}. "
                "Give what the network was inferred from."
            )
    held = set().union(*(frame.index for frame in frames.values()))
    rows = [sample for sample in samples if sample in held]
    return Observations(
        *(frames.get(name, pd.DataFrame()).reindex(rows) for name in ("table", "measurements"))
    )


def _shares(members: Members) -> pd.DataFrame:
    table, rows, totals = members.table, members.rows, members.table.sum("sample")
    values = table.matrix_data.tocsr()[list(rows.values())].toarray() / np.where(totals > 0, totals, np.nan)
    values = np.where(values > 0, "present", "absent") if members.presence else values
    return pd.DataFrame(values.T, table.ids().astype(str), list(rows))


def _measured(graph: nx.Graph, measurements: pd.DataFrame) -> pd.DataFrame:
    """A node `column=level` gets all the levels of its column. The sheet may be turned."""
    if measurements.index.isin(list(graph)).sum() > measurements.columns.isin(list(graph)).sum():
        measurements = measurements.T.infer_objects()
    columns, unread = {}, need_reading(measurements)
    for node in graph:
        names = [name for name in (node, str(node).partition("=")[0]) if name in measurements]
        if names:
            column = measurements[names[0]]
            columns[node] = interpret(column, measured=True) if column.name in unread else column
    return pd.DataFrame(columns, measurements.index)
