"""Scores that compare the variance that a column explains with the variance that it leaves.

With classes, the variance is the column's, and a nominal column counts as its indicators, whose
sums of squares are pooled. With a numeric target it is the target's, explained by a line or by a
nominal column's values. Each column is measured on the rows in which it is known.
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
    """Fisher's score: the explained sum of squares over the residual one."""
    ratio, _, above_chance = _analyse(table, rows)
    return Scores(ratio, above_chance)


def anova(table: Table, rows: np.ndarray) -> Scores:
    """The F statistic, of a one-way analysis of variance or of a simple regression."""
    _, statistic, above_chance = _analyse(table, rows)
    return Scores(statistic, above_chance)


def _analyse(table: Table, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    out, rows = np.zeros((len(table.columns), 5)), np.sort(rows)  # faster to read in order
    values, n_levels, y, weights = table.values, table.n_levels, table.y[rows], table.weights[rows]
    sums = _sums_of_squares if table.n_classes else _regression_sums
    map_blocks(
        lambda start, stop: sums(
            values[start:stop], n_levels[start:stop], rows, y, weights, out[start:stop]
        ),
        len(out),
        3 * len(rows),
    )
    between, total, n_known, n_groups, correction = out.T
    varies = (total > 0) & (n_groups > 1)
    ratio = np.zeros(len(out))
    ratio[varies] = between[varies] / np.maximum(total - between, _LEAST_WITHIN * total)[varies]
    free_between, free_within = np.maximum(n_groups - 1, 1), np.maximum(n_known - n_groups, 0)
    statistic = ratio * free_within / free_between
    p_values = fdtrc(correction * free_between, correction * free_within, statistic)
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
    """Write each column's between and total sums, known weight, number of classes, and a factor
    on the degrees of freedom.

    The factor is Satterthwaite's: how many independent columns the indicators are worth.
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


@kernel
def _regression_sums(
    values: np.ndarray,
    n_levels: np.ndarray,
    rows: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    out: np.ndarray,
) -> None:
    """The same for a numeric target, with the number of fitted parameters for that of classes."""
    xs, ys, ws = np.empty(len(rows)), np.empty(len(rows)), np.empty(len(rows))
    for j in range(len(values)):
        count = 0
        for i, row in enumerate(rows):
            xs[count], ys[count], ws[count] = values[j, row], y[i], weights[i]
            count += not np.isnan(values[j, row])
        if count == 0:
            continue
        x, target, w = xs[:count], ys[:count], ws[:count]
        n, total, fourth = _centre(target, w)
        explained = leverage = 0.0  # the latter is the sum of the rows' squared leverages
        if n_levels[j]:
            sums, sizes, n_groups = np.zeros(n_levels[j]), np.zeros(n_levels[j]), 0
            for i in range(count):
                sums[int(x[i])] += w[i] * target[i]
                sizes[int(x[i])] += w[i]
            for level, size in enumerate(sizes):
                if size > 0:
                    n_groups += 1
                    explained += sums[level] ** 2 / size
                    leverage += size * (1 / size - 1 / n) ** 2
        else:
            _, squares, x_fourth = _centre(x, w)
            n_groups, product = 1 + (squares > 0), 0.0
            for i in range(count):
                product += w[i] * x[i] * target[i]
            explained, leverage = product**2 / squares, x_fourth / squares**2
        out[j, 0], out[j, 1], out[j, 2], out[j, 3] = explained, total, n, n_groups
        out[j, 4] = _box_watson(n, n_groups - 1.0, leverage, fourth / total**2)


@kernel
def _centre(values: np.ndarray, weights: np.ndarray) -> tuple[float, float, float]:
    """Subtract the mean in place. Return the weight, and the sums of second and fourth powers."""
    origin, n, total = values[0], 0.0, 0.0  # from one of the values, so a constant stays exact
    for i in range(len(values)):
        n += weights[i]
        total += weights[i] * (values[i] - origin)
    mean, second, fourth = total / n, 0.0, 0.0
    for i in range(len(values)):
        values[i] = values[i] - origin - mean
        second += weights[i] * values[i] ** 2
        fourth += weights[i] * values[i] ** 4
    return n, second, fourth


@kernel
def _box_watson(n: float, free: float, leverage: float, kurtosis: float) -> float:
    """The factor on both degrees of freedom that gives F its variance under shuffling (Box and
    Watson, 1962). It is below 1 where outlying rows of column and target could meet by chance.

    ``kurtosis`` is the target's sum of fourth powers over its squared sum of squares.
    """
    if n <= 3 or n <= free + 1:
        return 1.0
    of_target = (n - 1) * (n * (n + 1) * kurtosis - 3 * (n - 1)) / ((n - 2) * (n - 3))
    of_column = (n * (n + 1) * leverage - free * (free + 2) * (n - 1)) / (free * (n - 1 - free))
    inflation = 1 + of_target * of_column / (2 * n)
    return min(max(((n + 1) / inflation - 2) / (n - 1), 1e-3), 1.0)


SCORES = (fisher, anova)
