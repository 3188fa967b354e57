"""The page of one network."""

import json

import networkx as nx
import numpy as np
import pandas as pd

from q2_micronet.core.edges import DEFAULT_FDR
from q2_micronet.core.runtime import workers
from q2_micronet.errors import InputError, name_some
from q2_micronet.networks import sensitivity, structure
from q2_micronet.networks.filtering import own_cut, runners_up, with_edges
from q2_micronet.networks.modules import modularity
from q2_micronet.networks.node_statistics import CONNECTOR_PI, HUB_ZI, STATISTICS, annotate
from q2_micronet.networks.taxonomy import RANKS, add_taxonomy, feature_keys, labels
from q2_micronet.networks.topology import Topology, selected_edges, shape_of, topology_of
from q2_micronet.reports.page import write_page

MOST_EDGES_SHOWN = 20_000
MOST_EDGES_RANDOMIZED = 200_000

_NODE_COLUMNS = ("table", "prevalence", "mean_abundance", *STATISTICS, "taxon", *RANKS)
_EDGE_NUMBERS = ("weight", "q_value", "probability", "mutual_information", "score")
_MODERATE_CORRELATION = 0.3
_REMOVAL_ORDERS = 30


def write_network_page(
    output_dir: str, network: nx.Graph, taxonomy: pd.Series | None, metadata: pd.DataFrame | None
) -> None:
    """Write the page, with its node and edge tables. `network` is left as it is."""
    selected = selected_edges(network)
    graph = with_edges(network, selected)
    add_taxonomy(graph, taxonomy)
    ids, topology = topology_of(graph)
    columns = _metadata_columns(graph, ids, metadata)
    with workers(1):
        if not _has_current_statistics(graph):
            annotate(graph)
        nodes = _node_table(graph, ids)
        whole = _structure(topology, nodes) if selected else None

    edges = _edge_table(selected, nodes)
    others = _edge_table(runners_up(network), nodes)
    shown = pd.concat([edges, others] if len(others) else [edges]).head(MOST_EDGES_SHOWN)
    position = pd.Index(ids)
    shown = shown.assign(**{end: position.get_indexer(shown[end]) for end in ("source", "target")})
    data = {
        "nodes": nodes,
        "edges": shown.drop(columns=["source_label", "target_label"]),
        "shapes": edges["shape"].value_counts().to_dict(),
        "edgeCount": len(edges),
        "pairCount": len(edges) + len(others),
        "cut": own_cut(network),
        "ranks": [rank for rank in RANKS if rank in nodes],
        "metadata": [{"name": name, "values": values} for name, values in columns.items()],
        "roles": {"zi": HUB_ZI, "pi": CONNECTOR_PI},
        "structure": whole,
        "run": _run(network),
    }
    downloads = {"nodes.tsv": nodes.join(columns, rsuffix=" (metadata)"), "edges.tsv": edges}
    write_page(output_dir, "network", "Microbial network", data, downloads)


def _has_current_statistics(graph: nx.Graph) -> bool:
    """Stored modules are kept where they can be, since users filter their tables by them."""
    return all(
        all(name in node for name in STATISTICS) and node["degree"] == graph.degree[key]
        for key, node in graph.nodes(data=True)
    )


def _metadata_columns(graph: nx.Graph, ids: list[str], metadata: pd.DataFrame | None) -> pd.DataFrame:
    if metadata is None:
        return pd.DataFrame(index=range(len(ids)))
    keys = feature_keys(graph, set(metadata.index))
    if not keys:
        raise InputError(
            f"The metadata describes none of the network's features. It lists {name_some(metadata.index)}, "
            f"but the features are {name_some(ids)}. Give metadata with one row a feature, not one a sample."
        )
    return metadata.reindex([keys.get(node) for node in ids]).reset_index(drop=True)


