"""Tables meant for a spreadsheet, in which no text can run as a formula."""

import re
from os import PathLike
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_FORMULA = re.compile(r"(?!-[0-9]+\Z)\s*[=+\-@]")  # a negative whole number is none


def write_tsv(frame: "pd.DataFrame", path: str | PathLike) -> None:
    """Write `frame` without its index. Text that would start a formula gets an apostrophe before it."""
    frame = frame.rename(columns=_as_text)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind == "O":
            column = frame.iloc[:, position]
            if any(_as_text(cell) is not cell for cell in set(column)):
                frame.isetitem(position, column.map(_as_text))
    # With both characters as the line end, a cell that holds either one is quoted.
    frame.to_csv(path, sep="\t", index=False, lineterminator="\r\n")


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
