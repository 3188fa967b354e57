"""The page of one network."""

import json
from dataclasses import dataclass
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

from q2_micronet.errors import InputError, name_some
from q2_micronet.networks.chance import Chance
from q2_micronet.networks.filtering import own_cut, runners_up
from q2_micronet.networks.node_statistics import STATISTICS
from q2_micronet.networks.roles import CONNECTOR_PI, HUB_ZI
from q2_micronet.networks.taxonomy import RANKS, feature_keys, labels
from q2_micronet.networks.topology import selected_edges, shape_of
from q2_micronet.reports.page import write_page
from q2_micronet.spreadsheet import write_tsv
from q2_micronet.traits.observations import Observations
from q2_micronet.traits.samples import found_by_inference

MOST_EDGES_SHOWN = 50_000
MOST_PAIRS_SHOWN = 20_000  # pairs past the cut fill a page only up to this
MOST_VALUES_SHOWN = 2_000_000
LEAST_FOR_POWER_LAW = 50  # nodes with edges; the rule of thumb of Clauset et al. (2009)

_NODE_COLUMNS = dict.fromkeys(
    (
        *("kind", "table", "prevalence", "mean_abundance", *STATISTICS, "in_degree", "out_degree"),
        *("eigenvector", "module_confidence", "role_confidence", "taxon", *RANKS),
    )
)
_EDGE_NUMBERS = (
    *("weight", "q_value", "probability", "mutual_information", "score", "lag"),
    *("weight_low", "weight_high", "heterogeneity", "cohorts_agreeing"),
)
_EDGE_TEXTS = ("link", "via", "within", "cohort_weights", "cohort_errors")
_RUN_FACTS = (
    *("method", "edge_type", "n_samples", "effective_samples", "subject_column"),
    *("associated_pairs", "forecast_gain", "edges_before_filtering", "scale"),
)
_RUN_LISTS = (
    "covariates",
    "left_out",
    "notes",
    "cohorts",
    "cohort_samples",
    "small_cohorts",
    "factor_shares",
)


@dataclass(frozen=True)
class Findings:
    """What was worked out for the page."""

    graph: nx.Graph  # the selected edges, with the nodes' statistics and taxonomy
    properties: dict[str, float]
    chance: Chance | None
    observed: Observations | None
    preservation: pd.DataFrame  # of the modules, in any cohorts


def write_network_page(
    output_dir: str, network: nx.Graph, findings: Findings, metadata: pd.DataFrame
) -> None:
    """Write the page, with its tables. `metadata` has a row a node."""
    graph, recorded, chance = findings.graph, network.graph, findings.chance
    samples = found_by_inference(network).rename_axis("id").reset_index()
    factors = [name for name in samples if name.startswith("factor_")]
    nodes = _node_table(graph, factors)
    taken = {*_NODE_COLUMNS, *factors, "id", "label", "index"}
    keys = {name: f"{name} (metadata)" if name in taken else name for name in metadata}
    nodes = nodes.join(metadata.rename(columns=keys))

    edges = _edge_table(selected_edges(graph), nodes["label"], graph.is_directed())
    others = _edge_table(runners_up(network), nodes["label"], graph.is_directed())
    room = max(MOST_PAIRS_SHOWN - len(edges), 0)
    shown = pd.concat([edges.head(MOST_EDGES_SHOWN), others.head(room)]).dropna(axis=1, how="all")
    edges, shown = (
        part.reindex(columns=edges.columns[:5].union(shown.columns, sort=False)) for part in (edges, shown)
    )
    positions = {end: nodes.index.get_indexer(shown[end]) for end in ("source", "target")}

    properties = pd.Series(findings.properties, dtype=object).dropna()
    if properties["connected_nodes"] < LEAST_FOR_POWER_LAW:
        properties = properties[~properties.index.str.startswith("power_law")]
    properties = pd.DataFrame({"property": properties.index, "value": properties.array})
    looked_for = {"factors": "factor_scores" in recorded, "groups": "sample_groups" in recorded}
    data = {
        "directed": graph.is_directed(),
        "nodes": nodes,
        "edges": shown.assign(**positions).drop(columns=["source_label", "target_label"]),
        "shapes": edges["shape"].value_counts().to_dict(),
        "edgeCount": len(edges),
        "pairCount": len(edges) + len(others),
        "cut": own_cut(network),
        "ranks": [rank for rank in RANKS if rank in nodes],
        "metadata": [{"name": name, "key": key} for name, key in keys.items()],
        "roles": {"zi": HUB_ZI, "pi": CONNECTOR_PI},
        "properties": properties,
        "structure": chance and {"robustness": chance.robustness.to_dict("list"), "chance": chance.tests},
        "preservation": findings.preservation,
        "factors": factors,
        "hidden": {"samples": samples, "lookedFor": looked_for} if any(looked_for.values()) else None,
        "values": findings.observed
        and _values(findings.observed, nodes.index, np.union1d(*positions.values())),
        "run": {name: recorded[name] for name in _RUN_FACTS if name in recorded}
        | {name: json.loads(recorded[name]) for name in _RUN_LISTS if name in recorded},
    }
    downloads = {"nodes.tsv": nodes, "edges.tsv": edges, "properties.tsv": properties}
    if "cohorts" in recorded:
        downloads["preservation.tsv"] = findings.preservation
    write_page(output_dir, "network", "Microbial network", data, downloads | {"samples.tsv": samples})
    if samples.shape[1] > 1:
        write_tsv(samples, Path(output_dir) / "sample-metadata.tsv")


