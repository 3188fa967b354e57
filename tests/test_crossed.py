"""A quick slice of benchmarks/crossed.py: each action, on inputs and designs that meet there."""

import importlib
from pathlib import Path

import numpy as np
import pytest

CELLS = [
    ("direct", "measurements", "subjects"),
    ("direct", "proportions", "unequal depth"),
    ("associated", "variables", "missing values"),
    ("cohorts", "extra table", "batches"),
    ("relate", "measurements", "unequal depth"),
    ("compare-groups", "counts", "subjects"),
]


@pytest.mark.usefixtures("shared")
def test_the_false_share_and_the_level_hold_across_inputs_and_designs(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "benchmarks")
    crossed = importlib.import_module("crossed")
    margins = crossed.real_margins()

    cells = [crossed.cell(margins, *cell, studies=2) for cell in CELLS]

    assert np.mean([cell["null"] for cell in cells]) <= 0.15
    assert np.mean([cell["false"] for cell in cells]) <= 0.15
    assert min(cell["power"] for cell in cells) > 0.5
