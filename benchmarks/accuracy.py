"""Scores the adaptive method on simulated studies of many sizes and designs: the tables of docs/accuracy.md.

Usage: .venv/bin/python benchmarks/accuracy.py [sizes] [designs] [real]

Each study is drawn twice, with a network and without one. `real` reads ../shared/data.
"""

import sys
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import qiime2
from common import DATA, public_table

from q2_micronet import infer
from q2_micronet.core.estimator import MicroNet
from q2_micronet.core.runtime import workers
from q2_micronet.core.study import Study, prepare_study
from q2_micronet.core.study.design import Design
from q2_micronet.core.study.table import PreparedTable
from q2_micronet.simulation import counts
from q2_micronet.simulation.scoring import score_edges
from q2_micronet.simulation.study import Scenario, draw_study

TOPOLOGIES = ("erdos-renyi", "watts-strogatz", "barabasi-albert")
USUAL = Scenario(
    n_samples=300, n_features=60, mean_degree=2, min_strength=0.5, diagonal_margin=0.05, zero_inflation=0.1
)
DEPTH = 10_000


def plain(scenario, seed):
    study = draw_study(replace(scenario, depth=DEPTH), seed)
    return study, study.table.values, {}


def u_shaped(scenario, seed):
    return plain(replace(scenario, u_shaped=0.2 if scenario.mean_degree else 0), seed)


def one_taxon_swings(scenario, seed):
    """Adds a taxon that takes from 1% to 99% of each sample's reads."""
    study, rng = draw_study(scenario, seed), np.random.default_rng(seed)
    values, share = study.table.values, rng.uniform(0.01, 0.99, scenario.n_samples)
    values = np.vstack([values, values.sum(axis=0) * share / (1 - share)])
    return study, counts.sequence(values, rng, DEPTH), {}


def batches(scenario, seed):
    """Four sequencing runs and a gradient, which shift every taxon."""
    study, rng = draw_study(scenario, seed), np.random.default_rng(seed)
    p, n = study.table.values.shape
    covariates = np.column_stack([np.eye(4)[rng.integers(4, size=n)], rng.normal(size=n)])
    shifted = study.table.values * np.exp(rng.normal(0, 0.8, (p, 5)) @ covariates.T)
    return study, counts.sequence(shifted, rng, DEPTH), {"covariates": covariates}


def subjects(scenario, seed):
    """One to fifteen samples a subject, who has a level of their own for every taxon."""
    study, rng = draw_study(scenario, seed), np.random.default_rng(seed)
    p, n = study.table.values.shape
    codes = np.repeat(np.arange(n), rng.integers(1, 16, n))[:n]
    shifted = study.table.values * np.exp(rng.uniform(0.3, 2, (p, 1)) * rng.normal(size=(p, n))[:, codes])
    return study, counts.sequence(shifted, rng, DEPTH), {"subjects": codes}


def score(draw, scenario, seed, pool):
    study, values, design = draw(replace(scenario, topology=TOPOLOGIES[seed % 3]), seed)
    design = Design(**{"covariates": np.empty((values.shape[1], 0)), **design})
    table = PreparedTable(values.astype(float), None, None, None, ())
    edges = MicroNet(random_seed=seed).estimate(Study((table,), design), pool)
    return asdict(score_edges(study.truth, edges, len(values))[0])


def summarize(draw, scenario, replicates, pool):
    found, null = (
        pd.DataFrame(score(draw, variant, seed, pool) for seed in range(replicates))
        for variant in (scenario, replace(scenario, mean_degree=0))
    )
    return {
        "studies": replicates,
        "AP": found.average_precision.mean(),
        "recall": found.recall.mean(),
        "U recall": found.u_shaped_recall.mean(),
        "edges": found.edges.sum(),
        "false, pooled": found.false_edges.sum() / max(found.edges.sum(), 1),
        "false, mean": found.false_share.fillna(0).mean(),
        "null edges": null.edges.mean(),
    }


def sizes(pool):
    return {
        (p, n): summarize(plain, replace(USUAL, n_features=p, n_samples=n), replicates, pool)
        for p, replicates in ((8, 120), (60, 60), (1_000, 3))
        for n in (30, 100, 500, 2_000)
    }


def designs(pool):
    return {
        draw.__name__: summarize(draw, USUAL, 30, pool)
        for draw in (plain, u_shaped, one_taxon_swings, batches, subjects)
    }


def real(pool):
    """Overlaps of networks that should agree, and the edges left once every taxon is shuffled."""

    def overlap(first, second):
        first, second = ({frozenset(edge) for edge in graph.edges} for graph in (first, second))
        return {
            "first": len(first),
            "second": len(second),
            "Jaccard": len(first & second) / len(first | second),
        }

    rows = {}
    for name in ("amgut.tsv", "baxter_crc.tsv", "hmp1_1000.tsv"):
        study = prepare_study([public_table(name)], 0.1)
        table, rng = study.tables[0], np.random.default_rng(0)
        shares = rng.permuted(table.values / table.totals, axis=1)
        shuffled = replace(
            table, values=rng.poisson(shares / shares.sum(axis=0) * table.totals).astype(float)
        )
        rows[f"{name}, two seeds"] = {
            **overlap(*(infer(public_table(name), random_seed=seed) for seed in (0, 1))),
            "when shuffled": MicroNet().estimate(replace(study, tables=(shuffled,)), pool).selected.sum(),
        }
    design = {
        "metadata": qiime2.Metadata.load(f"{DATA}/hmp2_ibd_genus.metadata.tsv"),
        "subject_column": "subject",
    }
    rows["hmp2_ibd_genus, counts and proportions"] = overlap(
        *(infer(public_table(f"hmp2_ibd_genus{kind}.tsv"), **design) for kind in ("", ".proportions"))
    )
    return rows


if __name__ == "__main__":
    parts = {part.__name__: part for part in (sizes, designs, real)}
    with workers(1) as pool:
        for name in sys.argv[1:] or parts:
            print(pd.DataFrame(parts[name](pool)).T.round(3).to_string(na_rep=""), end="\n\n", flush=True)
