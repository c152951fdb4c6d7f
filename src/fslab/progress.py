"""Progress of long work: an estimate in the log, and on a terminal a bar."""

import logging
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter

from tqdm import tqdm

from fslab.threads import thread_count

#: Work that ends sooner than this many seconds draws nothing.
DELAY = 1.0
#: Work that is expected to take more seconds than this says so.
LONG = 30.0

_outermost = threading.Lock()


@contextmanager
def progress(label: str, total: int | None, unit: str) -> Iterator[Callable[[int], None]]:
    """Give a function that advances the work by a number of steps. Inner work stays silent."""
    if not _outermost.acquire(blocking=False):
        yield lambda steps: None
        return
    began, done, announced, n_threads = perf_counter(), 0, False, thread_count()

    def advance(steps: int) -> None:
        nonlocal done, announced
        bar.update(steps)
        done += steps
        spent = perf_counter() - began
        if total and not announced and spent > DELAY:
            left = spent * (total / max(done, n_threads) - 1)
            if announced := left > LONG:
                bar.clear()
                message = f"{label}: about {tqdm.format_interval(left)} more, at this pace."
                logging.getLogger("fslab").info(message)

    hidden = not (sys.stderr and sys.stderr.isatty())
    try:
        with tqdm(None, label, total, False, unit=f" {unit}", delay=DELAY, disable=hidden) as bar:
            yield advance
    finally:
        _outermost.release()
