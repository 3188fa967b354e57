"""Compiling, threading and progress, for every kernel of the package."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache, partial
from typing import Any

import numba
import numpy as np
import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that the controller below sees it)
from threadpoolctl import ThreadpoolController

_SECONDS_BETWEEN_REPORTS = 3.0
_CELLS_PER_BLOCK = 100_000


def kernel(function: Callable, **options: Any) -> Any:
    """Compile `function` once for all runs. It releases the GIL, so `Workers` can run it side by side."""
    compiled = numba.njit(function, nogil=True, error_model="numpy", **options)
    # In a read-only container with no home folder there is nowhere to cache, and each run compiles.
    with suppress(RuntimeError):
        compiled.enable_caching()
    return compiled


# For a kernel that allocates nothing and is called in an inner loop: counting references to the arrays
# that it is passed would cost several times its work.
lean_kernel = partial(kernel, _nrt=False)
# For sums of products, which are vectorized only if they may be taken in any order.
fast_kernel = partial(kernel, fastmath=True)
# For a small function that only kernels call, where the call would cost more than the work.
inline_kernel: Callable[[Callable], Any] = numba.njit(inline="always", error_model="numpy")


class Workers:
    """Runs independent tasks on the threads that `workers` started."""

    def __init__(self, pool: ThreadPoolExecutor | None = None) -> None:
        self._pool = pool

    def map[T, R](self, function: Callable[[T], R], tasks: Iterable[T], label: str | None = None) -> list[R]:
        """Return the results in order. With a `label`, a long run reports its progress on stderr."""
        tasks = list(tasks)
        results = self._pool.map(function, tasks) if self._pool and len(tasks) > 1 else map(function, tasks)
        return list(progress(results, len(tasks), label) if label else results)


SERIAL = Workers()


@contextmanager
def workers(threads: int | str) -> Iterator[Workers]:
    """Start `threads` threads (0 or "auto": one a core), and hold BLAS to the calling thread.

    Work is split into tasks whose bounds do not depend on `threads`, so neither does any result.
    """
    count = _cores() if threads in (0, "auto") else int(threads)
    with _blas().limit(limits=1):
        if count == 1:
            yield SERIAL
            return
        pool = ThreadPoolExecutor(count)
        try:
            yield Workers(pool)
        finally:
            pool.shutdown(cancel_futures=True)


def blocks(length: int, size: int) -> list[slice]:
    """Cut `range(length)` into slices of `size`."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def row_blocks(matrix: np.ndarray) -> list[slice]:
    """Cut the rows of `matrix` into blocks small enough to stay in the processor's cache."""
    return blocks(len(matrix), min(max(_CELLS_PER_BLOCK // matrix.shape[1], 4), 64))


def progress[T](items: Iterable[T], total: int, label: str) -> Iterator[T]:
    """Pass `items` through, reporting every few seconds; short runs print nothing."""
    reported = time.monotonic()
    for done, item in enumerate(items, 1):
        if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
            print(f"{label}: {done:,} of {total:,}", file=sys.stderr, flush=True)
            reported = time.monotonic()
        yield item


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController()


def _cores() -> int:
    """Count the cores that this process may use, which on a cluster are fewer than the node's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
