"""The page of `compare_networks`, on which those of `compare_groups` and `stability` build."""

import json
from dataclasses import asdict

import networkx as nx
import pandas as pd

from q2_micronet.core.edges import cut_for
from q2_micronet.core.study import Study
from q2_micronet.networks.comparison import Comparison
from q2_micronet.networks.filtering import with_edges
from q2_micronet.networks.topology import selected_edges
from q2_micronet.reports.network import MOST_EDGES_SHOWN
from q2_micronet.reports.page import write_page

MAX_NETWORKS = 10


def write_comparison(output_dir: str, networks: dict[str, nx.Graph], comparison: Comparison) -> None:
    """Write the page of the labelled `networks`."""
    taxa, edges, summary = taxon_table(comparison), edge_table(comparison), comparison.summary.copy()
    for fact in ("edge_type", "forecast_gain"):
        if any(fact in network.graph for network in networks.values()):
            summary[fact] = [network.graph.get(fact) for network in networks.values()]
    if comparison.directed:
        for label, network in networks.items():
            kept = with_edges(network, selected_edges(network))
            pairs = zip(edges["source"], edges["target"], strict=True)
            edges[f"lag ({label})"] = [kept.get_edge_data(*pair, {}).get("lag") for pair in pairs]
            for measure in ("in_degree", "out_degree"):
                taxa[f"{measure} ({label})"] = taxa["id"].map(dict(getattr(kept, measure))).astype("Int64")
    tables = {"networks": summary, "taxa": taxa, "edges": edges}
    write_side_by_side(output_dir, "compare", "Networks compared", networks, comparison, tables, {})


def write_side_by_side(
    output_dir: str,
    page: str,
    title: str,
    networks: dict[str, nx.Graph],
    comparison: Comparison,
    tables: dict[str, pd.DataFrame],
    data: dict,
) -> None:
    """Write a page. `tables` holds "taxa", "edges" and any others; each is shown, and is a download."""
    tables = {"networks": comparison.summary, "overlap": comparison.pairs, **tables}
    kinds = {node: kind for graph in networks.values() for node, kind in graph.nodes(data="kind") if kind}
    if set(kinds.values()) - {"taxon"}:
        tables["taxa"] = tables["taxa"].assign(kind=tables["taxa"]["id"].map(kinds))
    shown = {name: table.head(MOST_EDGES_SHOWN) for name, table in tables.items()}
    data = {
        "names": comparison.degree.columns,
        "directed": comparison.directed,
        "layout": comparison.nodes[["x", "y"]],
        "tables": shown | {"taxa": tables["taxa"]},
        "rowCounts": {name: len(table) for name, table in tables.items()},
        **data,
    }
    write_page(output_dir, page, title, data, {f"{name}.tsv": table for name, table in tables.items()})


def taxon_table(comparison: Comparison) -> pd.DataFrame:
    """Return a row a taxon, in the order of the comparison's nodes."""
    degree = comparison.degree
    spread = (degree.max(axis=1) - degree.min(axis=1)).where(degree.count(axis=1) > 1)
    columns = [
        comparison.nodes[["label"]],
        by_network("degree", degree.astype("Int64")),
        spread.astype("Int64").rename("degree_difference"),
        by_network("closeness", comparison.closeness),
        comparison.nodes[["taxon"]].dropna(axis=1, how="all"),
    ]
    table = pd.concat(columns, axis=1).reset_index()
    return table.astype(object).where(table.notna(), None)


def edge_table(comparison: Comparison, tests: pd.DataFrame | None = None) -> pd.DataFrame:
    """Return a row for each pair that is an edge anywhere, or is in `tests`; the most shared come first."""
    table = pd.concat(
        [by_network("shape", comparison.shape), by_network("weight", comparison.weight)], axis=1
    )
    table = table.iloc[(-comparison.shape.count(axis=1).to_numpy()).argsort(kind="stable")]
    if tests is not None:
        table = table.reindex(tests.index).join(tests)
    names = comparison.shape.columns.to_numpy()
    found = table[[f"shape ({name})" for name in names]].notna().to_numpy()
    table.insert(0, "found_in", [", ".join(names[row]) or "none" for row in found])
    return with_labels(table, comparison)


def with_labels(table: pd.DataFrame, comparison: Comparison) -> pd.DataFrame:
    """Turn an index of pairs into columns of their IDs and names."""
    table = table.reset_index()
    for position, end in enumerate(("source", "target"), 2):
        table.insert(position, f"{end}_label", comparison.nodes["label"].loc[table[end]].to_numpy())
    return table


def by_network(measure: str, frame: pd.DataFrame) -> pd.DataFrame:
    """Name the columns, which are networks, as in "degree (Healthy)"."""
    return frame.rename(columns=lambda name: f"{measure} ({name})")


def describe_run(study: Study, arguments: dict, networks: dict[str, nx.Graph]) -> dict:
    """Return what a page says of how its `networks` were inferred, by `infer` with these `arguments`."""
    subjects, notes = study.design.subjects, study.design.notes
    own = ((name, note) for name, graph in networks.items() for note in json.loads(graph.graph["notes"]))
    return {
        "method": arguments["method"],
        "edges": arguments["edges"],
        "cut": cut_for(arguments["max_fdr"]),
        "covariates": arguments["covariates"] or [],
        "subject_column": None if subjects is None else arguments["subject_column"],
        "subjects": None if subjects is None else subjects.max() + 1,
        "notes": [*notes, *(f"{name}: {note}" for name, note in own if note not in notes)],
        "left_out": [asdict(omission) for omission in study.left_out()],
    }
