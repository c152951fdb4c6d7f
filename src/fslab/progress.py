"""Progress bars on standard error, drawn only on a terminal and only for work that lasts."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

#: Work that ends sooner than this many seconds draws nothing.
DELAY = 1.0

_drawing = threading.Lock()


@contextmanager
def progress(label: str, total: int | None, unit: str) -> Iterator[Callable[[int], None]]:
    """Give a function that advances a bar by a number of steps. Only the outermost bar shows."""
    if not (sys.stderr and sys.stderr.isatty() and _drawing.acquire(blocking=False)):
        yield lambda steps: None
        return
    try:
        with tqdm(desc=label, total=total, unit=f" {unit}", delay=DELAY, leave=False) as bar:
            yield bar.update
    finally:
        _drawing.release()
