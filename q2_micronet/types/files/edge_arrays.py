"""A large network as it is stored: its nodes in GraphML, and its edges beside that as NumPy arrays.

GraphML takes some 400 bytes and 0.1 ms to write and read an edge, and a study can have a million.
"""

import json
from itertools import compress
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

from q2_micronet.errors import InputError
from q2_micronet.networks import ARRAYS_VERSION, DIRECTED_VERSION, FORMAT_VERSION
from q2_micronet.types import foreign, graphs
from q2_micronet.types.files import graphml

MOST_EDGES_IN_GRAPHML = 20_000
GRAPH, EDGES = "network.graphml", "edges.npz"


def write(graph: nx.Graph, folder: Path) -> None:
    if graph.number_of_edges() <= MOST_EDGES_IN_GRAPHML:
        return graphml.write(graph, str(folder / GRAPH))
    graphml.write(nx.create_empty_copy(graph), str(folder / GRAPH), ARRAYS_VERSION)
    *ends, records = zip(*graph.edges(data=True), strict=True)
    arrays = {"ends": np.array([pd.Index(list(graph)).get_indexer(list(end)) for end in ends], np.int32)}
    levels: dict[str, list | None] = {}
    for k, (name, column) in enumerate(pd.DataFrame(records, dtype=object).items()):
        arrays[f"given_{k}"] = given = column.notna().to_numpy()
        cells = column.to_numpy()[given]
        kind = graphs.common_type(types := set(map(type, cells)))
        if kind is float:
            arrays[f"values_{k}"], levels[str(name)] = cells.astype(float), None
        else:
            codes, distinct = pd.factorize(cells if types == {kind} else np.frompyfunc(kind, 1, 1)(cells))
            arrays[f"values_{k}"], levels[str(name)] = codes.astype(np.int32), distinct.tolist()
    np.savez(folder / EDGES, allow_pickle=False, columns=json.dumps(levels), **arrays)


def read(folder: Path) -> nx.Graph:
    graph = graphml.read(str(folder / GRAPH), strict=False)
    if (graph.graph.get("format_version") == ARRAYS_VERSION) != (folder / EDGES).exists():
        raise InputError(
            f"{GRAPH} of format version {ARRAYS_VERSION} needs its {EDGES}, and no other has one."
        )
    if not (folder / EDGES).exists():
        return graph
    graph.graph["format_version"] = DIRECTED_VERSION if graph.is_directed() else FORMAT_VERSION
    with foreign.parsing("an edge table"), np.load(str(folder / EDGES)) as arrays:
        sources, targets = np.array(list(graph), object)[arrays["ends"]].tolist()
        records: list[dict] = [{} for _ in sources]
        for k, (name, levels) in enumerate(json.loads(arrays["columns"].item()).items()):
            values = (
                arrays[f"values_{k}"] if levels is None else np.array(levels, object)[arrays[f"values_{k}"]]
            )
            having = compress(records, arrays[f"given_{k}"].tolist())
            for record, value in zip(having, values.tolist(), strict=True):
                record[name] = value
        graph.add_edges_from(zip(sources, targets, records, strict=True))
    return graph
