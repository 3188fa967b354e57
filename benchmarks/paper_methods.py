"""Measures the `published` method and the baselines: the figures of their two pages in docs/.

Usage: .venv/bin/python benchmarks/paper_methods.py [accuracy] [agreement] [speed] [fastspar]

All but `accuracy` read the public tables in ../shared/data. `fastspar` needs FastSpar on PATH.
"""

import shutil
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
from common import DATA, public_table, run_fastspar, seconds

from q2_micronet.core.estimator import BASELINES, MicroNet
from q2_micronet.core.runtime import SERIAL, workers
from q2_micronet.core.study import Study, prepare_table
from q2_micronet.core.study.design import Design
from q2_micronet.simulation.scoring import score_edges
from q2_micronet.simulation.study import Scenario, draw_study

TOPOLOGIES = ("erdos-renyi", "watts-strogatz", "barabasi-albert")
REPLICATES = 20


def public(name):
    return prepare_table(public_table(name), 0)


def run(table, method, seed=0, **options):
    study = Study((table,), Design(np.empty((table.values.shape[1], 0))))
    return MicroNet(method, random_seed=seed, options=options).estimate(study, SERIAL)


def accuracy():
    """`published` on the paper's simulation, and on those tables with every feature shuffled."""
    rows = []
    for seed, topology in enumerate(TOPOLOGIES * REPLICATES):
        for n_samples in (100, 500):
            study = draw_study(Scenario(topology, n_samples), seed)
            edges = run(study.table, "published")
            scores, by_information = (
                score_edges(study.truth, replace(edges, score=score), 50)[0]
                for score in (edges.score, edges.mutual_information)
            )
            shuffled = np.random.default_rng(seed).permuted(study.table.values, axis=1)
            rows.append(
                {
                    "samples": n_samples,
                    "AUC": scores.auc,
                    "AUC of annealed MI": by_information.auc,
                    "edges": scores.edges,
                    "false edges": scores.false_edges,
                    "edges when shuffled": run(
                        replace(study.table, values=shuffled), "published"
                    ).selected.sum(),
                }
            )
    print(pd.DataFrame(rows).groupby("samples").mean().round(3).to_string())


def agreement():
    """The baselines against their originals' results, and against themselves under another seed."""
    table = public("sparcc/fake_data.tsv")
    edges, ids = run(table, "sparcc"), table.feature_ids
    reference = pd.read_table(DATA / "sparcc" / "fake_data_cor.tsv", index_col=0).rename(index=str)
    gaps = np.abs(edges.weight - reference.loc[ids, ids].values[edges.source, edges.target])
    print(f"sparcc against FastSpar: mean difference {gaps.mean():.3f}, largest {gaps.max():.3f}")
    table = public("amgut.tsv")
    for method in ("published", "sparcc", "spiec-easi", "harmonies"):
        first, second = (run(table, method, seed).selected for seed in (0, 1))
        jaccard = np.sum(first & second) / np.sum(first | second)
        print(f"{method} on amgut, two seeds: {first.sum()} and {second.sum()} edges, Jaccard {jaccard:.2f}")


def speed():
    """Seconds of each estimator on one thread, compiled, without building the graph."""
    tables = {"50 x 500": draw_study(Scenario(), 0).table}
    tables |= {name: public(name) for name in ("amgut.tsv", "baxter_crc.tsv")}
    for method in ("published", *BASELINES):
        run(draw_study(Scenario(n_samples=50, n_features=10), 0).table, method)
        times = ", ".join(f"{name} {seconds(run, table, method):.3f}" for name, table in tables.items())
        print(f"{method}: {times}", flush=True)


def fastspar():
    """`sparcc` and FastSpar at 50 draws on one thread, each from reading the table to the correlations."""
    if not shutil.which("fastspar"):
        print("Skipped: there is no fastspar on PATH.")
        return

    run(public("amgut.tsv"), "sparcc")
    for name in ("sparcc/fake_data.tsv", "amgut.tsv", "baxter_crc.tsv", "hmp1_1000.tsv"):
        ours = seconds(lambda name: run(public(name), "sparcc", draws=50), name)
        theirs = seconds(run_fastspar, name)
        print(f"{name}: {ours:.3f} s against {theirs:.3f} s, {theirs / ours:.1f} times as fast", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, agreement, speed, fastspar)}
    with workers(1):
        for name in sys.argv[1:] or parts:
            print(f"\n{parts[name].__doc__}")
            parts[name]()
