"""What a network says of each sample."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import scipy.sparse

from q2_micronet.core.runtime import Workers, blocks, kernel
from q2_micronet.networks.topology import Topology, pairs_of
from q2_micronet.traits.members import Members
from q2_micronet.traits.scores import module_scores

_STEPS_A_TASK = 2_000_000
_DRAWS = 16
# The common depth is the least, among the samples with at least this share of the median.
_LEAST_DEPTH = 0.1


def sample_properties(members: Members, pool: Workers) -> pd.DataFrame:
    """Return a row for each sample of the table. What is not defined for a sample is NaN."""
    table, pairs = members.table, pairs_of(members.graph)
    row = np.array([members.rows.get(node, -1) for node in sorted(members.graph)])
    pairs = pairs.only(pairs.selected & (row[pairs.all.source] >= 0) & (row[pairs.all.target] >= 0))
    edges = Topology(table.shape[0], row[pairs.all.source], row[pairs.all.target], pairs.all.sign)
    counts = scipy.sparse.csr_matrix(table.matrix_data.T)
    # Zeros and ones do not show how deep a sample was, so the subnetworks could not be freed of it.
    columns = {} if members.presence else _subnetworks(counts, row[row >= 0], edges, pool)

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
    """Describe the part of the network among the `taxa` that a sample holds, on average, at a common depth.

    A sample that is shallower than that gets NaN.
    """
    reads, sizes = counts.copy(), np.diff(counts.indptr)
    if (reads.data % 1).any():  # of proportions, the least is taken for one read
        reads.data /= np.minimum.reduceat(reads.data, reads.indptr[:-1][sizes > 0]).repeat(sizes[sizes > 0])
    depths = reads @ np.ones(reads.shape[1])
    depth = depths[depths >= _LEAST_DEPTH * np.median(depths[depths > 0])].min()
    chances = reads[:, taxa]
    lost = (1 - depth / np.maximum(depths, depth)).repeat(np.diff(chances.indptr))
    chances.data = 1 - lost**chances.data
    # Every sample meets the same evenly spread draws, so that they add no differences of their own.
    draws = np.tile((np.arange(_DRAWS)[:, None] + 0.5) / _DRAWS, len(taxa))
    draws = np.random.default_rng(0).permuted(draws, axis=0)
    upper = scipy.sparse.triu(edges.adjacency()[taxa][:, taxa], format="csr")
    found = np.zeros((_DRAWS, len(depths), 4))

    def count(samples: slice) -> None:
        room, part = np.full((2, len(taxa)), -1), chances[samples]
        for draw, out in zip(draws, found[:, samples], strict=True):
            kept = part.data > draw[part.indices]
            bounds = np.append(0, kept.cumsum())[part.indptr]
            _count(bounds, part.indices[kept], upper.indptr, upper.indices, room, out)

    pool.map(count, blocks(len(depths), max(_STEPS_A_TASK // (len(taxa) + upper.nnz), 1)))
    nodes, links, mergers, joined = np.where(depths >= depth, found.transpose(2, 0, 1), np.nan)
    pairs = (nodes * (nodes - 1) / 2).mean(axis=0)
    nodes, links, mergers, joined = (values.mean(axis=0) for values in (nodes, links, mergers, joined))
    return {
        "subnetwork_nodes": nodes,
        "subnetwork_edges": links,
        "subnetwork_components": nodes - mergers,
        "subnetwork_mean_degree": _ratio(2 * links, nodes),
        "subnetwork_density": _ratio(links, pairs),
        "subnetwork_connectedness": _ratio(joined, pairs),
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
    """Count each sample's nodes and edges, the mergers of components, and the pairs that a path joins."""
    parent, size = room[0], room[1]
    for sample in range(len(found)):
        held = taxa[bounds[sample] : bounds[sample + 1]]
        found[sample, 0] = len(held)
        for i in held:
            parent[i], size[i] = i, 1
        for i in held:
            for k in range(starts[i], starts[i + 1]):
                a, b = i, neighbors[k]
                if parent[b] < 0:
                    continue
                found[sample, 1] += 1
                while parent[a] != a:
                    a = parent[a]
                while parent[b] != b:
                    b = parent[b]
                if a != b:
                    a, b = (a, b) if size[a] >= size[b] else (b, a)
                    found[sample, 2] += 1
                    found[sample, 3] += size[a] * size[b]
                    parent[b], size[a] = a, size[a] + size[b]
        for i in held:
            parent[i] = -1


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.where(whole > 0, whole, np.nan)
