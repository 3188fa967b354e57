"""Simulated studies of several groups, for `group_test.py`."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from q2_micronet.core.study import Study, prepare_study
from q2_micronet.resampling.groups.labels import Groups, read_groups
from q2_micronet.simulation import counts
from q2_micronet.simulation.latent import draw_latent
from q2_micronet.simulation.precision import draw_precision, least_diagonal
from q2_micronet.simulation.study import as_table
from q2_micronet.simulation.topologies import draw_graph

MARGIN = 0.05  # gives partial correlations near 0.25


@dataclass(frozen=True)
class Plan:
    """A study. Where a field has an entry a group, the last group is the odd one."""

    sizes: tuple[int, ...] = (100, 100)
    features: int = 30
    depths: tuple[int, ...] = (5_000, 5_000)
    depth_spreads: tuple[float, ...] = (0.7, 0.7)
    shift: float = 1  # half of the taxa are this many times rarer or commoner in the last group
    stretch: float = 1  # every other taxon's log abundance varies this many times more in the last group
    absent: int = 0  # taxa that the last group lacks
    zeros: float = 0  # the share of all cells lost as in the paper: the lower a count, the likelier
    dropouts: float = 0  # the share of the last group's cells lost whatever their count
    repeats: tuple[int, ...] = ()  # a subject's mean number of samples
    paired: float = 0  # the share of the last group's subjects that are also in the first
    batches: tuple[int, ...] = ()  # no batch spans two groups
    undeclared: bool = False  # whether the metadata is silent on subjects and batches
    memory: float = 0  # the samples are one time series, and each has this correlation with the last
    trend: bool = False  # whether the column is a number that rises through the groups
    proportions: bool = False
    presence: bool = False
    unmeasured: float = 0  # the share of the last group that lacks ten correlated measurements
    guild: int = 0  # taxa that rise and fall together in the last group only
    change: str = ""  # what happens to 10 edges in the last group: "removed", "reversed" or "moved"


@dataclass(frozen=True)
class Drawn:
    values: np.ndarray
    metadata: pd.DataFrame
    changed: set[tuple[int, int]]  # rows of `values`, the lower first
    measurements: pd.DataFrame | None

    def prepared(self) -> tuple[Study, Groups]:
        """Return the study as `compare_groups` reads it, and its groups."""
        covariates = ["batch"] if "batch" in self.metadata else None
        subject = "subject" if "subject" in self.metadata else None
        time = "day" if "day" in self.metadata else None
        study = prepare_study(
            [as_table(self.values)],
            0.1,
            self.metadata,
            covariates,
            subject,
            time_column=time,
            measurements=self.measurements,
        )
        return study, read_groups(self.metadata, "group", study.tables[0].sample_ids)


def draw(plan: Plan, rng: np.random.Generator) -> Drawn:
    groups = np.repeat(np.arange(len(plan.sizes)), plan.sizes)
    last = groups == groups[-1]
    usual, odd, changed = _precisions(plan, rng)
    latent = np.where(last, draw_latent(odd, len(groups), rng), draw_latent(usual, len(groups), rng))
    if plan.guild:
        latent[: plan.guild, last] = (latent[: plan.guild, last] + rng.normal(size=last.sum())) / np.sqrt(2)
    columns = {"group": groups + rng.random(len(groups)) if plan.trend else groups.astype(str)}
    if plan.memory:
        columns["day"] = np.arange(len(groups))
        latent = lfilter([np.sqrt(1 - plan.memory**2)], [1, -plan.memory], latent)
    if plan.repeats:
        subjects = columns["subject"] = _nested(groups, np.array(plan.sizes) // plan.repeats, rng)
        own = np.unique(subjects[last])
        for partner, subject in enumerate(own[: round(plan.paired * len(own))]):
            subjects[subjects == subject] = partner
        latent = (latent + draw_latent(usual, subjects.max() + 1, rng)[:, subjects]) / np.sqrt(2)
    if plan.batches:
        batches = _nested(groups, np.array(plan.batches), rng)
        latent += rng.normal(0, 0.7, (plan.features, batches.max() + 1))[:, batches]
        columns["batch"] = batches.astype(str)
    if plan.undeclared:
        columns = {"group": columns["group"]}

    latent[::2, last] *= plan.stretch
    abundances = counts.log_normal(latent, rng, spread=1.5)
    abundances[:, last] *= float(plan.shift) ** rng.choice([-1, 0, 0, 1], (plan.features, 1))
    abundances[: plan.absent, last] = 0
    reads = zip(plan.depths, plan.depth_spreads, strict=True)
    values = np.hstack([counts.sequence(abundances[:, groups == g], rng, *r) for g, r in enumerate(reads)])
    counts.inflate_zeros(values, plan.zeros, rng)
    values[:, last] *= rng.random((plan.features, last.sum())) >= plan.dropouts
    values = values / np.maximum(values.sum(axis=0), 1) if plan.proportions else values
    values = (values > 0).astype(float) if plan.presence else values
    ids, measured = pd.Index(as_table(values).ids(), name="id"), None
    if plan.unmeasured:
        shared = rng.normal(size=(len(ids), 1)) * np.repeat([1, -1], 5)
        measured = pd.DataFrame(shared + rng.normal(size=shared.shape), ids).add_prefix("molecule")
        measured[last & (rng.random(len(ids)) < plan.unmeasured)] = np.nan
    return Drawn(values, pd.DataFrame(columns, ids), changed, measured)


def _nested(groups: np.ndarray, per_group: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Give each sample one of its group's labels at random, so that labels have unequal numbers."""
    return (np.cumsum(per_group) - per_group)[groups] + rng.integers(per_group[groups])


def _precisions(plan: Plan, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, set[tuple[int, int]]]:
    """Return two precision matrices with one diagonal, so that unchanged edges keep their strength."""
    pairs = draw_graph("erdos-renyi", plan.features, rng, 3)
    usual = draw_precision(pairs, plan.features, rng, min_strength=1).toarray()
    np.fill_diagonal(usual, 0)
    odd = np.triu(usual)
    chosen = tuple(np.sort(rng.permutation(pairs)[: 5 if plan.change == "moved" else 10], axis=1).T)
    if plan.change == "moved":
        free = np.argwhere(np.triu(usual == 0, 1))
        odd[tuple(rng.permutation(free)[:5].T)] = odd[chosen]
    odd[chosen] *= {"": 1, "removed": 0, "moved": 0, "reversed": -1}[plan.change]
    odd += odd.T
    diagonal = (max(least_diagonal(usual), least_diagonal(odd)) + MARGIN) * np.eye(plan.features)
    return usual + diagonal, odd + diagonal, set(map(tuple, np.argwhere(np.triu(usual != odd)).tolist()))
