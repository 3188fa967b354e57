"""GraphML, in which a `Network` is stored."""

import re
from itertools import chain

import networkx as nx
from networkx.readwrite.graphml import GraphMLReader

from q2_micronet.errors import InputError, name_some
from q2_micronet.types import foreign, graphs
from q2_micronet.types.files import markup

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write(graph: nx.Graph, path: str, version: int | None = None) -> None:
    graph = graphs.storable(graph)
    if version:
        graph.graph["format_version"] = version
    # lxml would refuse these too, but the writer that it leaves half open can crash Python when it is freed.
    cells = (cell for record in chain(*graphs.scopes(graph)) for item in record.items() for cell in item)
    texts = {cell for cell in chain(graph, cells) if isinstance(cell, str)}
    if unfit := sorted(filter(_NOT_IN_XML.search, texts)):
        raise InputError(
            f"An ID or another text holds a character that XML cannot store: {name_some(unfit)}."
        )
    nx.write_graphml_lxml(graph, str(path))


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
