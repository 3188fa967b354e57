"""What is known of a pair of features before their values are seen."""

import numpy as np

from q2_micronet.core.runtime import Workers, blocks
from q2_micronet.core.study import Study

_WITHIN = np.array(["", "", "", "genus", "species"])
KINSHIPS = 4


class PairClasses:
    """Sorts pairs into classes, each of which is linked at a rate of its own.

    A family is a pair of tables, or a variable and a table, and has a false discovery rate of its own.
    A class is a family and the deepest rank that the two features share; the edges of a prior network are
    one more. Both arguments of a method are arrays of features, and may be broadcast.
    """

    def __init__(self, study: Study) -> None:
        self._study, self._p, self._tables = study, study.shape()[0], len(study.tables)
        # Each feature's table or, after all tables, the column of the metadata that it is a level of.
        self._source = study.per_feature(range(self._tables)).astype(np.int32)
        columns = [column for t in study.tables if t.scale == "variable" for column in t.attributes["column"]]
        self._source[study.variables()] = self._tables + np.unique(columns, return_inverse=True)[1]
        self.prior = np.empty((0, 3), dtype=np.int64) if study.prior is None else study.prior
        self.count = (int(self._source.max()) + 1) * (self._tables + 1) * KINSHIPS + 1

    def families(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return each pair's family. All pairs of two variables are one."""
        low, high = (
            np.minimum(self._source[first], self._source[second]),
            np.maximum(self._source[first], self._source[second]),
        )
        return np.where(low < self._tables, high * (self._tables + 1) + low, self._tables)

    def classes(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return each pair's class, apart from any prior network."""
        return self.families(first, second) * KINSHIPS + np.minimum(self._depth(first, second), KINSHIPS - 1)

    def prior_signs(self, pairs: np.ndarray) -> np.ndarray:
        """Return the sign of each of the sorted `pairs` (edges, 2) in the prior network, or 0."""
        keys, known = pairs @ [self._p, 1], self.prior[:, :2] @ [self._p, 1]
        signs, found = np.zeros(len(pairs), dtype=np.int64), np.isin(known, keys)
        signs[np.searchsorted(keys, known[found])] = self.prior[found, 2]
        return signs

    def totals(self, pool: Workers) -> np.ndarray:
        """Return the number of pairs in each class."""
        features = np.arange(self._p)
        if self._study.lineages is None and len(self._study.tables) == 1:
            totals = np.bincount([0], [self._p**2], self.count)
        else:

            def count(rows: slice) -> np.ndarray:
                return np.bincount(self.classes(features[rows, None], features).ravel(), minlength=self.count)

            totals = np.sum(pool.map(count, blocks(self._p, 256)), axis=0)
        totals = (totals - np.bincount(self.classes(features, features), minlength=self.count)) / 2
        totals -= np.bincount(self.classes(*self.prior[:, :2].T), minlength=self.count)
        totals[-1] = len(self.prior)
        return totals

    def within(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return "genus" or "species" for the pairs inside one."""
        return _WITHIN[self._depth(first, second)]

    def exclusive(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Say which pairs are levels of one variable, and so opposed by their making."""
        return (self._source[first] == self._source[second]) & (self._source[first] >= self._tables)

    def _depth(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        depth = np.zeros(np.broadcast_shapes(first.shape, second.shape), dtype=np.int8)
        for level, numbers in enumerate([] if self._study.lineages is None else self._study.lineages.T, 1):
            depth[(numbers[first] == numbers[second]) & (numbers[first] >= 0)] = level
        return depth
