"""Scores that compare a column's spread between the classes with its spread within them.

A nominal column counts as its indicators, whose sums of squares are pooled. Each column is
measured on the rows in which it is known.
"""

import numpy as np
from scipy.special import fdtrc

from fslab.data.table import Table
from fslab.kernels.jit import kernel
from fslab.kernels.threads import map_blocks
from fslab.selection.scores.base import LEVEL, Scores

#: The least share of the spread that counts as within classes, so that scores stay finite.
_LEAST_WITHIN = 1e-12


def fisher(table: Table, rows: np.ndarray) -> Scores:
    """Fisher's score: the sum of squares between classes over that within them."""
    ratio, _, above_chance = _analyse(table, rows)
    return Scores(ratio, above_chance)


def anova(table: Table, rows: np.ndarray) -> Scores:
    """The F statistic of a one-way analysis of variance; for two classes, Student's t squared."""
    _, statistic, above_chance = _analyse(table, rows)
    return Scores(statistic, above_chance)


def _analyse(table: Table, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    out, rows = np.zeros((len(table.columns), 5)), np.sort(rows)  # faster to read in order
    values, n_levels, y, weights = table.values, table.n_levels, table.y[rows], table.weights[rows]
    map_blocks(
        lambda start, stop: _sums_of_squares(
            values[start:stop], n_levels[start:stop], rows, y, weights, out[start:stop]
        ),
        len(out),
        3 * len(rows),
    )
    between, total, n_known, n_classes, dimensions = out.T
    varies = (total > 0) & (n_classes > 1)
    ratio = np.zeros(len(out))
    ratio[varies] = between[varies] / np.maximum(total - between, _LEAST_WITHIN * total)[varies]
    free_between, free_within = np.maximum(n_classes - 1, 1), np.maximum(n_known - n_classes, 0)
    statistic = ratio * free_within / free_between
    p_values = fdtrc(dimensions * free_between, dimensions * free_within, statistic)
    return ratio, statistic, p_values < LEVEL


@kernel
def _sums_of_squares(
    values: np.ndarray,
    n_levels: np.ndarray,
    rows: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write each column's between and total sums, known weight, classes and dimensions.

    The dimensions are Satterthwaite's: how many independent columns the indicators are worth.
    """
    n_classes = y.max() + 1
    for j in range(len(values)):
        sums, sizes = np.zeros((max(n_levels[j], 1), n_classes)), np.zeros(n_classes)
        origin, squares, known = np.nan, 0.0, 0.0
        for i in range(len(rows)):
            value, level = values[j, rows[i]], 0
            if np.isnan(value):
                continue
            if n_levels[j]:
                value, level = 1.0, int(value)
            else:
                origin = value if np.isnan(origin) else origin  # so a constant stays exact
                value -= origin
            sums[level, y[i]] += weights[i] * value
            sizes[y[i]] += weights[i]
            squares += weights[i] * value * value
            known += weights[i]
        if known == 0:
            continue
        between = second = third = 0.0
        for level in range(len(sums)):
            mean = sums[level].sum() / known
            second += mean**2
            third += mean**3
            for c in range(n_classes):
                if sizes[c] > 0:
                    between += sizes[c] * (sums[level, c] / sizes[c] - mean) ** 2
        out[j, 0], out[j, 1], out[j, 2] = between, squares - known * second, known
        for size in sizes:
            out[j, 3] += size > 0
        out[j, 4] = (1 - second) ** 2 / (second - 2 * third + second**2) if n_levels[j] else 1.0


SCORES = (fisher, anova)