def metadata_by_node(graph: nx.Graph, metadata: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of feature `metadata` under the IDs of their nodes."""
    keys = feature_keys(graph, set(metadata.index))
    if not keys:
        raise InputError(
            f"The metadata describes none of the network's features. It lists {name_some(metadata.index)}, "
            f"but the features are {name_some(sorted(graph))}. Give metadata with one row a feature, not one "
            "a sample."
        )
    return metadata.loc[list(keys.values())].set_axis(list(keys))


def _node_table(graph: nx.Graph, factors: list[str]) -> pd.DataFrame:
    ids = pd.Index(sorted(graph, key=str), dtype=object)
    table = pd.DataFrame([graph.nodes[node] for node in ids], ids, [*_NODE_COLUMNS, *factors])
    table = table.dropna(axis=1, how="all")
    table.insert(0, "id", ids)
    table.insert(1, "label", pd.Series(labels(graph), dtype=object))
    return table


def _edge_table(edges: list[tuple[str, str, dict]], names: pd.Series, directed: bool) -> pd.DataFrame:
    """Return one row an edge, the surest first."""
    name = names.to_dict()
    ends = [(u, v) if directed or str(u) < str(v) else (v, u) for u, v, _ in edges]
    table = pd.DataFrame(
        [(u, v, name[u], name[v], shape_of(edge)) for (u, v), (*_, edge) in zip(ends, edges, strict=True)],
        columns=["source", "target", "source_label", "target_label", "shape"],
    )
    rest = pd.DataFrame([edge for *_, edge in edges], columns=[*_EDGE_NUMBERS, *_EDGE_TEXTS])
    rest = rest.assign(**{name: pd.to_numeric(rest[name], errors="coerce") for name in _EDGE_NUMBERS})
    return table.join(rest).iloc[np.lexsort((-rest["weight"].abs(), -rest["score"], rest["q_value"]))]


def _values(observed: Observations, ids: pd.Index, linked: np.ndarray) -> dict:
    """Return the linked nodes' values by position, in evenly spaced samples if all would be too many."""
    total = len(observed.shares)
    count = min(total, MOST_VALUES_SHOWN // max(len(linked), 1))
    rows = np.linspace(0, total - 1, count).round().astype(int)
    nodes = {}
    for position in linked.tolist():
        frame = observed.shares if ids[position] in observed.shares else observed.measured
        if ids[position] in frame:
            values = frame[ids[position]].to_numpy()[rows]
            shares = frame is observed.shares and values.dtype == float
            values = [float(f"{x:.3g}") if x else 0 for x in values.tolist()] if shares else values
            nodes[position] = {"shares": shares, "values": values}
    return {"samples": observed.shares.index[rows], "total": total, "nodes": nodes}
