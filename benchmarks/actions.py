"""Times every action as a function, through the Artifact API and at the command line.

Usage: .venv/bin/python benchmarks/actions.py [small] [large] [studies] [limit]

`small` is 50 features x 200 samples and `large` 1,000 x 1,000, both simulated. A pipeline that is no
function has nan there. `studies` holds associated pairs and `core_network` against a direct `infer` on
public tables, and `limit` simulates the largest table that is allowed.
"""

import inspect
import math
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import biom
import networkx as nx
import numpy as np
import pandas as pd
import qiime2
from common import DATA, public_table
from qiime2.plugins import micronet

import q2_micronet

SIZES = {"small": (50, 200), "large": (1_000, 1_000)}
KINDS = {
    biom.Table: "FeatureTable[Frequency]",
    nx.Graph: "Network",
    pd.DataFrame: "MicronetBenchmark",
}
OPTIONS = {"measurements", "prior", "cohort_column"}
QIIME = Path(sys.executable).with_name("qiime")


def seconds(function, *arguments, **options):
    """Return the CPU time of one run, with that of any process that it starts."""
    start = sum(os.times()[:4])
    function(*arguments, **options)
    return sum(os.times()[:4]) - start


def cases(n_features, n_samples):
    """Yield (action, arguments), with the arguments as a function takes them."""
    size = {"n_features": n_features, "n_samples": n_samples}
    table, truth = q2_micronet.simulate(**size, min_strength=0.5, mean_degree=4)
    network = q2_micronet.infer(table)
    associated = q2_micronet.infer(table, edges="associated")
    columns = {"group": ["a", "b"] * (n_samples // 2), "subject": [f"s{i // 20}" for i in range(n_samples)]}
    columns["day"] = [i % 20 for i in range(n_samples)]
    metadata = qiime2.Metadata(pd.DataFrame(columns, pd.Index(table.ids(), name="id")))
    values = np.random.default_rng(0).normal(size=(n_samples, n_features // 5))
    measured = qiime2.Metadata(pd.DataFrame(values, pd.Index(table.ids(), name="id")).add_prefix("m"))
    both, grouped = {"table": table, "network": network}, {"table": table, "metadata": metadata}
    yield "core_network", grouped
    yield (
        "summarize_study",
        {"direct_network": network, "associated_network": associated, "metadata": metadata},
    )
    yield "simulate", size
    yield "simulate_series", {"n_features": n_features, "n_subjects": n_samples // 20, "n_visits": 20}
    yield "infer", {"table": table}
    yield "infer", {"table": table, "method": "published"}
    yield "infer", {"table": table, "edges": "associated"}
    yield "infer", {"table": table, "measurements": measured}
    yield "infer", {"table": table, "prior": nx.Graph(truth.edges(data=True))}
    yield "infer", grouped | {"cohort_column": "group"}
    yield "infer_dynamics", grouped | {"time_column": "day", "subject_column": "subject"}
    yield "discretize", {"table": table}
    yield "infer_baseline", {"table": table, "method": "sparcc"}
    yield "filter_edges", {"network": network, "sign": "positive"}
    yield "visualize", {"network": network}
    yield "summarize_modules", both
    yield "describe_samples", both
    yield "relate", both | {"metadata": metadata, "variables": ["group", "day"]}
    yield "relate", both | {"measurements": measured}
    yield "evaluate", {"truth": truth, "networks": [network]}
    yield "compare_networks", {"networks": [truth, network]}

    grouped = grouped | {"group_column": "group"}
    permuted, split = grouped | {"permutations": 19}, {"table": table, "splits": 5}
    yield "infer_groups", grouped
    yield "compare_groups", permuted
    yield "stability", split

    grid = {"topologies": ["erdos-renyi"], "n_samples": [n_samples], "zero_inflation": [0.35]}
    grid |= {"n_features": n_features, "methods": ["adaptive"], "replicates": 3}
    results = q2_micronet.benchmark_batch(**grid)
    yield "benchmark", grid
    yield "merge_benchmarks", {"results": [results, results]}
    yield "summarize_benchmark", {"results": results}


def as_function(action, arguments):
    function = getattr(q2_micronet, action)
    with tempfile.TemporaryDirectory() as folder:
        function(*[folder] * ("output_dir" in inspect.signature(function).parameters), **arguments)


def imported(value):
    if isinstance(value, list):
        return [imported(item) for item in value]
    kind = KINDS.get(type(value))
    return qiime2.Artifact.import_data(kind, value) if kind else value


def options(arguments, folder):
    """Yield command-line options, saving artifacts and metadata in `folder`."""
    for name, values in arguments.items():
        for k, value in enumerate(values if isinstance(values, list) else [values]):
            option = name.replace("_", "-")
            if isinstance(value, qiime2.Artifact):
                yield from (f"--i-{option}", value.save(f"{folder}/{name}{k}"))
            elif isinstance(value, qiime2.Metadata):
                yield from (f"--m-{option}-file", value.save(f"{folder}/{name}.tsv"))
            else:
                yield from (f"--p-{option}", str(value))


def command_seconds(action, arguments):
    def run(command):
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run([*command, "--output-dir", f"{folder}/out"], check=True, capture_output=True)

    with tempfile.TemporaryDirectory() as folder:
        return seconds(run, [QIIME, "micronet", action.replace("_", "-"), *options(arguments, folder)])


def time_actions(size):
    print(f"{size}: CPU seconds as a function, through the API, and at the command line")
    for action, arguments in cases(*SIZES[size]):
        artifacts = {name: imported(value) for name, value in arguments.items()}
        times = (
            seconds(as_function, action, arguments) if hasattr(q2_micronet, action) else math.nan,
            seconds(getattr(micronet.actions, action), **artifacts),
            command_seconds(action, artifacts),
        )
        variant = arguments.get("method") or arguments.get("edges") or " ".join(arguments.keys() & OPTIONS)
        print(f"{action} {variant}".ljust(32), *(f"{t:7.2f}" for t in times), flush=True)


def studies():
    """Yield a name, a table, and `infer`'s other arguments."""
    metabolites = pd.read_table(DATA / "kim.metabolites.tsv", index_col=0).T.rename_axis("id")
    yield "Kim", public_table("kim.tsv"), {"measurements": qiime2.Metadata(metabolites)}
    yield "HMP", public_table("hmp1_16s.biom"), {"min_prevalence": 0.02}
    table, rng = public_table("baxter_crc.tsv"), np.random.default_rng(0)
    values = 0.4 * rng.normal(size=(490, 5)) @ rng.normal(size=(5, 1_500)) + rng.normal(size=(490, 1_500))
    metabolites = pd.DataFrame(values, pd.Index(table.ids(), name="id")).add_prefix("m")
    yield "Baxter, 1,500 simulated metabolites", table, {"measurements": qiime2.Metadata(metabolites)}


def time_studies():
    print("CPU seconds of a direct infer through the API, and associated pairs and core_network as multiples")
    for name, table, arguments in studies():
        arguments["table"] = imported(table)
        direct = statistics.median(seconds(micronet.actions.infer, **arguments) for _ in range(3))
        associated = seconds(micronet.actions.infer, **arguments, edges="associated")
        whole = seconds(micronet.actions.core_network, **arguments)
        print(f"{name:36} {direct:6.2f} {associated / direct:6.1f} {whole / direct:6.1f}", flush=True)


if __name__ == "__main__":
    micronet.actions.core_network(imported(public_table("amgut.tsv")))  # loads the compiled code
    for part in sys.argv[1:] or [*SIZES, "studies", "limit"]:
        if part == "limit":
            print(f"simulate: {seconds(q2_micronet.simulate, n_features=10_000, n_samples=10_000):.0f} CPU s")
        else:
            time_studies() if part == "studies" else time_actions(part)
