"""Stage 1: from abundances to scores that are free of depth, covariates and subjects."""

from dataclasses import dataclass

import numpy as np

from q2_micronet.core.discretize.adjust import Subjects, remove_covariates
from q2_micronet.core.discretize.composition import Composition, Direction, doubt_of
from q2_micronet.core.discretize.dropout import blend, fit_shares
from q2_micronet.core.discretize.levels import Levels
from q2_micronet.core.discretize.noise import design_effect
from q2_micronet.core.discretize.size_factor import fit_depths
from q2_micronet.core.runtime import Workers, row_blocks
from q2_micronet.core.study import Study

# The two readings of the zeros that depth does not explain: all low, and as good as all dropouts.
_READINGS = (0.0, 0.999)
# A feature whose scores vary less than this has none: it is absent, or the covariates fix it.
_LEAST_SPREAD = 1e-3


@dataclass(frozen=True)
class Scores:
    """Each cell's expected hidden value, and what the correlations of these are worth."""

    values: np.ndarray  # (features, samples), float32; a row has mean square 1, or is all zero
    detected: np.ndarray  # (features, samples), whether the cell is above zero
    subjects: np.ndarray | None  # as in `Design`
    direction: Direction
    n_effective: float  # independent samples that would give correlations as precise
    dropout_shares: np.ndarray  # (features,), from 0 (zeros mean low) to 1 (they are dropouts)
    sizes: np.ndarray  # (features,), the number of samples that each feature's evidence counts for


def discretize(study: Study, pool: Workers) -> Scores:
    """Score every cell of the study's tables, in their order."""
    basis = study.design.basis()
    sizes = [len(table.values) for table in study.tables]
    readings = np.empty((2, sum(sizes), len(basis)), dtype=np.float32)
    slopes = np.empty((2, sum(sizes)))
    parts = [slice(end - size, end) for size, end in zip(sizes, np.cumsum(sizes), strict=True)]
    reliability = [
        _read_table(table.values, basis, readings[:, rows], slopes[:, rows], pool)
        for table, rows in zip(study.tables, parts, strict=True)
    ]
    composition = Composition.of(sizes, reliability)
    subjects = study.design.subjects
    if subjects is not None:
        for reading in readings:
            _whiten(reading, Subjects(subjects), basis, pool)

    freedom = len(basis) - basis.shape[1]
    shares = fit_shares(
        readings, slopes, composition, freedom / design_effect(readings[0], subjects, pool), pool
    )
    values = np.empty_like(readings[0])

    def standardize(rows: slice) -> np.ndarray:
        mixed = blend(readings[:, rows], shares[rows])
        spread = mixed.std(axis=1)
        spread[spread < _LEAST_SPREAD] = np.inf
        values[rows] = mixed / spread[:, None]
        return spread

    spread = np.concatenate(pool.map(standardize, row_blocks(values)))
    direction = composition.along(blend(slopes, shares) / spread)
    detected = np.vstack([table.values > 0 for table in study.tables])
    values[direction.trust == 0] = 0
    n_effective = freedom / design_effect(values, subjects, pool)
    doubt = np.repeat([doubt_of(values[rows], n_effective, composition.is_drawn()) for rows in parts], sizes)
    return Scores(values, detected, subjects, direction, n_effective, shares, 1 / (1 / n_effective + doubt))


def _read_table(
    values: np.ndarray, basis: np.ndarray, readings: np.ndarray, slopes: np.ndarray, pool: Workers
) -> float:
    """Fill in one table's two readings and their mean slopes; return its size factor's reliability."""
    depths, reliability = fit_depths(values, pool)

    def read(rows: slice) -> None:
        levels = Levels(values[rows], depths)
        for m, dropout_share in enumerate(_READINGS):
            cells = levels.read(dropout_share)
            readings[m, rows] = remove_covariates(cells, values[rows] == 0, basis)
            slopes[m, rows] = cells.slopes.mean(axis=1)

    pool.map(read, row_blocks(values), "Scores, blocks of features")
    return reliability


def _whiten(scores: np.ndarray, subjects: Subjects, basis: np.ndarray, pool: Workers) -> None:
    tasks = row_blocks(scores)
    intraclass = np.concatenate(pool.map(lambda rows: subjects.intraclass(scores[rows]), tasks))

    def whiten(rows: slice) -> None:
        scores[rows] = subjects.whiten(scores[rows], intraclass[rows], intraclass.mean(), basis)

    pool.map(whiten, tasks)
