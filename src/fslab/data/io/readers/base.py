"""What every reader takes and gives, and how large a table may be."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fslab.errors import InputError, require, require_count, unknown

NUMERIC, NOMINAL, DATE = "numeric", "nominal", "date"
ISO = "ISO8601"

#: Half a billion cells take 4 GB as floats, and an experiment holds several copies.
MAX_CELLS = 500_000_000
MAX_ROWS, MAX_COLUMNS = 100_000_000, 1_000_000
MAX_BYTES = 4 * 2**30
#: How many copies of a table, as floats, reading holds at its peak.
_COPIES = 3

#: Names for the characters that shells and config overrides make awkward to type.
_MARKS = {"point": ".", "comma": ",", "semicolon": ";", "tab": "\t", "space": " ", "pipe": "|"}


class Column(NamedTuple):
    """How a column is read. Readers find its spelling, and ``Reading.of`` adds the rest."""

    kind: str
    decimal: str | None = None  #: the decimal mark, if anything showed it
    grouped: bool = False  #: whether the other mark grouped thousands
    date_format: str | None = None
    labels: tuple[str, ...] = ()
    span: tuple[float, ...] = ()  #: the least and greatest value, where a number's unit is unsure
    whole: bool = False  #: with ``span``, whether all values were whole numbers
    missing_share: float | None = None


@dataclass(frozen=True)
class Options:
    """How to read a file. ``read_dataset`` describes the fields.

    Without ``strict``, a column whose type is in doubt stays text instead of being refused.
    """

    types: Mapping[str, str] = field(default_factory=dict)
    missing: Sequence[str] | None = None
    sheet: str | int | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    date_format: str | None = None
    header: bool | None = None
    first_year: int | None = None
    percent: str | None = None
    strict: bool = True
    other_type: str | None = None  #: of the columns that ``types`` does not name
    #: For a model's new file: how training read the columns that it needs, and the options that
    #: the training file needed. These hold unless the new file shows that it differs.
    trained: Mapping[str, Column] = field(default_factory=dict)
    usual: Mapping[str, Any] | None = None

    def kind(self, name: str) -> str | None:
        """The type that a column is forced to have."""
        return self.types.get(name, self.other_type)

    @classmethod
    def of(cls, *, types: Any = None, missing: Any = None, **others: Any) -> Options:
        """Check the options as a user or a config gives them."""
        for name in others.keys() - cls.__dataclass_fields__.keys():
            raise unknown("dataset option", name, cls.__dataclass_fields__)
        require(
            types is None or isinstance(types, Mapping),
            f"types must map columns to 'numeric' or 'nominal', not be {types!r}.",
        )
        types = {str(name): kind for name, kind in (types or {}).items()}
        for kind in types.values():
            if kind not in (NUMERIC, NOMINAL):
                raise unknown("column type", kind, (NUMERIC, NOMINAL))
        for name in others.keys() & {"separator", "decimal"}:
            others[name] = _MARKS.get(str(others[name]), others[name])
        options = cls(types, None if missing is None else as_names(missing), **others)
        require(options.decimal in (None, ".", ","), "decimal must be point or comma.")
        require(
            options.separator is None or options.separator in list(",;\t| :~^"),
            "separator must be comma, semicolon, tab, space, pipe or one of : ~ ^",
        )
        require(options.header in (None, True, False), "header must be true or false.")
        require(options.percent in (None, "fraction", "number"), "percent is fraction or number.")
        require_count("first_year", options.first_year, 1000, optional=True)
        for name in ("encoding", "date_format"):
            require(isinstance(getattr(options, name), str | None), f"{name} must be text.")
        return options


class Contents(NamedTuple):
    """A file's columns: float64, categorical or datetime."""

    frame: pd.DataFrame
    target: str | None = None  #: the column that the file itself names as the target
    notes: tuple[str, ...] = ()  #: what was skipped or assumed, as sentences
    spelling: Mapping[str, Column] = {}  #: of the columns whose type was inferred from text
    remarks: Mapping[str, str] = {}  #: why a column that is mostly numbers or dates is nominal
    separator: str | None = None


def as_names(names: Any) -> list[str]:
    """One name or several, as a list of text."""
    if names is None:
        return []
    return [str(names)] if np.isscalar(names) else [str(each) for each in names]


def check_size(n_rows: int, n_columns: int) -> None:
    if n_rows > MAX_ROWS or n_columns > MAX_COLUMNS or n_rows * n_columns > MAX_CELLS:
        raise InputError(
            f"The table reaches {n_rows:,} rows of {n_columns:,} columns; the limits are "
            f"{MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells."
        )


def check_memory(n_rows: int, n_columns: int) -> None:
    """Raise ``MemoryError`` now if the table cannot fit: Arrow would abort the process later."""
    check_size(n_rows, n_columns)
    np.empty((_COPIES, n_rows, n_columns))  # pages that stay unused take no memory


def check_names(names: Sequence[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{count} columns are named {name!r}. Give each its own name.")


def assemble(names: Sequence[str], columns: Sequence[Any]) -> pd.DataFrame:
    """A frame whose float columns share one block, which keeps wide tables quick."""
    floats = [j for j, each in enumerate(columns) if each.dtype == np.float64]
    others = {j: each for j, each in enumerate(columns) if each.dtype != np.float64}
    block = np.array([columns[j] for j in floats]).reshape(len(floats), len(columns[0]))
    frame = pd.DataFrame(block.T, columns=floats, copy=False)
    if others:
        frame = pd.concat([frame, pd.DataFrame(others, copy=False)], axis=1).sort_index(axis=1)
    return frame.set_axis(list(names), axis=1)
