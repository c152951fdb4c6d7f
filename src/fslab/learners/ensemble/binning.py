"""Each training cell as one byte. The bins are made once, and shared by every tree and subset."""

from typing import NamedTuple

import numpy as np

from fslab.data.table import INDEX, Arrays, Table
from fslab.kernels.jit import kernel
from fslab.kernels.threads import map_blocks

#: One more code, for a missing value, then still fits in a byte.
MAX_BINS = 255
#: An edge lies this far across the gap between two bins. New values often fall exactly halfway,
#: where rounding, and so the column's units, would decide their side.
_ACROSS = 0.5003


class Bins(NamedTuple):
    """The arrays have an entry for each of the table's columns, but only some may be filled."""

    codes: np.ndarray  #: of shape (columns, rows); column j's code for missing is ``n_bins[j]``
    n_bins: np.ndarray
    edges: np.ndarray  #: a number x is in bin b if ``edges[j, b] < x <= edges[j, b + 1]``
    level_starts: np.ndarray  #: where a nominal column begins in ``level_bins``; -1 if numeric
    level_bins: np.ndarray  #: each level's bin. One that training lacks counts as missing

    def take(self, columns: np.ndarray) -> Bins:
        """The bins of a table of some of the columns, which may repeat."""
        return Bins(*[field if field is self.level_bins else field[columns] for field in self])


def bin_columns(table: Table, rows: np.ndarray, columns: np.ndarray, max_bins: int) -> Bins:
    """Cut numbers at their weighted quantiles among the rows, and give each level a bin.

    A numeric column with few values has a bin for each. If a nominal column has too many levels,
    the rarest share one.
    """
    data, n_levels = table.arrays, table.n_levels
    bins = Bins(
        np.empty(table.values.shape, np.uint8),
        np.zeros(len(n_levels), INDEX),
        np.empty((len(n_levels), min(max_bins, len(rows)) + 1)),
        np.where(n_levels > 0, n_levels.cumsum(dtype=np.int64) - n_levels, -1),
        np.zeros(n_levels.sum(), np.uint8),
    )
    weights = np.bincount(rows, table.weights[rows], len(table.rows))
    for j in columns[n_levels[columns] > 0].tolist():
        _bin_levels(table.values[j], n_levels[j], weights, max_bins, bins, j)
    numeric = columns[n_levels[columns] == 0]
    map_blocks(
        lambda start, stop: _bin_numbers(data, weights, numeric[start:stop], max_bins, bins),
        len(numeric),
        5 * len(weights),
    )
    return bins


def _bin_levels(
    values: np.ndarray, n_levels: int, weights: np.ndarray, max_bins: int, bins: Bins, j: int
) -> None:
    levels = np.fmin(values, n_levels).astype(np.intp)  # missing comes last
    sizes = np.bincount(levels, weights, n_levels + 1)[:-1]
    commonest = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    bins.n_bins[j] = min(len(commonest), max_bins)
    bin_of = np.full(n_levels + 1, bins.n_bins[j], np.uint8)
    bin_of[commonest] = np.minimum(np.arange(len(commonest)), max_bins - 1)
    bins.codes[j] = bin_of[levels]
    bins.level_bins[bins.level_starts[j] :][:n_levels] = bin_of[:-1]


@kernel
def _bin_numbers(
    data: Arrays, weights: np.ndarray, columns: np.ndarray, max_bins: int, bins: Bins
) -> None:
    """``weights`` is zero for the rows that take no part."""
    size = len(weights) + 1
    rows, run_of = np.empty(size, np.uint32), np.empty(size, np.uint32)
    distinct, cumulative, bin_of = np.empty(size), np.zeros(size), np.empty(size, np.uint8)
    for j in columns:
        values, codes, n_rows = data.values[j], bins.codes[j], 0
        for row in data.order[j].view(np.uint32):
            rows[np.uint32(n_rows)] = row
            n_rows += weights[row] > 0
        n_known = n_rows
        while n_known and np.isnan(values[rows[n_known - 1]]):
            n_known -= 1
        n_distinct, previous, total = 0, np.nan, 0.0
        for i in range(n_known):
            value = values[rows[i]]
            n_distinct += value != previous
            total += weights[rows[i]]
            run_of[i] = run = np.uint32(n_distinct - 1)
            distinct[run] = previous = value
            cumulative[np.uint32(n_distinct)] = total
        n_bins = _cut(distinct[:n_distinct], cumulative, max_bins, bin_of, bins.edges[j])
        bins.n_bins[j] = n_bins
        for i in range(n_known):
            codes[rows[i]] = bin_of[run_of[i]]
        for i in range(n_known, n_rows):
            codes[rows[i]] = n_bins


@kernel
def _cut(
    distinct: np.ndarray, below: np.ndarray, max_bins: int, bin_of: np.ndarray, edges: np.ndarray
) -> int:
    """Give rising values their bins, write the edges, and return the number of bins.

    ``below[i]`` is the weight of the values before the i-th. Each bin aims at an equal share of
    the weight that is left, so a very common value costs the later ones no bins.
    """
    total, n_bins, aim = below[len(distinct)], 0, -1.0
    for i in range(len(distinct)):
        n_free = max_bins - n_bins
        if n_free and (len(distinct) - i <= n_free or below[i] + below[i + 1] > 2 * aim):
            low, high = distinct[max(i - 1, 0)], distinct[i]
            edge = (1 - _ACROSS) * low + _ACROSS * high
            edges[n_bins] = edge if low <= edge < high else low
            aim = below[i] + (total - below[i]) / n_free
            n_bins += 1
        bin_of[i] = n_bins - 1
    edges[0], edges[n_bins] = -np.inf, np.inf
    return n_bins
