"""GEXF for Gephi, whose layouts and statistics need positive weights."""

import networkx as nx
from networkx.readwrite.gexf import GEXFReader

from q2_micronet.networks.taxonomy import labels
from q2_micronet.types import foreign, graphs
from q2_micronet.types.files import markup

# networkx would write an attribute of one of these names as a part of the format.
_RESERVED = {"id", "pid", "type", "start", "end", "parents", "spells", "slices", "viz", "key"}


def write(graph: nx.Graph, path: str) -> None:
    """Write the selected edges, each with the size of its weight and a `sign` of 1 or -1."""
    drawn = graphs.with_statistics(graphs.selected_part(graph))
    drawn = graphs.storable(drawn, lambda name: f"imported_{name}" if name in _RESERVED else name)
    drawn.graph.clear()
    nx.set_node_attributes(drawn, labels(drawn), "label")
    for node in drawn.nodes.values():
        if node.keys() >= {"x", "y"}:  # Gephi's y axis points up, and ours down
            node["viz"] = {"position": {"x": node["x"], "y": -node["y"], "z": 0}}
    for _, _, edge in drawn.edges(data=True):
        if "weight" in edge:
            edge.update(sign=1 if edge["weight"] > 0 else -1, weight=abs(edge["weight"]))
    nx.write_gexf(drawn, str(path))


def check_start(path: str) -> None:
    markup.check_root(path, "GEXF")


def read(path: str) -> nx.Graph:
    with foreign.parsing("GEXF"):
        reader = GEXFReader()
        reader.NS_GEXF, _, graph = markup.parse(path, "GEXF")  # networkx knows only some versions' names
        # Gephi may give every edge a direction that is not the graph's default.
        if (
            len(kinds := {edge.get("type") for edge in graph.iterfind(".//{*}edge")}) == 1
            and None not in kinds
        ):
            graph.set("defaultedgetype", str(kinds.pop()))
        reader.simple_graph = False
        parsed = reader.make_graph(graph)
    parsed.graph.pop("mode")
    return foreign.from_graph(parsed)
