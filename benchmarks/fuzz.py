"""Feeds damaged copies of the tests' sample files to each reader, which may raise only `InputError`.

What a reader accepts must also be stored and read back. The seed fixes the order of the inputs.

Usage: .venv/bin/python benchmarks/fuzz.py [--seconds 600] [--seed 0] [READER...]
"""

import argparse
import random
import re
import shutil
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter
from importlib import import_module
from pathlib import Path

from q2_micronet.errors import InputError
from q2_micronet.types.files import graphml

SAMPLES = Path(__file__).resolve().parents[1] / "tests/types/data/foreign"
READERS = {
    "edge_list": ("*.csv", "*.tsv", "*.txt", "*.lsa"),
    "flashweave": ("*.edgelist",),
    "gexf": ("*.gexf",),
    "gml": ("*.gml",),
    "graphml": ("*.graphml",),
    "matrix": ("*.matrix", "fastspar"),
    "sif": ("*.sif", "*.eda"),
}
_WORDS = """
NA nan inf -0 0 1 2 -1 1e999 1e-999 1,234 true false é − \ufffe &amp; &#0; [] () [ ] < > ' # = ->
Feature weight sign selected directed shape score q_value lag edge source target name label id interaction
format_version notes samples max_fdr n_samples node_default module x graph node multigraph key SUID
string long boolean double all
"""
WORDS = [*_WORDS.split(), "", *' \t,;"\n\r\0', "9" * 400, "a [ " * 3000]
_TOKEN = re.compile(r"[\w.+-]+|.", re.DOTALL)


def damage(text, rng):
    """Return `text` as bytes, after up to four changes to its words, its lines or its bytes."""
    for _ in range(rng.randint(1, 4)):
        parts = (text.splitlines(keepends=True) if rng.random() < 0.25 else _TOKEN.findall(text)) or [""]
        words = [position for position, part in enumerate(parts) if len(part) > 1] or [0]
        here = rng.choice(words) if rng.random() < 0.7 else rng.randrange(len(parts))
        old, new = parts[here], rng.choice(WORDS if rng.random() < 0.6 else parts)
        if rng.random() < 0.25:
            parts = [new if part == old else part for part in parts]
        else:
            parts[here] = rng.choice([new, new, old + new, old * 2, ""])
        text = "".join(parts)[:100_000]
    data = bytearray(text.encode())
    if data and rng.random() < 0.05:
        data[rng.randrange(len(data))] = rng.randrange(256)
    return data[: rng.randrange(len(data) + 1)] if rng.random() < 0.05 else data


def fuzz(name, seconds, seed, folder):
    """Return how many inputs had each outcome. The first input of each failure is kept in `folder`."""
    read = import_module(f"q2_micronet.types.files.{name}").read
    samples = sorted(path for pattern in READERS[name] for path in SAMPLES.glob(pattern))
    rng, outcomes, end = random.Random(seed), Counter(), time.monotonic() + seconds
    while time.monotonic() < end:
        original = rng.choice(samples)
        path = file = folder / original.name
        if original.is_dir():
            shutil.copytree(original, path, dirs_exist_ok=True)
            original = rng.choice(sorted(original.iterdir()))
            file = path / original.name
        file.write_bytes(damage(original.read_text("utf-8"), rng))
        try:
            graph = read(str(path))
            graphml.write(graph, folder / "stored")
            outcome = "read"
        except InputError:
            outcome = "refused"
        except Exception as error:
            outcome = f"FAILED with {type(error).__name__} at {traceback.extract_tb(error.__traceback__)[-1]}"
        if outcome == "read" and set(graphml.read(folder / "stored", strict=False)) != set(graph):
            outcome = "FAILED to come back from storage"
        if outcome.startswith("FAILED") and outcome not in outcomes:
            print(outcome, "on", shutil.copy(file, folder / f"{name}-failure-{len(outcomes)}"), flush=True)
        outcomes[outcome] += 1
    return outcomes


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("readers", nargs="*", default=list(READERS))
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    failures = 0
    for reader in arguments.readers:
        found = fuzz(reader, arguments.seconds, arguments.seed, Path(tempfile.mkdtemp(prefix="fuzz-")))
        failures += (failed := found.total() - found["read"] - found["refused"])
        print(f"{reader}: {found.total():,} inputs, {found['read']:,} read, {failed:,} failed", flush=True)
    sys.exit(bool(failures))
