"""GraphML for Cytoscape, which draws every edge of a file and labels nodes by their `name`."""

import networkx as nx

from q2_micronet.networks.taxonomy import labels
from q2_micronet.types import graphs
from q2_micronet.types.files import graphml

check_start = graphml.check_start


def write(graph: nx.Graph, path: str) -> None:
    """Write every node and the selected edges."""
    drawn = graphs.with_statistics(graphs.selected_part(graph))
    nx.set_node_attributes(drawn, labels(drawn), "name")
    graphml.write(drawn, path)
