"""The view under which actions take and return a `Network`."""

from networkx import Graph

__all__ = ["Graph"]
