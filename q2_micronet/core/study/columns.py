"""The one reader of a column of metadata or measurements, for every action.

A column holds numbers, in which dates are days, or categories. A cell without a value is NaN in both.
"""

import re

import numpy as np
import pandas as pd

from q2_micronet.core.study.cells import is_iso_date, parse_days, parse_numbers
from q2_micronet.core.study.limits import MIN_SAMPLES
from q2_micronet.core.study.samples import require_listed
from q2_micronet.errors import InputError, name_some

# The INSDC's terms, and what spreadsheets and R write.
_NO_CATEGORY = (
    r"|n/a|nan|null|\?+|#(n/a|div/0!|value!|num!|ref!)|missing(:.*|[ _](data|value))?|restricted access"
    r"|not[ _](provided|collected|available|measured|recorded)"
)
# Among categories, these may be levels: "none" is a treatment, and "-" the opposite of "+".
_NO_NUMBER = _NO_CATEGORY + r"|n\.?a\.?|none|unknown|unspecified|[-–—.]+|not[ _](applicable|determined)"
_BELOW_DETECTION = r"[<≤]=?\s*([-\d.,e]+|[a-z]{2,4})|n\.?d\.?|bdl|b?lo[dq]|not detected|undetected"
_ABOVE_RANGE = r"^[>≥]=?\s*"
_REPEATS = [int(digit * length) for digit in "789" for length in range(3, 7)]
_CODES = (-9, -99, -99.9, -999.9, -999.99, *_REPEATS, *(-code for code in _REPEATS))
# The names of columns whose whole numbers are labels.
_LABELS = (
    r"((seq|sequencing|extraction|pcr|library|dna|study)[-_. ]?)?"
    r"(batch|run|plate|lane|kit|cage|tank|plot|site|cent(er|re)|cohort|study|subject|patient)"
    r"[-_. ]?(id|no|nr|num|number|code)?|.*[-_. ](id|code)"
)
_REFERENCE = (
    r"no|n|false|none|never|absent|neg(ative)?|-|low|(healthy[-_ ])?controls?|ctrl?|hc|healthy|normal|placebo"
    r"|sham|vehicle|untreated|wt|wild[-_ ]?type|baseline|before.*|pre([-_ ].*|treatment|op)?|non.+|no[-_ ].+"
)
_NUMBER = re.compile(r"((?:^-)?\d+(?:\.\d+)?)")
_MOST_MISSING = 0.25


def interpret(column: pd.Series, measured: bool = False) -> pd.Series:
    """Return a column as numbers if it holds numbers or dates, and else as categories.

    What is below detection ties at 0, or under the least value if that is negative. Plain numbers that
    the user declared categorical, or that the column's name shows to be labels, stay so unless `measured`.
    """
    numbers = column.astype(float) if pd.api.types.is_numeric_dtype(column) else _parse(column, measured)
    if numbers is None:
        return _categories(column)
    numbers = _without_codes(numbers.where(np.isfinite(numbers)))
    known = numbers.dropna()
    if known.empty or (known % 1).any():
        return numbers
    text = known.map("{:.0f}".format)
    if not measured and re.fullmatch(_LABELS, str(column.name), re.IGNORECASE):
        return text.reindex(column.index)
    days = parse_days(text)
    return numbers if days is None else days.reindex(column.index)


def need_reading(frame: pd.DataFrame) -> pd.Index:
    """Return the columns of measurements that `interpret` could change: most are plain numbers already."""
    numbers = frame.select_dtypes("number")
    return frame.columns.difference(numbers.columns[~np.isin(numbers, _CODES).any(axis=0)])


def levels(column: pd.Series) -> list[str]:
    """Return the categories that are set against the others: all, or of two the one that is no reference."""
    found = sorted(column.dropna().unique(), key=natural_order)
    if len(found) == 2:
        return sorted(found, key=lambda level: not re.fullmatch(_REFERENCE, level, re.IGNORECASE))[1:]
    return found


def natural_order(name: str) -> tuple:
    """Sort numbers within text by their value, as in "<1", "1–5", "6–11", "12+" and ">20"."""
    parts = _NUMBER.split(name.lstrip("<≤>≥= ").casefold())
    side = name.startswith((">", "≥")) - name.startswith(("<", "≤"))
    return [(float(part), side) if k % 2 else part for k, part in enumerate(parts)], name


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
    require_listed(sample_ids, metadata.index)
    if not as_numbers:
        column = metadata[name]
        return (column if pd.api.types.is_numeric_dtype(column) else _categories(column)).loc[sample_ids]
    column = interpret(metadata[name]).loc[sample_ids]
    if not pd.api.types.is_numeric_dtype(column):
        # A few words among many numbers are slips, and would make a category of each number.
        is_number = parse_numbers(column.dropna().drop_duplicates()).notna()
        if is_number.sum() > max(MIN_SAMPLES, 3 * (~is_number).sum()) and not is_number.all():
            require_numbers(column)
    return column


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
        read_column(metadata, name, sample_ids, as_numbers=True), "a number or a date such as 2021-03-04"
    )


