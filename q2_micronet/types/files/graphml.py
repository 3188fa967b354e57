"""GraphML, in which a `Network` is stored."""

import networkx as nx
from networkx.readwrite.graphml import GraphMLReader

from q2_micronet.errors import InputError
from q2_micronet.types import foreign, graphs
from q2_micronet.types.files import markup


def write(graph: nx.Graph, path: str, version: int | None = None) -> None:
    graph = graphs.storable(graph)
    if version:
        graph.graph["format_version"] = version
    try:
        nx.write_graphml_lxml(graph, str(path))
    except ValueError as error:
        raise InputError(f"An ID or another text holds a character that XML cannot store: {error}") from error


def check_start(path: str) -> None:
    markup.check_root(path, "GraphML")


def read(path: str, strict: bool = True) -> nx.Graph:
    with foreign.parsing("GraphML"):
        parsed = _parse(path)
    return foreign.from_graph(parsed, strict)


def _parse(path: str) -> nx.MultiGraph:
    reader = GraphMLReader(force_multigraph=True)
    reader.NS_GRAPHML, root, graph = markup.parse(path, "GraphML")
    for key in root.iterfind("{*}key"):  # both are optional, but not to networkx
        key.attrib = {"attr.name": "", "attr.type": "string"} | key.attrib
    return reader.make_graph(graph, *reader.find_graphml_keys(root))
