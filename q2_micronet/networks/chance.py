"""A network set against chance: against random removals of its nodes, and against rewired copies."""

from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd

from q2_micronet.networks import structure
from q2_micronet.networks.modules import find_modules, modularity
from q2_micronet.networks.topology import Topology, topology_of

MOST_EDGES_RANDOMIZED = 200_000
_REMOVAL_ORDERS = 30


@dataclass(frozen=True)
class Chance:
    robustness: (
        pd.DataFrame
    )  # a row for each share removed; `random`, its `low` and `high`, and by centrality
    tests: pd.DataFrame  # a row a statistic: `observed`, the `random` values, their `mean` and `sd`, and `p`


def against_chance(graph: nx.Graph, rng: np.random.Generator) -> Chance | None:
    """Test a graph that has its node statistics, ignoring direction, unless it is empty or huge."""
    ids, topology = topology_of(graph)
    if not 0 < len(topology.source) <= MOST_EDGES_RANDOMIZED:
        return None
    nodes = pd.DataFrame([graph.nodes[node] for node in ids], columns=["degree", "betweenness"])
    topology = topology.undirected()
    return Chance(_robustness(topology, nodes, rng), _rewiring_tests(topology, rng))


def _robustness(topology: Topology, nodes: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    connected = nodes[nodes["degree"] > 0].sample(frac=1, random_state=rng)  # so that ties fall at random
    curves = [
        structure.robustness(topology, rng.permutation(connected.index)) for _ in range(_REMOVAL_ORDERS)
    ]
    low, high = np.quantile(curves, [0.05, 0.95], axis=0)
    targeted = {
        name: structure.robustness(
            topology, np.array(values.sort_values(ascending=False, kind="stable").index)
        )
        for name, values in connected.items()
    }
    random = {"random": np.mean(curves, axis=0), "low": low, "high": high}
    return pd.DataFrame({"removed": structure.REMOVED_SHARES, **random, **targeted})


def _rewiring_tests(topology: Topology, rng: np.random.Generator) -> pd.DataFrame:
    # Modules are found as in the copies: stored ones may come from another search.
    observed = {
        "clustering": structure.clustering(topology),
        "modularity": modularity(topology, find_modules(topology)),
    }
    edges = len(topology.source)
    count = 199 if edges <= 3_000 else 49 if edges <= 30_000 else 19
    copies = pd.DataFrame(structure.random_statistics(topology, count, rng))
    return pd.DataFrame(
        {
            "name": name,
            "observed": value,
            "random": copies[name].to_numpy(),
            "mean": copies[name].mean(),
            "sd": round(copies[name].std(), 9),
            "p": (np.count_nonzero(copies[name] >= value - 1e-9) + 1) / (count + 1),
        }
        for name, value in observed.items()
    )
