"""Scores the adaptive method on simulated studies of many sizes and designs: the tables of docs/accuracy.md.

Usage: .venv/bin/python benchmarks/accuracy.py [sizes] [designs] [undeclared] [intervals] [real]

Each study is drawn twice, with a network and without one. `real` reads ../shared/data.
"""

import itertools
import sys
from dataclasses import asdict, replace

import field_studies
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


def score(draw, scenario, seed, pool):
    study, values, design = draw(replace(scenario, topology=TOPOLOGIES[seed % 3]), seed)
    design = Design(**{"covariates": np.empty((values.shape[1], 0)), **design})
    table = PreparedTable(values.astype(float), *map(np.arange, values.shape), values.sum(axis=0), ())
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
        for p, replicates in ((8, 90), (60, 30), (1_000, 2))
        for n in (30, 100, 500)
    }


def designs(pool):
    return {draw.__name__: summarize(draw, USUAL, 30, pool) for draw in (plain, u_shaped, one_taxon_swings)}


def undeclared(pool):
    """The studies of field_studies.py, with no metadata: 16 of each kind with a network, and 16 without."""
    sizes, rows = [(60, 100), (100, 200), (150, 400), (80, 800)], {}
    for kind in (*field_studies.CLEAN, *field_studies.SPOILED):
        counts = {search: np.zeros(3) for search in (True, False)}
        for seed, search, linked in itertools.product(range(9_000, 9_016), (True, False), (True, False)):
            p, n = sizes[seed // 4 % 4]
            case = kind(
                field_studies.Community(p, field_studies.GRAPHS[seed % 4] if linked else None, seed), n
            )
            edges = np.triu(MicroNet(find_structure=search).fit(case.counts.T).weights_ != 0)
            counts[search] += [
                edges.sum() * linked,
                np.sum(edges & (case.signs == 0)) * linked,
                edges.sum() * (not linked),
            ]
        rows[kind.__name__] = {
            f"{name}{'' if search else ', no search'}": value
            for search, (edges, false, null) in counts.items()
            for name, value in (
                ("true edges", (edges - false) / 16),
                ("false", false / edges),
                ("null edges", null / 16),
            )
        }
    return rows


def intervals(pool):
    """How often a true edge's interval, from 200 samples, covers its weight in 4,000."""
    rows = {}
    for kind in (*field_studies.CLEAN, field_studies.batches, field_studies.subjects):
        covered = []
        for seed, graph in enumerate(field_studies.GRAPHS, 9_000):
            small, large = (kind(field_studies.Community(60, graph, seed), n) for n in (200, 4_000))
            edges, weights = (
                MicroNet().fit(small.counts.T).edges_,
                MicroNet(max_fdr=1).fit(large.counts.T).weights_,
            )
            edges = edges.take(edges.selected & (small.signs[edges.source, edges.target] != 0))
            aim, bounds = weights[edges.source, edges.target], edges.attributes
            covered += [*((bounds["weight_low"] <= aim) & (aim <= bounds["weight_high"]))]
        rows[kind.__name__] = {"edges": len(covered), "covered": np.mean(covered)}
    return rows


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
    rows["hmp2_ibd_genus, without and with subjects"] = overlap(
        *(infer(public_table("hmp2_ibd_genus.tsv"), **given) for given in ({}, design))
    )
    return rows


if __name__ == "__main__":
    parts = {part.__name__: part for part in (sizes, designs, undeclared, intervals, real)}
    with workers(1) as pool:
        for name in sys.argv[1:] or parts:
            print(pd.DataFrame(parts[name](pool)).T.round(3).to_string(na_rep=""), end="\n\n", flush=True)
