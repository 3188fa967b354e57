"""Modules: whether they repeat, whether `relate` holds its level, and what they cost.

python benchmarks/modules.py [repeat] [planted] [tight] [level] [molecules] [cancer] [speed]
"""

import itertools
import sys
import tempfile
import time
from functools import partial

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
from q2_micronet.traits.relate import Question, relate_taxa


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


def effects(table, network, metadata, measurements=None, **options):
    """Return the results of `relate` for the column x, or for the measurements, without writing a page."""
    asked = Question(metadata, measurements, ["x"] * (measurements is None), **{"covariates": []} | options)
    with workers(1) as pool:
        return relate_taxa(find_members(table, network, 2, pool), asked, pool)


def null_studies(rng):
    """Return functions that each draw a study without effects: counts, x, metadata and options."""
    (baxter, people), (ibd, visits) = study("baxter_crc"), study("hmp2_ibd_genus")
    baxter, ibd = (table.to_dataframe(dense=True).round().astype(int) for table in (baxter, ibd))
    people, visits = people.loc[baxter.columns], visits.loc[ibd.columns]
    n, subject = len(people), pd.factorize(visits["subject"])[0]
    visit = visits.groupby("subject").cumcount().to_numpy()

    def noise(groups):
        return rng.normal(size=groups.max() + 1)[groups]

    def thinned():
        shallow = rng.random(n) < 0.5
        return baxter * 0 + rng.binomial(baxter, np.where(shallow, 0.25, 1)), shallow, people, {}

    def cages():
        cage = np.arange(96) // 8
        counts = baxter.sample(48, axis=1, random_state=rng).to_numpy().repeat(2, axis=1)
        counts = rng.poisson(counts * rng.lognormal(0, 0.8, (len(counts), 12))[:, cage])
        mice = pd.DataFrame({"mouse": np.arange(96) // 2, "cage": cage}, people.index[:96])
        options = {"subject_column": "mouse", "cluster_column": "cage"}
        return pd.DataFrame(counts, baxter.index, mice.index), cage % 2, mice, options

    repeated, short = {"subject_column": "subject"}, visit < 4
    few = (ibd.loc[:, short], visits[short])
    return {
        "diagnoses shuffled": lambda: (baxter, rng.permutation(people["dx"] == "cancer"), people, {}),
        "a group of 10": lambda: (baxter, rng.permutation(n) < 10, people, {}),
        "a skewed number": lambda: (baxter, rng.lognormal(0, 1.5, n), people, {}),
        "confounded by age": lambda: (
            baxter,
            people["Age"] + rng.normal(0, 5, n),
            people,
            {"covariates": ["Age"]},
        ),
        "known in 30 samples": lambda: (
            baxter,
            np.where(rng.permutation(n) < 30, rng.normal(size=n), np.nan),
            people,
            {},
        ),
        "a quarter of the reads": thinned,
        "between subjects": lambda: (few[0], noise(subject[short]) > 0, few[1], repeated),
        "a trend in each subject": lambda: (few[0], (noise(subject) * visit)[short], few[1], repeated),
        "mice in 12 cages": cages,
    }


def level(runs=20):
    print(f"Of {runs} null studies, those with any module, taxon or shortlist at q <= 0.05: for a variable,")
    print("and then for 20 measurements that follow it, with a tenth of their cells empty")
    rng = np.random.default_rng(0)
    kinds = {"counts": lambda x: x, "proportions": lambda x: x / x.sum(), "presence": lambda x: 1.0 * (x > 0)}
    for title, draw in null_studies(rng).items():
        for kind, convert in kinds.items():
            found, network = [], None
            for _ in range(runs):
                counts, x, metadata, options = draw()
                x, values = np.asarray(x, float), convert(counts)
                table = biom.Table(values.to_numpy(), values.index, values.columns)
                network = network or micronet.infer(table)
                sheet = x[:, None] * rng.normal(size=20) / np.nanstd(x) + rng.normal(size=(len(x), 20))
                sheet = pd.DataFrame(np.where(rng.random(sheet.shape) < 0.1, np.nan, sheet), metadata.index)
                for measurements in (None, sheet.add_prefix("m")):
                    result = effects(table, network, metadata.assign(x=x), measurements, **options)
                    passing, taxa = (
                        (result.cells["q_value"] <= 0.05).any(axis=0),
                        result.outcomes["kind"] == "taxon",
                    )
                    found += [passing[~taxa].any(), passing[taxa].any(), result.cells["shortlist"].any()]
            print(f"  {title:26}{kind:13}{np.reshape(found, (runs, 6)).sum(axis=0)}", flush=True)


def molecules(runs=20):
    counts = public_table("kim.tsv")
    sheet, rng = pd.read_table(DATA / "kim.metabolites.tsv", index_col=0).T, np.random.default_rng(0)
    network = micronet.infer(counts)
    real = effects(counts, network, None, sheet)
    print(
        "Kim: pairs found, and on shortlists:",
        real.strongest("taxon").query("q_value <= 0.05")["shortlist"].agg(["size", "sum"]).tolist(),
    )
    taxa = pd.DataFrame(real.scores, real.values.index, real.outcomes["id"])[list(network)]
    shuffled, listed, false = [], 0, 0
    for _ in range(runs):
        noise = real.values.set_axis(rng.permutation(real.values.index))
        shuffled.append(effects(counts, network, None, noise).cells["shortlist"].sum())
        truth = {(taxon, name) for name in noise.columns[::3] for taxon in rng.choice(taxa.columns, 2)}
        for taxon, name in sorted(truth):
            noise[name] += rng.choice([-0.3, 0.3]) * taxa[taxon]
        found = effects(counts, network, None, noise).strongest("taxon", 0).query("shortlist")
        listed += len(found)
        false += len(set(zip(found["feature"], found["variable"], strict=True)) - truth)
    print(f"  shuffled: {np.mean(shuffled):.2f} pairs on shortlists, on the mean of {runs}")
    print(
        f"  with {len(truth)} pairs planted: {listed / runs:.0f} listed, {false / listed:.1%} of them false"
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
    hidden = rng.normal(size=(500, 300))
    table = as_table(hidden, rng)
    molecules = pd.DataFrame(
        hidden[np.arange(5_000) % 500].T * 0.4 + rng.normal(size=(300, 5_000)), table.ids()
    )
    molecules = qiime2.Metadata(molecules.add_prefix("m").rename_axis("id"))
    with tempfile.TemporaryDirectory() as folder:
        run = partial(micronet.relate, folder, table, micronet.infer(table), measurements=molecules)
        print(f"  {table.shape} relate, with 5,000 measurements{cpu_seconds(run):7.1f}")
    graphs = {
        "4,000 nodes, 6,000 edges": nx.gnm_random_graph(4_000, 6_000, seed=0),
        "10,000 nodes, 15,000 edges": nx.gnm_random_graph(10_000, 15_000, seed=0),
        "20,000 pairs": nx.caveman_graph(20_000, 2),
        "a star of 15,000": nx.star_graph(15_000),
    }
    for title, graph in graphs.items():
        print(f"  statistics, modules and layout of {title:28}{cpu_seconds(annotate, graph):6.2f}")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["repeat", "planted", "tight", "level", "molecules", "cancer", "speed"]:
        globals()[part]()
