"""Scores all tables of a study, as often as the search for hidden structure needs."""

import numpy as np

from q2_micronet.core.discretize.composition import Composition
from q2_micronet.core.discretize.counts import CountModel
from q2_micronet.core.discretize.ordinal import OrdinalModel
from q2_micronet.core.discretize.scores import Readings
from q2_micronet.core.runtime import Workers
from q2_micronet.core.study import Study
from q2_micronet.core.study.design import Design


class Reader:
    """Holds a model for each table."""

    def __init__(self, study: Study, pool: Workers) -> None:
        self._shape, self._parts = study.shape(), study.parts()
        self._compositions = np.array([table.composition for table in study.tables])
        self._models = [
            CountModel(t.values, pool)
            if t.scale == "abundance"
            else OrdinalModel(t.values, t.composition, pool)
            for t in study.tables
        ]

    def read(self, design: Design, factors: np.ndarray) -> tuple[Readings, Composition]:
        """Return the scores given `design` and the hidden `factors` (samples, k)."""
        p, n = self._shape
        design = design.given(factors)
        out = Readings(
            np.empty((2, p, n), np.float32), np.empty((2, p)), np.empty((2, p, factors.shape[1])), np.empty(p)
        )
        member, reliability = np.zeros((p, len(self._parts)), dtype=bool), np.empty(len(self._parts))
        for t, (model, rows) in enumerate(zip(self._models, self._parts, strict=True)):
            member[rows, t], reliability[t] = True, model.read(design, factors, out.part(rows))
        return out, Composition.of(member[:, self._compositions], reliability[self._compositions])
