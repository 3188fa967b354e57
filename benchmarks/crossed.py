"""Crosses every kind of input with every design and every action that reports a q-value or a p-value.

Usage: .venv/bin/python benchmarks/crossed.py [STUDIES] [ACTION ...]

The taxa have the margins of a real table, American Gut's. In a null study no two features are related, and
`null` is the share of such studies with any finding: at most 0.1 for edges, and 0.05 for the other actions.
In a planted study six taxa each drive one other feature; for `compare-groups`, in one group alone. `power` is
the share of those found, and `false` the mean share of the findings that is not planted. `relate`
has nothing planted to find in a table alone.
"""

import sys
import tempfile
from itertools import product

import biom
import numpy as np
import pandas as pd
from common import public_table
from rachis import Metadata
from scipy.special import ndtr

import q2_micronet

INPUTS = ("counts", "proportions", "presence", "extra table", "measurements", "variables")
DESIGNS = ("independent", "subjects", "batches", "unequal depth", "missing values")
N, P, PLANTED = 160, 40, 6


def real_margins():
    counts = public_table("amgut.tsv").matrix_data.toarray()
    return np.sort(counts / counts.sum(axis=0), axis=1)[np.argsort(-counts.sum(axis=1))[: 2 * P]]


def draw(margins, kind, design, effect, rng, one_group=False):
    """Return `infer`'s arguments, and the planted pairs. What differs by design goes with the group."""
    ids, who = pd.Index([f"s{i:03}" for i in range(N)], name="id"), np.arange(N) // 4
    second, hidden = who % 2 == 1, rng.normal(size=(2 * P, N))
    about = pd.DataFrame({"group": np.where(second, "b", "a"), "who": who, "run": who // 10}, ids).astype(str)
    options = {}
    if design == "subjects":
        hidden, options = 0.7 * hidden + 0.7 * rng.normal(size=(2 * P, N))[:, who], {"subject_column": "who"}
    followers = np.arange(PLANTED) + (PLANTED if kind in INPUTS[:3] else P)
    strength = effect * (second if one_group else 1)
    hidden[followers] = strength * hidden[:PLANTED] + np.sqrt(1 - strength**2) * hidden[followers]
    if design == "batches":
        hidden = 0.85 * hidden + 0.5 * rng.normal(size=(2 * P, 4))[:, who // 10]
        options = {"covariates": ["run"]}
    if design == "missing values":
        about["age"], options = (
            np.where(rng.random(N) < 0.1, np.nan, rng.normal(size=N)),
            {"covariates": ["age"]},
        )
    depth = rng.lognormal(np.log(5_000), 0.5, N) / np.where(second & (design == "unequal depth"), 5, 1)
    shares = np.take_along_axis(margins, (ndtr(hidden) * (margins.shape[1] - 1)).astype(int), axis=1)
    totals = shares.reshape(2, P, N).sum(axis=1).repeat(P, axis=0)
    reads = rng.poisson(shares / totals * depth / (25 if kind == "presence" else 1))
    names = [f"f{j:02}" for j in range(2 * P)]
    values = {"proportions": reads[:P] / reads[:P].sum(axis=0), "presence": reads[:P] > 0}.get(
        kind, reads[:P]
    )
    options["table"] = biom.Table(values.astype(float), names[:P], ids)
    measured = pd.DataFrame(np.exp(hidden[P:].T), ids, names[P:])
    if design == "missing values":
        measured[second & (rng.random(N) < 0.5)] = np.nan
    if kind == "extra table":
        options["extra_tables"] = [biom.Table(reads[P:], names[P:], ids).filter(measured.dropna().index)]
    if kind == "measurements":
        options["measurements"] = Metadata(measured)
    if kind == "variables":
        about, options["variables"] = about.join(measured), names[P : P + PLANTED]
    return options | {"metadata": Metadata(about)}, {(names[j], names[k]) for j, k in enumerate(followers)}


def edges(options, **more):
    used = {"covariates", "subject_column", "variables"} & options.keys() or "cohort_column" in more
    graph = q2_micronet.infer(**options | {"metadata": options["metadata"] if used else None}, **more)
    return {tuple(sorted(edge)) for edge in graph.edges}


def download(action, name, **options):
    with tempfile.TemporaryDirectory() as folder:
        action(folder, **options)
        return pd.read_csv(f"{folder}/{name}", sep="\t").query("q_value <= 0.05")


def changed_pairs(options):
    found = download(
        q2_micronet.compare_groups, "edges.tsv", **options, group_column="group", permutations=199
    )
    return {tuple(sorted(pair)) for pair in zip(found["source"], found["target"], strict=True)}


def related(options):
    """A table alone is related to the group, which nothing follows."""
    options = {name: value for name, value in options.items() if name != "extra_tables"}
    asked = {} if {"measurements", "variables"} & options.keys() else {"variables": ["group"]}
    found = download(
        q2_micronet.relate, "taxa.tsv", **options, **asked, network=q2_micronet.infer(options["table"])
    )
    return set(zip(found["feature"], found["variable"], strict=True))


ACTIONS = {
    "direct": edges,
    "associated": lambda options: edges(options, edges="associated"),
    "cohorts": lambda options: edges(options, cohort_column="group"),
    "relate": related,
    "compare-groups": changed_pairs,
}


def families(pairs, kind):
    """Split the pairs as the false discovery rate does: by variable, or those between the two tables."""
    between = {(a, b) for a, b in pairs if a < f"f{P}" <= b}
    if kind == "variables":
        return [{pair for pair in between if pair[1] == f"f{P + j}"} for j in range(PLANTED)]
    return [pairs if kind in INPUTS[:3] else between]


def cell(margins, action, kind, design, studies):
    """Return the share of null families with a finding, and the power and mean false share with an effect."""
    groups, run = action == "compare-groups", ACTIONS[action]
    rng, null, power, false = np.random.default_rng([INPUTS.index(kind), DESIGNS.index(design)]), [], [], []
    for _ in range(studies):
        null += map(bool, families(run(draw(margins, kind, design, 0, rng)[0]), kind))
        options, planted = draw(margins, kind, design, 0.8 if groups else 0.5, rng, groups)
        found = run(options)
        power.append(len(found & planted) / PLANTED)
        false += [len(family - planted) / max(len(family), 1) for family in families(found, kind)]
    return {"null": np.mean(null), "power": np.mean(power), "false": np.mean(false)}


if __name__ == "__main__":
    margins, studies = real_margins(), int(sys.argv[1]) if sys.argv[1:] else 20
    for action in sys.argv[2:] or ACTIONS:
        rows = {key: cell(margins, action, *key, studies) for key in product(INPUTS, DESIGNS)}
        print(action, pd.DataFrame(rows).T.round(2).to_string(), sep="\n", flush=True)
