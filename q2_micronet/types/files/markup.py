"""Opens the XML formats."""

from contextlib import suppress
from xml.etree import ElementTree
from xml.parsers import expat

from q2_micronet.errors import InputError


def check_root(path: str, title: str) -> None:
    """Refuse a file that is not XML of that `title`, or has a DOCTYPE, where entities are declared."""

    def on_doctype(*_: object) -> None:
        raise InputError(
            f"The file has a DOCTYPE. {title} needs none, and the entities it may declare are never expanded."
        )

    def on_root(name: str, _: object) -> None:
        if name.rpartition(":")[2] != title.lower():
            raise InputError(f"The file is XML, but not {title}: it starts with <{name}>.")
        raise StopIteration

    parser = expat.ParserCreate()
    parser.StartDoctypeDeclHandler, parser.StartElementHandler = on_doctype, on_root
    with open(path, "rb") as file, suppress(StopIteration):
        try:
            parser.ParseFile(file)
        except InputError:
            raise
        except (expat.ExpatError, LookupError, ValueError) as error:
            raise InputError(
                f"The file is not {title}, since it does not start as XML ({error}). If it is a table of "
                "edges, import it with the input format EdgeListFormat."
            ) from error


def parse(path: str, title: str) -> tuple[str, ElementTree.Element, ElementTree.Element]:
    """Return a file's namespace, its root and its one graph, in which networkx would overlook nothing."""
    check_root(path, title)
    root = ElementTree.parse(path).getroot()
    namespace = root.tag.rpartition("}")[0][1:]
    prefix = root.tag.removesuffix(title.lower())
    found = list(root.iter(prefix + "graph"))
    if len(found) != 1:
        raise InputError(f"A network file holds one <graph>, with none nested, but this holds {len(found)}.")
    ids = set()
    for node in root.iter(prefix + "node"):
        if (id_ := node.get("id")) in ids or id_ is None:
            raise InputError(f"Each node needs an id of its own, but {id_!r} is missing or stands twice.")
        ids.add(id_)
    for edge in root.iter(prefix + "edge"):
        edge.attrib.pop("id", None)  # networkx would merge edges that share one
        if unknown := {edge.get("source"), edge.get("target")} - ids:
            raise InputError(f"An edge ends at {unknown.pop()!r}, which is not the id of a node.")
    return namespace, root, found[0]
