"""Times what the plugin adds to every `qiime` command, and its compiling, also when read-only.

Usage: .venv/bin/python benchmarks/startup.py
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import q2_micronet

# Ours loads last, so that nothing is charged to it that QIIME 2 imports in any case.
LOAD = """
import gc, time
from qiime2.sdk import PluginManager

manager = PluginManager(add_plugins=False)
for entry_point in sorted(manager.iter_entry_points(), key=lambda entry: entry.name == "q2-micronet"):
    gc.collect()
    start = time.process_time()
    manager.add_plugin(entry_point.load(), "package", entry_point.name, consistency_check=False)
print(time.process_time() - start)
"""

INFER = """
import time
import biom, numpy, q2_micronet
from numba.core import event

counts = numpy.random.default_rng(0).poisson(3, (30, 200))
counts[1] += counts[0]
table = biom.Table(counts, [f"f{j}" for j in range(30)], [f"s{i}" for i in range(200)])
start = time.process_time()
with event.install_recorder("numba:compile") as compiled:
    q2_micronet.infer(table)
print(time.process_time() - start, sum(step.is_start for _, step in compiled.buffer))
"""


def run(program, **options):
    return subprocess.check_output([sys.executable, "-c", program], text=True, **options).split()


def time_compiling(read_only):
    """Run `infer` twice from a fresh copy of the package, as a user with a fresh home."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source = Path(q2_micronet.__file__).parent
        shutil.copytree(source, folder / "q2_micronet", ignore=shutil.ignore_patterns("__pycache__"))
        (folder / "home").mkdir()
        for path in (folder, folder / "home"):
            path.chmod(0o777)
        options = {"cwd": folder, "env": {"HOME": str(folder / "home"), "PATH": os.environ["PATH"]}}
        if read_only:
            subprocess.run(["chmod", "-R", "a+rX,a-w", folder / "q2_micronet"], check=True)
            if os.geteuid() == 0:  # root may write anywhere
                options |= {"user": "nobody"}
        for label in ("first", "second"):
            seconds, compiled = run(INFER, **options)
            kind = "read-only" if read_only else "writable"
            print(f"{label} infer, {kind} install: {float(seconds):.1f} s, {compiled} functions compiled")


if __name__ == "__main__":
    print("CPU time")
    loading = statistics.median(float(run(LOAD)[0]) for _ in range(7))
    print(f"loading the plugin: {1000 * loading:.0f} ms (median of 7)")
    time_compiling(read_only=False)
    time_compiling(read_only=True)
