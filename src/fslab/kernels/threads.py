"""Threads for kernels that release the GIL.

The outermost parallel loop takes the threads, and loops inside it run serially. Work is divided
only where the result cannot depend on the division.
"""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from itertools import pairwise
from typing import Any

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

#: Below this many elementary steps, waking a thread costs more than it saves.
MIN_PARALLEL_STEPS = 200_000

_limit: ContextVar[int | None] = ContextVar("thread limit", default=None)
_abandoned: ContextVar[threading.Event | None] = ContextVar("enclosing loop", default=None)
_blas_lock = threading.Lock()
_blas_users: list[Any] = []


@cache
def _cores() -> int:
    """The cores that this process may use. joblib sets OMP_NUM_THREADS in its workers."""
    share = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(cpu_count(), int(share))) if share.isdigit() else cpu_count()


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(max(32, _cores()), thread_name_prefix="fslab")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def thread_limit() -> int:
    """How many threads all loops together may use."""
    return _limit.get() or _cores()


def thread_count() -> int:
    """How many threads a loop that starts here may use."""
    return 1 if _abandoned.get() else thread_limit()


@contextmanager
def using_threads(n_jobs: int | None) -> Iterator[None]:
    """Set the number of threads: -1 is all cores, and None keeps the present number."""
    if n_jobs is not None and n_jobs < 0:
        n_jobs = max(1, _cores() + 1 + n_jobs)
    token = _limit.set(n_jobs or _limit.get())
    try:
        yield
    finally:
        _limit.reset(token)


@contextmanager
def serial_blas() -> Iterator[None]:
    """Keep BLAS to one thread. Its own would fight ours, and change the last digits.

    The setting belongs to the whole process, so it is restored when the last user leaves.
    """
    with _blas_lock:
        _blas_users.append(_blas_users[0] if _blas_users else _blas().limit(limits=1))
    try:
        yield
    finally:
        with _blas_lock:
            limit = _blas_users.pop()
            if not _blas_users:
                limit.restore_original_limits()


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def parallel_map[T, R](function: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """``[function(item) for item in items]``, on threads. An error or Ctrl-C stops them all."""
    tasks = list(items)
    n_threads = min(thread_count(), len(tasks))
    if n_threads <= 1:
        return [_unless_abandoned(function, task) for task in tasks]

    results: list[Any] = [None] * len(tasks)
    waiting = iter(range(len(tasks)))
    abandoned = threading.Event()

    def work() -> None:
        _abandoned.set(abandoned)
        try:
            for index in waiting:
                results[index] = _unless_abandoned(function, tasks[index])
        except CancelledError:
            pass  # the thread that failed reports why
        except BaseException:
            abandoned.set()
            raise

    others = [_pool().submit(copy_context().run, work) for _ in range(n_threads - 1)]
    try:
        copy_context().run(work)
        for other in others:
            if not other.cancel():
                other.result()
    finally:
        abandoned.set()
    return results


def _unless_abandoned[T, R](function: Callable[[T], R], task: T) -> R:
    if (abandoned := _abandoned.get()) and abandoned.is_set():
        raise CancelledError
    return function(task)


def map_blocks[R](
    function: Callable[[int, int], R], n_items: int, steps_per_item: float
) -> list[R]:
    """Call ``function(start, stop)`` on consecutive blocks of ``range(n_items)``, on threads."""
    affordable = int(n_items * steps_per_item / MIN_PARALLEL_STEPS)
    n_blocks = 1 if thread_count() == 1 else max(1, min(affordable, n_items, 4 * thread_count()))
    edges = [n_items * block // n_blocks for block in range(n_blocks + 1)]
    return parallel_map(lambda span: function(*span), pairwise(edges))
