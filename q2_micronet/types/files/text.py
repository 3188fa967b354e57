"""Opens the formats that are text in rows."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

from q2_micronet.errors import InputError

DELIMITERS = "\t,;| "
MOST_TITLE_LINES = 20

type Row = tuple[int, str, list[str]]  # its line's number, that line, and its cells

# Apostrophes that a text already has are counted in, so that guarding can be undone exactly.
_RISKY_START = re.compile(r"'*[=+\-@#\s]")
_RISKY_END = re.compile(r"\s'*\Z")


def read_text(path: str | Path) -> str:
    try:
        text = Path(path).read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"Line {line} is not UTF-8 text. Save the file as 'CSV UTF-8'.") from None
    if found := re.search("[\x00-\x08\x0b\x0c\x0e-\x1f]", text):
        line = text.count("\n", 0, found.start()) + 1
        raise InputError(f"Line {line} is not UTF-8 text, since it has the character {found[0]!r}.")
    return text


def read_lines(path: str | Path) -> list[str]:
    return list(io.StringIO(read_text(path), newline=""))


def split(line: str, delimiter: str) -> list[str]:
    """Return the cells of one line, which may be anything."""
    with_errors = csv.reader([line.rstrip("\r\n")], delimiter=delimiter, skipinitialspace=True)
    try:
        return [cell.strip() for cell in next(with_errors)]
    except csv.Error:
        return []


def rows(lines: list[str], delimiter: str, above: int = 0) -> Iterator[Row]:
    """Yield the rows after the first `above` lines, without the empty ones and the comments."""
    reader = csv.reader(lines[above:], delimiter=delimiter, skipinitialspace=True, strict=True)
    start = above
    try:
        for row in reader:
            cells, line = [cell.strip() for cell in row], lines[start]
            if line.startswith("#") and not re.match(r"#[#\s]", line) and any(cells[1:]):
                raise InputError(
                    f"Line {start + 1} may be a comment, or a feature that starts with '#'. Put a space "
                    "after the '#' of a comment, or quotation marks around the feature."
                )
            if any(cells) and not line.startswith("#"):
                yield start + 1, line, cells
            start = above + reader.line_num
    except csv.Error as error:
        raise InputError(f"Line {start + 1} cannot be read ({error}). Check its quotation marks.") from None


def guard(text: str) -> str:
    """Put an apostrophe before a formula or a comment, and around space that would be trimmed."""
    return "'" * bool(_RISKY_START.match(text)) + text + "'" * bool(_RISKY_END.search(text))


def unguard(cell: str) -> str:
    if cell.startswith("'") and _RISKY_START.match(cell):
        cell = cell[1:]
    return cell[:-1] if cell.endswith("'") and _RISKY_END.search(cell) else cell
