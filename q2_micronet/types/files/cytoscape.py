"""GraphML for Cytoscape, which draws every edge of a file and labels nodes by their `name`."""

import networkx as nx

from q2_micronet.networks.taxonomy import labels
from q2_micronet.types import graphs
from q2_micronet.types.files import graphml

check_start, read = graphml.check_start, graphml.read


def write(graph: nx.Graph, path: str) -> None:
    """Write every node and the selected edges."""
    drawn = graphs.with_statistics(graphs.selected_part(graph))
    nx.set_node_attributes(drawn, labels(drawn), "name")
    if drawn.is_directed():  # Cytoscape's edge table would not tell
        nx.set_edge_attributes(drawn, True, "directed")
    graphml.write(drawn, path)
