"""Where the table lies in rows of cells that may have titles, margins and empty rows."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from fslab.data.readers.base import Contents, Options, check_names, check_size
from fslab.data.readers.inference import infer_frame
from fslab.errors import InputError, require

#: A row's number in the file, and its cells.
Row = tuple[int, Sequence[str]]

#: The header is looked for among this many rows that are not empty.
HEAD_ROWS = 50

_NUMBER = re.compile(r"[+-]?[0-9]*[.,]?[0-9]+(?:[eE][+-]?[0-9]+)?")


class Layout(NamedTuple):
    names: list[str]  #: empty where the header's cell is
    start: int  #: how many of the rows come before the data
    notes: tuple[str, ...]


def is_filled(cells: Sequence[str]) -> bool:
    return any(map(str.strip, cells))


def find_layout(rows: Sequence[Row], header: bool | None) -> Layout:
    """Find the header among rows that are not empty: the first about as wide as the table."""
    require(rows, "It is empty.")
    head = [[cell.strip() for cell in cells] for _, cells in rows[:HEAD_ROWS]]
    filled = [sum(map(bool, cells)) for cells in head]
    width = Counter(map(len, reversed(head))).most_common(1)[0][0]
    fullest = max(n for n, cells in zip(filled, head, strict=True) if len(cells) == width)
    at = next(
        i
        for i, cells in enumerate(head)
        if (2 * filled[i] > fullest or (fullest == width == 2 and cells[1:] and cells[1]))
        and not (cells[0].startswith("#") and len(cells) != width)
    )
    names, below = head[at], head[at + 1 :]
    notes = [f"Skipped {at} title row(s) above the table."] if at else []
    if header is None and _looks_like_data(names, below):
        raise InputError(
            f"Row {rows[at][0]} looks like data, not column names. Give dataset.header=false "
            "if the file has no header, or dataset.header=true if this is it."
        )
    if header is False:
        return Layout([f"column_{j + 1}" for j in range(len(names))], at, tuple(notes))
    if len(names) == width - 1 and all(cells[-1] for cells in below if len(cells) == width):
        names = ["", *names]  # R writes no name above its row names
    return Layout([" ".join(name.split("\n")) for name in names], at + 1, tuple(notes))


def fill_names(names: Sequence[str]) -> list[str]:
    filled = [name or f"column_{j + 1}" for j, name in enumerate(names)]
    check_names(filled)
    return filled


def read_rows(rows: Sequence[Row], options: Options, unit: str) -> Contents:
    """The table in rows that are not empty. ``unit`` is what the file calls a row."""
    names, start, notes = find_layout(rows, options.header)
    width, body = len(names), rows[start:]
    check_size(len(body), width)
    while width > 2 and body and len(body[-1][1]) == 1:
        notes += (f"Skipped the note on {unit.lower()} {body[-1][0]}, below the table.",)
        body = body[:-1]
    grid = np.full((len(body), width), "", object)
    for i, (number, cells) in enumerate(body):
        if is_filled(cells[width:]) or any(names[len(cells) :]):
            raise InputError(
                f"{unit} {number} has {len(cells)} cells, but the header has {width}. Put quotes "
                "around a cell that holds the separator, or give dataset.separator."
            )
        grid[i, : len(cells)] = cells[:width]
    kept = [j for j, name in enumerate(names) if name or is_filled(grid[:, j])]
    names = fill_names([names[j] for j in kept])
    columns = [pa.chunked_array([grid[:, j]], pa.string()) for j in kept]
    frame = infer_frame(names, columns, options, lambda row: f"{unit} {body[row][0]}")
    return Contents(frame, notes=notes)


def _looks_like_data(cells: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether a row has numbers in the columns where the next has, and they are not names."""
    numeric = [bool(_NUMBER.fullmatch(cell)) for cell in cells]
    if not below or not any(numeric):
        return False
    same = [n == bool(_NUMBER.fullmatch(b)) for n, b in zip(numeric, below[0], strict=False) if b]
    numbers = [float(c.replace(",", ".")) for c, n in zip(cells, numeric, strict=True) if n]
    steps = np.diff(numbers)
    series = len(steps) > 1 and steps[0] != 0 and np.allclose(steps, steps[0])  # years, positions
    return all(same) and not series
