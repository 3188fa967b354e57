"""Stage 1: the zero-inflated Poisson (ZIP) model and the binary matrix D (equations 1 and 2)."""

from dataclasses import dataclass

import biom
import numpy as np
import pandas as pd

from q2_micronet.core.study.table import PreparedTable

_MAX_STEPS = 200
_TOLERANCE = 1e-3
_LARGEST_MEAN = 60  # beyond it, exp(-mean) nears the end of single precision


@dataclass(frozen=True)
class ZipFit:
    """A count is an extra zero with probability phi_i, else Poisson with mean s_i * mu_j."""

    inflation: np.ndarray  # phi, (samples,)
    size: np.ndarray  # s, (samples,), with mean 1
    abundance: np.ndarray  # mu, (features,)

    def exposure(self) -> np.ndarray:
        """Return (1 - phi_i) * s_i, which times mu_j is a cell's expectation (equation 2)."""
        return (1 - self.inflation) * self.size

    def dropout(self, zeros: np.ndarray) -> np.ndarray:
        """Return each cell's probability of being an extra zero, given which cells are `zeros`."""
        phi = self.inflation.astype(np.float32)  # single precision makes `exp` several times as fast
        cells = np.outer(-self.abundance.astype(np.float32), self.size.astype(np.float32))
        np.exp(np.maximum(cells, -_LARGEST_MEAN, out=cells), out=cells)
        cells *= 1 - phi
        cells += phi
        np.divide(phi, cells, out=cells)
        cells *= zeros
        return cells


def fit_zip(counts: np.ndarray) -> ZipFit:
    """Fit the model to (features, samples) counts by EM. Every feature must have a count."""
    n_features, n_samples = counts.shape
    zeros, totals = counts == 0, counts.sum(axis=1)
    fit = ZipFit(zeros.mean(axis=0) / 2, np.ones(n_samples), totals / n_samples)
    for _ in range(_MAX_STEPS):
        sampled = 1 - fit.dropout(zeros)
        n_sampled = sampled.sum(axis=0).astype(float)
        # Each feature has an equal say in s. The likelihood would let the most abundant one decide,
        # and all the others would then rise and fall together against it.
        size = (1 / fit.abundance) @ counts / np.maximum(n_sampled, 1)
        size /= size.mean()
        abundance = totals / (sampled @ size.astype(np.float32))
        previous, fit = fit, ZipFit(1 - n_sampled / n_features, size, abundance)
        change = max(
            np.abs(fit.inflation - previous.inflation).max(), np.abs(abundance / previous.abundance - 1).max()
        )
        if change < _TOLERANCE:
            break
    return fit


def binary_states(counts: np.ndarray, fit: ZipFit) -> np.ndarray:
    """Return D: true where a count reaches its expectation. A zero never does."""
    return _reaches(counts, np.outer(fit.abundance, fit.exposure()))


def redraw_chances(counts: np.ndarray, fit: ZipFit, states: np.ndarray) -> np.ndarray:
    """Return each cell's chance of hiding a one: it is an extra zero, and like the taxon's other cells."""
    share_of_ones = states.sum(axis=1) / np.count_nonzero(counts, axis=1)
    return fit.dropout(counts == 0) * share_of_ones[:, None]


def discretize_all(table: biom.Table, prepared: PreparedTable) -> biom.Table:
    """Return D for every feature and sample of `table`, in its order, with the model fitted to `prepared`.

    A sample outside the fit takes its exposure from its depth, and a feature its mean from its total.
    """
    fit = fit_zip(prepared.values)
    feature_ids, sample_ids = table.ids("observation"), table.ids()
    exposure = table.sum("sample") * fit.exposure().sum() / prepared.totals.sum()
    exposure[pd.Index(sample_ids).get_indexer(prepared.sample_ids)] = fit.exposure()
    abundance = table.sum("observation") / exposure.sum()
    abundance[pd.Index(feature_ids).get_indexer(prepared.feature_ids)] = fit.abundance

    cells = table.matrix_data.tocoo(copy=True)
    cells.data = 1.0 * _reaches(cells.data, abundance[cells.row] * exposure[cells.col])
    cells.eliminate_zeros()
    return biom.Table(cells.tocsr(), feature_ids, sample_ids)


def _reaches(counts: np.ndarray, expectation: np.ndarray) -> np.ndarray:
    return (counts >= expectation) & (counts > 0)
