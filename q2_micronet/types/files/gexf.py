"""GEXF for Gephi, whose layouts and statistics need positive weights."""

from numbers import Real
from typing import TextIO

import networkx as nx

from q2_micronet.networks.taxonomy import labels
from q2_micronet.types import graphs
from q2_micronet.types.files import markup

_START = (
    f"{markup.DECLARATION}"
    '<gexf xmlns="http://www.gexf.net/1.2draft" xmlns:viz="http://www.gexf.net/1.2draft/viz" version="1.2">\n'
    '<graph defaultedgetype="undirected" mode="static">\n'
)


def check_start(path: str) -> None:
    """Check the first piece of a file."""
    markup.check_root(path, "gexf", "GEXF")


def write(graph: nx.Graph, path: str) -> None:
    """Write the selected edges, each with the size of its weight and a `sign` of 1 or -1."""
    drawn = graphs.with_statistics(graphs.selected_part(graph))
    ids = {node: markup.escape(node) for node in drawn}
    names = labels(drawn)
    nodes, edges = [], []
    for node, data in drawn.nodes(data=True):
        data.pop("label", None)  # Gephi has a column of its own by that name
        start = f'<node id="{ids[node]}" label="{markup.escape(names[node])}">'
        nodes.append((start, _position(data) + "</node>"))
    for number, (source, target, data) in enumerate(drawn.edges(data=True)):
        if "weight" in data:
            data["sign"] = 1 if data["weight"] > 0 else -1
        ends = f'source="{ids[source]}" target="{ids[target]}"'
        edges.append((f'<edge id="{number}" {ends} weight="{abs(data.pop("weight", 1.0))}">', "</edge>"))

    with open(path, "w", encoding="utf-8", newline="") as file:
        file.write(_START)
        of_nodes = _declare(file, "node", [data for _, data in drawn.nodes(data=True)])
        of_edges = _declare(file, "edge", [data for _, _, data in drawn.edges(data=True)])
        for tag, rows, cells in (("nodes", nodes, of_nodes), ("edges", edges, of_edges)):
            file.write(f"<{tag}>\n")
            for (start, end), *values in zip(rows, *cells, strict=True):
                file.write(f"{start}<attvalues>{''.join(values)}</attvalues>{end}\n")
            file.write(f"</{tag}>\n")
        file.write("</graph>\n</gexf>\n")


def _position(node: dict) -> str:
    x, y = node.get("x"), node.get("y")
    # Gephi's y axis points up, and ours down.
    return f'<viz:position x="{x}" y="{-y}" z="0"/>' if isinstance(x, Real) and isinstance(y, Real) else ""


def _declare(file: TextIO, scope: str, records: list[dict]) -> list[list[str]]:
    """Write the attributes' declarations, and return their values as XML, one list an attribute."""
    cells = []
    file.write(f'<attributes class="{scope}">\n')
    for number, column in enumerate(markup.columns(records)):
        key = f"{scope[0]}{number}"
        file.write(f'<attribute id="{key}" title="{markup.escape(column.name)}" type="{column.kind}"/>\n')
        cells.append(column.cells(f'<attvalue for="{key}" value="', '"/>'))
    file.write("</attributes>\n")
    return cells
