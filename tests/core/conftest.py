import importlib.util
import sys
from pathlib import Path

import numpy as np
import pytest

from q2_micronet.core.study import Study
from q2_micronet.core.study.design import Design
from q2_micronet.core.study.table import PreparedTable


@pytest.fixture(scope="session")
def study_of():
    """A function that makes an unfiltered study of a (features, samples) array."""

    def make(values, covariates=None, subjects=None):
        values = np.ascontiguousarray(values, dtype=float)
        covariates = np.empty((values.shape[1], 0)) if covariates is None else covariates
        table = PreparedTable(values, *map(np.arange, values.shape), values.sum(axis=0), ())
        return Study((table,), Design(covariates, subjects))

    return make


@pytest.fixture(scope="session")
def sequence():
    """A function that turns hidden log abundances into reads at uneven depths."""

    def draw(hidden, rng, depth=10_000):
        abundances = np.exp(1.3 * hidden + rng.normal(size=(len(hidden), 1)))
        depths = rng.lognormal(np.log(depth), 0.7, hidden.shape[1])
        return rng.poisson(abundances / abundances.sum(axis=0) * depths).astype(float)

    return draw


@pytest.fixture(scope="session")
def studies():
    """The module of benchmarks/ that simulates studies with batches, subjects and the like."""
    spec = importlib.util.spec_from_file_location(
        "field_studies", Path(__file__).parents[2] / "benchmarks/field_studies.py"
    )
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class Chain:
    """300 samples of 60 taxa, of which 0-1, 1-2, ... are linked."""

    def __init__(self, seed=0, n=300, p=60):
        self.rng = np.random.default_rng(seed)
        self.hidden = self.rng.normal(size=(p, n))
        for j in range(1, p):
            self.hidden[j] = self.rng.choice([-0.4, 0.4]) * self.hidden[j - 1] + 0.92 * self.hidden[j]
        self.abundance = np.exp(1.2 * self.hidden + self.rng.normal(0, 1.3, (p, 1)))

    def reads(self, abundance=None, depth=5_000):
        abundance = self.abundance if abundance is None else abundance
        depths = self.rng.lognormal(np.log(depth), 0.5, abundance.shape[1])
        return self.rng.poisson(abundance / abundance.sum(axis=0) * depths).astype(float)

    def shifted(self, by):
        """Return reads in which half of the taxa follow `by`."""
        effects = self.rng.normal(size=(len(self.hidden), 1)) * (self.rng.random((len(self.hidden), 1)) < 0.5)
        return self.reads(self.abundance * np.exp(effects * (by - by.mean()) / by.std()))

    def check(self, model):
        """Assert that a fitted `MicroNet` has most of the chain, and little else."""
        p = len(self.hidden)
        found = np.triu(model.weights_[:p, :p] != 0)
        true = np.diag(found, 1).sum()
        assert true >= 0.8 * (p - 1)
        assert found.sum() - true <= 0.2 * found.sum()


@pytest.fixture
def chain():
    return Chain()
