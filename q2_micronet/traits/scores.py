"""The estimator's scores of a network's taxa and modules, and what they may still owe to depth."""

from dataclasses import dataclass, replace
from typing import Any

import biom
import numpy as np
import pandas as pd
import scipy.sparse

from q2_micronet.core.discretize import Scores, discretize
from q2_micronet.core.runtime import Workers
from q2_micronet.core.study import Study, prepare_study
from q2_micronet.core.study.design import Design
from q2_micronet.core.study.table import PreparedTable, SparseTable
from q2_micronet.core.study.units import read_units
from q2_micronet.traits.members import Members

_SAMPLES_THINNED = 500
_SHARE_KEPT = 0.25


@dataclass(frozen=True)
class Outcomes:
    """Scores with a spread of 1, of the modules and then of the taxa."""

    modules: list[str]
    taxa: list[str]
    values: np.ndarray  # (samples, outcomes)
    response: np.ndarray | None  # (outcomes,), how each falls if all other taxa rise; None with loads
    depth: np.ndarray  # (samples,), the log of the reads or, of zeros and ones, the richness
    leak: np.ndarray  # (outcomes,), how far a unit of `depth` can move each


def score(table: PreparedTable, pool: Workers) -> Scores:
    """Return the estimator's scores of a table, with nothing but depth taken out."""
    return discretize(Study((table,), Design(np.empty((table.values.shape[1], 0)))), pool)


def study_of(members: Members, **design: Any) -> Study:
    """Return the study of the network's taxa, each named by its row, and of the other reads, as row -1."""
    # A logarithm or a pseudocount must be undone before the other reads are summed.
    matrix, own = SparseTable.of(members.table).matrix, sorted(members.rows.values())
    rest = ~np.isin(np.arange(matrix.shape[0]), own) @ matrix
    rest = scipy.sparse.csr_matrix(rest.clip(0, 1 if members.presence else None))
    table = biom.Table(scipy.sparse.vstack([matrix[own], rest]), [*map(str, own), "-1"], members.table.ids())
    return prepare_study([table], 0.0, **design)


def module_scores(members: Members, pool: Workers) -> pd.DataFrame:
    """Return the mean of each module's taxa's scores, standardized: a column a module.

    Samples that `infer` would leave out have no row, and a module whose taxa do not vary is NaN.
    """
    (table,) = study_of(members).tables
    sums = _of_rows(members.indicator(), table) @ score(table, pool).values
    scores = pd.DataFrame(sums.T, table.sample_ids, list(members.modules))
    return (scores - scores.mean()) / scores.std().where(scores.std() > 1e-6)


def outcomes_of(members: Members, table: PreparedTable, pool: Workers) -> Outcomes:
    """Return the modules and taxa that vary in `table`, which is that of `study_of`."""
    table = table.dense()
    scores, alone = score(table, pool), scipy.sparse.identity(members.table.shape[0], format="csr")
    sums = _of_rows(scipy.sparse.vstack([members.indicator(), alone[list(members.rows.values())]]), table)
    spread = (sums @ scores.values).std(axis=1, ddof=1)
    varies = spread > 1e-6
    sums = scipy.sparse.diags(1 / spread[varies]) @ sums[varies]
    if members.presence:
        # Fewer reads cannot be told from fewer taxa, so any taxon may follow depth as taxa follow richness.
        depth = pd.Series(members.table.sum("sample"), members.table.ids())[table.sample_ids].to_numpy()
        present = table.values / table.values.std(axis=1, keepdims=True).clip(1e-6)
        slopes = present @ (depth - depth.mean()) / len(depth) / max(depth.var(), 1e-6)
        leak = np.full(len(slopes), np.sqrt(np.mean(slopes**2)))
    else:
        reads = table.values / read_units(table.values, pool)
        depth, leak = np.log(reads.sum(axis=0)), _change_with_depth(table, reads, pool)
    return Outcomes(
        [name for name, kept in zip(members.modules, varies, strict=False) if kept],
        [name for name, kept in zip(members.rows, varies[len(members.modules) :], strict=True) if kept],
        (sums @ scores.values).T,
        sums @ scores.directions.basis[:, 0] if table.loads is None else None,
        depth,
        sums @ leak,
    )


def _of_rows(weights: scipy.sparse.spmatrix, table: PreparedTable) -> scipy.sparse.csr_matrix:
    """Turn weights for the features of the user's table into weights for the rows of `study_of`'s."""
    rows = table.feature_ids.astype(int)
    return weights.tocsr()[:, rows] @ scipy.sparse.diags(1.0 * (rows >= 0))


def _change_with_depth(table: PreparedTable, reads: np.ndarray, pool: Workers) -> np.ndarray:
    """Return each score's slope on log depth, by scoring the samples beside copies with fewer reads."""
    chosen = np.argsort(reads.sum(axis=0))[:: -(-reads.shape[1] // _SAMPLES_THINNED)]
    whole = np.rint(reads[:, chosen].clip(0, 1e15)).astype(np.int64)
    both = np.hstack([whole, np.random.default_rng(0).binomial(whole, _SHARE_KEPT)]).astype(float)
    twice = replace(table.take(np.tile(chosen, 2)), values=both, totals=both.sum(axis=0))
    deep, shallow = np.hsplit(score(twice, pool).values, 2)
    return (shallow - deep).mean(axis=1) / np.log(_SHARE_KEPT)
