"""Times the adaptive estimator beside FastSpar and gglasso, at equal threads with all features kept.

Usage: .venv/bin/python benchmarks/peers.py [THREADS ...]

Needs `fastspar` on PATH, `pip install ".[benchmarks]"` and the public tables in ../shared/data.
"""

import contextlib
import importlib.util
import io
import shutil
import sys

import numpy as np
import pandas as pd
from common import public_table, run_fastspar, seconds
from threadpoolctl import threadpool_limits

from q2_micronet import infer
from q2_micronet.core.estimator import MicroNet
from q2_micronet.core.runtime import workers
from q2_micronet.core.study import prepare_study

TABLES = ("amgut.tsv", "baxter_crc.tsv", "hmp1_1000.tsv")
GGLASSO_MOST_FEATURES = 500  # past this it takes many minutes


def run_estimator(table, threads):
    with workers(threads) as pool:
        MicroNet().estimate(prepare_study([table], 0), pool)


def run_gglasso(table, threads):
    """The graphical lasso on centred log ratios, over 20 penalties, chosen by extended BIC."""
    from gglasso.problem import glasso_problem

    with threadpool_limits(threads), contextlib.redirect_stdout(io.StringIO()):
        logs = np.log(table.matrix_data.toarray() + 1)
        correlation = np.corrcoef(logs - logs.mean(axis=0))
        penalties = {"lambda1_range": np.abs(np.triu(correlation, 1)).max() * np.logspace(0, -2, 20)}
        problem = glasso_problem(correlation, table.shape[1], latent=False, do_scaling=False)
        problem.model_selection(modelselect_params=penalties, method="eBIC", gamma=0.25)


def measure(name, threads):
    table = public_table(name)
    infer(table, min_prevalence=0, threads=threads)
    ours = seconds(run_estimator, table, threads)
    row = {"table": name, "threads": threads, "estimator s": ours}
    row["infer / estimator"] = seconds(infer, table, min_prevalence=0, threads=threads) / ours
    if shutil.which("fastspar"):
        row["FastSpar / estimator"] = seconds(run_fastspar, name, threads) / ours
    if importlib.util.find_spec("gglasso") and table.shape[0] <= GGLASSO_MOST_FEATURES:
        row["gglasso / estimator"] = seconds(run_gglasso, table, threads, budget=15) / ours
    return row


if __name__ == "__main__":
    rows = pd.DataFrame(measure(name, int(threads)) for threads in sys.argv[1:] or (1, 2) for name in TABLES)
    print(rows.round(3).to_string(index=False, na_rep="not run"))
    for peer in ("FastSpar", "gglasso"):
        if f"{peer} / estimator" not in rows:
            print(f"Skipped {peer}: it is not installed.")
