"""Measures the error rates, the power and the time of `compare_groups`.

    .venv/bin/python benchmarks/group_test.py [null] [power] [summaries] [time]

The rows on real tables need ../shared. A test rejects at p <= 0.05, which with 19, 39 or 99
permutations a valid test does in 5% of the studies.
"""

import argparse
import tempfile
import time
from dataclasses import replace

import numpy as np
import pandas as pd
import qiime2
from common import DATA, public_table
from group_studies import Plan, draw

from q2_micronet import compare_groups
from q2_micronet.core.estimator import MicroNet
from q2_micronet.core.runtime import SERIAL, workers
from q2_micronet.core.study import prepare_study
from q2_micronet.resampling.groups import GroupTest
from q2_micronet.simulation.study import as_table

LEVEL = 0.05

NULLS = {
    "300 against 300": Plan(),
    "100 against 25": Plan((100, 25)),
    "Three groups of 100, 60 and 30": Plan((100, 60, 30), depths=(5_000,) * 3, depth_spreads=(0.7,) * 3),
    "A tenth of the depth": Plan(depths=(5_000, 500)),
    "Abundances shifted 8-fold, 2 taxa absent": Plan(shift=8, absent=2),
    "Shifted 8-fold, 35% of cells zeroed": Plan(shift=8, zeros=0.35),
    "Proportions, shifted, a fifth of the depth": Plan(shift=4, depths=(5_000, 1_000), proportions=True),
    "100 against 25, shifted, 5 samples a subject": Plan((100, 25), shift=4, repeats=(5, 5)),
    "10 against 3 samples a subject": Plan((200, 100), repeats=(10, 3)),
    "Subjects in both groups": Plan((120, 120), repeats=(2, 2), paired=1),
    "Half of the subjects in both": Plan((120, 120), repeats=(3, 3), paired=0.5),
    "Batches within groups, adjusted for": Plan((100, 25), batches=(2, 5)),
}
# Not a difference in size, depth or abundance, but no change in the true network either.
LIMITS = {
    "One group loses 20% of its counts at random": Plan(dropouts=0.2),
    "Half of the taxa vary twice as much in one group": Plan(stretch=2),
}
CHANGES = {
    "10 edges removed": Plan(change="removed"),
    "10 edges reversed": Plan(change="reversed"),
    "5 edges removed and 5 added": Plan(change="moved"),
    "10 removed, among 100 taxa": Plan(change="removed", features=100, depths=(10_000, 10_000)),
    "10 reversed, shifted 4-fold, a fifth of the depth": Plan(
        change="reversed", shift=4, depths=(5_000, 1_000)
    ),
    "10 removed, 35% of cells zeroed": Plan(change="removed", zeros=0.35),
}
# Table -> its covariates and its subject column.
REAL = {"amgut": (None, None), "hmp2_ibd_genus": (["site", "antibiotics"], "subject")}


def report(title, rows):
    table = pd.DataFrame(rows).groupby("design", sort=False)
    means = table.mean().assign(studies=table.size())
    means.loc["All"] = [*pd.DataFrame(rows).drop(columns="design").mean(), len(rows)]
    print(f"\n{title}\n{means.round(3).to_string()}", flush=True)


def simulated(plans, studies, measure, pool):
    """Return what `measure` says of `studies` studies of each plan."""

    def one(task):
        number, name, seed = task
        drawn = draw(plans[name], np.random.default_rng([number, seed]))
        return {"design": name, **measure(drawn, seed)}

    return pool.map(one, [(k, name, seed) for k, name in enumerate(plans) for seed in range(studies)])


