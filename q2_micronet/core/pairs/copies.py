"""Finds features that are one organism: copies of a gene in one genome, and reads shed to relatives.

Their counts keep one ratio, up to counting noise. Left in, they would share out the organism's edges
until none was sure, and link to each other in a clique.
"""

import numpy as np

from q2_micronet.core import constants as const
from q2_micronet.core.runtime import Workers, blocks
from q2_micronet.core.study import Study
from q2_micronet.core.study.units import read_units

_LEAST_COPY_CORRELATION = 0.4
_TELLING_SAMPLES = 15


def find_originals(study: Study, covariance: np.ndarray, samples: float, pool: Workers) -> np.ndarray:
    """Return, for each feature, the most abundant one of which it is a copy, or itself."""
    originals = np.arange(len(covariance))
    least = max(_LEAST_COPY_CORRELATION, np.tanh(np.sqrt(4 * np.log(len(covariance)) / max(samples - 3, 1))))
    for table, part in zip(study.tables, study.parts(), strict=True):
        if table.scale == "abundance":
            originals[part] = part.start + _in_table(table.values, covariance[part, part], least, pool)
    if study.lineages is not None:
        families = study.lineages[:, 1], study.lineages[originals, 1]
        strangers = np.flatnonzero((families[0] != families[1]) & (np.minimum(*families) >= 0))
        originals[strangers] = strangers
    while not np.array_equal(originals, originals[originals]):
        originals = originals[originals]
    return originals


def _in_table(values: np.ndarray, covariance: np.ndarray, least: float, pool: Workers) -> np.ndarray:
    originals, tasks = np.arange(len(values)), blocks(len(values), 128)
    totals = np.concatenate(pool.map(lambda rows: values[rows].sum(axis=1), tasks))
    rank = np.argsort(np.argsort(totals, kind="stable"))
    partner = np.concatenate(
        pool.map(lambda rows: (covariance[rows] * (rank > rank[rows, None])).argmax(axis=1), tasks)
    )
    suspects = np.flatnonzero((covariance[originals, partner] > least) & (rank[partner] > rank))
    if not len(suspects):
        return originals
    unit = read_units(values, pool)
    size = np.log(values[:: -(-len(values) // 200)] / unit + 0.5).mean(axis=0)

    def test(part: slice) -> np.ndarray:
        copy, original = values[suspects[part]] / unit, values[partner[suspects[part]]] / unit
        both = copy + original
        share = copy.sum(axis=1, keepdims=True) / both.sum(axis=1, keepdims=True)
        binomial = both * share * (1 - share) + 1e-9
        weights = np.minimum(binomial, 3)
        weights /= weights.sum(axis=1, keepdims=True)
        logs = np.log(both + 0.5) - size
        variance = (weights * (logs - (weights * logs).sum(axis=1, keepdims=True)) ** 2).sum(
            axis=1, keepdims=True
        )
        allowed = binomial * (1 + binomial * const.COPY_RATIO_VARIANCE * np.minimum(variance, 2))
        misfit = (weights * (copy - both * share) ** 2 / allowed).sum(axis=1)
        return (misfit < 1.1) & (np.sum(binomial * np.minimum(variance, 1) >= 3, axis=1) >= _TELLING_SAMPLES)

    copies = suspects[np.concatenate(pool.map(test, blocks(len(suspects), 32)))]
    originals[copies] = partner[copies]
    return originals
