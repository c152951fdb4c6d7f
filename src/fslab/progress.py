"""Progress of long work: an estimate in the log, and on a terminal or in a notebook a bar."""

import logging
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from math import inf
from time import perf_counter
from typing import Any

from numba.core import event
from tqdm import tqdm

from fslab.kernels.threads import parallel_map, thread_count

#: Work that ends sooner than this many seconds draws nothing.
DELAY = 1.0
#: Once work has shown its pace for SAMPLE seconds, it says so if more than LONG are left.
SAMPLE, LONG = 4.0, 30.0

_REMINDER_SECONDS = 60

_outermost = threading.Lock()
_reminded_at = -inf


class _Bar(tqdm):
    _lock = threading.RLock()  # tqdm's own is a semaphore, which a stopped worker would leak


class Stopwatch:
    """A clock that stands still during compilation, which says nothing of later work's pace."""

    def __init__(self) -> None:
        self._began, self._compiling = perf_counter(), event.TimingListener()

    def __call__(self) -> float:
        """The seconds so far."""
        compiling = self._compiling.duration if self._compiling.done else 0
        return perf_counter() - self._began - compiling

    def running(self) -> Any:
        """A context in which compilation is noticed."""
        return event.install_listener("numba:compiler_lock", self._compiling)


def remind(message: str) -> None:
    """Log a sign of life, unless one was logged within the last minute."""
    global _reminded_at
    if perf_counter() - _reminded_at > _REMINDER_SECONDS:
        _reminded_at = perf_counter()
        logging.getLogger("fslab").info(message)


@contextmanager
def progress(label: str, total: int | None, unit: str) -> Iterator[Callable[[int], None]]:
    """Give a function that advances the work by a number of steps. Inner work stays silent."""
    if not _outermost.acquire(blocking=False):
        yield lambda steps: None
        return
    clock = Stopwatch()
    done, n_threads = 0, thread_count()
    # The first steps pay for starting up, so a job of many steps is judged on later ones.
    warm_up, warm_at, announced = (total or 0) // 50, clock(), False

    def advance(steps: int) -> None:
        nonlocal done, warm_at, announced
        bar.update(steps)
        done += steps
        if done <= warm_up:
            warm_at = clock()
        elif total and not announced and (spent := clock() - warm_at) > SAMPLE:
            left = spent * (total - done) / max(done - warm_up, n_threads)
            if announced := left > LONG:
                message = f"{label}: about {tqdm.format_interval(left)} more, at this pace."
                logging.getLogger("fslab").info(message)

    hidden = not (sys.stderr and (sys.stderr.isatty() or "ipykernel" in sys.modules))
    try:
        bar = _Bar(None, label, total, False, unit=f" {unit}", delay=DELAY, disable=hidden)
        with bar, clock.running():
            yield advance
    finally:
        _outermost.release()


def tracked_map[T](
    label: str,
    function: Callable[[Any], T],
    items: Sequence[Any],
    unit: str,
    *,
    serial: bool = False,
) -> list[T]:
    """``parallel_map`` with its progress. If ``serial``, the threads go to the work within."""
    with progress(label, len(items), unit) as advance:

        def step(item: Any) -> T:
            result = function(item)
            advance(1)
            return result

        return [step(item) for item in items] if serial else parallel_map(step, items)
