"""The encoded table. Folds and feature subsets are index arrays into it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils import check_array, check_consistent_length

from fslab.data.frames import as_frame, is_frame
from fslab.data.schema import Schema
from fslab.data.target import Target
from fslab.errors import require
from fslab.kernels.jit import kernel
from fslab.kernels.threads import map_blocks

#: The type of every array of row numbers, column numbers or class codes.
INDEX = np.int32


class Arrays(NamedTuple):
    """A table as kernels take it. The fields are those of ``Table``."""

    values: np.ndarray
    order: np.ndarray
    n_levels: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    n_classes: int


@dataclass(frozen=True, eq=False)
class Table:
    """Features, target and all that is known about the rows, as plain arrays.

    Attributes
    ----------
    values : ndarray of shape (n_columns, n_rows)
        Numbers, or codes into ``schema.levels``. NaN marks a missing value.
    target : Target
    weights : ndarray of shape (n_rows,)
    groups : ndarray of shape (n_rows,) or None
        Rows with one code are never split between training and testing.
    times : ndarray of shape (n_rows,) or None
        Each row's rank in time. Models are then tested only on later rows.
    """

    values: np.ndarray
    schema: Schema
    target: Target
    weights: np.ndarray
    groups: np.ndarray | None = None
    times: np.ndarray | None = None

    @classmethod
    def encode(
        cls,
        X: Any,
        y: Any,
        weights: Any = None,
        groups: Any = None,
        times: Any = None,
        task: str = "auto",
    ) -> Table:
        """Validate and encode a frame or array, with its target."""
        frame, target = as_frame(X), Target.encode(y, task)
        check_consistent_length(frame, target.values, groups, times)
        _require_aligned(X, y=y, sample_weight=weights, groups=groups, times=times)
        require(groups is None or times is None, "Rows can be grouped or ordered, but not both.")
        schema = Schema.of(frame, is_frame(X))
        weights = _check_weights(weights, len(frame))
        groups, times = _ranks(groups, "group"), _ranks(times, "time")
        return cls(schema.encode(frame), schema, target, weights, groups, times)

    @classmethod
    def unlabelled(cls, values: np.ndarray, schema: Schema, classes: Any = None) -> Table:
        """Rows to predict, as classes if those are given and otherwise as numbers."""
        n_rows = values.shape[1]
        target = Target(np.zeros(n_rows, float if classes is None else INDEX), classes)
        return cls(values, schema, target, np.ones(n_rows))

    @property
    def y(self) -> np.ndarray:
        """Each row's class code or number."""
        return self.target.values

    @property
    def classes(self) -> np.ndarray:
        """The declared labels. A numeric target has none."""
        return np.empty(0) if self.target.classes is None else self.target.classes

    @property
    def n_classes(self) -> int:
        return len(self.classes)

    @cached_property
    def rows(self) -> np.ndarray:
        """Every row's number."""
        return np.arange(self.values.shape[1], dtype=INDEX)

    @cached_property
    def columns(self) -> np.ndarray:
        """Every column's number."""
        return np.arange(self.values.shape[0], dtype=INDEX)

    @cached_property
    def n_levels(self) -> np.ndarray:
        """Each column's number of declared values; 0 if it is numeric."""
        counts = np.zeros(len(self.values), INDEX)
        counts[list(self.schema.levels)] = [len(each) for each in self.schema.levels.values()]
        return counts

    @cached_property
    def order(self) -> np.ndarray:
        """For each numeric column, all rows by rising value, missing ones last.

        The table is sorted once; ``sorted_known`` then gives any fold's order in linear time.
        """
        order = np.zeros(self.values.shape, INDEX)
        numeric = np.flatnonzero(self.n_levels == 0)
        n_rows = len(self.rows)
        stride = max(1, 2**17 // n_rows)  # a megabyte at a time

        def sort(start: int, stop: int) -> None:
            for at in range(start, stop, stride):
                block = numeric[at : min(at + stride, stop)]
                # NumPy's vectorised sort does not take NaN.
                order[block] = np.argsort(np.fmin(self.values[block], np.inf), axis=1)

        map_blocks(sort, len(numeric), 10 * n_rows)
        return order

    @cached_property
    def arrays(self) -> Arrays:
        return Arrays(self.values, self.order, self.n_levels, self.y, self.weights, self.n_classes)

    def select(self, columns: np.ndarray) -> Table:
        """A table of some of the columns, in the order given."""
        if np.array_equal(columns, self.columns):
            return self
        table = replace(self, values=self.values[columns], schema=self.schema.select(columns))
        if "order" in vars(self):  # the columns are still sorted only once
            vars(table)["order"] = self.order[columns]
        return table

    def take(self, rows: np.ndarray) -> Table:
        """A table of some of the rows, for work that should not pay for the rest."""
        groups, times = (None if each is None else each[rows] for each in (self.groups, self.times))
        target = Target(self.y[rows], self.target.classes)
        values = self.values.take(rows, axis=1)
        return Table(values, self.schema, target, self.weights[rows], groups, times)

    def binned(self, rows: np.ndarray) -> Table:
        """The table as a classification, with a numeric target cut at the rows' quantiles."""
        if (target := self.target.binned(rows, self.weights[rows])) is self.target:
            return self
        table = replace(self, target=target)
        vars(table)["order"] = self.order  # the columns are still sorted only once
        return table

    def class_weights(self, rows: np.ndarray) -> np.ndarray:
        """The weight of each declared class among the rows."""
        return np.bincount(self.y[rows], self.weights[rows], self.n_classes)

    def decode(self, rows: np.ndarray, columns: np.ndarray) -> pd.DataFrame:
        """Part of the table as a frame again, with categorical nominal columns."""
        chosen = enumerate(columns.tolist())
        cells = {at: self.schema.decode(j, self.values[j, rows]) for at, j in chosen}
        return pd.DataFrame(cells).set_axis(self.schema.names[columns].tolist(), axis=1)


@kernel
def membership(rows: np.ndarray, n_rows: int) -> np.ndarray:
    """Which of a table's rows are among ``rows``."""
    member = np.zeros(n_rows, np.bool_)
    for row in rows:
        member[row] = True
    return member


@kernel
def sorted_known(data: Arrays, column: int, member: np.ndarray, out: np.ndarray) -> int:
    """Write the member rows with a known value into ``out`` by rising value; return how many.

    ``out`` needs one slot more than there are members.
    """
    order, values = data.order[column], data.values[column]
    stop = len(order)
    while stop > 0 and np.isnan(values[order[stop - 1]]):
        stop -= 1
    count = 0
    for i in range(stop):
        out[count] = order[i]
        count += member[order[i]]
    return count


def _require_aligned(X: Any, **columns: Any) -> None:
    """Rows are paired by position. An index that pairs them otherwise leaves two readings."""
    for name, column in columns.items():
        if isinstance(X, pd.DataFrame) and isinstance(column, pd.Series | pd.DataFrame):
            own = column.index
            require(
                own.equals(X.index) or len(own) != len(X) or not own.isin(X.index).all(),
                f"{name} has the index of X in another order. Pass {name}.loc[X.index] to pair "
                f"the rows by index, or {name}.to_numpy() to pair them by position.",
            )


def _check_weights(weights: Any, n_rows: int) -> np.ndarray:
    if weights is None:
        return np.ones(n_rows)
    checked = check_array(weights, dtype=np.float64, ensure_2d=False, order="C", copy=True)
    require(checked.shape == (n_rows,), f"sample_weight must have shape ({n_rows},).")
    require((checked >= 0).all(), "Negative values in sample_weight are not allowed.")
    require(checked.any(), "sample_weight must hold at least one non-zero weight.")
    return checked


def _ranks(labels: Any, kind: str) -> np.ndarray | None:
    if labels is None:
        return None
    codes = pd.factorize(pd.Series(labels), sort=True)[0]
    require((codes >= 0).all(), f"Every row needs a {kind}, but {(codes < 0).sum()} have none.")
    return codes.astype(INDEX)
