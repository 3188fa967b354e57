"""A large network as it is stored: its nodes in GraphML, and its edges beside that as NumPy arrays.

GraphML takes some 400 bytes and 0.1 ms to write and read an edge, and a study can have a million.
"""

import json
from itertools import chain, compress
from pathlib import Path

import networkx as nx
import numpy as np

from q2_micronet.errors import InputError
from q2_micronet.networks import ARRAYS_VERSION, DIRECTED_VERSION, FORMAT_VERSION
from q2_micronet.types import foreign, graphs
from q2_micronet.types.files import graphml

MOST_EDGES_IN_GRAPHML = 20_000
GRAPH, EDGES = "network.graphml", "edges.npz"


def write(graph: nx.Graph, folder: Path) -> None:
    edges = list(graph.edges(data=True))
    if len(edges) <= MOST_EDGES_IN_GRAPHML:
        return graphml.write(graph, str(folder / GRAPH))
    graphml.write(nx.create_empty_copy(graph), str(folder / GRAPH), ARRAYS_VERSION)
    place, records = {node: k for k, node in enumerate(graph)}, [edge[2] for edge in edges]
    arrays = {"ends": np.array([[place[edge[end]] for edge in edges] for end in (0, 1)], np.int32)}
    levels: dict[str, list | None] = {}
    for k, name in enumerate(dict.fromkeys(chain.from_iterable(records))):
        cells = [record.get(name) for record in records]
        given = [cell is not None and cell != "" for cell in cells]
        cells = list(compress(cells, given))
        kind, codes = graphs.common_type(set(map(type, cells))), dict[object, int]()
        if kind is not float:
            cells = [codes.setdefault(kind(cell), len(codes)) for cell in cells]
        levels[str(name)] = None if kind is float else list(codes)
        arrays[f"given_{k}"] = np.array(given)
        arrays[f"values_{k}"] = np.array(cells, float if kind is float else np.int32)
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
