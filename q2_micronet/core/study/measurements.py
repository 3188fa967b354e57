"""Reads measurements, and variables of the sample metadata, as tables without a depth."""

import re

import numpy as np
import pandas as pd

from q2_micronet.core.study.columns import lookup, require_numbers
from q2_micronet.core.study.limits import MIN_SAMPLES, require_size
from q2_micronet.core.study.table import PreparedTable, sift
from q2_micronet.errors import InputError

MAX_LEVELS = 20
_BELOW_DETECTION = re.compile(r"<.*|n\.?d\.?|bdl|b?lo[dq]|not detected", re.IGNORECASE)
_REFERENCE = re.compile(
    r"no|n|false|none|absent|negative|controls?|healthy|normal|placebo|non.+", re.IGNORECASE
)


def read_measurements(frame: pd.DataFrame, sample_ids: np.ndarray, min_prevalence: float) -> PreparedTable:
    """Return the columns of `frame` that vary enough to say anything."""
    require_size((frame.shape[1], len(sample_ids)), "`measurements`")
    frame = frame.loc[sample_ids, sorted(frame.columns)]
    text = frame.select_dtypes(exclude="number")
    values = frame.assign(**{name: _numbers(text[name]) for name in text}).to_numpy(dtype=float).T
    values = np.where(np.isinf(values), np.nan, values)
    known = np.count_nonzero(~np.isnan(values), axis=1)
    above = np.count_nonzero(values > np.fmin.reduce(values, axis=1, keepdims=True), axis=1)
    faults = {
        f"measured in under {MIN_SAMPLES} samples": known < MIN_SAMPLES,
        "the same in every sample": above == 0,
        f"above their least value in under {100 * min_prevalence:g}% of the samples (min_prevalence)": (
            above < min_prevalence * known
        ),
    }
    ids = frame.columns.to_numpy(dtype=object)
    rows, left_out = sift("measurements", ids, faults)
    if not len(rows):
        raise InputError(f"No column of `measurements` can be used: {'; '.join(map(str, left_out))}.")
    return PreparedTable(
        values[rows], ids[rows], sample_ids, np.ones(len(sample_ids)), left_out, "measurement", "measurements"
    )


def read_variables(metadata: pd.DataFrame | None, names: list[str], sample_ids: np.ndarray) -> PreparedTable:
    """Return a row for each numeric or two-level column, and one for each level of the others."""
    rows: list[tuple[str, str, str, np.ndarray]] = []
    for name in sorted(set(names)):
        column = lookup(metadata, name, sample_ids)
        if column.nunique() < 2 or column.count() < MIN_SAMPLES:
            raise InputError(
                f"Variable {name!r} is constant, or has a value for under {MIN_SAMPLES} of the samples, so "
                "nothing can go with it."
            )
        if pd.api.types.is_numeric_dtype(column):
            rows.append((name, name, "", column.to_numpy()))
            continue
        levels = sorted(column.dropna().unique(), key=lambda level: (not _REFERENCE.fullmatch(level), level))
        if len(levels) > MAX_LEVELS or pd.to_numeric(column, errors="coerce").nunique() > MAX_LEVELS / 2:
            require_numbers(column)
            raise InputError(f"Variable {name!r} has {len(levels):,} levels, and the limit is {MAX_LEVELS}.")
        for level in levels[len(levels) == 2 :]:
            node = name if len(levels) == 2 else f"{name}={level}"
            rows.append((node, name, level, (column == level).where(column.notna()).to_numpy(dtype=float)))
    ids, columns, levels, values = map(list, zip(*rows, strict=True))
    table = (np.array(values), np.array(ids, dtype=object), sample_ids, np.ones(len(sample_ids)))
    return PreparedTable(*table, (), "variable", "variables", attributes={"column": columns, "level": levels})


def _numbers(column: pd.Series) -> np.ndarray:
    """Return a column of text as numbers, in which "<0.01" and its like tie below all others."""
    below = column.astype(str).str.strip().str.fullmatch(_BELOW_DETECTION).to_numpy()
    numbers = require_numbers(column.mask(below))
    return np.where(below, np.nanmin(numbers, initial=0) - 1, numbers)
