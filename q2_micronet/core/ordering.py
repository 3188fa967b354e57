"""Puts a study in an order that its values alone decide, so that no result depends on names or on order.

Features go by abundance, and samples in an order as good as random. `evenly` is then the one way to
subsample either.
"""

from dataclasses import replace

import numpy as np

from q2_micronet.core.study import Study
from q2_micronet.core.study.table import PreparedTable


def evenly(count: int, most: int) -> slice:
    """Return at most `most` of `count` places, evenly spaced."""
    return slice(None, None, max(-(-count // most), 1))


def content_order(study: Study) -> tuple[np.ndarray, np.ndarray]:
    """Return the order of the features, which stay in their tables, and of the samples."""
    values = [table.values if table.composition else np.nan_to_num(table.values) for table in study.tables]
    # The cosine of a large sum is a hash that rounding does not disturb.
    totals = [np.log1p(abs(part) @ np.ones(part.shape[1])) for part in values]
    sums = sum(abs(part).T @ (2 + np.cos(1e3 * total)) for part, total in zip(values, totals, strict=True))
    keys = np.cos(1e5 * np.log1p(sums))
    features = [
        rows.start + np.argsort(-(abs(part) @ (1 + 1e-3 * keys)), kind="stable")
        for part, rows in zip(values, study.parts(), strict=True)
    ]
    return np.concatenate(features), np.argsort(keys, kind="stable")


def with_feature_order(study: Study, features: np.ndarray) -> Study:
    """Return the study with its features in this order."""
    tables = (
        _rows(t, features[rows] - rows.start) for t, rows in zip(study.tables, study.parts(), strict=True)
    )
    study = replace(study, tables=tuple(tables))
    if study.lineages is not None:
        study = replace(study, lineages=study.lineages[features])
    if study.prior is not None:
        ends = np.sort(np.argsort(features)[study.prior[:, :2]], axis=1)
        study = replace(study, prior=np.column_stack([ends, study.prior[:, 2]]))
    return study


def _rows(table: PreparedTable, rows: np.ndarray) -> PreparedTable:
    attributes = {name: [values[row] for row in rows] for name, values in table.attributes.items()}
    return replace(
        table, values=table.values[rows], feature_ids=table.feature_ids[rows], attributes=attributes
    )
