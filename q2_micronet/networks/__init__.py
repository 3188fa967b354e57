"""A finished network: its statistics, modules, layout, names, filters and overlap."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

# A network bears the lowest version that reads it rightly, so that older releases open it if they can.
FORMAT_VERSION = 1
DIRECTED_VERSION = 2
ARRAYS_VERSION = 3  # the edges are stored beside the GraphML


@contextmanager
def in_bulk() -> Iterator[None]:
    """Pause the garbage collector, which would search a graph's objects again and again as they are made."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()
