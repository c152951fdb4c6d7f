"""Ctrl-C, where it must wait.

A signal that arrives during a kernel is raised as soon as Python code runs, and numba runs some to
build the kernel's result. If that result holds a named tuple, the process crashes, so Python calls
such a kernel under ``uninterrupted``. If it is a plain tuple, the caller gets a ``SystemError``
whose cause is the interrupt.
"""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold back Ctrl-C until the block ends. A second Ctrl-C does not wait."""
    held = []

    def hold(number: int, _: Any) -> None:
        held.append(number)
        if len(held) > 1:
            raise KeyboardInterrupt

    in_main = threading.current_thread() is threading.main_thread()  # no other gets signals
    numbers = [
        n for n in (signal.SIGINT, signal.SIGTERM) if in_main and signal.getsignal(n) is not None
    ]
    handlers = {number: signal.signal(number, hold) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if held:
        signal.raise_signal(held[0])


def raise_interrupt(error: BaseException | None) -> None:
    """Raise the Ctrl-C that caused an error, if one did."""
    while isinstance(error, SystemError):
        error = error.__cause__
    if isinstance(error, KeyboardInterrupt):
        raise error
