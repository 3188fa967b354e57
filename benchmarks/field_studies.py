"""Simulated studies as they really come: each function spoils a clean one in one way.

All return a `Case`. None of this shares code with the yardsticks or with the package's simulator.
"""

from dataclasses import dataclass, field

import networkx as nx
import numpy as np

GRAPHS = ("random", "hubs", "guilds", "ring")


@dataclass
class Case:
    counts: np.ndarray  # (features, samples)
    signs: np.ndarray  # (features, features), of the true partial correlations
    metadata: dict = field(default_factory=dict)  # what the user could have declared


class Community:
    """Taxa with a known network, or with none if `graph` is None."""

    def __init__(self, p, graph, seed):
        self.p, self.rng = p, np.random.default_rng(seed)
        rng, links = self.rng, np.zeros((p, p))
        if graph is not None:
            made = {
                "random": lambda: nx.gnm_random_graph(p, int(1.4 * p), seed),
                "sparse": lambda: nx.gnm_random_graph(p, p // 10, seed),
                "hubs": lambda: nx.barabasi_albert_graph(p, 1 + seed % 2, seed),
                "guilds": lambda: nx.random_partition_graph(
                    [8] * (p // 8) + [1] * (p % 8), 0.4, 0.2 / p, seed
                ),
                "ring": lambda: nx.watts_strogatz_graph(p, 4, 0.15, seed),
            }[graph]()
            positive = rng.random((p, p)) < rng.uniform(0.5, 0.9)
            links = np.triu(nx.to_numpy_array(made) * rng.uniform(0.4, 1, (p, p)) * (2 * positive - 1))
            order = rng.permutation(p)
            links = (links + links.T)[np.ix_(order, order)]
        covariance = np.linalg.inv(
            np.eye(p) * (np.linalg.eigvalsh(links)[-1] + rng.uniform(0.1, 0.4)) - links
        )
        spread = np.sqrt(np.diag(covariance))
        self.signs, self._root = np.sign(links), np.linalg.cholesky(covariance / np.outer(spread, spread))
        self._level, self._spread = rng.normal(0, 1.5, (p, 1)), rng.uniform(0.9, 1.7, (p, 1))
        self.depth = rng.choice([2_000, 8_000, 30_000]) * p / 100

    def hidden(self, n):
        return self._root @ self.rng.normal(size=(self.p, n))

    def effects(self, k):
        """Return how each taxon responds to `k` causes, which touch from a third to all of the taxa."""
        touched = self.rng.random((self.p, k)) < self.rng.uniform(0.35, 1)
        return self.rng.normal(0, self.rng.uniform(0.5, 1.2), (self.p, k)) * touched

    def sequence(self, hidden, rows=slice(None)):
        abundance = np.exp(self._level + self._spread * hidden)[rows]
        depths = self.rng.lognormal(np.log(self.depth), 0.6, hidden.shape[1])
        return self.rng.poisson(abundance / abundance.sum(axis=0) * depths).astype(float)

    def case(self, hidden, **metadata):
        return Case(self.sequence(hidden), self.signs, metadata)


def clean(c, n):
    return c.case(c.hidden(n))


def batches(c, n):
    run = c.rng.integers(c.rng.integers(2, 6), size=n)
    return c.case(c.hidden(n) + c.effects(5)[:, run], run=run.astype(str))


def gradient(c, n):
    """Taxa rise, fall or peak along it."""
    x = c.rng.uniform(-1.7, 1.7, n)
    return c.case(c.hidden(n) + c.effects(2) @ np.array([x, 0.5 * (x**2 - 1)]), gradient=x)


def habitats(c, n):
    site = c.rng.integers(c.rng.integers(2, 5), size=n)
    absent = c.rng.random((c.p, 4)) < 0.3
    return c.case(c.hidden(n) + (0.5 * c.effects(4) - 30 * absent)[:, site], site=site.astype(str))


def subjects(c, n):
    """Half of the studies have the network between subjects too."""
    who = c.rng.permutation(np.repeat(np.arange(n), c.rng.integers(1, c.rng.choice([5, 12, 20]), n))[:n])
    share = np.clip(c.rng.uniform(0.3, 0.7) + c.rng.normal(0, 0.15, (c.p, 1)), 0.05, 0.95)
    own = c.hidden(n) if c.rng.random() < 0.5 else c.rng.normal(size=(c.p, n))
    return c.case(np.sqrt(share) * own[:, who] + np.sqrt(1 - share) * c.hidden(n), subject=who)


def series(c, n):
    memory = np.clip(c.rng.uniform(0.6, 0.93) + c.rng.normal(0, 0.04, c.p), 0, 0.98)
    hidden, order = c.hidden(n), c.rng.permutation(n)
    for t in range(1, n):
        hidden[:, t] = memory * hidden[:, t - 1] + np.sqrt(1 - memory**2) * hidden[:, t]
    return c.case(hidden[:, order], time=order)


def replicates(c, n):
    tube = c.rng.permutation(n) // c.rng.integers(2, 4)
    return c.case(c.hidden(n)[:, tube] + c.rng.normal(0, c.rng.uniform(0, 0.25), (c.p, n)), subject=tube)


def pasted(c, n):
    hidden, cut = c.hidden(n), int(c.p * c.rng.uniform(0.25, 0.5))
    return Case(np.vstack([c.sequence(hidden, slice(cut)), c.sequence(hidden, slice(cut, None))]), c.signs)


def presence(c, n):
    c.depth = 3 * c.p
    return Case((c.sequence(c.hidden(n)) > 0).astype(float), c.signs)


def dropouts(c, n):
    case = clean(c, n)
    case.counts *= c.rng.random(case.counts.shape) > c.rng.uniform(0.05, 0.4, (c.p, 1))
    return case


def shallow(c, n):
    c.depth = 3 * c.p
    return clean(c, n)


def absences(c, n):
    hidden = c.hidden(n)
    return c.case(hidden - 30 * (hidden < c.rng.uniform(-1.5, 0.7, (c.p, 1))))


CLEAN = (clean, shallow, dropouts, absences)
SPOILED = (batches, gradient, habitats, subjects, series, replicates, pasted, presence)
