"""Columns that repeat an earlier one, or never vary."""

import numpy as np
import pandas as pd

from fslab.data.table import Table

#: Two columns are the same if they agree to this many decimals, once scaled to their ranges.
_DECIMALS = 5
_BLOCK_CELLS = 2**18


def originals(table: Table, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """For each of the columns, the first of them that equals it but for units or labels."""
    blocks = np.array_split(columns, 1 + len(columns) * len(rows) // _BLOCK_CELLS)
    keys = [hash(each.tobytes()) for block in blocks for each in _without_units(table, rows, block)]
    _, first, kind = np.unique(keys, return_index=True, return_inverse=True)
    return columns[first[kind]]


def later_copies(table: Table, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """For each of the columns, whether it is an earlier one in other units or with other labels."""
    return originals(table, rows, columns) != columns


def constants(table: Table, rows: np.ndarray) -> np.ndarray:
    """For each column, whether all rows have one value. Being missing counts as a value."""
    values = np.fmin(table.values.take(rows, axis=1), np.inf)
    return (values == values[:, :1]).all(axis=1)


def _without_units(table: Table, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    values, each = table.values[np.ix_(columns, rows)], np.arange(len(columns))
    for at in np.flatnonzero(table.n_levels[columns]):
        values[at] = pd.factorize(values[at])[0]
    known = np.isfinite(values)
    values = np.where(known, values - values[each, known.argmax(axis=1), None], 0)
    # Remove scale and sign: divide by the range, signed like the first large value.
    largest = np.abs(values).max(axis=1, keepdims=True, initial=0)
    signs = np.sign(values[each, (np.abs(values) > 0.37 * largest).argmax(axis=1), None])
    scaled = values / np.where(largest > 0, largest * signs, 1)
    return np.where(known, scaled, 2).round(_DECIMALS) + 0.0
