"""Scores a table of abundances, given each sample's size factor and each taxon's response to covariates.

Both shift a taxon's log abundance, and so move what a zero means: it is no surprise in a shallow
sample or where the covariates predict little, and says nothing in a habitat that the taxon never lives in.
"""

import numpy as np

from q2_micronet.core import constants as const
from q2_micronet.core.discretize.levels import Levels
from q2_micronet.core.ordering import evenly
from q2_micronet.core.runtime import Workers, row_blocks
from q2_micronet.core.study.design import Design
from q2_micronet.core.study.table import PreparedTable
from q2_micronet.core.study.units import read_units

# The two readings of the zeros that depth does not explain: all low, and as good as all dropouts.
_READINGS = (0.0, 0.999)
_LONGEST_STEP = 1.0


class CountModel:
    """One table's size factors, fitted or given by its loads, and its taxa's responses to the covariates."""

    def __init__(self, table: PreparedTable, pool: Workers) -> None:
        values = table.values
        self._values, self._pool, self._measured = values, pool, table.loads is not None
        self.unit = read_units(values, pool)
        if table.loads is None:
            means = np.maximum(values @ (1 / self.unit), 1e-300) / len(self.unit)
            self.size = np.log((1 / means) @ values / self.unit / len(values) + 1e-3)
        else:
            self.size = np.log(table.totals / self.unit / table.loads)
            self.size -= self.size.mean()

    def read(self, design: Design, values: np.ndarray, mean_slopes: np.ndarray, noise: np.ndarray) -> float:
        """Fill in the table's rows of the arrays of `Readings`, and return its size factors' reliability."""
        basis = design.basis().astype(np.float32)
        varies = basis.shape[1] > 1
        effects = np.zeros((len(self._values), basis.shape[1]), dtype=np.float32)
        tasks, scaled = row_blocks(self._values), (self.unit != 1).any()
        # Where there are no effects to fit, some of the features settle the size factors.
        fitting = tasks if varies else tasks[evenly(len(self._values), const.PILOT_FEATURES)]

        def levels(rows: slice, first: bool = False) -> Levels:
            counts = (self._values[rows] / self.unit if scaled else self._values[rows]).astype(np.float32)
            size = self.size.astype(np.float32)
            if not varies:
                return Levels(counts, np.tile(size, (len(counts), 1)))
            absent = _absent(counts, design.strata)
            if first:
                logs = np.log(counts + np.float32(0.5)) - size
                logs -= np.mean(logs, axis=1, keepdims=True, where=~absent)
                effects[rows] = np.where(absent, 0, logs) @ basis
            return Levels(counts, np.where(absent, np.float32("nan"), effects[rows] @ basis.T + size))

        reliability = 0.0
        for step in range(const.SIZE_ROUNDS):

            def improve(rows: slice, first: bool = step == 0) -> tuple[np.ndarray, ...]:
                scores, slopes = levels(rows, first).read(const.DOUBTED_ZEROS)
                slope = slopes.mean(axis=1)
                if varies:
                    fitted = scores @ basis
                    scores -= fitted @ basis.T
                    change = fitted / np.maximum(slope, 1e-3)[:, None]
                    length = np.linalg.norm(change, axis=1, keepdims=True) / np.sqrt(len(basis))
                    effects[rows] += change / np.maximum(length / _LONGEST_STEP, 1)
                return scores, slopes, slope, scores.var(axis=1)

            parts = self._pool.map(improve, fitting, "Size factors, blocks of features")
            if not self._measured:
                reliability = self._balance(parts, basis)

        def fill(rows: slice) -> None:
            fitted = levels(rows)
            for m, dropout_share in enumerate(_READINGS):
                scores, slopes = fitted.read(dropout_share)
                if not dropout_share:
                    noise[rows] = fitted.noise(slopes)
                values[m, rows] = scores - np.dot(scores @ basis, basis.T)
                mean_slopes[m, rows] = slopes.mean(axis=1)

        self._pool.map(fill, tasks, "Scores, blocks of features")
        return reliability

    def _balance(self, parts: list[tuple[np.ndarray, ...]], basis: np.ndarray) -> float:
        """Move each size factor to where its sample's scores balance, and return their reliability.

        They are shrunk by it, so a table whose samples do not differ in size is left as it is.
        """
        slope, variance = (np.concatenate([part[k] for part in parts]) for k in (2, 3))
        weights = np.maximum(slope / (variance + 1e-9), 1e-6)
        weights = np.minimum(weights, const.MOST_WEIGHT * np.median(weights)).astype(np.float32)
        shares = np.split(weights, np.cumsum([len(part[2]) for part in parts])[:-1])
        excess, information = (
            sum(share @ part[k] for share, part in zip(shares, parts, strict=True)) for k in (0, 1)
        )
        information = np.maximum(information, max(np.mean(information) / 4, 1e-9)).astype(float)
        balanced = self.size + excess / information
        noise = (weights**2 @ variance) / information.mean() / information
        centre = basis @ (basis.T @ balanced)
        spread = max(np.average((balanced - centre) ** 2 - noise, weights=information), 1e-4)
        reliability = spread / (spread + noise)
        self.size = centre + reliability * (balanced - centre)
        return float(reliability.mean())


def _absent(counts: np.ndarray, strata: tuple[np.ndarray, ...]) -> np.ndarray:
    """Return the cells in a stratum where the taxon is never seen."""
    absent = np.zeros(counts.shape, dtype=bool)
    for codes in strata:
        sizes = np.bincount(codes)
        seen = np.add.reduceat(counts[:, np.argsort(codes, kind="stable")], np.cumsum(sizes) - sizes, axis=1)
        absent |= (seen == 0)[:, codes]
    return absent & counts.any(axis=1, keepdims=True)
