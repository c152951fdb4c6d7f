"""What a table's columns are, and how a frame's cells become numbers."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from fslab.data.ordered import as_numbers, is_ordered, without_arrow
from fslab.errors import unknown

#: Columns by name or by position.
Columns = Sequence[str | int]


@dataclass(frozen=True, eq=False)
class Schema:
    """The columns' names, and the declared values of the categorical ones.

    Attributes
    ----------
    names : ndarray of str
    levels : dict
        For each nominal column, by position, its values as text. A cell's code indexes them.
    named : bool
        Whether the names came from a frame. If not they are ``x0``, ``x1`` and so on.
    labels : ndarray of str or None
        For a frame whose column labels are not all strings, those labels as text.
    ordinal : dict or None
        Like ``levels``, for ordered categories. Such a column is numeric: a cell is its rank.
    """

    names: np.ndarray
    levels: dict[int, np.ndarray]
    named: bool
    labels: np.ndarray | None = None
    ordinal: dict[int, np.ndarray] | None = None

    @classmethod
    def of(cls, frame: pd.DataFrame, labelled: bool = True) -> Schema:
        """Whatever has an order is numeric; other categories, text and booleans are nominal.

        A frame that was made from an array is not ``labelled``.
        """
        named = frame.columns.inferred_type in ("string", "empty")
        names = frame.columns if named else [f"x{j}" for j in range(frame.shape[1])]
        labels = np.array(labels_of(frame)) if labelled and not named else None
        levels: dict[int, np.ndarray] = {}
        ordinal: dict[int, np.ndarray] = {}
        declared: dict[int, np.ndarray] = {}  # the columns of a wide table share a few dtypes
        dtypes = frame.dtypes.tolist()
        for j in np.flatnonzero(~_plain_numbers(dtypes)).tolist():
            if not isinstance(dtypes[j], pd.CategoricalDtype):
                column = without_arrow(frame.iloc[:, j])
                dtypes[j] = column.dtype
            if isinstance(dtypes[j], pd.CategoricalDtype):
                if id(dtypes[j]) not in declared:
                    declared[id(dtypes[j])] = _levels(dtypes[j].categories.tolist())
                (ordinal if dtypes[j].ordered else levels)[j] = declared[id(dtypes[j])]
            elif not is_ordered(column):
                levels[j] = _levels(_distinct(column)[1])
        return cls(np.asarray(names, dtype=str), levels, named, labels, ordinal or None)

    def select(self, columns: np.ndarray) -> Schema:
        """The schema of some of the columns, in the order given."""
        levels, ordinal = (
            {new: values[old] for new, old in enumerate(columns.tolist()) if old in values}
            for values in (self.levels, self.ordinal or {})
        )
        labels = None if self.labels is None else self.labels[columns]
        return Schema(self.names[columns], levels, self.named, labels, ordinal or None)

    def positions(self, columns: Columns | None) -> list[int]:
        """The numbers of columns that are given by name or position."""
        if columns is None:
            return []
        listed: list[Any] = [columns] if isinstance(columns, str | Integral) else list(columns)
        names = self.names.tolist() if listed else []
        for each in listed:
            if not (each in range(len(names)) if isinstance(each, Integral) else each in names):
                raise unknown("column", each, names)
        return [names.index(each) if isinstance(each, str) else int(each) for each in listed]

    def encode(self, frame: pd.DataFrame) -> np.ndarray:
        """The frame, whose columns are this schema's, as floats of shape (columns, rows).

        Blank cells, infinities and nominal values that the schema lacks all become NaN. The
        result may share the frame's memory, and must not be written to.
        """
        plain = _plain_numbers(frame.dtypes.tolist())
        declared = self.levels | (self.ordinal or {})
        plain[list(declared)] = False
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
                column = without_arrow(column)
                values[j] = _codes(column, declared[j]) if j in declared else as_numbers(column)
        infinite = np.isinf(values)
        return np.where(infinite, np.nan, values) if infinite.any() else values

    def decode(self, column: int, values: np.ndarray) -> np.ndarray | pd.Categorical:
        """Encoded cells of one column as numbers, or as its categories again."""
        ordered = column not in self.levels
        declared = (self.ordinal or {}).get(column) if ordered else self.levels[column]
        if declared is None:
            return values
        codes = np.nan_to_num(values, nan=-1).astype(int)
        return pd.Categorical.from_codes(codes, declared, ordered)


def labels_of(frame: pd.DataFrame) -> list[str]:
    """A frame's column labels as text."""
    labels = frame.columns.tolist()
    return labels if frame.columns.inferred_type == "string" else [*map(as_text, labels)]


def as_text(value: Any) -> str:
    """A nominal value as text. 2 and 2.0 are one value: a blank cell turns ints into floats."""
    if isinstance(value, (float, np.floating)) and float(value).is_integer():
        return str(int(value))
    return str(value)


def _plain_numbers(dtypes: list[Any]) -> np.ndarray:
    """Which columns are NumPy numbers, and so convert as one block."""
    return np.array([isinstance(each, np.dtype) and each.kind in "fiu" for each in dtypes], bool)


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
