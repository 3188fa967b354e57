"""How well a network recovers a known one: section 2.4 of the paper, and more."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import networkx as nx
import numpy as np

from q2_micronet.core.edges import Edges
from q2_micronet.errors import InputError


@dataclass(frozen=True)
class Ranking:
    """One point for each distinct score, from the highest down; the last takes in all pairs."""

    hits: np.ndarray  # true edges with at least that score
    misses: np.ndarray  # other pairs with at least that score

    @property
    def recall(self) -> np.ndarray:
        return _shares(self.hits)

    @property
    def false_positive_rate(self) -> np.ndarray:
        return _shares(self.misses)

    @property
    def precision(self) -> np.ndarray:
        return self.hits / (self.hits + self.misses)

    def roc(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the false and true positive rates from the origin on (equations 6 and 7)."""
        return np.append(0, self.false_positive_rate), np.append(0, self.recall)

    def auc(self) -> float:
        x, y = self.roc()
        return float(np.diff(x) @ (y[1:] + y[:-1]) / 2)

    def average_precision(self) -> float:
        return float(np.diff(self.recall, prepend=0) @ self.precision)


@dataclass(frozen=True)
class Accuracy:
    """A network against the truth. A measure that is not defined, such as a share of nothing, is NaN."""

    auc: float
    average_precision: float
    mcc: float
    true_edges: int
    edges: int
    false_edges: int
    false_share: float
    recall: float
    sign_accuracy: float
    u_shaped_recall: float


def score_edges(truth: Edges, found: Edges, n_features: int) -> tuple[Accuracy, Ranking]:
    """Score `found` over all pairs of `n_features`. Pairs that it does not list tie for last place.

    In directed networks a pair counts once each way, so an edge that points the wrong way is false.
    """
    if truth.directed != found.directed:
        directed, other = ("truth", "a network") if truth.directed else ("network", "the truth")
        raise InputError(
            f"The {directed} is directed, but {other} is not. Lagged edges are scored against the truth of a "
            "time series, and the others against an undirected truth."
        )
    real = truth.selected
    curved = np.zeros(real.sum(), bool) if truth.non_monotonic is None else truth.non_monotonic[real]
    keys = _keys(truth, n_features)[real], _keys(found, n_features)
    _, in_truth, in_found = np.intersect1d(*keys, assume_unique=True, return_indices=True)
    is_true = np.zeros(len(found.score), dtype=bool)
    is_true[in_found] = True
    n_true, n_pairs = len(curved), count_pairs(n_features, truth.directed)
    curves = _curves(is_true, found.score, n_true, n_pairs)

    recovered = found.selected[in_found]
    in_truth, in_found = in_truth[recovered], in_found[recovered]
    agreement = (np.sign(truth.weight[real][in_truth]) * np.sign(found.weight[in_found]))[~curved[in_truth]]
    hits, edges = len(in_found), int(found.selected.sum())
    scores = Accuracy(
        auc=curves.auc(),
        average_precision=curves.average_precision(),
        mcc=_mcc(hits, edges, n_true, n_pairs),
        true_edges=n_true,
        edges=edges,
        false_edges=edges - hits,
        false_share=_share(edges - hits, edges),
        recall=_share(hits, n_true),
        sign_accuracy=_share((agreement > 0).sum(), np.isfinite(agreement).sum()),
        u_shaped_recall=_share(curved[in_truth].sum(), curved.sum()),
    )
    return scores, curves


def count_pairs(n_features: int, directed: bool) -> int:
    return math.comb(n_features, 2) * (2 if directed else 1)


def edges_of(graph: nx.Graph, rows: Mapping[str, int]) -> Edges:
    """Return the graph's pairs among the features that `rows` numbers.

    A pair without a score is ranked by the size of its weight; one without a weight has no sign.
    """
    pairs = [
        (
            rows.get(a, -1),
            rows.get(b, -1),
            edge.get("weight", np.nan),
            edge.get("score", abs(edge.get("weight", 1))),
            edge.get("selected", True),
            edge.get("shape") == "non-monotonic",
        )
        for a, b, edge in graph.edges(data=True)
    ]
    columns = np.array(pairs, dtype=float).reshape(-1, 6).T
    source, target = (columns[:2] if graph.is_directed() else np.sort(columns[:2], axis=0)).astype(int)
    kept = (source >= 0) & (target >= 0) & (source != target)
    source, target = source[kept], target[kept]
    weight, score, selected, curved = columns[2:, kept]
    return Edges(
        source, target, weight, score, selected != 0, non_monotonic=curved != 0, directed=graph.is_directed()
    )


def _keys(edges: Edges, n_features: int) -> np.ndarray:
    source, target = edges.source.astype(np.int64), edges.target.astype(np.int64)
    if edges.directed:
        return source * n_features + target
    return np.minimum(source, target) * n_features + np.maximum(source, target)


def _curves(is_true: np.ndarray, score: np.ndarray, n_true: int, n_pairs: int) -> Ranking:
    scored = score > -np.inf  # NaN is no score either
    levels, level = np.unique(-score[scored], return_inverse=True)
    pairs = np.cumsum(np.bincount(level, minlength=len(levels)))
    hits = np.cumsum(np.bincount(level[is_true[scored]], minlength=len(levels)))
    if scored.sum() < n_pairs:
        pairs, hits = np.append(pairs, n_pairs), np.append(hits, n_true)
    return Ranking(hits, pairs - hits)


def _mcc(hits: int, edges: int, n_true: int, n_pairs: int) -> float:
    """Equation 8, written with the margins. A network of no pairs or all pairs is as good as chance."""
    if n_true in (0, n_pairs):
        return math.nan
    spread = math.sqrt(edges * n_true * (n_pairs - edges) * (n_pairs - n_true))
    return (hits * n_pairs - edges * n_true) / spread if spread else 0.0


def _share(part: int, whole: int) -> float:
    return float(part / whole) if whole else math.nan


def _shares(running: np.ndarray) -> np.ndarray:
    return running / running[-1] if running[-1] else np.full(len(running), np.nan)
