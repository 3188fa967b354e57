"""A network's taxa as found in a feature table, and its modules."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass, replace

import biom
import networkx as nx
import numpy as np
import pandas as pd
import scipy.sparse

from q2_micronet.core.runtime import Workers
from q2_micronet.core.study.lineages import sum_features, without_strata
from q2_micronet.core.study.table import SparseTable
from q2_micronet.errors import InputError, name_some
from q2_micronet.networks.node_statistics import annotate
from q2_micronet.networks.ranks import ranks_of

UNASSIGNED = "unassigned"


@dataclass(frozen=True)
class Members:
    table: biom.Table  # at the network's rank
    presence: bool  # whether that is all the table holds
    graph: nx.Graph
    rows: dict[str, int]  # the table's row of each node that it holds
    modules: dict[str, list[str]]  # every node of each module that has a taxon in the table, largest first
    missing: list[str]  # the taxa that the table should hold, and lacks
    min_size: int

    def indicator(self) -> scipy.sparse.csr_matrix:
        """Return (modules, the table's features), with 1 for a member."""
        cells = [
            (k, self.rows[node])
            for k, nodes in enumerate(self.modules.values())
            for node in nodes
            if node in self.rows
        ]
        module, row = np.array(cells, dtype=np.int64).reshape(-1, 2).T
        shape = (len(self.modules), self.table.shape[0])
        return scipy.sparse.csr_matrix((np.ones(len(row)), (module, row)), shape)


def find_members(table: biom.Table, graph: nx.Graph, min_size: int, pool: Workers) -> Members:
    """Match `table` with the one of the network's tables that it shares most IDs with."""
    if graph.is_directed():
        raise InputError(
            "The network is directed: its edges say which taxon precedes which, so its modules need not "
            "rise and fall together within a sample. Give a network from `infer`."
        )
    if min_size < 1:
        raise InputError(f"min_module_size must be 1 or more, not {min_size}.")
    SparseTable.of(table)  # refuses negative and missing values, under the user's own IDs
    table = _at_rank(table, graph) if "rank" in graph.graph else without_strata(table)
    if any(module is None for _, module in graph.nodes(data="module")):
        graph = graph.copy()
        annotate(graph, pool)

    row_of = {str(feature): row for row, feature in enumerate(table.ids("observation"))}
    taxa = {
        node: (facts.get("table"), str(facts.get("original_id", node)))
        for node, facts in sorted(graph.nodes(data=True))
        if facts.get("kind", "taxon") == "taxon"
    }
    shared = Counter(name for name, feature in taxa.values() if feature in row_of)
    if not shared:
        raise InputError(
            f"The table holds none of the network's taxa. It lists {name_some(row_of)}, but they are "
            f"{name_some(taxa) or 'none'}. Give the table that the network was inferred from."
        )
    own = max(shared, key=lambda name: (shared[name], name == graph.graph.get("main_table")))
    features = {node: feature for node, (name, feature) in taxa.items() if name == own}
    rows = {node: row_of[feature] for node, feature in features.items() if feature in row_of}

    nodes = defaultdict(list)
    for node, module in sorted(graph.nodes(data="module")):
        nodes[f"module_{module}"].append(node)
    kept = [
        name for name, some in nodes.items() if len(some) >= min_size and not rows.keys().isdisjoint(some)
    ]
    kept.sort(key=lambda name: (-len(nodes[name]), len(name), name))
    modules, presence = {name: nodes[name] for name in kept}, bool((table.matrix_data.data == 1).all())
    return Members(table, presence, graph, rows, modules, sorted(features.keys() - rows), min_size)


def _at_rank(table: biom.Table, graph: nx.Graph) -> biom.Table:
    """Sum the features that make up each node, or drop the other ranks of a table that stacks several."""
    ids = pd.Index(table.ids("observation").astype(str), dtype=object)
    nodes = {str(facts.get("original_id", node)): facts for node, facts in graph.nodes(data=True)}
    sum_of = {
        feature: node for node, facts in nodes.items() for feature in json.loads(facts.get("members", "[]"))
    }
    if not sum_of:
        left_out = {
            id_ for omitted in json.loads(graph.graph.get("left_out", "[]")) for id_ in omitted["ids"]
        }
        lowest = ranks_of(ids, None)["last_rank"]
        kept = ids.isin({*nodes, *left_out}) | (lowest == graph.graph["rank"]).to_numpy()
        return table.filter(ids[kept], "observation", inplace=False) if kept.any() else table
    return sum_features(table, [sum_of.get(id_, id_) for id_ in ids])


def module_table(members: Members) -> biom.Table:
    """Return each module's summed abundance. The other features share a row, so totals stay as they are."""
    indicator, names = members.indicator(), list(members.modules)
    rest = indicator.getnnz(axis=0) == 0
    if rest.any():
        indicator, names = (
            scipy.sparse.vstack([indicator, scipy.sparse.csr_matrix(rest)]),
            [*names, UNASSIGNED],
        )
    return biom.Table(indicator @ members.table.matrix_data, names, members.table.ids())


def without_nodes(members: Members, columns: set[str]) -> tuple[Members, list[str]]:
    """Take the nodes of some variables or measurements out of their modules, and return a note on that.

    Taxa that share a module only because each goes with such a node would be bound to go with it as a
    module, so what is left falls into the parts that positive edges hold together.
    """
    graph, modules, split = members.graph, {}, []
    tested = {
        node
        for node, facts in graph.nodes(data=True)
        if node not in members.rows and (facts.get("column") or facts.get("original_id", node)) in columns
    }
    for name, nodes in members.modules.items():
        rest = [node for node in nodes if node not in tested]
        if rest == nodes:
            modules[name] = nodes
            continue
        held = nx.empty_graph(rest)
        held.add_edges_from(
            (a, b)
            for a, b, edge in graph.subgraph(rest).edges(data=True)
            if edge.get("weight", 1) > 0 and edge.get("selected", True)
        )
        parts = [sorted(part) for part in nx.connected_components(held) if len(part) >= members.min_size]
        for k, part in enumerate(sorted(parts, key=len, reverse=True)):
            modules[f"{name}.{k + 1}" if k else name] = part
        split.append(name)
    note = (
        f"What is tested was a node of {name_some(split)}. It was taken out, and only the members that "
        "positive edges still join count as a module."
    )
    return replace(members, modules=modules), [note] * bool(split)
