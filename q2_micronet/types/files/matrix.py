"""A square matrix of signed strengths, alone or in a folder with the matrix of their p-values."""

import json
import re
from collections import Counter
from pathlib import Path

import networkx as nx
import numpy as np

from q2_micronet.core.edges import benjamini_hochberg
from q2_micronet.errors import InputError, name_some
from q2_micronet.types import foreign
from q2_micronet.types.columns import Columns, key
from q2_micronet.types.files import text
from q2_micronet.types.formats import P_VALUE_FILE

P_VALUE_CUT = 0.05


def read(path: str) -> nx.Graph:
    """Return the pairs that are not zero, or with p-values those under the cut."""
    files = [Path(path)] if Path(path).is_file() else [f for f in Path(path).iterdir() if f.name[0] != "."]
    others = [file for file in files if re.fullmatch(P_VALUE_FILE, file.name)]
    if len(others) > 1 or len(files) - len(others) != 1:
        raise InputError(
            "Give one matrix of strengths, alone or in a folder with one matrix of p-values, which has "
            f"'pval' in its name. There are {name_some(sorted(file.name for file in files))}."
        )
    ids, weight = read_pairs(*set(files) - set(others))
    values, kept, facts = {"weight": weight}, np.abs(weight) > 0, {}
    for file in others:
        same_ids, p_value = read_pairs(file, share=True)
        if differing := sorted(set(ids) ^ set(same_ids)):
            raise InputError(f"Only one of the two matrices has {name_some(differing)}.")
        values |= {"p_value": p_value, "q_value": benjamini_hochberg(np.nan_to_num(p_value, nan=1))}
        kept &= p_value < P_VALUE_CUT
        facts["notes"] = json.dumps(
            [f"The edges are the pairs with an unadjusted p-value under {P_VALUE_CUT}."]
        )
    foreign.require_size(len(ids), int(kept.sum()))
    ends = [(ids[i], ids[j]) for i, j in np.transpose(np.triu_indices(len(ids), 1))[kept].tolist()]
    columns = Columns({name: column[kept].tolist() for name, column in values.items()}, lambda row: "A pair")
    return foreign.from_columns(ends, columns, {id_: {} for id_ in ids}, facts)


def read_pairs(path: Path, *, share: bool = False) -> tuple[list[str], np.ndarray]:
    """Return the sorted features, and the value of each pair. One triangle may be empty or all zeros."""
    ids, matrix = _square(text.read_lines(path) or [""], share)
    rows, columns = np.triu_indices(len(ids), 1)
    if not np.nan_to_num(matrix[rows, columns]).any() and np.nan_to_num(matrix[columns, rows]).any():
        matrix = matrix.T
    if not np.nan_to_num(matrix[columns, rows]).any():
        matrix[columns, rows] = matrix[rows, columns]
    order = np.argsort(np.array(ids, dtype=object))
    upper, lower = matrix[order[rows], order[columns]], matrix[order[columns], order[rows]]
    ids = sorted(ids)
    for pair in np.flatnonzero(np.abs(upper - lower) > 1e-6 * np.abs(upper))[:1]:
        raise InputError(
            f"The matrix must be symmetric, but has {upper[pair]} and {lower[pair]} for "
            f"{ids[rows[pair]]!r} and {ids[columns[pair]]!r}. For SpiecEasi's, use symBeta."
        )
    return ids, np.where(np.isnan(upper), lower, upper)


def _square(lines: list[str], share: bool) -> tuple[list[str], np.ndarray]:
    above, delimiter = _header(lines)
    header = text.split(lines[above].rstrip(delimiter + "\r\n"), delimiter)
    ids, matrix = [], []
    for line, _, cells in text.rows(lines, delimiter, above + 1):
        columns = Columns({"a pair": cells[1:]}, f"Line {line}".format)
        try:  # most rows hold plain numbers only
            row = np.array(cells[1:], dtype=float)
        except ValueError:
            row = np.array([np.inf])
        if np.isinf(row).any() or (share and ((row < 0) | (row > 1)).any()):
            row = np.array(columns.numbers("a pair", share), dtype=float)
        ids.append(text.unguard(cells[0]))
        matrix.append(row)
    # R's write.table leaves out the corner, and its read.table rewrites 16S-1 as X16S.1.
    headings = [text.unguard(cell) for cell in header[-len(ids) :]]
    if sorted(headings) != sorted(ids) and all(
        key(heading) in (key(id_), f"x{key(id_)}") for heading, id_ in zip(headings, ids, strict=False)
    ):
        headings = ids
    if len(ids) < 2 or len(header) - len(ids) not in (0, 1) or sorted(headings) != sorted(ids):
        raise InputError(
            "An association matrix has the same features as its rows and as its columns, but the rows are "
            f"{name_some(ids) or 'missing'} and the header has {name_some(header)}."
        )
    if repeated := [id_ for id_, count in Counter(ids).items() if count > 1]:
        raise InputError(f"More than one row is named {name_some(repeated)}.")
    square = np.full((len(ids), len(ids)), np.nan)
    for position, row in enumerate(matrix):
        if not np.isnan(row[len(ids) :]).all() or len(row) not in (position + 1, max(len(row), len(ids))):
            raise InputError(f"The row {ids[position]!r} has {len(row)} values for {len(ids)} features.")
        square[position, : len(row)] = row[: len(ids)]
    column = {heading: position for position, heading in enumerate(headings)}
    return ids, square[:, [column[id_] for id_ in ids]]


def _header(lines: list[str]) -> tuple[int, str]:
    """Return the line and the delimiter that give the most headings which also start a row."""
    best = (0, 0, max(text.DELIMITERS[:-1], key=lines[0].count))
    for delimiter in text.DELIMITERS:
        starts = {key(cell) for line in lines for cell in text.split(line[:2000], delimiter)[:1]} - {""}
        for above, line in enumerate(lines[: text.MOST_TITLE_LINES]):
            cells = {key(cell) for cell in text.split(line, delimiter)[1:]}
            named = len(starts & (cells | {cell.removeprefix("x") for cell in cells}))
            best = max(best, (named, -above, delimiter), key=lambda found: found[:2])
    return -best[1], best[2]
