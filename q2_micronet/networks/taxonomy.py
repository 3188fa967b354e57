"""Reads lineages into one node attribute a rank, and names each node by the most specific one."""

import re
from collections import Counter
from functools import lru_cache

import networkx as nx
import pandas as pd

from q2_micronet.errors import InputError, name_some

_BY_PREFIX = {
    "d": "domain",
    "sk": "domain",
    "k": "kingdom",
    "p": "phylum",
    "c": "class",
    "o": "order",
    "f": "family",
    "g": "genus",
    "s": "species",
    "t": "strain",
}
RANKS = tuple(dict.fromkeys(_BY_PREFIX.values()))
_BY_POSITION = RANKS[1:]

# An optional rank (g__, or SILVA's older D_5__), the name, and mothur's confidence in brackets.
_LEVEL = re.compile(r"(?:(?P<prefix>[a-z]{0,3}|D_\d+)__)?(?P<name>.*?)(?:\(\d+\))?", re.DOTALL)
_NO_NAME = re.compile(
    r"^(na|nan|none|other|sp\.?|ambiguous.taxa)?$|^(uncultured|unidentified|unassigned|unknown)"
    r"|unclassified|metagenome|incertae.sedis$|_noname$|[_ ](sp\.?|bacterium)$|(human|mouse).gut$",
    re.IGNORECASE,
)
_LINEAGE_AS_ID = re.compile(r"^(?:[dkpcofgst]|sk|D_0)__|;.*;")


def add_taxonomy(graph: nx.Graph, taxonomy: pd.Series | None = None) -> None:
    """Set `taxon`, the known ranks and `label` on the nodes that have a lineage.

    The lineage comes from `taxonomy`, or else is the one that the node has, or else is its ID.
    """
    given = {} if taxonomy is None else _match(graph, taxonomy.dropna())
    for node, attributes in graph.nodes(data=True):
        feature = str(attributes.get("original_id", node))
        lineage = given.get(node) or attributes.get("taxon") or (_LINEAGE_AS_ID.search(feature) and feature)
        if lineage:
            for rank in RANKS:
                attributes.pop(rank, None)
            attributes.update(taxon=lineage, **parse_lineage(str(lineage)))
    if any("taxon" in attributes for attributes in graph.nodes.values()):
        nx.set_node_attributes(graph, labels(graph), "label")


def labels(graph: nx.Graph) -> dict[str, str]:
    """Return each node's most specific name, or its ID. Namesakes are numbered by decreasing abundance."""
    names = {node: _most_specific(attributes) for node, attributes in graph.nodes(data=True)}
    uses = Counter(name or str(node) for node, name in names.items())
    numbered: Counter[str] = Counter()
    result = {}
    for node in sorted(graph, key=lambda node: (-graph.nodes[node].get("mean_abundance", 0), str(node))):
        name = names[node]
        if name and uses[name] > 1:
            numbered[name] += 1
            name = f"{name} #{numbered[name]}"
        result[node] = name or str(node)
    return result


@lru_cache(maxsize=4096)
def parse_lineage(lineage: str) -> dict[str, str]:
    """Return the known names by rank, from a Greengenes, SILVA, GTDB, UNITE, mothur or MetaPhlAn lineage."""
    levels = [level.strip() for level in re.split(r"[;|]", lineage)]
    levels = levels[1:] if levels[0].lower() == "root" else levels
    names = {}
    for position, level in enumerate(levels):
        prefix, name = _LEVEL.fullmatch(level).groups()  # type: ignore[union-attr]  # it matches any text
        name = name.strip(' "')
        if prefix and prefix.islower():
            rank = _BY_PREFIX.get(prefix)
        else:
            rank = _BY_POSITION[position] if position < len(_BY_POSITION) else None
        if rank and not _NO_NAME.search(name):
            names[rank] = name
    # Greengenes and DADA2 give a species' epithet alone, which different genera share.
    if "genus" in names and names.get("species", "")[:1].islower():
        names["species"] = f"{names['genus']} {names['species']}"
    return names


def _most_specific(attributes: dict) -> str:
    known = [str(attributes[rank]) for rank in RANKS[:-1] if attributes.get(rank)]  # a strain is a code
    return known[-1].replace("_", " ") if known else ""


def _match(graph: nx.Graph, taxonomy: pd.Series) -> dict[str, str]:
    """Return the lineages of the nodes that `taxonomy` lists."""
    lineages = dict(zip(map(str, taxonomy.index.tolist()), taxonomy.tolist(), strict=True))
    found = {node: str(lineages[key]) for node, key in feature_keys(graph, lineages).items()}
    if not found:
        raise InputError(
            f"The taxonomy describes none of the network's features. It lists {name_some(lineages)}, "
            f"but the features are {name_some(graph)}. Give the taxonomy that was made for this table."
        )
    return found


def feature_keys(graph: nx.Graph, listed: dict | set) -> dict[str, str]:
    """Return the ID under which each node is `listed`, for those that are.

    An ID that several tables share stands for the feature of the main table. The others are listed
    under their node ID, which starts with their table's name.
    """
    keys = {}
    main = graph.graph.get("main_table")
    for node, attributes in graph.nodes(data=True):
        if str(node) in listed:
            keys[node] = str(node)
        elif attributes.get("table") == main and attributes.get("original_id") in listed:
            keys[node] = attributes["original_id"]
    return keys
