"""Keeping Optuna's log quiet about fslab's studies, and about no others."""

import logging
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def quiet_optuna() -> Iterator[None]:
    """Drop what Optuna logs from this thread. Its verbosity is the user's, and stays as it is."""
    thread = threading.get_ident()

    def from_elsewhere(record: logging.LogRecord) -> bool:
        return record.thread != thread

    with ExitStack() as filters:
        for handler in logging.getLogger("optuna").handlers:
            handler.addFilter(from_elsewhere)
            filters.callback(handler.removeFilter, from_elsewhere)
        yield
