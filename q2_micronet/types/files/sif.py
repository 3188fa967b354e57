"""Cytoscape's SIF, `A pp B C`, and its edge attribute file, `A (pp) B = 0.5`. MENA writes both."""

import re

import networkx as nx

from q2_micronet.errors import InputError
from q2_micronet.types import foreign
from q2_micronet.types.columns import Columns
from q2_micronet.types.files import text

ATTRIBUTE = re.compile(r"(.{1,2000}?)\s\(([^()]{0,100})\)\s(?!\()(.{1,2000}?)\s=\s+(\S+)")


def read(path: str) -> nx.Graph:
    lines = text.read_lines(path)
    nodes: dict[str, dict] = {}
    found: list[tuple] = []
    if any(ATTRIBUTE.fullmatch(line.strip()) for line in lines[:2]):
        # The first line may name the attribute.
        heading = "weight" if "=" in lines[0].partition("(class")[0] else lines[0].partition("(")[0].strip()
        for line, whole in enumerate(lines, 1):
            if match := ATTRIBUTE.fullmatch(whole.strip()):
                found.append((line, match[1].strip(), match[2], match[3].strip(), match[4]))
            elif line > 1 and whole.strip() and not whole.startswith("#"):
                raise InputError(f"Line {line} is not of the form 'A (interaction) B = value'.")
        values = {heading or "weight": [row[4] for row in found]}
    else:
        for line, _, cells in text.rows(lines, "\t" if any("\t" in line for line in lines) else " "):
            source, *rest = filter(None, cells)
            if len(rest) == 1 or not cells[0]:
                raise InputError(f"Line {line} must have a feature, an interaction and other features.")
            nodes[source] = {}
            found += [(line, source, rest[0], target) for target in rest[1:]]
        values = {}
    if not found:
        raise InputError("The file has no line such as 'A pp B', separated by tabs or spaces.")
    columns = Columns(
        values | {"interaction": [row[2] for row in found]}, lambda row: f"Line {found[row][0]}"
    )
    return foreign.from_columns([(row[1], row[3]) for row in found], columns, nodes)