def split_at_random(studies, measure, pool):
    """Call a random third of a real study a group, and read it less deeply, with some taxa rarer still.

    Where there are subjects, 30% of those in that group also lose each of half of the taxa.
    """

    def one(task):
        name, study, seed = task
        rng, (table,) = np.random.default_rng([1, seed]), study.tables
        units = np.arange(len(table.totals)) if study.design.subjects is None else study.design.subjects
        groups = (rng.permutation(units.max() + 1) % 3 == 0)[units].astype(int)
        kept = np.where(groups, rng.choice([0.2, 0.2, 0.05], (len(table.values), 1)), 1)
        if study.design.subjects is not None:
            lost = rng.random((len(kept), units.max() + 1)) < rng.choice([0, 0.3], (len(kept), 1))
            kept[lost[:, units] & (groups == 1)] = 0
        thinned = replace(table, values=rng.binomial(table.values.astype(int), kept).astype(float))
        return {"design": name, **measure(replace(study, tables=(thinned,)), groups, seed)}

    tasks = []
    for name, (covariates, subject) in REAL.items():
        metadata = subject and qiime2.Metadata.load(str(DATA / f"{name}.metadata.tsv")).to_dataframe()
        study = prepare_study([public_table(f"{name}.tsv")], 0.1, metadata, covariates, subject)
        tasks += [(name, study, seed) for seed in range(studies)]
    return pool.map(one, tasks)


def false_alarms(measure, studies, pool):
    def of_drawn(drawn, seed):
        return measure(*drawn.prepared(), seed)

    report("One true network", simulated(NULLS, studies, of_drawn, pool))
    report("Beyond the test's promise", simulated(LIMITS, studies, of_drawn, pool))
    if DATA.is_dir():
        report("Real tables, split at random", split_at_random(studies, measure, pool))


def null(studies, pool):
    def measure(study, groups, seed):
        found = GroupTest(study, groups, 39, seed, SERIAL).rewiring()
        return {
            "rejects": found.p_value <= LEVEL,
            "names an edge": found.pairs.q_value.min() <= LEVEL,
            "names a taxon": found.taxa.q_value.min() <= LEVEL,
        }

    false_alarms(measure, studies, pool)


def summaries(studies, pool):
    def measure(study, groups, seed):
        found = GroupTest(study, groups, 19, seed, SERIAL).summaries(MicroNet())
        return {
            "edge count rejects": found.p_value[0] <= LEVEL,
            "mean of all": np.mean(found.p_value <= LEVEL),
        }

    false_alarms(measure, -(-studies // 2), pool)


def power(studies, pool):
    def measure(drawn, seed):
        study, groups = drawn.prepared()
        test = GroupTest(study, groups, 99, seed, SERIAL)
        found = test.rewiring()
        rows = np.array([int(name[1:]) - 1 for name in study.tables[0].feature_ids[test.tested]])
        higher, lower = (rows[end[found.pairs.q_value <= LEVEL]].tolist() for end in found.ends)
        named, taxa = set(zip(lower, higher, strict=True)), set(rows[found.taxa.q_value <= LEVEL].tolist())
        return {
            "rejects": found.p_value <= LEVEL,
            "edges named": len(named),
            "false edges": len(named - drawn.changed),
            "false share": len(named - drawn.changed) / max(len(named), 1),
            "taxa named": len(taxa),
            "false taxa": len(taxa.difference(*drawn.changed)),
        }

    report("Changed edges", simulated(CHANGES, studies, measure, pool))


def clock(threads):
    drawn = draw(Plan((150, 150), features=100), np.random.default_rng(0))
    arguments = (as_table(drawn.values), qiime2.Metadata(drawn.metadata), "group")
    with tempfile.TemporaryDirectory() as folder:
        compare_groups(folder, *arguments, permutations=1)
        wall, cpu = time.perf_counter(), time.process_time()
        compare_groups(folder, *arguments, permutations=999, threads=threads)
    print(
        f"\n999 permutations of 300 samples x 100 taxa on {threads} threads: "
        f"{time.perf_counter() - wall:.1f} s ({time.process_time() - cpu:.1f} s of CPU)"
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (null, power, summaries)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=[*parts, "time"])
    parser.add_argument("--studies", type=int, default=40, help="for each design")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    for part in options.parts:
        if part == "time":
            clock(options.threads)
        else:
            with workers(options.threads) as pool:
                parts[part](options.studies, pool)
