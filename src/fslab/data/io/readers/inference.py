"""Whether a column of text holds numbers, dates or labels, in formats that do not say.

A column that is mostly numbers or dates never turns nominal silently: it is refused at its first
odd cell, or, if its values look like codes, a note says why it is nominal.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from fslab.data.io.readers.base import DATE, NOMINAL, NUMERIC, Column, Contents, Options, assemble
from fslab.data.io.readers.cells import AmbiguousCell, Words, categorical
from fslab.data.io.readers.dates import DATE_SHAPE, SURE_DATE, read_dates
from fslab.data.io.readers.values import CODE, parse_formatted
from fslab.errors import InputError

#: Missing in any column.
BLANKS = ("", "?")
#: What pandas, and most programs that write tables, mean by a missing value.
NULLS = (
    *("NA", "N/A", "n/a", "NaN", "nan", "-NaN", "-nan", "<NA>", "NULL", "null", "#N/A", "#NA"),
    *("#N/A N/A", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN"),
)
#: Missing among numbers and dates, but labels like any other in a nominal column.
GAPS = (
    *(*NULLS, "na", "n.a.", "NAN", "NaT", "None", "none", "Null", "\\N", "-", "--", "–", "—", "."),
    *("#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NULL!"),
)

#: Among many distinct numbers, words that are rare, or of few kinds, are more likely slips or
#: marks for a missing value than the numbers are labels.
_MANY_VALUES, _RARE_SHARE, _FEW_KINDS = 10, 0.1, 3

#: A number with a bound or a unit, digits with separators, or anything with a time of day.
_NEARLY_NUMBER = r"[<>≤≥~=]* ?[-+]?[0-9][-0-9.,/: ]*[^0-9 ]{0,6}|.{0,20}[0-9]:[0-5][0-9].{0,20}"

#: The apostrophe that keeps a spreadsheet from running a cell of a CSV file as a formula.
FORMULA_GUARD = r"^'(\s*[-=+@])"


def missing_marks(options: Options) -> tuple[Sequence[str], Sequence[str]]:
    """The words that are missing in any column, and those that are missing among numbers."""
    if options.missing is None:
        return BLANKS, (*BLANKS, *GAPS)
    return ("", *options.missing), (*options.missing, *BLANKS, *GAPS) if options.missing else ("",)


def infer_columns(
    names: Sequence[str], columns: Sequence[Any], options: Options, where: Callable[[int], str]
) -> Contents:
    """A table of the columns, those that are Arrow text typed by what they hold.

    ``where`` names a row's place in the file.
    """
    columns, spelling, remarks = list(columns), {}, {}
    positions = [j for j, each in enumerate(columns) if isinstance(each, pa.ChunkedArray)]
    text = TextColumns([names[j] for j in positions], [columns[j] for j in positions], options)
    for at, j in enumerate(positions):
        try:
            columns[j], spelling[names[j]] = text.typed(at)
        except AmbiguousCell as cell:
            word = text.words[text.codes[at, cell.row]][:40]
            if cell.advice and (options.strict or names[j] in options.types):
                problem = f"{word!r} in column {names[j]!r} {cell.problem}"
                raise InputError(f"{where(cell.row)}: {problem}. {cell.advice}") from None
            remarks[names[j]] = f"{word!r} {cell.problem}"
            columns[j], spelling[names[j]] = text.nominal(at)
    return Contents(assemble(names, columns), spelling=spelling, remarks=remarks)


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
            mark: np.where(self.gap, np.nan, parse_formatted(self.words, mark, options.percent))
            for mark in options.decimal or ".,"
        }
        self.readable = {mark: self.gap | ~np.isnan(each) for mark, each in self.numbers.items()}
        #: For each decimal mark, which columns are wholly numbers.
        self.fits = {mark: each[self.codes].all(axis=1) for mark, each in self.readable.items()}
        self._blank = blank
        self._matches: dict[str, np.ndarray] = {}

    def matching(self, pattern: str) -> np.ndarray:
        """Which words, other than the marks of a missing value, match a regular expression."""
        if pattern not in self._matches:
            self._matches[pattern] = self.words.str.fullmatch(pattern).to_numpy() & ~self.gap
        return self._matches[pattern]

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

    def nominal(self, at: int) -> tuple[pd.Categorical, Column]:
        return categorical(self.codes[at], self.labels), Column(NOMINAL)

    def typed(self, at: int) -> tuple[Any, Column]:
        """A column's values, and how they were spelled."""
        cells, kind = self.codes[at], self.options.kind(self.names[at])
        trained = self.options.trained.get(self.names[at], Column(NUMERIC))
        if kind == NOMINAL or (kind is None and self._only_marks(cells)):
            return self.nominal(at)
        if marks := [mark for mark, fits in self.fits.items() if fits[at]]:
            if kind is None and (codes := self.matching(CODE)[cells]).any():
                raise AmbiguousCell(codes, "is a code, since as a number it would lose digits")
            return self._numbers(cells, marks, trained)
        known = ~self.gap[cells]
        given = self.options.date_format or trained.date_format
        if given or 2 * self.matching(DATE_SHAPE)[cells].sum() > known.sum():
            words = self.words.iloc[cells].mask(~known)
            if found := read_dates(words, self.options, trained.date_format):
                return found[0], Column(DATE, date_format=found[1])
        self._check_labels(cells, known, forced=kind == NUMERIC)
        return self.nominal(at)

    def _only_marks(self, cells: np.ndarray) -> bool:
        """Whether the column has no number to be missing among, and labels such as NA and None."""
        if not self.gap[cells[:100]].all() or not self.gap[cells].all():
            return False
        return len(set(self.labels[pd.unique(cells)]) - {None}) > 1

    def _check_labels(self, cells: np.ndarray, known: np.ndarray, forced: bool) -> None:
        """Raise ``AmbiguousCell`` if a column with words in it was meant to hold numbers."""
        if 2 * (dates := self.matching(SURE_DATE)[cells]).sum() > known.sum():
            many = forced or len(pd.unique(cells[dates])) >= _MANY_VALUES
            advice = "Give dataset.date_format, or make the column nominal in dataset.types."
            raise AmbiguousCell(dates, "is a date in an unknown format", advice if many else "")
        mark = max(self.readable, key=lambda mark: self.readable[mark][cells].sum())
        odd = ~self.readable[mark][cells]
        numbers, words = cells[known & ~odd], cells[odd]
        mostly = len(numbers) > len(words)
        slips = len(pd.unique(numbers)) >= _MANY_VALUES and (
            len(words) <= _RARE_SHARE * len(numbers)
            or len(pd.unique(words)) <= _FEW_KINDS
            # Among whole numbers, many such as "PC 17599" show that all are codes.
            or (mostly and self.matching(r"[A-Za-z].*[0-9].*")[words].mean() < 0.5)
        )
        if forced or slips:
            raise AmbiguousCell.stray(odd, "a number", self.options)
        if mostly:
            raise AmbiguousCell(odd, "is not a number")
        near = odd & self.matching(_NEARLY_NUMBER)[cells]
        if 2 * (near.sum() + len(numbers)) > known.sum() and len(pd.unique(words)) >= _MANY_VALUES:
            raise AmbiguousCell(near, "is no plain number or date")

    def _numbers(
        self, cells: np.ndarray, marks: list[str], trained: Column
    ) -> tuple[np.ndarray, Column]:
        shown = marks[0] if len(marks) == 1 else self.decimal
        point, comma = (self.numbers.get(mark, self.numbers[marks[0]])[cells] for mark in ".,")
        mark = shown or trained.decimal or "."
        if (ambiguous := (point < comma) | (point > comma)).any():
            row = int(ambiguous.argmax())
            as_fraction = "," if "," in self.words[cells[row]] else "."
            if not self._is_settled(shown, as_fraction, trained):
                raise AmbiguousCell(
                    ambiguous,
                    f"could be {point[row]:g} or {comma[row]:g}",
                    "Give the decimal mark: dataset.decimal=point or dataset.decimal=comma.",
                )
        values = self.numbers[mark][cells]
        percent = self.matching(".*%.*")[cells]
        if percent.any() and (bare := ~percent & (np.abs(values) > 1)).any():
            advice = "Add the sign, or give dataset.percent=number to read 5% as 5."
            if self.options.percent != "number":
                raise AmbiguousCell(bare, "has no percent sign, but other cells have", advice)
        grouped = bool(self.matching(".*,.*" if mark == "." else r".*\..*")[cells].any())
        return values, Column(NUMERIC, mark if shown or ambiguous.any() else None, grouped=grouped)

    def _is_settled(self, shown: str | None, as_fraction: str, trained: Column) -> bool:
        """Whether a cell such as 1.234 has one meaning, given the decimal mark that others show."""
        if trained.decimal is None:
            # 1.234 is a fraction, unless semicolons hint at a language with decimal commas.
            return bool(shown) or (as_fraction == "." and self.options.separator != ";")
        if shown is None:
            return trained.grouped or trained.decimal == "." or as_fraction == ","
        return shown == trained.decimal or (shown == as_fraction and not trained.grouped)