def _node_table(graph: nx.Graph, ids: list[str]) -> pd.DataFrame:
    names = labels(graph)
    table = pd.DataFrame([graph.nodes[node] for node in ids], columns=_NODE_COLUMNS).dropna(axis=1, how="all")
    table.insert(0, "id", pd.Series(ids, dtype=object))
    table.insert(1, "label", pd.Series([names[node] for node in ids], dtype=object))
    return table


def _edge_table(edges: list[tuple[str, str, dict]], nodes: pd.DataFrame) -> pd.DataFrame:
    """Return one row an edge, the surest first."""
    names = dict(zip(nodes["id"], nodes["label"], strict=True))
    ends = [sorted((u, v), key=str) for u, v, _ in edges]
    table = pd.DataFrame(
        [(u, v, names[u], names[v], shape_of(edge)) for (u, v), (*_, edge) in zip(ends, edges, strict=True)],
        columns=["source", "target", "source_label", "target_label", "shape"],
    )
    numbers = pd.DataFrame([edge for *_, edge in edges], columns=_EDGE_NUMBERS, dtype=float)
    order = np.lexsort((-numbers["weight"].abs(), -numbers["score"], numbers["q_value"]))
    return table.join(numbers.dropna(axis=1, how="all")).iloc[order]


def _structure(topology: Topology, nodes: pd.DataFrame) -> dict | None:
    n_edges = len(topology.source)
    if n_edges > MOST_EDGES_RANDOMIZED:
        return None
    rng = np.random.default_rng(0)
    connected = nodes[nodes["degree"] > 0].sample(frac=1, random_state=rng)  # so that ties fall at random
    curves = [
        structure.robustness(topology, rng.permutation(connected.index)) for _ in range(_REMOVAL_ORDERS)
    ]
    low, high = np.quantile(curves, [0.05, 0.95], axis=0)
    targeted = {
        name: structure.robustness(
            topology, np.array(connected[name].sort_values(ascending=False, kind="stable").index)
        )
        for name in ("degree", "betweenness")
    }
    observed = {
        "clustering": structure.clustering(topology),
        "modularity": modularity(topology, pd.factorize(nodes["module"])[0]),
    }
    random = structure.random_statistics(
        topology, 199 if n_edges <= 3_000 else 49 if n_edges <= 30_000 else 19, rng
    )
    return {
        "robustness": {
            "removed": structure.REMOVED_SHARES,
            "random": np.mean(curves, axis=0),
            "low": low,
            "high": high,
            **targeted,
        },
        "chance": [_against_chance(name, value, np.array(random[name])) for name, value in observed.items()],
    }


def _against_chance(name: str, observed: float, random: np.ndarray) -> dict:
    as_high = np.count_nonzero(random >= observed - 1e-9)
    return {
        "name": name,
        "observed": observed,
        "random": random,
        "mean": random.mean(),
        "sd": random.std(ddof=1).round(9),
        "p": (as_high + 1) / (len(random) + 1),
    }


def _run(network: nx.Graph) -> dict:
    """Return what the network records of the run that made it. Any of it may be absent."""
    recorded = network.graph
    plain = ("method", "n_samples", "effective_samples", "subject_column", "edges_before_filtering")
    run = {name: recorded[name] for name in plain if name in recorded}
    run |= {
        name: json.loads(recorded[name]) for name in ("covariates", "left_out", "notes") if name in recorded
    }
    run["kept_all_pairs"] = not all(selected for *_, selected in network.edges(data="selected", default=True))
    samples = run.get("effective_samples", run.get("n_samples"))
    if samples and run.get("method") != "simulate":  # a true network was not estimated
        size = (len(network), own_cut(network) or DEFAULT_FDR)
        run["sensitivity"] = {
            "samples": round(samples),
            "power": sensitivity.POWER,
            "correlation": sensitivity.detectable_correlation(samples, *size),
            "moderate": _MODERATE_CORRELATION,
            "needed": sensitivity.samples_needed(_MODERATE_CORRELATION, *size),
        }
    return run
