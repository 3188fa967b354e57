"""The `visualize` action."""

import biom
import numpy as np
import pandas as pd
import rachis
from networkx import Graph

from q2_micronet.networks import in_bulk


@in_bulk()
def visualize(
    output_dir: str,
    network: Graph,
    taxonomy: pd.Series = None,
    metadata: rachis.Metadata = None,
    table: biom.Table = None,
    measurements: rachis.Metadata = None,
) -> None:
    """Write the network's page, `index.html`, into `output_dir`."""
    from q2_micronet.core.runtime import workers
    from q2_micronet.networks.chance import against_chance
    from q2_micronet.networks.filtering import with_edges
    from q2_micronet.networks.preservation import module_preservation
    from q2_micronet.networks.summary import describe_network
    from q2_micronet.networks.taxonomy import add_taxonomy
    from q2_micronet.networks.topology import selected_edges
    from q2_micronet.reports.network import Findings, metadata_by_node, write_network_page
    from q2_micronet.traits.observations import observe
    from q2_micronet.types.graphs import by_feature

    network = by_feature(network)
    graph = with_edges(network, selected_edges(network))
    add_taxonomy(graph, taxonomy)
    columns = pd.DataFrame() if metadata is None else metadata_by_node(graph, metadata.to_dataframe())
    measured = None if measurements is None else measurements.to_dataframe()
    with workers(1):
        _complete_statistics(graph)
        observed = None if table is None and measured is None else observe(graph, table, measured)
        chance = against_chance(graph, np.random.default_rng(0))
        findings = Findings(graph, describe_network(graph), chance, observed, module_preservation(graph))
    write_network_page(output_dir, network, findings, columns)


def _complete_statistics(graph: Graph) -> None:
    """Stored statistics are kept where they fit the edges, since users filter their tables by module."""
    from q2_micronet.networks.node_statistics import STATISTICS, annotate

    nodes = graph.nodes(data=True)
    if not all(node.keys() >= {*STATISTICS} and node["degree"] == graph.degree[key] for key, node in nodes):
        annotate(graph)
    elif not all("eigenvector" in node for _, node in nodes):  # an earlier release did not store it
        fresh = graph.copy()
        annotate(fresh)
        for key, node in nodes:
            node["eigenvector"] = fresh.nodes[key]["eigenvector"]
