"""Reads lineages into one node attribute a rank, and names each node by the most specific one."""

import hashlib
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
    "sgr": "supergroup",
    "dv": "division",
    "dvs": "subdivision",
    "p": "phylum",
    "c": "class",
    "o": "order",
    "f": "family",
    "g": "genus",
    "s": "species",
    "t": "strain",
}
RANKS = tuple(dict.fromkeys(_BY_PREFIX.values()))
_BY_POSITION = ("kingdom", "phylum", *RANKS[-6:])
# PR2 writes no prefixes, and has eight ranks up to version 4 and nine since.
_PR2 = {
    8: ("domain", "supergroup", "division", *RANKS[-6:-1]),
    9: ("domain", "supergroup", "division", "subdivision", *RANKS[-6:-1]),
}
_PR2_FILLER = re.compile(r"_X+(:\w+)?$")

_LONGEST_ID_SHOWN = 14
_DIGEST = re.compile(r"[0-9a-f]{32,}")
_DIGITS_SHOWN = 7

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
    known = [lineage for _, lineage in graph.nodes(data="taxon") if lineage] or graph
    depth = max(map(_eukaryote_depth, map(str, known if taxonomy is None else taxonomy.unique())), default=0)
    for node, attributes in graph.nodes(data=True):
        feature = str(attributes.get("original_id", node))
        lineage = given.get(node) or attributes.get("taxon") or (_LINEAGE_AS_ID.search(feature) and feature)
        if lineage:
            for rank in RANKS:
                attributes.pop(rank, None)
            attributes.update(taxon=lineage, **parse_lineage(str(lineage), depth))
    if any("taxon" in attributes for attributes in graph.nodes.values()):
        nx.set_node_attributes(graph, labels(graph), "label")


def labels(graph: nx.Graph) -> dict[str, str]:
    """Return each node's label, such as `Blautia (Otu12)`, which depends on its ID and lineage alone.

    Only if two digests begin alike within one taxon do those two nodes fall back on their whole IDs.
    """
    names = {node: _label(str(node), attributes) for node, attributes in graph.nodes(data=True)}
    uses = Counter(names.values())
    return {node: name if uses[name] == 1 else str(node) for node, name in names.items()}


def _label(feature: str, attributes: dict) -> str:
    """Return the most specific name, with what sets the feature apart from any namesake."""
    known = [str(attributes[rank]) for rank in RANKS[:-1] if attributes.get(rank)]  # a strain is a code
    if not known:
        # An edge's sign means nothing without the level that a variable is high for.
        level = f"={attributes['level']}" if attributes.get("level") else ""
        return feature if feature.endswith(level) else feature + level
    name = known[-1].replace("_", " ")
    if name == feature.replace("_", " "):
        return name
    if _LINEAGE_AS_ID.search(feature) and feature == attributes.get("taxon"):
        last = split_lineage(feature)[-1].split("__")[-1]
        if last and last == attributes.get("strain"):
            return f"{name} ({last})"
        if last and known[-1].endswith(last):  # the taxon itself, not its unnamed rest
            # Greengenes has a Clostridium in each of several families.
            is_genus = known[-1] == attributes.get("genus") and len(known) > 1
            return f"{name} ({known[-2]})" if is_genus else name
    if len(feature) > _LONGEST_ID_SHOWN:
        # QIIME 2 names a sequence by its MD5, so a sequence and its hashed ID get one label.
        digest = hashlib.md5(feature.encode(), usedforsecurity=False).hexdigest()
        feature = (feature if _DIGEST.fullmatch(feature) else digest)[:_DIGITS_SHOWN]
    return f"{name} ({feature})"


@lru_cache(maxsize=4096)
def parse_lineage(lineage: str, depth: int = 0) -> dict[str, str]:
    """Return the known names by rank, from Greengenes, SILVA, GTDB, UNITE, PR2, mothur or MetaPhlAn.

    `depth` is the most levels that a eukaryote has in the same taxonomy, which tells a shortened lineage
    of PR2 from others.
    """
    pr2 = _PR2.get(depth or _eukaryote_depth(lineage))
    by_position = pr2 or _BY_POSITION
    has_fillers = pr2 or _eukaryote_depth(lineage) or "sgr__" in lineage
    names = {}
    for position, level in enumerate(split_lineage(lineage)):
        prefix, name = _LEVEL.fullmatch(level).groups()  # type: ignore[union-attr]  # it matches any text
        name = name.strip(' "')
        if prefix and prefix.islower():
            rank = _BY_PREFIX.get(prefix)
        else:
            rank = by_position[position] if position < len(by_position) else None
        if rank and not _NO_NAME.search(name) and not (has_fillers and _PR2_FILLER.search(name)):
            names[rank] = name
    # Greengenes and DADA2 give a species' epithet alone, which different genera share.
    if "genus" in names and names.get("species", "")[:1].islower():
        names["species"] = f"{names['genus']} {names['species']}"
    return names


def split_lineage(lineage: str) -> list[str]:
    """Return the levels as they are written."""
    levels = [level.strip() for level in re.split(r"[;|]", lineage.rstrip("; "))]
    return levels[1:] if levels[0].lower() == "root" else levels


def _eukaryote_depth(lineage: str) -> int:
    """Return the number of levels of a eukaryote's lineage without prefixes, and 0 for any other."""
    return len(split_lineage(lineage)) if lineage.startswith("Eukaryota") else 0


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
