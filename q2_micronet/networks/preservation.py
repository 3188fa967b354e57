"""How well each module of a network of several cohorts is preserved in each."""

import json

import networkx as nx
import numpy as np
import pandas as pd

_LEAST_FOR_CORRELATION = 5  # edges
_COLUMNS = ["module", "cohort", "edges", "same_sign", "strength", "correlation", "z"]


def module_preservation(graph: nx.Graph) -> pd.DataFrame:
    """Set the weights of a module's inner edges in each cohort against their mean in the other cohorts.

    `strength` is the ratio of the two, along the others' signs. `z` is the sum of the cohort's z-scores along
    those signs, scaled as if the edges were independent.
    """
    inner: dict[int, list[dict]] = {}
    for u, v, edge in graph.edges(data=True):
        if edge.get("cohort_weights") and graph.nodes[u]["module"] == graph.nodes[v]["module"]:
            inner.setdefault(graph.nodes[u]["module"], []).append(edge)
    rows = []
    for module, edges in sorted(inner.items(), key=lambda item: (len(str(item[0])), item[0])):
        weights, errors = (
            np.array([edge[name].split(";") for edge in edges], dtype=float).T
            for name in ("cohort_weights", "cohort_errors")
        )
        # By samples, not by errors: a weight's error falls as it rises, which would favour the strongest.
        sizes = np.c_[json.loads(graph.graph["cohort_samples"])] * np.isfinite(weights)
        totals = np.nan_to_num(weights) * sizes
        others = (totals.sum(axis=0) - totals) / (sizes.sum(axis=0) - sizes).clip(1)
        for c, cohort in enumerate(json.loads(graph.graph["cohorts"])):
            if (seen := (sizes[c] > 0) & (others[c] != 0)).any():
                own, rest, count = weights[c, seen], others[c, seen], seen.sum()
                along = own * np.sign(rest)
                varies = count >= _LEAST_FOR_CORRELATION and np.ptp(own) * np.ptp(rest) > 0
                correlation = np.corrcoef(own, rest)[0, 1] if varies else np.nan
                z = np.sum(along / errors[c, seen].clip(1e-4)) / np.sqrt(count)
                strength = along.sum() / np.abs(rest).sum()
                rows.append((module, cohort, count, np.mean(along > 0), strength, correlation, z))
    return pd.DataFrame(rows, columns=_COLUMNS).round(3)
