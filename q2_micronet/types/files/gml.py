"""GML, in which a `Network` is stored wherever q2-SCNIC is installed."""

import re

import networkx as nx

from q2_micronet.types import foreign, graphs
from q2_micronet.types.files.text import read_text

# GML keeps a node's name under `label`, so the attribute of that name is stored under this one.
_LABEL = "display_label"
# networkx writes 1.E-300, which igraph refuses. igraph writes 1e-300, which networkx takes for 1.
_SHORT_NUMBER = re.compile(r'("[^"]*")|(?<=\s)([-+]?\d+)\.?(?=[eE][-+]?\d)|(?<=\s)(NaN|-?Inf)(?=\s*[\]\n])')


def write(graph: nx.Graph, path: str) -> None:
    with open(path, "w", encoding="ascii") as file:
        file.writelines(_spell_numbers(line) + "\n" for line in nx.generate_gml(graphs.storable(graph, _key)))


def _key(name: str) -> str:
    plain = re.sub(r"^(?![A-Za-z])", "x", re.sub(r"\W", "_", name, flags=re.ASCII))
    return _LABEL if name == "label" else plain


def _spell_numbers(text: str) -> str:
    return _SHORT_NUMBER.sub(
        lambda found: found[1] or (f"{found[2]}.0" if found[2] else found[3].upper()), text
    )


def read(path: str, strict: bool = True) -> nx.Graph:
    text = re.sub(r"(?m)^\s?graph\s*\[", "graph [ multigraph 1 ", _spell_numbers(read_text(path)), count=1)
    with foreign.parsing("GML"):
        parsed = nx.parse_gml(re.split(r"\r\n?|\n", text), label=None)
    for attributes in (parsed.graph, *parsed.nodes.values(), *(e for _, _, e in parsed.edges(data=True))):
        # networkx reads the texts "[]" and "()" as what they would be in Python.
        attributes.update({name: str(value) for name, value in attributes.items() if value in ([], ())})
        if "Feature" in attributes:
            attributes.pop("label", None)
        if _LABEL in attributes:
            attributes["label"] = attributes.pop(_LABEL)
        if attributes.get("selected") in (0, 1):
            attributes["selected"] = bool(attributes["selected"])
        if attributes.get("mv") == 1:  # FlashWeave's mark of a metadata variable
            attributes["kind"] = "variable"
    return foreign.from_graph(parsed, strict)