def read_variable(
    metadata: pd.DataFrame | None, name: str, sample_ids: np.ndarray, most_levels: int
) -> pd.Series:
    """Return a column that is to be related to taxa. Some samples may lack a value."""
    column = lookup(metadata, name, sample_ids)
    if column.count() < MIN_SAMPLES:
        raise InputError(
            f"Variable {name!r} has a value for {column.count()} sample(s), and needs {MIN_SAMPLES}."
        )
    if column.nunique() == 1:
        raise InputError(
            f"Variable {name!r} is constant: it is {column.dropna().tolist()[0]!r} in every sample."
        )
    if not pd.api.types.is_numeric_dtype(column) and column.nunique() > most_levels:
        raise InputError(
            f"Variable {name!r} has {column.nunique():,} categories, and the limit is {most_levels}. They "
            f"are {name_some(levels(column))}."
        )
    return column


def require_numbers(column: pd.Series, expected: str = "a number") -> np.ndarray:
    """Return an interpreted column as numbers, and refuse text among them."""
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(dtype=float)
    text = column.dropna()
    numbers = parse_numbers(text)
    text = text[numbers.isna() & ~text.str.fullmatch(f"{_NO_NUMBER}|{_BELOW_DETECTION}", case=False)]
    if len(text):
        odd = text if is_iso_date(text).all() else text[~is_iso_date(text)]
        raise InputError(
            f"Column {column.name!r} has {odd.iloc[0]!r} for sample {odd.index[0]!r}, which is not "
            f"{expected}. Correct it, or leave the cell empty."
        )
    return numbers.reindex(column.index).to_numpy(dtype=float)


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


def _text(column: pd.Series) -> pd.Series:
    text = column.dropna().astype(str).astype(object).str.normalize("NFKC")
    return text.str.replace(r"\s+", " ", regex=True).str.strip()


def _parse(column: pd.Series, measured: bool) -> pd.Series | None:
    """Return the numbers or days in a column of text, or None if it holds categories."""
    text = _text(column)
    given = text[~text.str.fullmatch(_NO_NUMBER, case=False)]
    below = given.str.fullmatch(_BELOW_DETECTION, case=False)
    plain = given[~below]
    if plain.empty or plain.str.match(_ABOVE_RANGE).all():
        return pd.Series(np.nan, column.index, name=column.name) if measured and plain.empty else None
    if (days := parse_days(given)) is not None:
        return days.reindex(column.index)
    if not measured and np.isfinite(pd.to_numeric(column.dropna(), errors="coerce")).all():
        return None
    numbers = parse_numbers(plain.str.replace(_ABOVE_RANGE, "", regex=True))
    if numbers.isna().any():
        return None
    least = _without_codes(numbers).min()
    return numbers.reindex(given.index, fill_value=0 if least >= 0 else least - 1).reindex(column.index)


def _categories(column: pd.Series) -> pd.Series:
    """Return the categories, each in the commonest of the spellings that differ in case or a full stop."""
    text = _text(column)
    text = text[~text.str.fullmatch(_NO_CATEGORY, case=False)]
    if not text.str.fullmatch("[A-Z]{2,3}").all():  # among such codes, "NA" is North America
        text = text[text != "NA"]
    # Short labels, such as the genotypes "AA", "Aa" and "aa", may differ in nothing else.
    spellings = sorted(text.value_counts().items(), key=lambda item: item[::-1])
    plain = {word: word.casefold().removesuffix(".") for word, _ in spellings}
    usual = {key: word for word, key in plain.items() if len(key) > 2 or key == "no"}
    return text.map(lambda word: usual.get(plain[word], word)).reindex(column.index)


def _without_codes(numbers: pd.Series) -> pd.Series:
    """Drop −999 and its like where they stand apart: far from the rest, or the only value that repeats."""
    suspects = numbers.isin(_CODES)
    rest = numbers[~suspects].dropna()
    for code, count in numbers[suspects].value_counts().items() if rest.nunique() > 1 else ():
        far = (rest - code).abs().min() > rest.max() - rest.min()
        repeated = count > 2 and len(rest) >= MIN_SAMPLES and rest[rest != 0].is_unique
        if far or repeated or (code < -9 and rest.min() >= 0):
            numbers = numbers.mask(numbers == code)
    return numbers
