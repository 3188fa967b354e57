"""Names for several networks that are shown together."""

from collections import Counter

import networkx as nx

from q2_micronet.errors import InputError, name_some


def label_networks(networks: list[nx.Graph], labels: list[str] | None) -> dict[str, nx.Graph]:
    """Pair the networks with the user's labels, or else with their methods, or else with numbers."""
    if not networks:
        raise InputError("Give at least one network.")
    if not labels:
        labels = [str(network.graph.get("method", "")) for network in networks]
        if "" in labels or len(set(labels)) < len(labels):
            labels = [f"Network {number}" for number in range(1, len(networks) + 1)]
    if len(labels) != len(networks):
        raise InputError(
            f"Give one label a network: there are {len(networks)} networks and {len(labels)} labels."
        )
    repeated = [label for label, count in Counter(labels).items() if count > 1]
    if repeated:
        raise InputError(f"Labels must differ, but these are repeated: {name_some(repeated)}.")
    return dict(zip(labels, networks, strict=True))
