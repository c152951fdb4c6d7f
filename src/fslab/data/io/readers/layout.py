"""Where the table lies in rows of cells that may have titles, margins and empty rows."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from fslab.data.io.readers.base import Contents, Options, check_names, check_size
from fslab.data.io.readers.headers import (
    check_orientation,
    count_descriptions,
    heads_numbers,
    looks_like_data,
)
from fslab.data.io.readers.inference import FORMULA_GUARD, infer_columns
from fslab.errors import InputError, require

#: A row's number in the file, and its cells.
Row = tuple[int, Sequence[str]]

#: The header is looked for among this many rows that are not empty.
HEAD_ROWS = 50

_TOTAL = re.compile(r"(?:grand )?(?:totals?|sum):?", re.I)


class Layout(NamedTuple):
    names: list[str]  #: empty where the header's cell is
    start: int  #: how many of the rows come before the data
    notes: tuple[str, ...]


def is_filled(cells: Iterable[str]) -> bool:
    return any(map(str.strip, cells))


def find_layout(rows: Sequence[Row], options: Options) -> Layout:
    """Find the header among rows that are not empty: the first about as wide as the table."""
    require(rows, "It is empty.")
    head = [[cell.strip() for cell in cells] for _, cells in rows[:HEAD_ROWS]]
    filled = [sum(map(bool, cells)) for cells in head]
    width = Counter(map(len, reversed(head))).most_common(1)[0][0]
    fullest = max(n for n, cells in zip(filled, head, strict=True) if len(cells) == width)

    def is_title(i: int) -> bool:
        if head[i][0].startswith("#") and len(head[i]) != width:
            return True
        if filled[i] < fullest and heads_numbers(*head[i + 1 : i + 3]):
            return True
        return 2 * filled[i] <= fullest and not (width == 2 and head[i][1:] and head[i][1])

    header, at = options.header, next((i for i in range(len(head)) if not is_title(i)), 0)
    if (named := find_names(head, options)) is not None:
        header, at = True, named
    names, below = head[at], head[at + 1 :]
    notes = [f"Skipped {at} title row(s) above the table."] if at else []
    if header is False or (header is None and (options.usual or {}).get("header") is False):
        # A model that was trained without names goes by position, whatever a new file's names.
        widths = (options.usual or {}).get("widths", [len(names)])
        require(
            len(names) in widths,
            f"It has {len(names)} columns. The model finds its own by position, so it needs the "
            f"{widths[0]} of training, or a header such as column_1,column_2.",
        )
        start = at + (header is None and heads_numbers(*head[at : at + 2]))
        notes += [f"Skipped the names in row {rows[at][0]}."] * (start - at)
        return Layout([f"column_{j + 1}" for j in range(len(names))], start, tuple(notes))
    if header is None and looks_like_data(names, below):
        raise InputError(
            f"Row {rows[at][0]} looks like data, not column names. Give dataset.header=false "
            "if the file has no header, or dataset.header=true if this is it."
        )
    if len(names) == width - 1 and all(cells[-1] for cells in below if len(cells) == width):
        names = ["", *names]  # R writes no name above its row names
    check_orientation(
        [*below[:4], *([cell.strip() for cell in cells] for _, cells in rows[at + 5 :][-4:])]
    )
    n_descriptions = count_descriptions(below)
    for number, cells in rows[at + 1 : at + 1 + n_descriptions]:
        word = next(filter(None, map(str.strip, cells)))
        notes.append(f"Skipped row {number} ({word[:40]!r}, ...) as a further line of the header.")
    return Layout([_name(each) for each in names], at + 1 + n_descriptions, tuple(notes))


def find_names(head: Sequence[Sequence[str]], options: Options) -> int | None:
    """In a model's new file, the first row that names every column that the model needs."""
    if options.usual is None or not options.trained or options.header is False:
        return None
    found = (i for i, cells in enumerate(head) if options.trained.keys() <= set(map(_name, cells)))
    return next(found, None)


def _name(cell: str) -> str:
    return re.sub(FORMULA_GUARD, r"\1", cell.strip()).replace("\n", " ")


def fill_names(names: Sequence[str]) -> list[str]:
    filled = [name or f"unnamed_{j + 1}" for j, name in enumerate(names)]
    check_names(filled)
    return filled


def count_footer(rows: Sequence[Row], width: int) -> int:
    """How many of the last rows are a total, and lines of prose that are short or set apart."""
    stop = len(rows)
    while width > 1 and stop > 1 and _is_prose(rows[stop - 1][1]):
        stop -= 1
    if stop < len(rows) and len(rows[stop][1]) > 1 and rows[stop][0] == rows[stop - 1][0] + 1:
        return 0
    if stop > 1:
        label, *sums = (cell.strip() for cell in rows[stop - 1][1] if cell.strip())
        stop -= bool(
            _TOTAL.fullmatch(label)
            and sums
            and not any(re.search(r"[^\W\deE]", cell) for cell in sums)
            and not any(label in cells for _, cells in rows[: stop - 1])
        )
    return len(rows) - stop


def read_rows(rows: Sequence[Row], options: Options, unit: str) -> Contents:
    """The table in rows of cells. ``unit`` is what the file calls a row."""
    filled = [row for row in rows if is_filled(row[1])]
    names, start, notes = find_layout(filled, options)
    width, body = len(names), filled[start:]
    check_size(len(body), width)
    if n_footer := count_footer(body, width):
        notes += (f"Skipped {n_footer} row(s) of notes or totals below the table.",)
        body = body[:-n_footer]
    if options.usual is not None:  # a model predicts for a row of blank cells too
        first, last = filled[start - 1][0] if start else 0, body[-1][0] if n_footer else np.inf
        blank = [
            (n, [""] * width) for n, cells in rows if first < n < last and not is_filled(cells)
        ]
        body = sorted([*body, *blank])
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
    contents = infer_columns(names, columns, options, lambda row: f"{unit} {body[row][0]}")
    return contents._replace(notes=notes)


def _is_prose(cells: Sequence[str]) -> bool:
    return not is_filled(cells[1:]) and bool(re.search(r"^#|\w\w[:,]? \w", cells[0]))
