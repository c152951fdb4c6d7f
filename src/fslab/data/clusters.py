"""Rows that are not independent: those of one group, or of neighbouring times.

Whatever resamples rows, or tests a column against chance, must treat such a cluster as a whole.
"""

import numpy as np
import pandas as pd

from fslab.data.table import Table
from fslab.kernels.jit import kernel


def clusters(table: Table, rows: np.ndarray) -> np.ndarray | None:
    """A number from 0 for each of the rows; None if they are independent.

    Ordered rows are cut into about √n periods.
    """
    if table.groups is not None:
        labels = table.groups[rows]
    elif table.times is not None:
        times = table.times[rows]
        labels = np.searchsorted(np.sort(times), times) // int(np.sqrt(len(rows)))
    else:
        return None
    codes, distinct = pd.factorize(labels, sort=True)
    return codes if len(distinct) > 1 else None


def shuffled(table: Table, rows: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Shuffles of the rows, of shape (count, rows). Clusters move as blocks, so that a shuffled
    column is as alike within them as the real one, and as prone to chance."""
    if (codes := clusters(table, rows)) is None:
        return rng.permuted(np.tile(rows, (count, 1)), axis=1)
    places = rng.permuted(np.tile(np.arange(codes.max() + 1), (count, 1)), axis=1)
    moved = rows[np.argsort(places[:, codes], axis=1, kind="stable")]
    return moved[:, np.argsort(codes, kind="stable").argsort()]


def random_half(table: Table, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Half of each stratum's rows, or half of the clusters."""
    if (codes := clusters(table, rows)) is not None:
        return rows[rng.permutation(codes.max() + 1)[codes] % 2 == 0]
    order = rng.permutation(len(rows))
    order = order[np.argsort(table.target.strata(rows)[rows[order]], kind="stable")]
    return rows[np.sort(order[rng.integers(2) :: 2])]


def design_effects(table: Table, rows: np.ndarray) -> np.ndarray:
    """For each column, how many rows are worth one independent row in a test against the target.

    This is Scott and Holt's 1 + (m - 1) ρ ρ', from the clusters' size and the intraclass
    correlations of column and target. For ordered rows it is at least Bartlett's (1 + r r') /
    (1 - r r'), from their autocorrelations. A nominal value's code stands in for a number.
    """
    if (codes := clusters(table, rows)) is None or codes.max() + 1 == len(rows):
        return np.ones(len(table.columns))
    if table.times is not None:
        order = np.argsort(table.times[rows], kind="stable")
        rows, codes = rows[order], codes[order]
    sizes = np.bincount(codes)
    of_target = _correlations(table.y[None].astype(float), rows, codes, sizes)
    intraclass, serial = _correlations(table.values, rows, codes, sizes) * of_target
    effects = 1 + (sizes @ sizes / len(rows) - 1) * intraclass
    return effects if table.times is None else np.maximum(effects, (1 + serial) / (1 - serial))


@kernel
def _correlations(
    values: np.ndarray, rows: np.ndarray, codes: np.ndarray, sizes: np.ndarray
) -> np.ndarray:
    """For each column, the share of its variance that the clusters explain beyond chance; and its
    correlation with the row before. Neither is below zero."""
    found, by_chance = np.zeros((2, len(values))), (len(sizes) - 1) / (len(rows) - 1)
    for j in range(len(values)):
        sums, counts = np.zeros(len(sizes)), np.zeros(len(sizes))
        origin, previous, total, squares, steps, known = np.nan, 0.0, 0.0, 0.0, 0.0, 0
        for i, row in enumerate(rows):
            if not np.isnan(values[j, row]):
                origin = origin if known else values[j, row]  # so a constant stays exact
                value = values[j, row] - origin
                sums[codes[i]] += value
                counts[codes[i]] += 1
                total, squares, known = total + value, squares + value**2, known + 1
                steps, previous = steps + (value - previous) ** 2, value
        between, spread = -(total**2) / known, squares - total**2 / known
        for cluster in range(len(sizes)):
            between += sums[cluster] ** 2 / max(counts[cluster], 1)
        if spread > 0:
            found[0, j] = min(max(between / spread - by_chance, 0) / (1 - by_chance), 1)
            found[1, j] = max(1 - steps / (2 * spread), 0)
    return found
