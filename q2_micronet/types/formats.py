"""The file formats of `Network`. Each names the module that reads and writes it."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import networkx as nx
from rachis.plugin import ValidationError, model

from q2_micronet.errors import InputError
from q2_micronet.networks import in_bulk
from q2_micronet.types.graphs import checked

MOST_MEGABYTES = 250
P_VALUE_FILE = r".*[pP][-_. ]?[vV][aA][lL].*"

# By name, because a sibling plugin's class may stand in for one of these.
_STORED = ("NetworkFormat", "GraphModelingLanguageFormat")
IMPORTED = {
    "NetworkFormat": "graphml",
    "GraphModelingLanguageFormat": "gml",
    "EdgeListFormat": "edge_list",
    "GEXFFormat": "gexf",
    "CytoscapeFormat": "cytoscape",
    "AssociationMatrixFormat": "matrix",
    "AssociationMatrixDirectoryFormat": "matrix",
    "FlashWeaveFormat": "flashweave",
    "SIFFormat": "sif",
}
EXPORTED = {  # with their extensions
    "NetworkFormat": "graphml",
    "GraphModelingLanguageFormat": "gml",
    "EdgeListFormat": "tsv",
    "GEXFFormat": "gexf",
    "CytoscapeFormat": "graphml",
}


def codec(format_: type) -> ModuleType:
    name = "edge_arrays" if format_ is NetworkDirectoryFormat else IMPORTED[format_.__name__]
    return import_module(f"q2_micronet.types.files.{name}")


@in_bulk()
def read(file: Any, importing: bool) -> nx.Graph:
    """Return the graph of a file. What is already stored is held to less, so that it always opens."""
    if isinstance(file, NetworkDirectoryFormat):
        return codec(type(file)).read(file.path)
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
def as_validation_error(fault: type[Exception] = InputError) -> Iterator[None]:
    """Have QIIME 2 report a bad file as such, without a traceback."""
    try:
        yield
    except fault as error:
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


class MicronetArraysFormat(model.BinaryFileFormat):
    """NumPy's arrays, by name."""

    def _validate_(self, level: str) -> None:
        if not zipfile.is_zipfile(str(self)):
            raise ValidationError("This is no file of NumPy arrays.")


class NetworkDirectoryFormat(model.SingleFileDirectoryFormatBase):
    """A graph in GraphML. A large one has its edges in a second file."""

    file = model.File("network.graphml", format=NetworkFormat)
    edges = model.File("edges.npz", format=MicronetArraysFormat, optional=True)
    # The base class lets a lone GraphML file be imported, but its own check would refuse the second file.
    validate = model.DirectoryFormat.validate

    def _validate_(self, level: str) -> None:
        with as_validation_error():
            if level == "max":
                checked(read(self, importing=False))


GraphModelingLanguageDirectoryFormat = model.SingleFileDirectoryFormat(
    "GraphModelingLanguageDirectoryFormat", "network.gml", GraphModelingLanguageFormat
)

ALL = (
    *_NetworkFile.__subclasses__(),
    AssociationMatrixDirectoryFormat,
    MicronetArraysFormat,
    NetworkDirectoryFormat,
    GraphModelingLanguageDirectoryFormat,
)
