"""How much two rows differ in each column: what the Relief scores are made of."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fslab.data.table import INDEX, Table
from fslab.kernels.jit import kernel

#: From a column's scaled values and its number of levels, each cell's difference from a blank.
GapRule = Callable[[np.ndarray, int], np.ndarray]


class Points(NamedTuple):
    """Rows ready to be compared. Both matrices have shape (rows, columns)."""

    values: np.ndarray  #: numbers scaled to [0, 1], or nominal codes; NaN if missing
    gaps: np.ndarray  #: how much each cell differs from a missing one
    y: np.ndarray  #: class codes; all 0 for a numeric target
    class_sizes: np.ndarray

    @classmethod
    def of(cls, table: Table, rows: np.ndarray, gap_rule: GapRule) -> Points:
        values = np.ascontiguousarray(table.values.T[rows])
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        values -= low
        values /= np.where((table.n_levels == 0) & (high > low), high - low, 1)
        has_missing = np.flatnonzero(np.isnan(values).any(axis=0))
        # The gaps are read only for columns with missing values.
        gaps = values.copy() if len(has_missing) else values
        for j in has_missing:
            gaps[:, j] = gap_rule(values[:, j], table.n_levels[j])
        y = table.y[rows] if table.n_classes else np.zeros(len(rows), INDEX)
        return cls(values, gaps, y, np.bincount(y))


@kernel(inline="always")
def difference(a: float, b: float, gap_a: float, gap_b: float) -> float:
    """The difference of two cells. Capping it at 1 serves nominal codes too."""
    known = min(abs(a - b), 1.0)
    return gap_b if np.isnan(a) else gap_a if np.isnan(b) else known


@kernel
def add_differences(points: Points, a: int, b: int, weight: float, out: np.ndarray) -> None:
    """Add the weighted differences of two rows to ``out``, column by column."""
    row_a, row_b, gaps_a, gaps_b = (
        points.values[a],
        points.values[b],
        points.gaps[a],
        points.gaps[b],
    )
    for j in range(len(out)):
        out[j] += weight * difference(row_a[j], row_b[j], gaps_a[j], gaps_b[j])
