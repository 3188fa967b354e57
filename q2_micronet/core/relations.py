"""What is known of a pair of features before their values are seen."""

import numpy as np

from q2_micronet.core.runtime import Workers, blocks
from q2_micronet.core.study import Study

_WITHIN = np.array(["", "", "", "genus", "species"])
_KINSHIPS = 4


class PairClasses:
    """Sorts pairs into classes, each of which is linked at a rate of its own.

    A class is a pair of tables and the deepest rank that the two features share; the edges of a prior
    network are one more. Both arguments of a method are arrays of features, and may be broadcast.
    """

    def __init__(self, study: Study) -> None:
        self._study, self._p = study, study.shape()[0]
        self._table = study.per_feature(range(len(study.tables))).astype(np.int32)
        self._column = np.unique(
            np.concatenate(
                [
                    [f"{t.name}:{c}" for c in t.attributes["column"]]
                    if "column" in t.attributes
                    else [""] * t.values.shape[0]
                    for t in study.tables
                ]
            ),
            return_inverse=True,
        )[1] * (study.per_feature([t.scale for t in study.tables]) == "variable")
        self.prior = np.empty((0, 3), dtype=np.int64) if study.prior is None else study.prior
        self.count = len(study.tables) ** 2 * _KINSHIPS + 1

    def classes(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return each pair's class, apart from any prior network."""
        tables = self._table[first], self._table[second]
        both = np.minimum(*tables) * len(self._study.tables) + np.maximum(*tables)
        return both * _KINSHIPS + np.minimum(self._depth(first, second), _KINSHIPS - 1)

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
        return (self._column[first] == self._column[second]) & (self._column[first] > 0)

    def _depth(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        depth = np.zeros(np.broadcast_shapes(first.shape, second.shape), dtype=np.int8)
        for level, numbers in enumerate([] if self._study.lineages is None else self._study.lineages.T, 1):
            depth[(numbers[first] == numbers[second]) & (numbers[first] >= 0)] = level
        return depth
