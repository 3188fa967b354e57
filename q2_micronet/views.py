"""The view under which actions take and return a `Network`, and the versions of its file."""

from networkx import Graph

__all__ = ["DIRECTED_VERSION", "FORMAT_VERSION", "Graph"]

# A network bears the lowest version that reads it rightly, so older releases open every undirected one.
FORMAT_VERSION = 1
DIRECTED_VERSION = 2
