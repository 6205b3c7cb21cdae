"""Compiling kernels, and running them on threads.

Kernels are serial and release the GIL. Work is cut into chunks that depend on the input alone and
is combined in chunk order, so an answer never depends on the number of threads. numba's own
`parallel=True` gives no such promise, kills forked children and can abort under two callers.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import ContextVar, copy_context
from functools import cache
from typing import Any, TypeVar, cast

import numba

from relviz.core.errors import InputError
from relviz.core.progress import checkpoint

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
R = TypeVar("R")

_on_worker: ContextVar[bool] = ContextVar("on_worker", default=False)


def kernel_with(**options: Any) -> Callable[[F], F]:
    """Like `kernel`, with further options for numba."""
    options |= {"nogil": True, "error_model": "numpy"}

    def compiled(function: F) -> F:
        try:
            return cast(F, numba.njit(function, cache=True, **options))
        except RuntimeError:  # numba found no folder that it may write to
            return cast(F, numba.njit(function, **options))

    return compiled


def kernel(function: F) -> F:
    """Compile `function` on first use, and cache it on disk.

    Kernels that call each other must share a file: the cache misses a change in another one.
    """
    return kernel_with()(function)


def thread_count() -> int:
    """`RELVIZ_THREADS`, or else the number of cores that this process may use."""
    asked = os.environ.get("RELVIZ_THREADS") or str(numba.config.NUMBA_DEFAULT_NUM_THREADS)  # type: ignore[attr-defined]
    if not asked.isdecimal() or int(asked) < 1:
        raise InputError(f"RELVIZ_THREADS takes a whole number from 1 up, not {asked!r}.")
    return int(asked)


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """One pool per process, since a forked child inherits the object but not its threads."""
    return ThreadPoolExecutor(threads, thread_name_prefix="relviz")


def on_threads(work: Callable[[T], R], jobs: Sequence[T]) -> list[R]:
    """`[work(job) for job in jobs]`, on the pool. A job's own `on_threads` calls run in place."""

    def checked(job: T) -> R:
        checkpoint()
        return work(job)

    def on_worker(job: T) -> R:
        _on_worker.set(True)
        return checked(job)

    if len(jobs) < 2 or _on_worker.get() or (threads := thread_count()) == 1:
        return [checked(job) for job in jobs]
    pool = _pool(threads, os.getpid())
    futures = [pool.submit(copy_context().run, on_worker, job) for job in jobs]
    try:
        wait(futures, return_when="FIRST_EXCEPTION")
        return [future.result() for future in futures]
    finally:
        for future in futures:
            future.cancel()


def in_chunks(work: Callable[..., R], count: int, size: int, *arguments: Any) -> list[R]:
    """`work(start, stop, *arguments)` for each run of `size` items out of `count`, on the pool."""
    starts = range(0, count, max(size, 1))
    return on_threads(lambda at: work(at, min(at + starts.step, count), *arguments), starts)
