"""Telling the lines that name or describe columns from those that hold data."""

import re
from collections.abc import Sequence
from itertools import chain

import numpy as np

from fslab.data.io.readers.inference import GAPS
from fslab.errors import require

Cells = Sequence[str]

NUMBER = re.compile(r"[+-]?(?:[0-9]*+[.,])?[0-9]++(?:[eE][+-]?[0-9]+)?")
#: A number, an amount or a date.
_DIGITS = re.compile(r"\W*[0-9][\W0-9eET]*")
#: Under its names, a header may have this many lines of questions, types or units.
_MAX_DESCRIPTIONS = 3
#: This many rows show that a column holds numbers, and this many what its labels are.
_ROWS_OF_NUMBERS, _ROWS_OF_LABELS = 3, 20
#: A narrower table is not taken for a transposed one.
_MIN_SAMPLES = 6


def count_descriptions(rows: Sequence[Cells]) -> int:
    """How many of the rows under the names still belong to the header.

    No cell of such a row is like those below it, and the first row has a word above numbers.
    """
    for n in range(min(_MAX_DESCRIPTIONS, len(rows) - _ROWS_OF_NUMBERS), 0, -1):
        if any(map(_DIGITS.fullmatch, chain(*rows[:n]))) or not all(
            any(map(_is_word, cells)) for cells in rows[:n]
        ):
            continue
        columns = [_known(each) for each in zip(*rows[n:], strict=False)]
        pairs = [pair for cells in rows[:n] for pair in zip(cells, columns, strict=False)]
        if len(columns) < 2 or any(cell in column for cell, column in pairs):
            continue
        worded = [column for cell, column in pairs[: len(columns)] if _is_word(cell)]
        labels = sum(len(each) >= max(_ROWS_OF_LABELS, 4 * len(set(each))) for each in worded)
        if any(map(_holds_numbers, worded)) or labels > 2:
            return n
    return 0


def check_orientation(rows: Sequence[Cells]) -> None:
    """Refuse a table with a row for each feature: named rows of numbers, and one of classes."""
    if len(rows) <= _ROWS_OF_NUMBERS or len(rows[0]) <= _MIN_SAMPLES:
        return
    for (name, *labels), others in ((rows[0], rows[1:4]), (rows[-1], rows[-4:-1])):
        require(
            not (name and all(map(_is_word, labels)) and 1 < len(set(labels)) <= len(labels) / 3)
            or len({cells[0] for cells in others if _is_word(cells[0])}) < len(others)
            or not all(_holds_numbers(_known(cells[1:])) for cells in others),
            f"It seems to have a row for each feature and a column for each sample, with the "
            f"classes in the row {name!r}. Transpose it. If that row is part of the header, "
            "delete it.",
        )


def _known(cells: Cells) -> list[str]:
    return [cell for cell in map(str.strip, cells) if cell not in ("", "?") and cell not in GAPS]


def _is_word(cell: str) -> bool:
    is_text = bool(re.match(r"\W*(?:[^\W\d]|[$€£¥%°]\W*$)", cell))
    return is_text and cell not in GAPS and cell.lower().lstrip("+-") not in ("inf", "infinity")


def _holds_numbers(cells: Cells) -> bool:
    return len(cells) >= _ROWS_OF_NUMBERS and all(map(NUMBER.fullmatch, cells))


def heads_numbers(cells: Cells = (), below: Cells = ()) -> bool:
    """Whether a row has no number, and a word wherever the row below has a number."""
    above = [cell for cell, under in zip(cells, below, strict=False) if NUMBER.fullmatch(under)]
    words = all(cell[:1].isalpha() and cell not in GAPS for cell in above)
    return bool(above) and words and not any(map(NUMBER.fullmatch, cells))


def looks_like_data(cells: Cells, below: Sequence[Cells]) -> bool:
    """Whether a first row is of a kind with those below it."""
    numbers, n_recurring = [], 0
    for cell, *column in zip(cells, *below, strict=False):
        known = [each for each in column if each not in ("", "?")]
        if not known or cell in ("", "?"):
            continue
        if NUMBER.fullmatch(cell) and NUMBER.fullmatch(known[0]):
            numbers.append(float(cell.replace(",", ".")))
        elif cell in known:
            n_recurring += 1
        elif NUMBER.fullmatch(known[0]) or 2 * len(set(known)) <= len(known):
            return False  # a name above numbers, or above labels that repeat
    steps = np.diff(numbers)
    if len(steps) > 1 and steps[0] and np.allclose(steps, steps[0]):
        return False  # years, or positions
    return bool(numbers) or n_recurring > 1
