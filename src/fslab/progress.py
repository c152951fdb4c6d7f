"""Progress of long work: an estimate in the log, and on a terminal or in a notebook a bar."""

import logging
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from time import perf_counter
from typing import Any

from numba.core import event
from tqdm import tqdm

from fslab.kernels.threads import parallel_map, thread_count

#: Work that ends sooner than this many seconds draws nothing.
DELAY = 1.0
#: Once work has shown its pace for SAMPLE seconds, it says so if more than LONG are left.
SAMPLE, LONG = 4.0, 30.0

_outermost = threading.Lock()


class _Bar(tqdm):
    _lock = threading.RLock()  # tqdm's own is a semaphore, which a stopped worker would leak


@contextmanager
def progress(label: str, total: int | None, unit: str) -> Iterator[Callable[[int], None]]:
    """Give a function that advances the work by a number of steps. Inner work stays silent."""
    if not _outermost.acquire(blocking=False):
        yield lambda steps: None
        return
    compiling = event.TimingListener()

    def clock() -> float:
        """Compiling happens once, and says nothing of the pace."""
        return perf_counter() - (compiling.duration if compiling.done else 0)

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
        with bar, event.install_listener("numba:compiler_lock", compiling):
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


class _CompilationNotice(event.Listener):
    said = False

    def on_start(self, started: event.Event) -> None:
        if not _CompilationNotice.said:
            _CompilationNotice.said = True
            logging.getLogger("fslab").warning("Compiling kernels. Later runs skip this wait.")

    def on_end(self, ended: event.Event) -> None:
        pass


def announcing_compilation() -> Any:
    """A context in which the first kernel that is not in the disk cache is announced."""
    return event.install_listener("numba:compile", _CompilationNotice())
