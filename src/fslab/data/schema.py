"""What a table's columns are, and how a frame's cells become numbers."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from fslab.errors import InputError

_NUMBER_KINDS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}


@dataclass(frozen=True, eq=False)
class Schema:
    """The columns' names, and the declared values of the nominal ones.

    Attributes
    ----------
    names : ndarray of str
    levels : dict
        For each nominal column, by position, its values as text. A cell's code indexes them.
    named : bool
        Whether the names came from a frame. If not they are ``x0``, ``x1`` and so on.
    """

    names: np.ndarray
    levels: dict[int, np.ndarray]
    named: bool

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Schema":
        """Numbers and dates are numeric; categories, text and booleans are nominal."""
        named = frame.columns.inferred_type in ("string", "empty")
        names = frame.columns if named else [f"x{j}" for j in range(frame.shape[1])]
        levels, dtypes = {}, frame.dtypes.tolist()
        declared: dict[int, np.ndarray] = {}  # the columns of a wide table share a few dtypes
        for j in np.flatnonzero(~_plain_numbers(dtypes)).tolist():
            if isinstance(dtypes[j], pd.CategoricalDtype):
                if id(dtypes[j]) not in declared:
                    declared[id(dtypes[j])] = _levels(dtypes[j].categories.tolist())
                levels[j] = declared[id(dtypes[j])]
            elif not _is_numeric(column := frame.iloc[:, j]):
                levels[j] = _levels(_distinct(column)[1])
        return cls(np.asarray(names, dtype=str), levels, named)

    def select(self, columns: np.ndarray) -> "Schema":
        """The schema of some of the columns, in the order given."""
        chosen = enumerate(columns.tolist())
        levels = {new: self.levels[old] for new, old in chosen if old in self.levels}
        return Schema(self.names[columns], levels, self.named)

    def encode(self, frame: pd.DataFrame) -> np.ndarray:
        """The frame, whose columns are this schema's, as floats of shape (columns, rows).

        Blank cells, infinities and nominal values that the schema lacks all become NaN. The
        result may share the frame's memory, and must not be written to.
        """
        plain = _plain_numbers(frame.dtypes.tolist())
        plain[list(self.levels)] = False
        if plain.all():
            values = frame.to_numpy(np.float64).T
            with suppress(ValueError):  # numba would compile all again for a read-only view
                values.flags.writeable = True
            values = np.require(values, requirements=["C", "W"])
        else:
            values = np.empty(frame.shape[::-1])
            values[plain] = frame.iloc[:, plain].to_numpy(np.float64).T
            others = frame.iloc[:, ~plain] if plain.any() else frame
            for j, (_, column) in zip(np.flatnonzero(~plain).tolist(), others.items(), strict=True):
                values[j] = _codes(column, self.levels[j]) if j in self.levels else _numbers(column)
        infinite = np.isinf(values)
        return np.where(infinite, np.nan, values) if infinite.any() else values


def as_text(value: Any) -> str:
    """A nominal value as text. 2 and 2.0 are one value: a blank cell turns ints into floats."""
    if isinstance(value, (float, np.floating)) and float(value).is_integer():
        return str(int(value))
    return str(value)


def _plain_numbers(dtypes: list[Any]) -> np.ndarray:
    """Which columns are NumPy numbers, and so convert as one block."""
    return np.array([isinstance(each, np.dtype) and each.kind in "fiu" for each in dtypes], bool)


def _is_numeric(column: pd.Series) -> bool:
    if column.dtype.kind == "c":
        raise InputError(f"Complex data not supported, as in column {column.name!r}.")
    if column.dtype == object:
        return types.infer_dtype(column, skipna=True) in _NUMBER_KINDS
    return column.dtype.kind in "fiumM"


def _distinct(column: pd.Series) -> tuple[np.ndarray, list[Any]]:
    """Each cell's index (-1 if blank) into the column's distinct or declared values."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array.codes, column.dtype.categories.tolist()
    try:
        codes, distinct = pd.factorize(column, sort=True)
    except TypeError:  # cells that cannot be hashed or compared
        codes, distinct = pd.factorize(column.map(str, na_action="ignore"), sort=True)
    return codes, distinct.tolist()


def _levels(distinct: list[Any]) -> np.ndarray:
    texts = dict.fromkeys(map(as_text, distinct))
    return np.array(list(texts) or [""], dtype=object)  # an empty column is still nominal


def _spelling_free(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text.lower() if text.lower() in ("true", "false") else text


def _codes(column: pd.Series, levels: np.ndarray) -> np.ndarray:
    cells, distinct = _distinct(column)
    code_of = {level: code for code, level in enumerate(levels.tolist())}
    texts = [as_text(value) for value in distinct]
    if unmatched := set(texts) - code_of.keys():
        # Readers differ in what they make of "01" or "TRUE", but the value is the same.
        loose = {_spelling_free(level): code for level, code in code_of.items()}
        code_of |= {
            text: loose[key] for text in unmatched if (key := _spelling_free(text)) in loose
        }
    return np.array([*(code_of.get(text, np.nan) for text in texts), np.nan])[cells]


def _numbers(column: pd.Series) -> np.ndarray:
    """A numeric column as floats; dates and durations are counted in seconds."""
    if column.dtype.kind == "M":
        column = pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    if column.dtype.kind not in "fiub":
        cells = column.astype(object)
        column = pd.to_numeric(cells, errors="coerce")
        if (words := column.isna() & cells.notna() & (cells != "")).any():
            dates = pd.to_datetime(
                cells[words].astype(str), format="ISO8601", errors="coerce", utc=True
            )
            if dates.isna().any():
                word = cells[words][dates.isna()].iloc[0]
                raise InputError(f"Column {cells.name!r} is numeric, but holds {word!r}.")
            column = column.astype(float)
            column[words] = _numbers(dates)
    return column.to_numpy(np.float64, na_value=np.nan)
