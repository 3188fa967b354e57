"""A study, checked and ready for an estimator."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse

from q2_micronet.core.study.design import Design
from q2_micronet.core.study.table import Omission, PreparedTable

MAIN_TABLE = "main"


@dataclass(frozen=True)
class Study:
    """Features are numbered through the tables in order."""

    tables: tuple[PreparedTable, ...]
    design: Design
    # (features, 4): a number for each feature's order, family, genus and species, or -1 where unknown.
    lineages: np.ndarray | None = None
    # (edges, 3): the two features and the sign of each edge of an earlier network.
    prior: np.ndarray | None = None

    def shape(self) -> tuple[int, int]:
        """Return the number of features in all tables, and of samples."""
        return sum(table.values.shape[0] for table in self.tables), len(self.design.covariates)

    def parts(self) -> list[slice]:
        """Return the features of each table."""
        ends = np.cumsum([table.values.shape[0] for table in self.tables]).tolist()
        return [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]

    def per_feature(self, values: Sequence) -> np.ndarray:
        """Repeat a value of each table for each of its features."""
        return np.repeat(values, [table.values.shape[0] for table in self.tables])

    def variables(self) -> np.ndarray:
        """Return the features that are columns of the metadata."""
        return np.flatnonzero(self.per_feature([table.scale == "variable" for table in self.tables]))

    def notes(self) -> tuple[str, ...]:
        """Return what a reader should know of how the input was understood."""
        return (*(note for table in self.tables for note in table.notes), *self.design.notes)

    def left_out(self) -> tuple[Omission, ...]:
        """Return what was left out of any table."""
        return tuple(omission for table in self.tables for omission in table.left_out)

    def take(self, samples: np.ndarray) -> "Study":
        """Return the study of some of the samples, with all its features, present in them or not."""
        tables = tuple(table.take(samples) for table in self.tables)
        return replace(self, tables=tables, design=self.design.take(samples))

    def dense(self) -> "Study":
        """Return the study with the values of every table in an array."""
        return replace(self, tables=tuple(table.dense() for table in self.tables))

    def feature_ids(self) -> np.ndarray:
        """Return each feature's ID. One that two tables share is prefixed with its table's name in both."""
        ids = [id_ for table in self.tables for id_ in table.feature_ids]
        names = self.per_feature([table.name for table in self.tables])
        while clashes := {id_ for id_, count in Counter(ids).items() if count > 1}:
            ids = [f"{name}:{id_}" if id_ in clashes else id_ for name, id_ in zip(names, ids, strict=True)]
        return np.array(ids, dtype=object)

    def joined(self) -> tuple[PreparedTable, dict[str, list]]:
        """Return the tables as one, and the node attributes that keep them apart."""
        attributes: dict[str, list] = {}
        for table, rows in zip(self.tables, self.parts(), strict=True):
            for name, own in table.attributes.items():
                attributes.setdefault(name, [""] * self.shape()[0])[rows] = own
        if len(self.tables) == 1:
            return self.tables[0], attributes
        parts = [table.values for table in self.tables]
        values = (
            scipy.sparse.vstack([*map(scipy.sparse.csr_matrix, parts)])
            if any(map(scipy.sparse.issparse, parts))
            else np.vstack(parts)
        )
        table = replace(
            self.tables[0], values=values, feature_ids=self.feature_ids(), left_out=self.left_out()
        )
        return table, attributes | {
            "table": self.per_feature([t.name for t in self.tables]).tolist(),
            "kind": self.per_feature([t.node_kind() for t in self.tables]).tolist(),
            "original_id": [id_ for t in self.tables for id_ in t.feature_ids],
            "prevalence": [
                x for t in self.tables for x in t.attributes.get("prevalence", t.prevalence().tolist())
            ],
            "mean_abundance": [
                x
                for t in self.tables
                for x in t.attributes.get("mean_abundance", t.mean_abundance().tolist())
            ],
        }
