"""Measures the error rates, the power and the time of `compare_groups`.

    .venv/bin/python benchmarks/group_test.py [null] [power] [shuffle] [time]

The rows on real tables need ../shared. A test rejects at p <= 0.05, which with 39 permutations a valid
test does in 5% of the studies.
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
from q2_micronet.resampling.groups import permute
from q2_micronet.resampling.groups.labels import Groups
from q2_micronet.resampling.groups.rewiring import find_rewiring
from q2_micronet.simulation.study import as_table

LEVEL = 0.05

_THREE = {"depths": (5_000,) * 3, "depth_spreads": (0.7,) * 3}
NULLS = {
    "100 against 100": Plan(),
    "100 against 25": Plan((100, 25)),
    "Three groups of 100, 60 and 30": Plan((100, 60, 30), **_THREE),
    "A tenth of the depth": Plan(depths=(5_000, 500)),
    "Abundances shifted 8-fold, 2 taxa absent": Plan(shift=8, absent=2),
    "Shifted 8-fold, 35% of cells zeroed": Plan(shift=8, zeros=0.35),
    "Proportions, shifted, a fifth of the depth": Plan(shift=4, depths=(5_000, 1_000), proportions=True),
    "100 against 25, shifted, 5 samples a subject": Plan((100, 25), shift=4, repeats=(5, 5)),
    "10 against 3 samples a subject": Plan((200, 100), repeats=(10, 3)),
    "Subjects in both groups": Plan(repeats=(2, 2), paired=1),
    "Half of the subjects in both": Plan(repeats=(3, 3), paired=0.5),
    "Batches within groups, adjusted for": Plan((100, 25), batches=(2, 5)),
    "One group loses 20% of its counts at random": Plan(dropouts=0.2),
    "Half of the taxa vary twice as much in one group": Plan(stretch=2),
    "5 samples a subject, undeclared": Plan(features=60, repeats=(5, 5), undeclared=True),
    "Batches within groups, undeclared": Plan(features=100, batches=(2, 3), undeclared=True),
    "Before and after, in one time series": Plan(memory=0.6),
    "A trend, along which abundances shift": Plan((60, 60, 60), shift=4, trend=True, **_THREE),
    "Presence, a third of the depth": Plan(depths=(150, 50), presence=True),
    "60% of one group lacks the measurements": Plan(unmeasured=0.6),
    "200 against 60, of which 60% lack the measurements": Plan((200, 60), unmeasured=0.6),
    "Five groups, one with a fiftieth of the depth": Plan(
        (100,) * 4 + (50,), depths=(5_000,) * 4 + (100,), depth_spreads=(0.7,) * 5, absent=2
    ),
}
_LARGE = {"sizes": (300, 300), "features": 50}
CHANGES = {
    "10 edges removed": Plan(change="removed", **_LARGE),
    "10 edges reversed": Plan(change="reversed", **_LARGE),
    "5 edges removed and 5 added": Plan(change="moved", **_LARGE),
    "10 reversed, shifted, a fifth of the depth": Plan(
        change="reversed", shift=4, depths=(5_000, 1_000), **_LARGE
    ),
    "10 removed, 35% of cells zeroed": Plan(change="removed", zeros=0.35, **_LARGE),
}
# Table -> its covariates and its subject column.
REAL = {"amgut": (None, None), "hmp2_ibd_genus": (["site", "antibiotics"], "subject")}
SHUFFLED = 12


def test(study, groups, seed, permutations, edges):
    groups = groups if isinstance(groups, Groups) else Groups("group", ["a", "b"], groups)
    estimator = MicroNet(random_seed=seed, edges=edges)
    return find_rewiring([permute(study, groups, estimator, permutations, slice(None), SERIAL)])


def named(found):
    levels = {"module": found.modules, "taxon": found.taxa, "pair": found.pairs}
    return {"network": found.p_value <= LEVEL} | {k: (v.q_value <= LEVEL).any() for k, v in levels.items()}


def report(design, measure, options, pool):
    means = pd.DataFrame(pool.map(measure, range(options.studies))).mean()
    print(f"{design:50}", *(f"{name} {mean:.3f} " for name, mean in means.items()), flush=True)


def real_study(name, covariates=None, subject=None):
    metadata = subject and qiime2.Metadata.load(str(DATA / f"{name}.metadata.tsv")).to_dataframe()
    return prepare_study([public_table(f"{name}.tsv")], 0.1, metadata, covariates, subject)


def with_values(study, values):
    return replace(study, tables=(replace(study.tables[0], values=values.astype(float)),))


def thinned_third(study, rng):
    """Call a random third of a real study a group, and read it less deeply, with some taxa rarer still.

    Where there are subjects, 30% of those in that group also lose each of half of the taxa.
    """
    values = study.tables[0].values
    units = np.arange(values.shape[1]) if study.design.subjects is None else study.design.subjects
    groups = (rng.permutation(units.max() + 1) % 3 == 0)[units].astype(int)
    kept = np.where(groups, rng.choice([0.2, 0.2, 0.05], (len(values), 1)), 1)
    if study.design.subjects is not None:
        lost = rng.random((len(kept), units.max() + 1)) < rng.choice([0, 0.3], (len(kept), 1))
        kept[lost[:, units] & (groups == 1)] = 0
    return with_values(study, rng.binomial(values.astype(int), kept)), groups


def null(options, pool):
    """The share of the studies with one true network in which each level names anything."""
    designs = {name: lambda rng, plan=plan: draw(plan, rng).prepared() for name, plan in NULLS.items()}
    for name, design in REAL.items() if DATA.is_dir() else ():
        designs[name] = lambda rng, study=real_study(name, *design): thinned_third(study, rng)  # noqa: B008
    for number, (name, make) in enumerate(designs.items()):

        def measure(seed, number=number, make=make):
            return named(test(*make(np.random.default_rng([number, seed])), seed, 39, options.edges))

        if number in (options.designs or [number]):
            report(name, measure, options, pool)


def power(options, pool):
    """What is named in a study in which 10 edges changed."""
    for number, (name, plan) in enumerate(CHANGES.items()):

        def measure(seed, number=number, plan=plan):
            drawn = draw(plan, np.random.default_rng([number, seed]))
            study, groups = drawn.prepared()
            found = test(study, groups, seed, 199, "direct")
            rows = np.array([int(id_[1:]) - 1 for id_ in study.tables[0].feature_ids[found.tested]])
            higher, lower = (rows[end[found.pairs.q_value <= LEVEL]].tolist() for end in found.ends)
            pairs, taxa = (
                set(zip(lower, higher, strict=True)),
                set(rows[found.taxa.q_value <= LEVEL].tolist()),
            )
            return {
                "network": found.p_value <= LEVEL,
                "modules": np.sum(found.modules.q_value <= LEVEL),
                "taxa": len(taxa),
                "false share of taxa": len(taxa.difference(*drawn.changed)) / max(len(taxa), 1),
                "edges": len(pairs),
                "false share of edges": len(pairs - drawn.changed) / max(len(pairs), 1),
            }

        report(name, measure, options, pool)


def shuffle(options, pool):
    """Random halves of a real study, in one of which each of 12 linked taxa is shuffled on its own.

    They grow from a random taxon, along its strongest positive edges. Their module is the one with most.
    """
    for name in ("amgut", "baxter_crc"):
        study = real_study(name)
        values, edges = study.tables[0].values, MicroNet().estimate(study, pool)
        weights = edges.matrix(edges.weight.clip(0) * edges.selected, len(values), 0)

        def measure(seed, study=study, values=values, weights=weights):
            rng, linked = np.random.default_rng(seed), []
            while len(linked) < SHUFFLED:
                pull = np.where(np.isin(range(len(values)), linked), 0, weights[linked].sum(axis=0))
                linked = [*linked, pull.argmax()] if pull.any() else [rng.integers(len(values))]
            groups, shuffled = rng.permutation(values.shape[1]) % 2, values.copy()
            cells = np.ix_(linked, groups == 1)
            shuffled[cells] = rng.permuted(values[cells], axis=1)
            found = test(with_values(study, shuffled), groups, seed, 199, options.edges)
            theirs = np.isin(np.flatnonzero(found.tested), linked)
            module, taxa = found.members[:, theirs].sum(axis=1).argmax(), found.taxa.q_value <= LEVEL
            return {
                "module named": found.modules.q_value[module] <= LEVEL,
                "of the 12 in it": found.members[module, theirs].sum(),
                "its size": found.members[module].sum(),
                "other modules": np.sum(np.delete(found.modules.q_value, module) <= LEVEL),
                "of the 12 named": taxa[theirs].sum(),
                "other taxa": taxa[~theirs].sum(),
                "anything without the shuffle": test(study, groups, seed, 199, options.edges).p_value
                <= LEVEL,
            }

        report(name, measure, options, pool)


def clock(options, _):
    """The whole action, with its page."""
    for samples, features, permutations in ((300, 100, 999), (1_000, 1_000, 19), (1_000, 1_000, 999)):
        plan = Plan((samples // 2,) * 2, features, (100 * features,) * 2)
        drawn = draw(plan, np.random.default_rng(0))
        arguments = (as_table(drawn.values), qiime2.Metadata(drawn.metadata), "group")
        with tempfile.TemporaryDirectory() as folder:
            if features == 100:  # loads the kernels
                compare_groups(folder, *arguments, permutations=1)
            wall, cpu = time.perf_counter(), time.process_time()
            compare_groups(folder, *arguments, permutations=permutations, threads=options.threads)
        print(
            f"{permutations} permutations of {samples} samples x {features} taxa on {options.threads} "
            f"threads: {time.perf_counter() - wall:.1f} s ({time.process_time() - cpu:.1f} s of CPU)"
        )


if __name__ == "__main__":
    parts = {"null": null, "power": power, "shuffle": shuffle, "time": clock}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=[*parts])
    parser.add_argument("--studies", type=int, help="for each design; by default 200 null ones, else 20")
    parser.add_argument("--designs", type=int, nargs="*", help="only these null designs, counted from 0")
    parser.add_argument("--edges", default="direct")
    parser.add_argument("--threads", type=int, default=2)
    given = parser.parse_args()
    with workers(given.threads) as pool:
        for part in given.parts:
            print(f"\n{parts[part].__doc__.splitlines()[0]}")
            studies = given.studies or (200 if part == "null" else 20)
            parts[part](argparse.Namespace(**vars(given) | {"studies": studies}), pool)
