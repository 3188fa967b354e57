"""How much of a network comes back when a study is split in two."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from q2_micronet.core.estimator import MicroNet
from q2_micronet.core.runtime import SERIAL, Workers
from q2_micronet.core.study import Study
from q2_micronet.core.study.limits import MIN_SAMPLES
from q2_micronet.errors import InputError
from q2_micronet.networks.comparison import compare_degrees
from q2_micronet.networks.topology import Topology
from q2_micronet.resampling.subsets import infer_subset, selected_topology


@dataclass(frozen=True)
class Stability:
    splits: pd.DataFrame  # a row a split
    pairs: np.ndarray  # (2, pairs), the features of each pair that any half links
    frequency: np.ndarray  # (pairs,), the share of the halves that link it


def split_in_two(study: Study, count: int, rng: np.random.Generator) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return `count` random splits of the samples, as even as they can be with each subject kept whole."""
    n_samples, subjects = study.shape()[1], study.design.subjects
    if subjects is None:
        subjects = np.arange(n_samples)
    sizes = np.bincount(subjects)
    smaller_half = min(n_samples // 2, n_samples - sizes.max())
    if smaller_half < MIN_SAMPLES:
        raise InputError(
            f"Each half of a study needs {MIN_SAMPLES} samples, with every subject kept whole. Of these "
            f"{n_samples:,} usable samples, one half would have {smaller_half} at most."
        )
    splits = []
    for _ in range(count):
        order = rng.permutation(len(sizes))
        cut = np.abs(np.cumsum(sizes[order]) - n_samples / 2)[:-1].argmin() + 1
        first = np.isin(subjects, order[:cut])
        splits.append((np.flatnonzero(first), np.flatnonzero(~first)))
    return splits


def measure_stability(
    study: Study,
    splits: list[tuple[np.ndarray, np.ndarray]],
    estimator: MicroNet,
    pool: Workers,
) -> Stability:
    """Infer a network from each half of each split."""
    p, _ = study.shape()

    def infer(samples: np.ndarray) -> Topology:
        return selected_topology(infer_subset(study.take(samples), estimator, SERIAL), p)

    networks = pool.map(infer, [half for split in splits for half in split], "Halves")
    keys = [network.source.astype(np.int64) * p + network.target for network in networks]
    rows = []
    for k, (first, second) in enumerate(splits):
        one, other = keys[2 * k : 2 * k + 2]
        shared = len(np.intersect1d(one, other))
        by_chance = len(one) * len(other) / (p * (p - 1) / 2)
        total = len(one) + len(other) or np.nan
        rows.append(
            {
                "split": k + 1,
                "first_samples": len(first),
                "second_samples": len(second),
                "first_edges": len(one),
                "second_edges": len(other),
                "shared_edges": shared,
                "jaccard": shared / (total - shared),
                "chance_jaccard": by_chance / (total - by_chance),
                **compare_degrees(networks[2 * k].degree(), networks[2 * k + 1].degree()),
            }
        )
    found, times = np.unique(np.concatenate(keys), return_counts=True)
    return Stability(pd.DataFrame(rows), np.array(np.divmod(found, p)), times / len(networks))
