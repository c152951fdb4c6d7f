"""Whether a column of text holds numbers, dates or labels, in formats that do not say."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from fslab.data.io.readers.base import NOMINAL, NUMERIC, Options, assemble
from fslab.data.io.readers.cells import Words, categorical
from fslab.data.io.readers.values import (
    DATE_FORMATS,
    DATE_SHAPE,
    parse_dates,
    parse_formatted,
)
from fslab.errors import InputError

#: Missing in any column.
BLANKS = ("", "?")
#: Missing among numbers and dates, but labels like any other in a nominal column.
GAPS = (
    *("NA", "N/A", "n/a", "na", "n.a.", "NaN", "nan", "NAN", "NaT", "<NA>", "None", "none"),
    *("NULL", "null", "Null", "\\N", "-", "--", "–", "—", ".", "#N/A", "#DIV/0!", "#VALUE!"),
    *("#NUM!", "#REF!", "#NULL!"),
)

#: Among many distinct numbers, words that are rare, or of few kinds, are more likely slips or
#: marks for a missing value than the numbers are labels.
_MANY_NUMBERS, _RARE_SHARE, _FEW_KINDS = 10, 0.1, 3

#: The apostrophe that keeps a spreadsheet from running a cell of a CSV file as a formula.
FORMULA_GUARD = r"^'(\s*[-=+@])"


def missing_marks(options: Options) -> tuple[Sequence[str], Sequence[str]]:
    """The words that are missing in any column, and those that are missing among numbers."""
    if options.missing is None:
        return BLANKS, (*BLANKS, *GAPS)
    return ("", *options.missing), ("", *options.missing)


def infer_frame(
    names: Sequence[str], columns: Sequence[Any], options: Options, where: Callable[[int], str]
) -> pd.DataFrame:
    """A frame of the columns, those that are Arrow text typed by what they hold.

    ``where`` names a row's place in the file.
    """
    columns = list(columns)
    positions = [j for j, each in enumerate(columns) if isinstance(each, pa.ChunkedArray)]
    text = TextColumns([names[j] for j in positions], [columns[j] for j in positions], options)
    for at, j in enumerate(positions):
        try:
            columns[j] = text.typed(at)
        except _Doubt as doubt:
            if options.strict or names[j] in options.types:
                row, problem = doubt.args
                word = text.words[text.codes[at, row]][:40]
                raise InputError(
                    f"{where(row)}: {word!r} in column {names[j]!r} {problem}"
                ) from None
            columns[j] = categorical(text.codes[at], text.labels)
    return assemble(names, columns)


class _Doubt(Exception):
    """A row whose cell keeps its column from being typed, and what to tell the user."""


class TextColumns:
    """All of a file's text columns. Arrays other than ``codes`` have an entry a distinct word."""

    def __init__(self, names: Sequence[str], columns: Sequence[Any], options: Options) -> None:
        self.names, self.options = names, options
        self.codes, words = Words.of(columns)
        if options.separator:
            words = words.str.replace(FORMULA_GUARD, r"\1", regex=True)
        self.words = words.str.strip()
        blank, self.gap = (self.words.isin(each).to_numpy() for each in missing_marks(options))
        self.numbers = {
            mark: np.where(self.gap, np.nan, parse_formatted(self.words, mark))
            for mark in options.decimal or ".,"
        }
        self.readable = {mark: self.gap | ~np.isnan(each) for mark, each in self.numbers.items()}
        #: For each decimal mark, which columns are wholly numbers.
        self.fits = {mark: each[self.codes].all(axis=1) for mark, each in self.readable.items()}
        self.date_like = self.gap | self.words.str.fullmatch(DATE_SHAPE).to_numpy()
        self._blank = blank

    @cached_property
    def labels(self) -> np.ndarray:
        return np.where(self._blank, np.array(None), self.words.to_numpy(object))

    @cached_property
    def decimal(self) -> str | None:
        """The decimal mark, if it is given or some columns show it and none shows the other."""
        if self.options.decimal:
            return self.options.decimal
        free = np.array([self.options.kind(name) != NOMINAL for name in self.names], bool)
        point, comma = self.fits["."] & free, self.fits[","] & free
        shows_point, shows_comma = (point & ~comma).any(), (comma & ~point).any()
        return None if shows_point == shows_comma else "." if shows_point else ","

    def typed(self, at: int) -> Any:
        cells, kind = self.codes[at], self.options.kind(self.names[at])
        if kind == NOMINAL or (kind is None and self._only_marks(cells)):
            return categorical(cells, self.labels)
        if marks := [mark for mark, fits in self.fits.items() if fits[at]]:
            return self._numbers(cells, marks)
        if self.options.date_format or self.date_like[cells].all():
            dates = self._dates(cells)
            if dates is not None:
                return dates
        mark = max(self.readable, key=lambda mark: self.readable[mark][cells].sum())
        words = ~self.readable[mark][cells]
        if kind == NUMERIC or self._has_strays(cells, words):
            raise _Doubt(
                int(words.argmax()),
                "is not a number. Correct it, list it in dataset.missing, "
                "or make the column nominal in dataset.types.",
            )
        return categorical(cells, self.labels)

    def _only_marks(self, cells: np.ndarray) -> bool:
        """Whether the column has no number to be missing among, and labels such as NA and None."""
        if not self.gap[cells[:100]].all() or not self.gap[cells].all():
            return False
        return len(set(self.labels[pd.unique(cells)]) - {None}) > 1

    def _has_strays(self, cells: np.ndarray, words: np.ndarray) -> bool:
        numbers = cells[~words & ~self.gap[cells]]
        if len(numbers) < _MANY_NUMBERS or len(pd.unique(numbers)) < _MANY_NUMBERS:
            return False
        n_kinds = len(pd.unique(cells[words]))
        return bool(words.sum() <= _RARE_SHARE * len(numbers) or n_kinds <= _FEW_KINDS)

    def _numbers(self, cells: np.ndarray, marks: list[str]) -> np.ndarray:
        if self.decimal in marks:
            return self.numbers[self.decimal][cells]
        first, last = (self.numbers[mark][cells] for mark in (marks[0], marks[-1]))
        if (differ := (first != last) & ~np.isnan(first)).any():
            row = int(differ.argmax())
            # 1.234 is a fraction, unless semicolons hint at a language with decimal commas.
            if "," in self.words[cells[row]] or self.options.separator == ";":
                raise _Doubt(
                    row,
                    f"could be {first[row]:g} or {last[row]:g}. "
                    "Give the decimal mark: dataset.decimal=point or dataset.decimal=comma.",
                )
        return first

    def _dates(self, cells: np.ndarray) -> np.ndarray | None:
        codes, used = pd.factorize(cells)
        words, known = self.words.iloc[used].mask(self.gap[used]), ~self.gap[used]
        readings = {}
        given = self.options.date_format
        formats = [given] if given else DATE_FORMATS
        if words[known].str.match("[0-9]{4}-[0-9]{2}-").all():
            formats = ["ISO8601"]
        for each in formats:
            if not np.isnat(parse_dates(words[known][:1], each)).any():
                dates = parse_dates(words, each)
                if not np.isnat(dates[known]).any():
                    readings[each] = dates[codes]
        if not readings:
            return None
        (name, first), *others = readings.items()
        for other_name, other in others:
            if (differ := (first != other) & known[codes]).any():
                raise _Doubt(
                    int(differ.argmax()),
                    f"could have the day or the month first. Give dataset.date_format, "
                    f"as {name!r} or {other_name!r}.",
                )
        return first
