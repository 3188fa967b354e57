"""What a network says of each sample."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import scipy.sparse

from q2_micronet.core.runtime import Workers, blocks, kernel
from q2_micronet.networks.topology import Topology, pairs_of
from q2_micronet.traits.members import Members, module_scores

_STEPS_A_TASK = 2_000_000


def sample_properties(members: Members, pool: Workers) -> pd.DataFrame:
    """Return a row for each sample of the table. What is not defined for a sample is NaN."""
    table, pairs = members.table, pairs_of(members.graph)
    row = np.array([members.rows.get(node, -1) for node in sorted(members.graph)])
    pairs = pairs.only(pairs.selected & (row[pairs.all.source] >= 0) & (row[pairs.all.target] >= 0))
    edges = Topology(table.shape[0], row[pairs.all.source], row[pairs.all.target], pairs.all.sign)
    counts = scipy.sparse.csr_matrix(table.matrix_data.T)
    columns = _subnetworks(counts, row[row >= 0], edges, pool)

    # Herren and McMahon (2017), with the network's weights as the correlations.
    totals = counts @ np.ones(edges.n_nodes)
    for name, sign in (("positive", 1), ("negative", -1)):
        alike = edges.only(edges.sign == sign)
        sums = np.bincount(
            alike.both_ways()[0], np.tile(pairs.strength[edges.sign == sign], 2), edges.n_nodes
        )
        columns[f"{name}_cohesion"] = _ratio(counts @ (sign * sums / alike.degree().clip(1)), totals) + 0.0

    ids = pd.Index(table.ids().astype(str), name="sample-id", dtype=object)
    found = found_by_inference(members.graph).reindex(ids).dropna(axis=1, how="all")
    return pd.concat([pd.DataFrame(columns, ids), module_scores(members, pool).reindex(ids), found], axis=1)


def found_by_inference(graph: nx.Graph) -> pd.DataFrame:
    """Return the hidden factors' scores and the groups of dependent samples that the network records."""
    samples, factors, groups = (
        json.loads(graph.graph.get(name, "[]")) for name in ("samples", "factor_scores", "sample_groups")
    )
    found = pd.DataFrame({f"factor_{k}": scores for k, scores in enumerate(factors, 1)}, samples, dtype=float)
    if max(groups, default=-1) >= 0:
        # One that stands alone gets a group of its own, so that the column can serve as `subject_column`.
        found["sample_group"] = [f"group_{g}" if g >= 0 else f"alone_{i}" for i, g in enumerate(groups)]
    return found


def _subnetworks(
    counts: scipy.sparse.csr_matrix, taxa: np.ndarray, edges: Topology, pool: Workers
) -> dict[str, np.ndarray]:
    """Describe the part of the network among the `taxa` that each sample holds."""
    held = counts[:, taxa] > 0
    upper = scipy.sparse.triu(edges.adjacency()[taxa][:, taxa], format="csr")
    found = np.zeros((len(held.indptr) - 1, 3))

    def count(samples: slice) -> None:
        room = np.full((2, len(taxa)), -1)
        _count(held.indptr[samples.start :], held.indices, upper.indptr, upper.indices, room, found[samples])

    pool.map(count, blocks(len(found), max(_STEPS_A_TASK // (len(taxa) + upper.nnz), 1)))
    nodes, (links, mergers, joined) = np.diff(held.indptr).astype(float), found.T
    return {
        "subnetwork_nodes": nodes,
        "subnetwork_edges": links,
        "subnetwork_components": nodes - mergers,
        "subnetwork_mean_degree": _ratio(2 * links, nodes),
        "subnetwork_density": _ratio(2 * links, nodes * (nodes - 1)),
        "subnetwork_connectedness": _ratio(2 * joined, nodes * (nodes - 1)),
    }


@kernel
def _count(
    bounds: np.ndarray,
    taxa: np.ndarray,
    starts: np.ndarray,
    neighbors: np.ndarray,
    room: np.ndarray,
    found: np.ndarray,
) -> None:
    """Count each sample's edges, the mergers of components, and the pairs that a path joins."""
    parent, size = room[0], room[1]
    for sample in range(len(found)):
        held = taxa[bounds[sample] : bounds[sample + 1]]
        for i in held:
            parent[i], size[i] = i, 1
        for i in held:
            for k in range(starts[i], starts[i + 1]):
                a, b = i, neighbors[k]
                if parent[b] < 0:
                    continue
                found[sample, 0] += 1
                while parent[a] != a:
                    a = parent[a]
                while parent[b] != b:
                    b = parent[b]
                if a != b:
                    a, b = (a, b) if size[a] >= size[b] else (b, a)
                    found[sample, 1] += 1
                    found[sample, 2] += size[a] * size[b]
                    parent[b], size[a] = a, size[a] + size[b]
        for i in held:
            parent[i] = -1


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.where(whole > 0, whole, np.nan)
