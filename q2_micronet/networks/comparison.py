"""What finished networks share, and how they differ. Nothing here allows for chance."""

import itertools
import warnings
from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd
from scipy import stats

from q2_micronet.errors import InputError, name_some
from q2_micronet.networks.node_statistics import annotate
from q2_micronet.networks.paths import shortest_paths
from q2_micronet.networks.summary import SUMMARIES, summarize
from q2_micronet.networks.taxonomy import add_taxonomy, labels
from q2_micronet.networks.topology import selected_edges, shape_of, topology_of

_NODE_FACTS = ("taxon", "table", "original_id", "mean_abundance", "kind")


@dataclass(frozen=True)
class Comparison:
    """Frames with a column a network hold NaN where a network lacks the node or edge."""

    nodes: pd.DataFrame  # by ID: label, taxon, and x and y on one layout
    degree: pd.DataFrame  # by ID, a column a network
    closeness: pd.DataFrame
    shape: pd.DataFrame  # by (source, target), a column a network
    weight: pd.DataFrame
    summary: pd.DataFrame  # a row a network
    pairs: pd.DataFrame  # a row for each two networks
    directed: bool = False


def compare(networks: dict[str, nx.Graph], taxonomy: pd.Series | None) -> Comparison:
    """Line up the labelled networks by feature ID. Each one's statistics are over its own nodes."""
    directed = same_direction(networks)
    nodes = _shared_layout(list(networks.values()), taxonomy)
    edges = {
        label: {(u, v) if directed or u < v else (v, u): edge for u, v, edge in selected_edges(network)}
        for label, network in networks.items()
    }
    union = sorted(set().union(*edges.values()))
    index = pair_index([u for u, _ in union], [v for _, v in union], directed)
    shape, weight, degree, nearness, summary = {}, {}, {}, {}, []
    for label, network in networks.items():
        own = [edges[label].get(pair) for pair in union]
        shape[label] = [None if edge is None else shape_of(edge) for edge in own]
        weight[label] = [(edge or {}).get("weight", np.nan) for edge in own]
        ids, topology = topology_of(network)
        degree[label] = pd.Series(topology.degree(), ids)
        nearness[label] = pd.Series(shortest_paths(topology).closeness, ids)
        facts = {"network": label, "samples": network.graph.get("n_samples"), "taxa": len(ids)}
        summary.append(facts | dict(zip(SUMMARIES, summarize(topology), strict=True)))
        if not any("weight" in edge or "shape" in edge for edge in edges[label].values()):
            summary[-1]["negative_share"] = np.nan

    def overlap(first: str, second: str) -> dict:
        shared = edges[first].keys() & edges[second].keys()
        either = len(edges[first]) + len(edges[second]) - len(shared)
        return {
            "first": first,
            "second": second,
            "shared_taxa": len(degree[first].index.intersection(degree[second].index)),
            "shared_edges": len(shared),
            "other_shape": sum(shape_of(edges[first][p]) != shape_of(edges[second][p]) for p in shared),
            "only_first": len(edges[first]) - len(shared),
            "only_second": len(edges[second]) - len(shared),
            "jaccard": len(shared) / either if either else np.nan,
            **compare_degrees(degree[first], degree[second]),
            **_compare_closeness(nearness[first], nearness[second]),
        }

    return Comparison(
        nodes,
        pd.DataFrame(degree, nodes.index, dtype=float),
        pd.DataFrame(nearness, nodes.index, dtype=float),
        pd.DataFrame(shape, index, dtype=object),
        pd.DataFrame(weight, index, dtype=float),
        pd.DataFrame(summary).astype({"edges": int}),
        pd.DataFrame(itertools.starmap(overlap, itertools.combinations(networks, 2))),
        directed,
    )


def same_direction(networks: dict[str, nx.Graph]) -> bool:
    """Return whether the labelled networks are directed, and refuse a mix."""
    directed = [label for label, network in networks.items() if network.is_directed()]
    if others := directed and [label for label in networks if label not in directed]:
        raise InputError(
            f"A directed network ({name_some(directed)}) cannot be compared with an undirected one "
            f"({name_some(others)}): its edges say which taxon comes first, not which go together."
        )
    return bool(directed)


def pair_index(one: list | np.ndarray, other: list | np.ndarray, directed: bool = False) -> pd.MultiIndex:
    """Return the index of the pairs with these IDs at their ends, in whichever order unless `directed`."""
    ends = np.array([one, other], dtype=object)
    return pd.MultiIndex.from_arrays(
        list(ends if directed else np.sort(ends, axis=0)), names=["source", "target"]
    )


def compare_degrees(first: np.ndarray, second: np.ndarray) -> dict[str, float]:
    """Return the Kolmogorov–Smirnov distance, and the p-value that independent nodes would give it."""
    if not len(first) or not len(second):
        return {"degree_ks": np.nan, "degree_ks_p": np.nan}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*Exact calculation unsuccessful")
        result = stats.ks_2samp(first, second)
    return {"degree_ks": result.statistic, "degree_ks_p": result.pvalue}


def _compare_closeness(first: pd.Series, second: pd.Series) -> dict[str, float]:
    if first.empty or second.empty:
        return {"closeness_u": np.nan, "closeness_u_p": np.nan}
    result = stats.mannwhitneyu(first.round(12), second.round(12))  # rounding must not break ties
    return {"closeness_u": result.statistic, "closeness_u_p": result.pvalue}


def _shared_layout(networks: list[nx.Graph], taxonomy: pd.Series | None) -> pd.DataFrame:
    union = nx.Graph()
    for network in reversed(networks):  # so that the first network's facts stand
        union.graph.update(network.graph)
        for node, facts in network.nodes(data=True):
            union.add_node(node, **{name: facts[name] for name in _NODE_FACTS if name in facts})
        # Any edge draws its taxa together: this layout is for seeing edges, whatever their sign.
        union.add_edges_from((u, v) for u, v, _ in selected_edges(network))
    add_taxonomy(union, taxonomy)
    annotate(union)
    nx.set_node_attributes(union, labels(union), "label")
    ids = pd.Index(sorted(union), name="id", dtype=object)
    return pd.DataFrame([union.nodes[node] for node in ids], ids, ["label", "taxon", "x", "y"])
