"""Reads a metadata column as people fill it in: with words and codes for missing values, and dates."""

import re

import numpy as np
import pandas as pd

from q2_micronet.errors import InputError, name_some

# The INSDC's terms, and what spreadsheets and R write.
_NO_VALUE = re.compile(
    r"|n/?a|n\.?d\.?|nan|null|none|unknown|unspecified|[-–?.]+|#n/a|missing.*|restricted access"
    r"|not[ _](provided|collected|applicable|available|determined|measured|recorded)",
    re.IGNORECASE,
)
# Among categories, the other words may be levels: "NA" is a continent, and "none" a treatment.
_NO_CATEGORY = re.compile(r"missing.*|not[ _](provided|collected)|restricted access", re.IGNORECASE)
_ISO_DATE = re.compile(r"\d{4}-\d\d(-\d\d([T ]\d\d:\d\d.*)?)?")
_CODE = re.compile(r"-9{2,}|-?[789]{3,}")
_MOST_MISSING = 0.25


def interpret(column: pd.Series) -> pd.Series:
    """Return numbers where the column holds numbers or ISO dates (in days), with NaN for no value.

    Text that is all digits stays text, since the user declared it categorical.
    """
    if pd.api.types.is_datetime64_any_dtype(column):
        column = column.astype(str).where(column.notna())
    if not pd.api.types.is_numeric_dtype(column):
        text = column.dropna().astype(str).str.strip()
        given = text[~text.str.fullmatch(_NO_VALUE)]
        numbers = pd.to_numeric(given, errors="coerce")
        if len(given) and given.str.fullmatch(_ISO_DATE).all():
            numbers = given.map({date: _days(date, column.name) for date in given.unique()})
        elif len(given) == len(text) or numbers.isna().any() or not len(given):
            return text[~text.str.fullmatch(_NO_CATEGORY)].reindex(column.index)
        column = numbers.reindex(column.index)
    column = column.astype(float).replace([np.inf, -np.inf], np.nan)
    for extreme in (column.min(), column.max()):
        if _CODE.fullmatch(f"{extreme:g}"):
            rest = column[column != extreme]
            apart = rest.nunique() > 1 and (rest - extreme).abs().min() > rest.max() - rest.min()
            if apart or extreme < 0 <= rest.min():
                column = rest.reindex(column.index)
    return column


def lookup(
    metadata: pd.DataFrame | None, name: str, sample_ids: np.ndarray, as_numbers: bool = True
) -> pd.Series:
    """Return each sample's cell, `interpret`ed if `as_numbers`; refuse an unknown column or sample."""
    if metadata is None:
        raise InputError(f"{name!r} names a column of `metadata`, but none was given.")
    if name not in metadata.columns:
        raise InputError(
            f"The metadata has no column {name!r}. Its columns are {name_some(metadata.columns)}."
        )
    unknown = sample_ids[~pd.Index(sample_ids).isin(metadata.index)]
    if len(unknown):
        raise InputError(
            f"{len(unknown):,} sample(s) of the table are not in the metadata: {name_some(unknown)}. Add "
            "them, or drop them with `qiime feature-table filter-samples`."
        )
    return (interpret(metadata[name]) if as_numbers else metadata[name]).loc[sample_ids]


def read_column(
    metadata: pd.DataFrame | None, name: str, sample_ids: np.ndarray, as_numbers: bool = False
) -> pd.Series:
    """Return a column's value for each sample, `interpret`ed if `as_numbers`; refuse a missing one."""
    column = lookup(metadata, name, sample_ids, as_numbers)
    _refuse_missing(name, sample_ids[(column.isna() | column.isin([np.inf, -np.inf])).to_numpy()])
    return column


def read_times(metadata: pd.DataFrame | None, name: str, sample_ids: np.ndarray) -> np.ndarray:
    """Return each sample's time."""
    return require_numbers(
        read_column(metadata, name, sample_ids, as_numbers=True), "a number or an ISO date"
    )


def require_numbers(column: pd.Series, expected: str = "a number") -> np.ndarray:
    """Return an interpreted column as numbers, and refuse text among them."""
    numbers = pd.to_numeric(column, errors="coerce")
    text = column[numbers.isna() & column.notna()].astype(str)
    text = text[~text.str.fullmatch(_NO_VALUE)]
    if len(text):
        odd = text[~text.str.fullmatch(_ISO_DATE)]
        odd = odd if len(odd) else text
        raise InputError(
            f"Column {column.name!r} has {odd.iloc[0]!r} for sample {odd.index[0]!r}, which is not "
            f"{expected}."
        )
    return numbers.to_numpy(dtype=float)


def few_missing(metadata: pd.DataFrame | None, name: str, sample_ids: np.ndarray) -> np.ndarray:
    """Return the samples without a value in a column, unless they are too many to leave out unasked."""
    missing = sample_ids[lookup(metadata, name, sample_ids).isna().to_numpy()]
    if len(missing) > _MOST_MISSING * len(sample_ids):
        _refuse_missing(name, missing)
    return missing


def _refuse_missing(name: str, missing: np.ndarray) -> None:
    if len(missing):
        raise InputError(
            f"Metadata column {name!r} has no value for {len(missing):,} sample(s): {name_some(missing)}. "
            "Fill them in, or drop them with `qiime feature-table filter-samples`."
        )


def _days(date: str, name: object) -> float:
    try:
        return pd.Timestamp(date).timestamp() / 86_400
    except ValueError:
        raise InputError(f"Column {name!r} has {date!r}, which is no date.") from None
