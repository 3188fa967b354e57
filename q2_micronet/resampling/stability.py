"""How much of a network comes back when a study is split in two."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd

from q2_micronet.core.estimator import MicroNet
from q2_micronet.core.runtime import SERIAL, Workers
from q2_micronet.core.study import Study
from q2_micronet.core.study.limits import MIN_SAMPLES
from q2_micronet.errors import InputError
from q2_micronet.networks.comparison import compare_degrees, pair_index
from q2_micronet.networks.topology import selected_edges, shape_of
from q2_micronet.resampling import Batch
from q2_micronet.resampling.dependence import stretches, subjects_of, with_found_structure
from q2_micronet.resampling.subsets import infer_subset


@dataclass(frozen=True)
class Stability:
    splits: pd.DataFrame  # a row a split
    frequencies: pd.DataFrame  # a row for each pair that the whole study or any half links
    parts: int  # the subjects, declared or found, stretches of a series, or lone samples that were divided


def _split_in_two(study: Study, estimator: MicroNet, count: int, pool: Workers) -> tuple[np.ndarray, int]:
    """Return whether each sample is in the first half of each split, and how many parts were kept whole."""
    design = with_found_structure(study, pool) if estimator.find_structure else study.design
    n_samples, subjects = study.shape()[1], subjects_of(design)
    if not subjects.any():  # one time series
        subjects = stretches(subjects, design.times, np.full(n_samples, math.isqrt(n_samples)))
    sizes = np.bincount(subjects)
    smaller_half = min(n_samples // 2, n_samples - int(sizes.max()))
    if smaller_half < MIN_SAMPLES:
        raise InputError(
            f"Each half of a study needs {MIN_SAMPLES} samples, with every subject kept whole. Of these "
            f"{n_samples:,} usable samples, one half would have {smaller_half} at most."
        )
    rng, splits = np.random.default_rng(estimator.random_seed), []
    for _ in range(count):
        order = rng.permutation(len(sizes))
        cut = np.abs(np.cumsum(sizes[order]) - n_samples / 2)[:-1].argmin() + 1
        splits.append(np.isin(subjects, order[:cut]))
    return np.array(splits), len(sizes)


def infer_halves(study: Study, estimator: MicroNet, numbers: range, pool: Workers) -> Batch:
    """Return the edges of each half of the splits with these `numbers`."""
    splits, parts = _split_in_two(study, estimator, numbers.stop, pool)
    splits = splits[numbers.start :]

    def infer(half: np.ndarray) -> np.ndarray:
        edges = infer_subset(study.take(np.flatnonzero(half)), estimator, SERIAL)
        return np.array([edges.source, edges.target])[:, edges.selected & (edges.weight != 0)]

    found = pool.map(infer, [half for first in splits for half in (first, ~first)], "Halves")
    halves = np.repeat(range(len(found)), [ends.shape[1] for ends in found])
    return {
        "splits": splits,
        "parts": np.array(parts),
        "halves": halves,
        "ends": np.hstack(found).astype(np.int64),
    }


def measure_stability(batches: Sequence[Batch], whole: nx.Graph) -> Stability:
    """Compare the halves of all batches of `infer_halves` with each other, and with the `whole` study."""
    p, splits = len(whole), np.vstack([batch["splits"] for batch in batches])
    networks = [b["ends"][:, b["halves"] == half] for b in batches for half in range(2 * len(b["splits"]))]
    keys = [source * p + target for source, target in networks]
    rows = []
    for k, first in enumerate(splits):
        one, other = keys[2 * k : 2 * k + 2]
        shared = len(np.intersect1d(one, other))
        by_chance = len(one) * len(other) / (p * (p - 1) / 2)
        total = len(one) + len(other) or np.nan
        rows.append(
            {
                "split": k + 1,
                "first_samples": first.sum(),
                "second_samples": (~first).sum(),
                "first_edges": len(one),
                "second_edges": len(other),
                "shared_edges": shared,
                "jaccard": shared / (total - shared),
                "chance_jaccard": by_chance / (total - by_chance),
                **compare_degrees(
                    *(np.bincount(ends.ravel(), minlength=p) for ends in networks[2 * k : 2 * k + 2])
                ),
            }
        )
    found, times = np.unique(np.concatenate(keys), return_counts=True)
    ends, edges = np.array(list(whole), dtype=object)[np.array(np.divmod(found, p))], selected_edges(whole)
    own = pd.DataFrame(
        [(shape_of(edge), edge["weight"], edge.get("q_value")) for *_, edge in edges],
        pair_index([u for u, *_ in edges], [v for _, v, _ in edges]),
        ["shape", "weight", "q_value"],
    )
    pairs = pd.DataFrame({"frequency": times / len(networks)}, pair_index(*ends)).join(own, how="outer")
    pairs.insert(1, "in_whole_study", pairs["shape"].notna())
    pairs = pairs.fillna({"frequency": 0}).sort_values(["in_whole_study", "frequency"], ascending=False)
    return Stability(pd.DataFrame(rows), pairs, int(batches[0]["parts"]))
