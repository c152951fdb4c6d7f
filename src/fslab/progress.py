"""Progress of long work: an estimate in the log, and on a terminal a bar."""

import logging
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter

from numba.core import event
from tqdm import tqdm

from fslab.kernels.threads import thread_count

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

    hidden = not (sys.stderr and sys.stderr.isatty())
    try:
        bar = _Bar(None, label, total, False, unit=f" {unit}", delay=DELAY, disable=hidden)
        with bar, event.install_listener("numba:compiler_lock", compiling):
            yield advance
    finally:
        _outermost.release()
