"""Modules: whether they repeat, whether `relate` holds its level, and what they cost.

python benchmarks/modules.py [repeat] [planted] [tight] [level] [cancer] [speed]
"""

import itertools
import sys
import tempfile
import time

import biom
import networkx as nx
import numpy as np
import pandas as pd
import qiime2
from common import DATA, public_table
from scipy.special import comb

import q2_micronet as micronet
from q2_micronet.core.runtime import workers
from q2_micronet.networks.modules import find_modules
from q2_micronet.networks.node_statistics import annotate
from q2_micronet.networks.topology import topology_of
from q2_micronet.traits.members import find_members
from q2_micronet.traits.relate import relate_modules


def adjusted_rand(one, other):
    table = pd.crosstab(one, other).to_numpy()
    both, rows, columns = (comb(counts, 2).sum() for counts in (table, table.sum(0), table.sum(1)))
    chance = rows * columns / comb(len(one), 2)
    return (both - chance) / ((rows + columns) / 2 - chance)


def partitions(network):
    """Return the network's modules, and those of one Louvain run on its edges."""
    nodes, topology = topology_of(network)
    return np.array([int(network.nodes[node]["module"]) for node in nodes]), find_modules(topology)


def as_table(hidden, rng):
    counts = rng.poisson(60 * np.exp(hidden + rng.normal(0, 0.4, hidden.shape[1])))
    return biom.Table(
        counts, *([f"{k}{i:05}" for i in range(n)] for k, n in zip("FS", counts.shape, strict=True))
    )


def repeat():
    print("Adjusted Rand index between six seeds: mean (least)")
    for name in ("baxter_crc.tsv", "amgut.tsv", "hmp1_1000.tsv", "hmp2_ibd_mpa4_species.tsv"):
        runs = [partitions(micronet.infer(public_table(name), random_seed=seed)) for seed in range(6)]
        for method, found in zip(("consensus", "one run"), zip(*runs, strict=True), strict=True):
            indices = list(itertools.starmap(adjusted_rand, itertools.combinations(found, 2)))
            sizes = np.bincount(found[0])
            shape = f"{(sizes > 1).sum()} modules, largest {sizes.max()}, {(sizes == 1).sum()} alone"
            print(f"  {name:28}{method:10} {np.mean(indices):.2f} ({min(indices):.2f})  {shape}")


