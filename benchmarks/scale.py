"""Times `infer` on large tables, each run in a process of its own: the tables of docs/speed.md.

Usage: .venv/bin/python benchmarks/scale.py [limit] [serial] [release] [atlas]

`limit` sets all of `infer` beside one float32 product of the same size. `serial` measures the time that
no thread can share. `release` runs commit 4ee6273 beside this checkout. Memory is the process's peak.
"""

import heapq
import pickle
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import scipy.sparse
from biom import Table
from common import seconds
from threadpoolctl import threadpool_limits

from q2_micronet import infer
from q2_micronet.core import runtime

ROOT = Path(__file__).resolve().parents[1]
RUN = """
import pickle, re, sys, time, q2_micronet

table, options = pickle.load(open(sys.argv[1], "rb"))
q2_micronet.infer(table.head(200, 400), min_prevalence=0)  # compiles
wall, cpu = time.perf_counter(), time.process_time()
network = q2_micronet.infer(table, **options)
wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
peak = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1e6
row = lambda node: int(node[1:])
true = sum(abs(row(u) - row(v)) == 1 for u, v in network.edges)
print(f"{wall:.1f} s, {cpu:.1f} CPU s, {peak:.2f} GB; {len(network.edges):,} edges, {true:,} of them true")
"""


def chain(p, n, level):
    """Return counts around exp(`level`), at uneven depths, in which each feature follows the one before."""
    rng, rows = np.random.default_rng(0), []
    hidden, depths = rng.standard_normal(n), rng.normal(0, 0.6, n)
    for _ in range(p):
        hidden = rng.choice([-0.4, 0.4, 0.4]) * hidden + 0.917 * rng.standard_normal(n)
        counts = rng.poisson(np.exp(rng.normal(level, 1) + depths + 1.5 * hidden))
        rows.append(scipy.sparse.csr_matrix(counts, dtype=float))
    return Table(scipy.sparse.vstack(rows), [f"F{j:05}" for j in range(p)], [f"S{i:06}" for i in range(n)])


def in_a_process(table, checkouts, **options):
    with tempfile.NamedTemporaryFile() as file:
        pickle.dump((table, options), file)
        file.flush()
        for name, folder in checkouts.items():
            run = subprocess.run(
                [sys.executable, "-c", RUN, file.name], cwd=folder, check=True, stdout=subprocess.PIPE
            )
            print(
                f"{table.shape[0]:,} x {table.shape[1]:,}, {name}: {run.stdout.decode().strip()}", flush=True
            )


def limit():
    table, matrix = chain(4_000, 4_000, 1), np.random.default_rng(0).random((4_000, 4_000), np.float32)
    with threadpool_limits(1):
        product = seconds(lambda: matrix @ matrix.T)
    one, two = (seconds(infer, table, threads=threads, budget=15) for threads in (1, 2))
    print(f"4,000 x 4,000: {one:.2f} s, {one / product:.1f} times the product; {two:.2f} s on two threads")


def serial():
    """Time every task on one thread, and deal the tasks of each step to 16 imagined ones."""
    table, plain, steps = chain(4_000, 4_000, 1), runtime.Workers.map, []

    def timed(pool, function, tasks, label=None):
        def task(argument):
            start = time.process_time()
            result = function(argument)
            times.append(time.process_time() - start)
            return result

        times = []
        runtime.Workers.map = plain  # a step within a task belongs to that task
        results = plain(pool, task, tasks)
        runtime.Workers.map = timed
        steps.append(times)
        return results

    infer(table)
    runtime.Workers.map, start = timed, time.process_time()
    infer(table)
    total, runtime.Workers.map = time.process_time() - start, plain
    alone, shared = total - sum(sum(times) for times in steps if len(times) > 1), 0
    for times in (times for times in steps if len(times) > 1):
        threads = [0.0] * 16
        for one in times:
            heapq.heapreplace(threads, threads[0] + one)
        shared += max(threads)
    print(f"4,000 x 4,000: {alone / total:.1%} serial; at best {total / (alone + shared):.1f}-fold on 16")


def release():
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(f"git archive 4ee6273 | tar -x -C {folder}", shell=True, cwd=ROOT, check=True)
        in_a_process(chain(10_000, 10_000, 1), {"now": ROOT, "4ee6273": folder}, threads=2)


def atlas():
    table = chain(5_000, 100_000, -4.55)
    print(f"{table.get_table_density():.1%} of the cells are not zero")
    in_a_process(table, {"now": ROOT}, threads=2, min_prevalence=0)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (limit, serial, release, atlas)}
    for name in sys.argv[1:] or parts:
        parts[name]()
