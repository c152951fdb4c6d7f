"""Printing: results go to standard output, and everything else to standard error."""

import logging
import sys
from collections.abc import Iterable, Sequence
from functools import cache

from fslab.errors import printable


class _Messages(logging.Handler):
    """Says each thing once, although every fold may have it to say."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._said:
            self._said.add(message)
            wipe = "\r\x1b[K" if sys.stderr.isatty() else ""  # a progress bar may hold the line
            print(wipe + printable(message), file=sys.stderr)


@cache
def start_logging() -> None:
    log = logging.getLogger("fslab")
    log.handlers, log.propagate = [_Messages()], False
    log.setLevel(logging.INFO)


def table_text(rows: Iterable[Sequence[object]], headers: Sequence[object]) -> str:
    from tabulate import tabulate

    head, *cells = ([printable(str(cell)) for cell in row] for row in (headers, *rows))
    return tabulate(cells, head, disable_numparse=True)


def print_table(rows: Iterable[Sequence[object]], headers: Sequence[str]) -> None:
    print(table_text(rows, headers))
