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
        return Study((PreparedTable(values, None, None, None, ()),), Design(covariates, subjects))

    return make


@pytest.fixture(scope="session")
def sequence():
    """A function that turns hidden log abundances into reads at uneven depths."""

    def draw(hidden, rng, depth=10_000):
        abundances = np.exp(1.3 * hidden + rng.normal(size=(len(hidden), 1)))
        depths = rng.lognormal(np.log(depth), 0.7, hidden.shape[1])
        return rng.poisson(abundances / abundances.sum(axis=0) * depths).astype(float)

    return draw
