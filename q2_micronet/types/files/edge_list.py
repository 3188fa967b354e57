"""Edge lists: written as tab-separated text, and read as programs, people and spreadsheets save them."""

import re
from collections import Counter
from itertools import islice, product

import networkx as nx

from q2_micronet.errors import InputError, name_some
from q2_micronet.networks.taxonomy import labels
from q2_micronet.spreadsheet import write_tsv
from q2_micronet.types import foreign, graphs, tables
from q2_micronet.types.columns import Columns, key
from q2_micronet.types.files import sif, text

_WORDS = "node feature taxon taxa otu asv species genus vertex v var variable item id name x"
# The headings of a pair's ends, the surest first. Cytoscape has both ends in one column.
_ENDS = [
    *product(("source", "from", "sourcenode", "fromnode"), ("target", "to", "targetnode", "tonode")),
    *((word + one, word + other) for word in _WORDS.split() for one, other in ("12", "ab", "xy")),
    *(("x", "y"), ("row", "column"), ("row", "col"), ("name", "interaction"), ("sharedname", "sharedname")),
]


def write(graph: nx.Graph, path: str) -> None:
    """Write the selected edges, by name if the nodes have names, and then by feature ID."""
    frame = tables.edge_frame(graphs.selected_part(graph))
    if graph.is_directed():
        frame["directed"] = True
    names = labels(graph)
    if any(name != node for node, name in names.items()):
        named = {f"{end}_label": frame[end].map(names) for end in ("source", "target")}
        frame = frame.assign(**named)[[*named, *frame.columns.difference(list(named), sort=False)]]
    for name in frame.select_dtypes(exclude=["number", "bool"]):
        frame[name] = frame[name].map(lambda value: text.guard(str(value)), na_action="ignore")
    write_tsv(frame, path)


def read(path: str) -> nx.Graph:
    lines = text.read_lines(path)
    if lines and all(sif.ATTRIBUTE.fullmatch(line.strip()) for line in lines[:2]):
        return sif.read(path)
    above, delimiter, header, end_columns = _header(lines)
    rows = text.rows(lines, delimiter, above + 1)
    body = [row for row in islice(rows, foreign.MOST_PAIRS + 1) if row[2] != header]  # joined files repeat it
    foreign.require_size(0, len(body) + sum(1 for _ in islice(rows, 1)))
    if not body:
        raise InputError("The edge list has a header, but no rows below it.")
    quoted = all(f'"{header[column]}"' in lines[above] for column in end_columns)
    numbered = _has_row_numbers(header, [cells for *_, cells in body], quoted or delimiter != ",")
    for line, whole, cells in body:
        del cells[:numbered]
        if any(cells[len(header) :]):
            raise InputError(f"Line {line} has {len(cells)} cells, but the header has {len(header)}.")
        cells += [""] * (len(header) - len(cells))
        if (quoted or numbered) and '"NA"' not in whole:  # so R wrote a missing end, not a feature NA
            for column in end_columns:
                cells[column] = "" if cells[column] == "NA" else cells[column]

    values = {
        name: [text.unguard(row[2][i]) or None for row in body] for i, name in enumerate(header) if name
    }
    columns = Columns(values, lambda row: f"Line {body[row][0]}")
    ends = _ends(columns, *(header[column] for column in end_columns))
    nodes = {
        pair[side]: {"label": label}
        for side, name in enumerate(("source_label", "target_label"))
        for pair, label in zip(ends, values.pop(name, ()), strict=False)
        if label
    }
    return foreign.from_columns(ends, columns, nodes)


def _header(lines: list[str]) -> tuple[int, str, list[str], list[int]]:
    """Return the header's line and delimiter, its cells, and the positions of the ends among them."""
    found = []
    for (above, line), delimiter in product(enumerate(lines[: text.MOST_TITLE_LINES]), text.DELIMITERS):
        header = text.split(re.sub(r"^#\s*", "", line[:20_000]).rstrip(" \r\n"), delimiter)
        keys = [key(cell) for cell in header]
        for rank, (source, target) in enumerate(_ENDS):
            if source in keys and target in keys and len(keys) > 1:
                # A title may have the words "from" and "to" in it.
                wordiness = len(header) if delimiter == " " else 0
                found.append((wordiness, above, rank, delimiter, header, [source, target]))
    if not found:
        raise InputError(
            "An edge list needs a header with the columns source, target and optionally weight, but line 1 "
            f"is {''.join(lines[:1]).rstrip()[:200]!r}. Files without one have formats of their own: "
            "AssociationMatrixFormat, FlashWeaveFormat and SIFFormat."
        )
    _, above, _, delimiter, header, ends = min(found)
    names = [key(cell) if key(cell) in ends else cell for cell in header]
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        raise InputError(f"Line {above + 1} has more than one column for {name_some(repeated)}.")
    return above, delimiter, header, [names.index(end) for end in ends]


def _has_row_numbers(header: list[str], rows: list[list[str]], in_any_order: bool) -> bool:
    """R's write.table numbers the rows, and gives that column no heading."""
    width = max(position for position, name in enumerate(header, 1) if name)
    if not (all(len(cells) > width for cells in rows) and any(cells[width] for cells in rows)):
        return False
    firsts = [cells[0] for cells in rows]
    distinct = all(map(str.isdigit, firsts)) and len(set(firsts)) == len(firsts)
    return distinct if in_any_order else firsts == [str(number) for number in range(1, len(rows) + 1)]


def _ends(columns: Columns, source: str, target: str) -> list[tuple[str, str]]:
    if key(source) in ("name", "sharedname"):
        kinds = columns.values[target] if target != source else [None] * len(columns.values[source])
        ends = []
        for row, (name, kind) in enumerate(zip(columns.values[source], kinds, strict=True)):
            parts = re.split(rf" \({re.escape(kind) if kind else '[^()]*'}\) |->", name or "")
            if len(parts) != 2 or not all(parts):
                raise InputError(f"{columns.place(row)} has the {source} {name!r}, not 'A (interaction) B'.")
            ends.append((parts[0], parts[1]))
        columns.values.setdefault("shared name", columns.values[source])  # only Cytoscape names edges so
        return ends
    for name in (source, target):
        if None in columns.values[name]:
            raise InputError(f"{columns.place(columns.values[name].index(None))} has no {name}.")
    return list(zip(columns.values.pop(source), columns.values.pop(target), strict=True))
