"""A whole simulated study: a true network, and a table drawn from it."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import biom
import numpy as np
import scipy.sparse

from q2_micronet.core.edges import Edges
from q2_micronet.core.runtime import row_blocks
from q2_micronet.core.study.table import PreparedTable
from q2_micronet.errors import InputError
from q2_micronet.simulation import counts
from q2_micronet.simulation.latent import CURVE_STRENGTH, bend, draw_latent
from q2_micronet.simulation.precision import draw_precision, partial_correlations
from q2_micronet.simulation.topologies import default_degree, draw_graph

# A network of many edges is factored as a dense matrix, whose memory grows with the square of the features.
MAX_FEATURES = 10_000
MAX_SAMPLES = 1_000_000
MAX_CELLS = 100_000_000
MAX_EDGES = 1_000_000


@dataclass(frozen=True)
class Scenario:
    """What to simulate. The fields are the parameters of `simulate`, and the defaults the paper's."""

    topology: str = "erdos-renyi"
    n_samples: int = 500
    n_features: int = 50
    zero_inflation: float = 0.35
    mean_degree: float | None = None
    diagonal: float | None = None
    diagonal_margin: float = 0.1
    min_strength: float = 0.0
    u_shaped: float = 0.0
    abundance_spread: float = 1.0
    depth: int | None = None
    depth_spread: float = 0.7

    @classmethod
    def of(cls, arguments: dict[str, Any], template: PreparedTable | None) -> "Scenario":
        """Take the fields from an action's arguments. A template gives its size, and has its own zeros."""
        usual = cls()
        if template is not None:
            n_features, n_samples = template.values.shape
            usual = cls(n_samples=n_samples, n_features=n_features, zero_inflation=0.0)
        return replace(usual, **{k: arguments[k] for k in asdict(usual) if arguments.get(k) is not None})

    def check_size(self) -> None:
        p, n = self.n_features, self.n_samples
        for name, value in asdict(self).items():
            if isinstance(value, float) and not np.isfinite(value):
                raise InputError(f"{name} must be a finite number, not {value}.")
        if not (2 <= p <= MAX_FEATURES and 1 <= n <= MAX_SAMPLES and p * n <= MAX_CELLS):
            raise InputError(
                f"A simulation takes 2 to {MAX_FEATURES:,} features, 1 to {MAX_SAMPLES:,} samples and "
                f"at most {MAX_CELLS:,} cells, not {p:,} features and {n:,} samples."
            )
        if p * (self.mean_degree or 0) / 2 > MAX_EDGES:
            raise InputError(f"The limit is {MAX_EDGES:,} edges. Lower mean_degree or n_features.")


@dataclass(frozen=True)
class Simulated:
    """A table and the network behind it."""

    table: PreparedTable  # unfiltered: it holds every feature and sample that was drawn
    truth: Edges


def draw_study(scenario: Scenario, seed: int, template: PreparedTable | None = None) -> Simulated:
    """Simulate `scenario`. One seed gives one network, whatever the samples, depth and zeros."""
    scenario.check_size()
    network_rng, level_rng, rng = map(np.random.default_rng, np.random.SeedSequence(seed).spawn(3))
    feature_ids = numbered("F", scenario.n_features)
    if template is not None:
        rows = _pick_features(template, scenario, level_rng)
        feature_ids = template.feature_ids[rows]

    latent, truth = _draw_hidden(scenario, network_rng, rng)
    if template is None:
        values = counts.log_normal(latent, level_rng, scenario.abundance_spread)
    else:
        values = counts.copy_margins(latent, template.values[rows])
    del latent
    if scenario.depth is not None:
        values = counts.sequence(values, rng, scenario.depth, scenario.depth_spread).astype(float)
    elif template is None:
        for block in row_blocks(values):
            values[block] = rng.poisson(values[block])
    counts.inflate_zeros(values, scenario.zero_inflation, rng)
    sample_ids = numbered("S", scenario.n_samples)
    totals = np.maximum(values.sum(axis=0), 1)  # an empty sample has shares of 0
    return Simulated(PreparedTable(values, feature_ids, sample_ids, totals, ()), truth)


def numbered(prefix: str, count: int) -> np.ndarray:
    """Return IDs such as F01 to F50, which sort in their own order."""
    return np.array([f"{prefix}{i:0{len(str(count))}}" for i in range(1, count + 1)], dtype=object)


def as_table(values: np.ndarray) -> biom.Table:
    """Return (features, samples) `values` as a table with numbered IDs."""
    return _biom(values, numbered("F", values.shape[0]), numbered("S", values.shape[1]))


def table_of(study: Simulated) -> biom.Table:
    """Return the study's table as a user would bring it."""
    return _biom(study.table.values, study.table.feature_ids, study.table.sample_ids)


def _biom(values: np.ndarray, feature_ids: np.ndarray, sample_ids: np.ndarray) -> biom.Table:
    # SciPy's own conversion goes through two 64-bit coordinates a cell, which triples the peak memory.
    present = values != 0
    columns = np.broadcast_to(np.arange(values.shape[1], dtype=np.int32), values.shape)[present]
    starts = np.append(0, np.cumsum(present.sum(axis=1)))
    matrix = scipy.sparse.csr_matrix((values[present], columns, starts), shape=values.shape)
    return biom.Table(matrix, feature_ids.tolist(), sample_ids.tolist())


def _pick_features(template: PreparedTable, scenario: Scenario, rng: np.random.Generator) -> np.ndarray:
    available = len(template.feature_ids)
    if scenario.n_features > available:
        raise InputError(
            f"n_features is {scenario.n_features:,}, but the template has only {available:,} usable "
            "features. Lower n_features or min_prevalence."
        )
    if scenario.depth is None and (template.values % 1).any():
        raise InputError(
            "The template holds proportions or other fractions: set depth to turn them into reads."
        )
    return np.sort(rng.choice(available, scenario.n_features, replace=False))


def _draw_hidden(
    scenario: Scenario, network_rng: np.random.Generator, rng: np.random.Generator
) -> tuple[np.ndarray, Edges]:
    """Draw the network with `network_rng`, and its samples' hidden values with `rng`."""
    pairs, curves = _draw_edges(scenario, network_rng)
    precision = draw_precision(
        pairs,
        scenario.n_features,
        network_rng,
        diagonal=scenario.diagonal,
        margin=scenario.diagonal_margin,
        min_strength=scenario.min_strength,
    )
    latent = draw_latent(precision, scenario.n_samples, rng)
    bend(latent, curves)
    source, target = np.vstack([pairs, np.sort(curves, axis=1)]).T
    weight = np.append(partial_correlations(precision, pairs), np.full(len(curves), CURVE_STRENGTH))
    curved = np.arange(len(weight)) >= len(pairs)
    return latent, Edges(source, target, weight, np.abs(weight), np.ones_like(curved), non_monotonic=curved)


def _draw_edges(scenario: Scenario, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return the monotonic pairs, and the (driver, follower) rows of the U-shaped ones."""
    p, share, degree = scenario.n_features, scenario.u_shaped, scenario.mean_degree
    if degree is None:
        degree = default_degree(scenario.topology, p)
    # k followers hang on a graph of p − k features; this k makes their edges `share` of all.
    k = min(round(share * degree * p / (2 - 2 * share + share * degree)), p - 2)
    if k and degree <= p - 1:
        degree = min(degree, p - k - 1)
    followers, others = np.split(rng.permutation(p), [k])
    pairs = np.sort(others[draw_graph(scenario.topology, p - k, rng, degree)], axis=1)
    return pairs, np.column_stack([rng.choice(others, k, replace=k > len(others)), followers])
