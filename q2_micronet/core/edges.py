"""What every estimator returns, and the false discovery rates that select edges."""

from dataclasses import dataclass, field, replace

import numpy as np

DEFAULT_FDR = 0.1


@dataclass(frozen=True)
class Edges:
    """The pairs that a method scored. Every array has one entry a pair."""

    source: np.ndarray  # rows of the prepared table, source < target
    target: np.ndarray
    weight: np.ndarray  # signed and finite
    score: np.ndarray  # higher is surer
    selected: np.ndarray  # whether the pair passes the method's cut
    q_value: np.ndarray | None = None
    probability: np.ndarray | None = None
    mutual_information: np.ndarray | None = None  # in nats
    non_monotonic: np.ndarray | None = None
    notes: tuple[str, ...] = ()  # what a reader of the network should know about this run
    # What else the network is to store, by attribute name: of each pair, of each feature, and of the
    # whole. An empty text or a NaN is not stored.
    attributes: dict[str, np.ndarray] = field(default_factory=dict)
    node_attributes: dict[str, np.ndarray] = field(default_factory=dict)
    facts: dict[str, float | str] = field(default_factory=dict)
    directed: bool = False  # if so, the source precedes the target, and either may be the lower row

    def keys(self, n_features: int) -> np.ndarray:
        """Return one number for each pair, in the order of their sources and then their targets."""
        return self.source.astype(np.int64) * n_features + self.target

    def take(self, pairs: np.ndarray) -> "Edges":
        """Return some of the pairs."""
        arrays = {
            name: values[pairs] for name, values in vars(self).items() if isinstance(values, np.ndarray)
        }
        return replace(
            self, attributes={name: values[pairs] for name, values in self.attributes.items()}, **arrays
        )

    def renumbered(self, features: np.ndarray) -> "Edges":
        """Return the pairs in order, with each feature j under the number `features[j]`."""
        source, target = np.sort([features[self.source], features[self.target]], axis=0)
        nodes = {name: values[np.argsort(features)] for name, values in self.node_attributes.items()}
        edges = replace(self, source=source, target=target, node_attributes=nodes)
        return edges.take(np.argsort(edges.keys(len(features)), kind="stable"))

    def matrix(self, values: np.ndarray | None, n_features: int, fill: float) -> np.ndarray:
        """Lay out one value a pair as a square matrix. It is all NaN if the method gives no `values`."""
        matrix = np.full((n_features, n_features), np.nan if values is None else fill, dtype=float)
        if values is not None:
            matrix[self.source, self.target] = matrix[self.target, self.source] = values
        return matrix


def cut_for(max_fdr: float) -> float:
    """Return the q-value that selects edges: `max_fdr=1` keeps all pairs, but selects as usual."""
    return DEFAULT_FDR if max_fdr >= 1 else max_fdr


def benjamini_hochberg(p_values: np.ndarray) -> np.ndarray:
    """Return the q-value of each p-value."""
    order = np.argsort(p_values)[::-1]
    q_values = np.empty(len(order))
    q_values[order] = np.minimum.accumulate(p_values[order] * len(order) / np.arange(len(order), 0, -1))
    return q_values
