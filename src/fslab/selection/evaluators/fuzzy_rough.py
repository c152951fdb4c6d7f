"""Jensen and Shen's fuzzy-rough dependency."""

from typing import Any, NamedTuple

import numpy as np
from numba import int64

from fslab.data.sampling import sample_rows
from fslab.data.subsets import Subsets
from fslab.data.table import Table
from fslab.errors import require_count
from fslab.kernels.jit import kernel
from fslab.kernels.threads import map_blocks
from fslab.selection.evaluators.base import Evaluator, Merit
from fslab.selection.parts import require_classes

#: The most that a subset without any dependency can score.
_HINT = 1e-7


class FuzzyRough(Evaluator):
    """How far, on a subset, each row is from the nearest row of another class.

    Two numbers are similar by ``max(0, 1 - |x - y| / σ)``, two nominal values by equality, and a
    missing value is similar to everything. Similarities combine by the Łukasiewicz t-norm. The
    merit is the subset's dependency as a share of the dependency on all columns.

    Often no single column has any dependency, which would end a forward search at once. Such
    subsets get a merit below 1e-7, by how far apart they put the classes on average.

    Parameters
    ----------
    max_rows : int, default=2000
        The work is quadratic in rows, so a larger table is sampled, class by class.
    random_state : int, default=1
    """

    takes_weights = False

    def __init__(self, max_rows: int = 2000, random_state: Any = 1) -> None:
        self.max_rows = max_rows
        self.random_state = random_state

    def require_task(self, task: str) -> None:
        require_classes(task, "FuzzyRough", "relieff")

    def bind(self, table: Table, rows: np.ndarray) -> Merit:
        require_count("max_rows", self.max_rows, 2)
        rows = sample_rows(table.y, rows, self.max_rows, self.random_state, "for fuzzy-rough sets")
        return _FuzzyRoughMerit(table, rows[np.argsort(table.y[rows], kind="stable")])


class _Scaled(NamedTuple):
    """Rows sorted by class, in whole numbers: sums are exact and vectorise."""

    values: np.ndarray  #: numbers in units of σ / ``one``, or nominal codes
    limit: np.ndarray  #: the largest dissimilarity of each cell: ``one``, or 0 if it is missing
    nominal: np.ndarray
    class_stop: np.ndarray  #: for each row, where its class ends
    one: int


class _FuzzyRoughMerit(Merit):
    ceiling = 1.0

    def __init__(self, table: Table, rows: np.ndarray) -> None:
        super().__init__()
        values, nominal = np.ma.masked_invalid(table.values[:, rows]), table.n_levels > 0
        # As fine as 32 bits allow, for a sum over all columns and for a standardised value.
        one = int(2**30 / max(len(values), np.sqrt(len(rows))))
        deviation = np.ma.filled(values.std(axis=1, ddof=1, keepdims=True), 0)
        scaled = (values - values.mean(axis=1, keepdims=True)) / np.where(
            deviation > 0, deviation, 1
        )
        cells = np.where(nominal[:, None], values.filled(0), np.rint(scaled.filled(0) * one))
        limit = one * ~np.ma.getmaskarray(values)
        stops = np.searchsorted(table.y[rows], table.y[rows], side="right")
        self._scaled = _Scaled(
            cells.astype(np.int32, "C"), limit.astype(np.int32, "C"), nominal, stops, one
        )
        self.affordable = min(self.affordable, 2e11 / len(rows) ** 2)
        self._on_all = self._dependency(Subsets.of([np.ones(len(values), bool)]))[0, 0]

    def __call__(self, subsets: Subsets) -> np.ndarray:
        nearest, all_pairs = self._dependency(subsets)
        hint = _HINT * all_pairs / (self._scaled.one * len(self._scaled.class_stop) ** 2)
        return np.where(nearest > 0, nearest / max(self._on_all, 1), hint)

    def _dependency(self, subsets: Subsets) -> np.ndarray:
        n_rows = len(self._scaled.class_stop)
        blocks = map_blocks(
            lambda start, stop: _memberships(self._scaled, subsets, start, stop),
            n_rows,
            n_rows * (len(subsets.flips) + subsets.base.sum()) / 8,
        )
        return np.sum(blocks, axis=0)


@kernel
def _memberships(scaled: _Scaled, subsets: Subsets, start: int, stop: int) -> np.ndarray:
    """For each subset, the rows' summed membership of their class's lower approximation, which is
    the dissimilarity to the nearest row of another class; and the sum over all such rows."""
    base, edges, flips = subsets
    n_rows = len(scaled.class_stop)
    totals = np.zeros((2, len(edges) - 1), np.int64)
    on_base, apart = np.empty(n_rows, np.int32), np.empty(n_rows, np.int32)
    for row in range(start, stop):
        own_stop = scaled.class_stop[row]
        own_start = np.searchsorted(scaled.class_stop, own_stop)
        n_others = n_rows - (own_stop - own_start)
        on_base[:] = 0
        for j in range(len(base)):
            if base[j]:
                _add_column(scaled, j, row, own_start, own_stop, int64(1), on_base)
        for s in range(len(edges) - 1):
            for i in range(n_others):
                apart[i] = on_base[i]
            for at in range(edges[s], edges[s + 1]):
                j = int64(flips[at])
                _add_column(scaled, j, row, own_start, own_stop, 1 - 2 * base[j], apart)
            nearest = np.int32(scaled.one)
            for i in range(n_others):
                nearest = min(nearest, apart[i])
            totals[0, s] += nearest
            if totals[0, s] == 0:  # or the sum is not needed
                total = int64(0)
                for i in range(n_others):
                    total += min(apart[i], np.int32(scaled.one))
                totals[1, s] += total
    return totals


@kernel
def _add_column(
    scaled: _Scaled, j: int, row: int, own_start: int, own_stop: int, sign: int, sums: np.ndarray
) -> None:
    """Add one column's dissimilarity between a row and each row of another class."""
    value, step = scaled.values[j, row], np.int32(sign)
    if scaled.limit[j, row] == 0:
        return
    for start, stop, at in (
        (int64(0), own_start, int64(0)),
        (own_stop, len(sums), own_start),
    ):
        others, limit, out = scaled.values[j, start:stop], scaled.limit[j, start:stop], sums[at:]
        if scaled.nominal[j]:
            for i in range(len(others)):
                out[i] += step * limit[i] * (others[i] != value)
        else:
            for i in range(len(others)):
                gap = np.int32(max(others[i], value) - min(others[i], value))
                out[i] += step * min(gap, limit[i])
