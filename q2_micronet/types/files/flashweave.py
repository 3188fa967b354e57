"""FlashWeave's edge list: every node in a comment, and then rows of two ends and a weight."""

import networkx as nx

from q2_micronet.errors import InputError
from q2_micronet.types import foreign
from q2_micronet.types.columns import Columns
from q2_micronet.types.files import text


def read(path: str) -> nx.Graph:
    lines = text.read_lines(path)
    comments = dict(
        line.strip().split("\t")[:2] for line in lines if line[:2] == "# " and "\t" in line.strip()
    )
    names, mask = (comments.get(name, "").split(",") for name in ("# header", "# meta mask"))
    rows = list(text.rows(lines, "\t"))
    for line, _, cells in rows:
        if len(cells) < 3 or not all(cells[:3]) or any(cells[3:]):
            raise InputError(f"Line {line} must have two features and a weight, separated by tabs.")
    # Names that hold commas cannot be told apart in the header, so then only the edges' ends are nodes.
    listed = zip(map(str.strip, names), mask, strict=True) if len(names) == len(mask) else ()
    nodes = {name: {"kind": "variable"} if "true" in meta.lower() else {} for name, meta in listed if name}
    if not rows and not nodes:
        raise InputError("The file has neither FlashWeave's '# header' nor an edge.")
    columns = Columns({"weight": [cells[2] for *_, cells in rows]}, lambda row: f"Line {rows[row][0]}")
    return foreign.from_columns([(cells[0], cells[1]) for *_, cells in rows], columns, nodes)
