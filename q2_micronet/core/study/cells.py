"""Reads the cells of a column of text as numbers or as dates, however a spreadsheet spelled them."""

from contextlib import suppress

import numpy as np
import pandas as pd

from q2_micronet.errors import InputError

_ISO_DATE = r"\d{4}-\d\d(-\d\d([T ]\d\d:\d\d.*)?)?"
_OTHER_DATE = r"\w{1,9}[-/. ]+\w{1,9}[-/., ]+\d{1,4}"
_DATE_ORDERS = (
    *("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y"),
    *("%d %b %Y", "%d %b %y", "%d %B %Y", "%b %d %Y", "%B %d %Y"),
)
# A number with each decimal mark, and the other mark between its thousands.
_WITH_POINT = r"[-+]?(\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?([eE][-+]?\d+)?"
_WITH_COMMA = r"[-+]?(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?([eE][-+]?\d+)?"
_DECORATION = r"^['$€£]|\s*[%$€£]$|(?<=\d)[\s'’](?=\d{3}\b)"


def parse_numbers(text: pd.Series) -> pd.Series:
    """Return each cell's number, or NaN. The column as a whole shows whether a comma is a decimal mark."""
    text = text.str.replace("−", "-").str.replace(_DECORATION, "", regex=True)
    if (commas := text[text.str.contains(",")]).size:
        point, comma = text.str.fullmatch(_WITH_POINT), text.str.fullmatch(_WITH_COMMA)
        if point.all() and comma.all():
            raise InputError(
                f"Column {text.name!r} has {commas.iloc[0]!r} for sample {commas.index[0]!r}, and the comma "
                "may mark decimals or thousands. Save it with a decimal point, and no mark between thousands."
            )
        if comma.sum() > point.sum():
            text = text.where(comma).str.replace(".", "").str.replace(",", ".")
        else:
            text = text.mask(point, text.str.replace(",", ""))
    return pd.to_numeric(text, errors="coerce").astype(float)


def parse_days(text: pd.Series) -> pd.Series | None:
    """Return the days since 1970 if every cell is a date, and the dates can be read in only one way."""
    if text.str.fullmatch(_ISO_DATE).all():
        dates = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce")
        if dates.isna().any():
            raise InputError(f"Column {text.name!r} has {text[dates.isna()].iloc[0]!r}, which is no date.")
        return _days(dates)
    if text.str.fullmatch(r"(19|20)\d{6}").all():
        text = text.str.replace(r"(\d{4})(\d\d)", r"\1 \2 ", regex=True)
    if not text.str.fullmatch(_OTHER_DATE).all():
        return None
    text, readings = text.str.replace(r"\W+", " ", regex=True), []
    for order in _DATE_ORDERS:
        with suppress(ValueError):
            readings.append(_days(pd.to_datetime(text, format=order, utc=True)))
    return readings[0] if readings and all(map(readings[0].equals, readings)) else None


def is_iso_date(text: pd.Series) -> pd.Series:
    """Say which cells are written as 2021-03-04 is."""
    return text.str.fullmatch(_ISO_DATE)


def _days(dates: pd.Series) -> pd.Series:
    return (dates - pd.Timestamp(0, tz="UTC")) / np.timedelta64(1, "D")
