"""The file formats of `Network`. Each names the module that reads and writes it."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import networkx as nx
from rachis.plugin import ValidationError, model

from q2_micronet.errors import InputError

MOST_MEGABYTES = 250
P_VALUE_FILE = r".*[pP][-_. ]?[vV][aA][lL].*"

# By name, because a sibling plugin's class may stand in for one of these.
_STORED = {"NetworkFormat": "graphml", "GraphModelingLanguageFormat": "gml"}
_BOTH_WAYS = _STORED | {"EdgeListFormat": "edge_list", "GEXFFormat": "gexf", "CytoscapeFormat": "cytoscape"}
EXPORTED = {  # with their extensions
    "NetworkFormat": "graphml",
    "GraphModelingLanguageFormat": "gml",
    "EdgeListFormat": "tsv",
    "GEXFFormat": "gexf",
    "CytoscapeFormat": "graphml",
}
IMPORTED = _BOTH_WAYS | {
    "AssociationMatrixFormat": "matrix",
    "AssociationMatrixDirectoryFormat": "matrix",
    "FlashWeaveFormat": "flashweave",
    "SIFFormat": "sif",
}


def codec(format_: type) -> ModuleType:
    return import_module(f"q2_micronet.types.files.{IMPORTED[format_.__name__]}")


def read(file: Any, importing: bool) -> nx.Graph:
    """Return the graph of a file. What is already stored is held to less, so that it always opens."""
    if type(file).__name__ in _STORED and not importing:
        return codec(type(file)).read(str(file), strict=False)
    return codec(type(file)).read(str(_within_limit(file.path)))


def _within_limit(path: Path) -> Path:
    if (megabytes := path.stat().st_size / 1e6) > MOST_MEGABYTES:
        raise InputError(
            f"The file has {megabytes:,.0f} MB, and an import takes {MOST_MEGABYTES} at most. Keep only "
            "the pairs that pass the tool's cut."
        )
    return path


@contextmanager
def as_validation_error() -> Iterator[None]:
    """Have QIIME 2 report a bad file as such, without a traceback."""
    try:
        yield
    except InputError as error:
        raise ValidationError(str(error)) from error


class _NetworkFile(model.TextFileFormat):
    def _validate_(self, level: str) -> None:
        # QIIME 2 asks for "min" several times on every transformation, so that looks at the start only.
        with as_validation_error():
            if level == "max":
                read(self, importing=False)
            elif check_start := getattr(codec(type(self)), "check_start", None):
                check_start(str(self))


class NetworkFormat(_NetworkFile):
    """A graph in GraphML."""


class GraphModelingLanguageFormat(_NetworkFile):
    """A graph in GML, as q2-SCNIC stores it and igraph and FlashWeave write it."""


class EdgeListFormat(_NetworkFile):
    """A table with a header and one pair a row, such as source, target and weight."""


class GEXFFormat(_NetworkFile):
    """A graph for Gephi. An export has the selected edges, with positive weights and the sign apart."""


class CytoscapeFormat(_NetworkFile):
    """The selected edges as GraphML for Cytoscape, with nodes named by taxon."""


class AssociationMatrixFormat(_NetworkFile):
    """A square table of signed strengths, with the features as its rows and its columns."""

    def _validate_(self, level: str) -> None:
        # Not as a network: it may hold p-values, or more pairs than an import takes before their cut.
        with as_validation_error():
            if level == "max":
                codec(type(self)).read_pairs(_within_limit(self.path))


class FlashWeaveFormat(_NetworkFile):
    """FlashWeave's edge list."""


class SIFFormat(_NetworkFile):
    """Cytoscape's simple interaction format, or the edge attribute file that goes with it."""


class AssociationMatrixDirectoryFormat(model.DirectoryFormat):
    """A square table of signed strengths, and one of their p-values that has `pval` in its name."""

    associations = model.File(f"(?!{P_VALUE_FILE}).+", format=AssociationMatrixFormat)
    pvalues = model.File(P_VALUE_FILE, format=AssociationMatrixFormat)  # q2galaxy allows no _ in the name


NetworkDirectoryFormat = model.SingleFileDirectoryFormat(
    "NetworkDirectoryFormat", "network.graphml", NetworkFormat
)
GraphModelingLanguageDirectoryFormat = model.SingleFileDirectoryFormat(
    "GraphModelingLanguageDirectoryFormat", "network.gml", GraphModelingLanguageFormat
)

ALL = (
    *_NetworkFile.__subclasses__(),
    AssociationMatrixDirectoryFormat,
    NetworkDirectoryFormat,
    GraphModelingLanguageDirectoryFormat,
)