def planted():
    print("Adjusted Rand index with ten planted modules of 20 taxa: consensus, one run")
    for samples in (100, 200, 400):
        indices = []
        for seed in range(4):
            rng = np.random.default_rng(seed)
            graph = nx.planted_partition_graph(10, 20, 0.2, 0.002, seed=seed)
            adjacency = nx.to_numpy_array(graph, range(200))
            covariance = np.linalg.inv(np.diag(adjacency.sum(axis=1) + 0.7) - adjacency)
            hidden = np.linalg.cholesky(covariance) @ rng.normal(size=(200, samples))
            network = micronet.infer(as_table(hidden / hidden.std(axis=1, keepdims=True), rng))
            indices.append([adjusted_rand(found, np.arange(200) // 20) for found in partitions(network)])
        print(f"  {samples} samples: {np.mean(indices, axis=0).round(2)}")


def tight(runs=20):
    print(f"Of {runs} studies of 33 samples, those in which taxa with r = 0.95 are one module")
    for size in (3, 5, 8):
        whole = 0
        for rng in map(np.random.default_rng, range(runs)):
            hidden = rng.normal(size=(60, 33))
            hidden[:size] = 0.95**0.5 * rng.normal(size=33) + 0.05**0.5 * hidden[:size]
            whole += len(set(partitions(micronet.infer(as_table(hidden, rng)))[0][:size])) == 1
        print(f"  {size} taxa: {whole}")


def cancer(runs=40):
    (table, metadata), rng = study("baxter_crc"), np.random.default_rng(0)

    def partners(labels):
        given = qiime2.Metadata(metadata.assign(cancer=np.where(labels == "cancer", "yes", "no")))
        network = micronet.infer(table, metadata=given, variables=["cancer"])
        return {node: round(edge["q_value"], 4) for node, edge in network["cancer"].items()}

    print("Baxter: the q-values of the edges of cancer as a variable:", partners(metadata["dx"]))
    found = sum(bool(partners(rng.permutation(metadata["dx"]))) for _ in range(runs))
    print(f"  shuffled, it has an edge in {found} of {runs} runs")


def level(runs=200):
    print(f"Share of {runs} null studies in which `relate` finds anything at q <= 0.05")
    rng = np.random.default_rng(0)

    def report(title, table, network, metadata, draw, covariates=(), subject=None):
        found = []
        with workers(1) as pool:
            for _ in range(runs):
                some, column = draw()
                members = find_members(table if some is None else some, network, 2, pool)
                result = relate_modules(
                    members, metadata.assign(x=column), ["x"], list(covariates), subject, pool
                )
                found.append(result.effects["q_value"].min() <= 0.05)
        print(f"  {title:52}{np.mean(found):.3f}  (first 40: {sum(found[:40])})", flush=True)

    table, metadata = study("baxter_crc")
    baxter, n = (table, micronet.infer(table), metadata), len(metadata)
    report("Baxter, diagnoses shuffled", *baxter, lambda: (None, rng.permutation(metadata["dx"])))
    report("a group of 10", *baxter, lambda: (None, rng.permutation(n) < 10))
    report("a skewed number", *baxter, lambda: (None, rng.lognormal(0, 1.5, n)))
    report(
        "age and noise, adjusted for age",
        *baxter,
        lambda: (None, metadata["Age"] + rng.normal(0, 5, n)),
        ["Age"],
    )
    report(
        "30 samples",
        *baxter,
        lambda: (None, np.where(rng.permutation(n) < 30, rng.integers(2, size=n), np.nan)),
    )

    def thinned():
        shallow, counts = pd.Series(rng.random(n) < 0.5, table.ids()), table.matrix_data.toarray().astype(int)
        counts = rng.binomial(counts, np.where(shallow, 0.25, 1))
        return biom.Table(counts, table.ids("observation"), table.ids()), shallow

    report("one group with a quarter of the reads", *baxter, thinned)

    table, metadata = study("hmp2_ibd_genus")
    ibd, subjects = (table, micronet.infer(table), metadata), pd.factorize(metadata["subject"])[0]
    visit = metadata.groupby("subject").cumcount()
    for title, scale in (("IBD, a number for each subject", 1), ("a trend in each subject", visit)):
        report(
            title,
            *ibd,
            lambda s=scale: (None, rng.normal(size=len(subjects))[subjects] * s),
            subject="subject",
        )


def study(name):
    return public_table(f"{name}.tsv"), qiime2.Metadata.load(
        str(DATA / f"{name}.metadata.tsv")
    ).to_dataframe()


def cpu_seconds(function, *arguments):
    times = []
    while len(times) < 3 and sum(times) < 3:
        start = time.process_time()
        with workers(1):
            function(*arguments)
        times.append(time.process_time() - start)
    return min(times)


def speed():
    print("CPU seconds, on one thread")
    rng = np.random.default_rng(0)
    for table in (
        public_table("baxter_crc.tsv"),
        as_table(
            np.repeat(rng.normal(size=(200, 2_000)), 10, axis=0) + rng.normal(-3, 1, (2_000, 2_000)), rng
        ),
    ):
        network, ids = micronet.infer(table), pd.Index(table.ids(), name="id")
        metadata = qiime2.Metadata(pd.DataFrame(rng.normal(size=(len(ids), 10)), ids, list("abcdefghij")))
        whole = cpu_seconds(micronet.infer, table)
        with tempfile.TemporaryDirectory() as folder:
            for function, *arguments in (
                (micronet.summarize_modules, table, network),
                (micronet.describe_samples, table, network),
                (micronet.relate, folder, table, network, metadata, list(metadata.columns)),
            ):
                seconds = cpu_seconds(function, *arguments)
                print(f"  {table.shape} {function.__name__:18}{seconds:7.3f}  {seconds / whole:.2f} of infer")
    graphs = {
        "4,000 nodes, 6,000 edges": nx.gnm_random_graph(4_000, 6_000, seed=0),
        "10,000 nodes, 15,000 edges": nx.gnm_random_graph(10_000, 15_000, seed=0),
        "20,000 pairs": nx.caveman_graph(20_000, 2),
        "a star of 15,000": nx.star_graph(15_000),
    }
    for title, graph in graphs.items():
        print(f"  statistics, modules and layout of {title:28}{cpu_seconds(annotate, graph):6.2f}")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["repeat", "planted", "tight", "level", "cancer", "speed"]:
        globals()[part]()
