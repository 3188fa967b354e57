"""From probabilities to ranked edges with a false discovery rate."""

import numpy as np

from q2_micronet.core.edges import Edges, cut_for
from q2_micronet.core.precision.curves import Curves


def select_edges(
    pairs: np.ndarray,
    probability: np.ndarray,
    weight: np.ndarray,
    marginal: np.ndarray,
    curves: Curves,
    max_fdr: float,
) -> Edges:
    """Merge the straight and the U-shaped associations; a pair takes the shape that is likelier."""
    curved = np.arange(len(pairs) + len(curves.weight)) >= len(pairs)
    pairs = np.vstack([pairs, np.sort(np.column_stack([curves.follower, curves.driver]), axis=1)])
    probability = np.append(probability, curves.probability)
    weight, marginal = np.append(weight, curves.weight), np.append(marginal, curves.weight)

    # A sure curve contains a straight part, so it outranks one however sure.
    order = np.lexsort((-probability, ~(curved & (probability > 0.5)), pairs[:, 1], pairs[:, 0]))
    starts = np.flatnonzero(np.append(True, np.diff(pairs[order], axis=0).any(axis=1)))
    kept = order[starts]
    probability = np.maximum.reduceat(probability[order], starts)
    q_value = q_values(probability)
    return Edges(
        source=pairs[kept, 0],
        target=pairs[kept, 1],
        weight=weight[kept],
        score=np.sqrt(probability) * np.abs(marginal[kept]),
        selected=(q_value <= cut_for(max_fdr)) & (probability > 0.5),
        q_value=q_value,
        probability=probability,
        mutual_information=-0.5 * np.log1p(-(weight[kept] ** 2)),
        non_monotonic=curved[kept],
    )


def q_values(probability: np.ndarray) -> np.ndarray:
    """Return, for each edge, the expected false share of the edges that are at least as probable."""
    doubts = np.sort(1 - probability)
    means = np.cumsum(doubts) / np.arange(1, len(doubts) + 1)
    return means[np.searchsorted(doubts, 1 - probability, side="right") - 1]
