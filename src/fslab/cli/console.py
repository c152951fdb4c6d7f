"""Printing: results go to standard output, and everything else to standard error."""

import logging
import sys
from collections.abc import Iterable, Sequence
from functools import cache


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


def printable(text: str) -> str:
    """Spell out control characters, so that a column name cannot steer a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def print_table(rows: Iterable[Sequence[object]], headers: Sequence[str]) -> None:
    from tabulate import tabulate

    cells = [[printable(str(cell)) for cell in row] for row in rows]
    print(tabulate(cells, headers, disable_numparse=True))
