"""Transformers between the formats and views of `Network`. Each goes by way of a graph."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any

import networkx as nx
import pandas as pd
import rachis
from rachis.plugin import Plugin, model

from q2_micronet.errors import InputError
from q2_micronet.networks import in_bulk
from q2_micronet.types import graphs, tables
from q2_micronet.types.formats import (
    EXPORTED,
    IMPORTED,
    NetworkDirectoryFormat,
    as_validation_error,
    codec,
    read,
)


@dataclass(frozen=True)
class GraphView:
    """The view in which our own actions take and give a graph. `registration.adapter` says why."""

    graph: nx.Graph


_GRAPHS = (nx.Graph, nx.DiGraph, GraphView)


def register(plugin: Plugin, formats: dict[str, Any], sibling: Plugin | None) -> None:
    """Register the transformers between `formats`, which are keyed by name, that `sibling` leaves to us."""
    folders = [formats["NetworkDirectoryFormat"], formats["GraphModelingLanguageDirectoryFormat"]]
    stored = [folder.file.format for folder in folders]
    taken = set(sibling.transformers) if sibling else set()
    if sibling:  # what its own actions write is stored as it is
        taken |= {(folder.file.format, folder) for folder in folders if folder.__name__ in sibling.formats}
    views = [*(formats[name] for name in EXPORTED), *_GRAPHS, pd.DataFrame, rachis.Metadata]
    pairs = [*product(stored, views), *product(_GRAPHS, stored)]
    if (own := NetworkDirectoryFormat) in folders:  # QIIME 2 would hand over its GraphML alone
        pairs += [*product([own], [*views, folders[1]]), *product(_GRAPHS, [own])]
    for source, target in pairs:
        if source is not target and (source, target) not in taken:
            plugin.register_transformer(_transformer(source, target, importing=False))
    for source, target in product((formats[name] for name in IMPORTED), folders):
        if (source, target) not in taken:
            plugin.register_transformer(_transformer(source, target, importing=True))


def _transformer(source: type, target: type, importing: bool) -> Callable:
    def transform(view: Any) -> Any:
        with as_validation_error(), in_bulk():
            if source is GraphView:  # our actions make sound edges, but the nodes' IDs are the user's
                graphs.checked(nx.create_empty_copy(view.graph))
                return _from_graph(view.graph, target)
            if source in _GRAPHS:
                return _from_graph(graphs.checked(view), target)
            graph = read(view, importing)
            return _from_graph(graphs.with_statistics(graph) if importing else graph, target)

    transform.__annotations__ = {"view": source, "return": target}
    return transform


def _from_graph(graph: nx.Graph, target: Any) -> Any:
    if target is pd.DataFrame:
        return tables.edge_frame(graph)
    if target is rachis.Metadata:
        return tables.node_metadata(graph)
    if target is nx.DiGraph and not graph.is_directed():
        raise InputError("The network is not directed. View it as a networkx.Graph.")
    if target in _GRAPHS:
        return GraphView(graph) if target is GraphView else graph
    if target is NetworkDirectoryFormat:
        result = target()
        codec(target).write(graph, result.path)
        return result
    if hasattr(target, "file"):
        result = target()
        result.file.write_data(_from_graph(graph, target.file.format), target.file.format)
        return result
    # A file that QIIME 2 names has no extension, and Galaxy collects no export without one.
    folder = model.DirectoryFormat()
    path = folder.path / f"network.{EXPORTED[target.__name__]}"
    codec(target).write(graph, str(path))
    result = target(path, mode="r")
    result.path.folder = folder  # which is deleted once nothing refers to it
    return result
