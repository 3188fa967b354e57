"""Stage 1: from counts and measurements to scores that are free of depth and of the declared covariates."""

import numpy as np

from q2_micronet.core.discretize.composition import Composition
from q2_micronet.core.discretize.counts import CountModel
from q2_micronet.core.discretize.dropout import fit_shares
from q2_micronet.core.discretize.ordinal import read_ordinal
from q2_micronet.core.discretize.scores import Readings, Scores
from q2_micronet.core.runtime import Workers
from q2_micronet.core.study import Study

__all__ = ["Scores", "discretize", "read_study"]


def discretize(study: Study, pool: Workers) -> Scores:
    """Score every cell of the study's tables, in their order, as if the samples were independent."""
    readings = read_study(study, pool)
    return readings.scores(fit_shares(readings, pool), pool)


def read_study(study: Study, pool: Workers) -> Readings:
    """Return both readings of every cell."""
    p, n = study.shape()
    values, slopes, noise = np.empty((2, p, n), np.float32), np.empty((2, p)), np.empty(p)
    member, reliability = np.zeros((p, len(study.tables)), dtype=bool), np.ones(len(study.tables))
    for t, (table, rows) in enumerate(zip(study.dense().tables, study.parts(), strict=True)):
        member[rows, t], out = True, (values[:, rows], slopes[:, rows], noise[rows])
        if table.scale == "abundance":
            reliability[t] = CountModel(table, pool).read(study.design, *out)
        else:
            read_ordinal(table.values, table.composition, study.design, pool, *out)
    compositions = [table.composition for table in study.tables]
    fitted = np.array([table.loads is None for table in study.tables])
    composition = Composition.of(member[:, compositions], reliability[compositions], fitted[compositions])
    return Readings(values, slopes, noise, composition, max(n - study.design.basis().shape[1], 1))
