"""Where the table lies in rows of cells that may have titles, margins and empty rows."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from fslab.data.io.readers.base import Contents, Options, check_names, check_size
from fslab.data.io.readers.inference import FORMULA_GUARD, GAPS, infer_columns
from fslab.errors import InputError, require

#: A row's number in the file, and its cells.
Row = tuple[int, Sequence[str]]

#: The header is looked for among this many rows that are not empty.
HEAD_ROWS = 50

_NUMBER = re.compile(r"[+-]?(?:[0-9]*+[.,])?[0-9]++(?:[eE][+-]?[0-9]+)?")
_TOTAL = re.compile(r"(?:grand )?(?:totals?|sum):?", re.I)


class Layout(NamedTuple):
    names: list[str]  #: empty where the header's cell is
    start: int  #: how many of the rows come before the data
    notes: tuple[str, ...]


def is_filled(cells: Iterable[str]) -> bool:
    return any(map(str.strip, cells))


def find_layout(rows: Sequence[Row], header: bool | None) -> Layout:
    """Find the header among rows that are not empty: the first about as wide as the table."""
    require(rows, "It is empty.")
    head = [[cell.strip() for cell in cells] for _, cells in rows[:HEAD_ROWS]]
    filled = [sum(map(bool, cells)) for cells in head]
    width = Counter(map(len, reversed(head))).most_common(1)[0][0]
    fullest = max(n for n, cells in zip(filled, head, strict=True) if len(cells) == width)

    def is_title(i: int) -> bool:
        if head[i][0].startswith("#") and len(head[i]) != width:
            return True
        if filled[i] < fullest and _heads_numbers(*head[i + 1 : i + 3]):
            return True
        return 2 * filled[i] <= fullest and not (width == 2 and head[i][1:] and head[i][1])

    at = next((i for i in range(len(head)) if not is_title(i)), 0)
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
    names = [re.sub(FORMULA_GUARD, r"\1", name).replace("\n", " ") for name in names]
    return Layout(names, at + 1, tuple(notes))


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
    """The table in rows that are not empty. ``unit`` is what the file calls a row."""
    names, start, notes = find_layout(rows, options.header)
    width, body = len(names), rows[start:]
    check_size(len(body), width)
    if n_footer := count_footer(body, width):
        notes += (f"Skipped {n_footer} row(s) of notes or totals below the table.",)
        body = body[:-n_footer]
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


def _heads_numbers(cells: Sequence[str] = (), below: Sequence[str] = ()) -> bool:
    """Whether a row has no number, and a word wherever the row below has a number."""
    above = [cell for cell, under in zip(cells, below, strict=False) if _NUMBER.fullmatch(under)]
    words = all(cell[:1].isalpha() and cell not in GAPS for cell in above)
    return bool(above) and words and not any(map(_NUMBER.fullmatch, cells))


def _looks_like_data(cells: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether a first row is of a kind with those below it."""
    numbers, n_recurring = [], 0
    for cell, *column in zip(cells, *below, strict=False):
        known = [each for each in column if each not in ("", "?")]
        if not known or cell in ("", "?"):
            continue
        if _NUMBER.fullmatch(cell) and _NUMBER.fullmatch(known[0]):
            numbers.append(float(cell.replace(",", ".")))
        elif cell in known:
            n_recurring += 1
        elif _NUMBER.fullmatch(known[0]) or 2 * len(set(known)) <= len(known):
            return False  # a name above numbers, or above labels that repeat
    steps = np.diff(numbers)
    if len(steps) > 1 and steps[0] and np.allclose(steps, steps[0]):
        return False  # years, or positions
    return bool(numbers) or n_recurring > 1
