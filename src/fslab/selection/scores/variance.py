"""Scores that compare the variance that a column explains with the variance that it leaves.

With classes, the variance is the column's, and a nominal column counts as its indicators, whose
sums of squares are pooled. With a numeric target it is the target's, explained by a line or by a
nominal column's values. Each column is measured on the rows in which it is known.

The F test takes normal tails for granted. If both column and target have outlying rows, such as a
skewed amount and a rare class, a few of those can meet by chance, far more often than F allows. So
the p-values come from a tempered sum of squares; see ``_tempering``.
"""

import numpy as np
from scipy.special import fdtrc

from fslab.data.clusters import design_effects
from fslab.data.table import INDEX, Table
from fslab.kernels.jit import kernel
from fslab.kernels.threads import map_blocks
from fslab.selection.scores.base import Scores

#: The least share of the spread that counts as within classes, so that scores stay finite.
_LEAST_WITHIN = 1e-12


def fisher(table: Table, rows: np.ndarray) -> Scores:
    """Fisher's score: the explained sum of squares over the residual one."""
    ratio, _, p_values = _analyse(table, rows)
    return Scores.tested(ratio, p_values)


def anova(table: Table, rows: np.ndarray) -> Scores:
    """The F statistic, of a one-way analysis of variance or of a simple regression."""
    _, statistic, p_values = _analyse(table, rows)
    return Scores.tested(statistic, p_values)


def f_test(table: Table, rows: np.ndarray) -> np.ndarray:
    """Each column's p-value in that analysis."""
    return np.nan_to_num(_analyse(table, rows)[2], nan=1.0)


def order_by_f(table: Table, rows: np.ndarray, first: np.ndarray) -> np.ndarray:
    """Some columns, and then the rest by their F statistic."""
    order = np.argsort(-anova(table, rows).values.astype(np.float32), kind="stable")
    return np.append(first, order[~np.isin(order, first)]).astype(INDEX)


def _analyse(table: Table, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    out, rows = np.zeros((len(table.columns), 6)), np.sort(rows)  # faster to read in order
    values, n_levels, y, weights = table.values, table.n_levels, table.y[rows], table.weights[rows]
    sums = _sums_of_squares if table.n_classes else _regression_sums
    map_blocks(
        lambda start, stop: sums(
            values[start:stop], n_levels[start:stop], rows, y, weights, out[start:stop]
        ),
        len(out),
        3 * len(rows),
    )
    between, total, n_known, n_groups, correction, tempered = out.T
    varies = (total > 0) & (n_groups > 1)
    ratio, tempered_ratio = np.zeros((2, len(out)))
    for share, explained in ((ratio, between), (tempered_ratio, tempered)):
        share[varies] = (
            explained[varies] / np.maximum(total - explained, _LEAST_WITHIN * total)[varies]
        )
    free_between, free_within = np.maximum(n_groups - 1, 1), np.maximum(n_known - n_groups, 0)
    independent = np.maximum(n_known / design_effects(table, rows) - n_groups, 0)
    freedom = correction * free_between, correction * independent
    p_values = fdtrc(*freedom, tempered_ratio * independent / free_between)
    return ratio, ratio * free_within / free_between, p_values


@kernel
def _sums_of_squares(
    values: np.ndarray,
    n_levels: np.ndarray,
    rows: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write each column's between and total sums, known weight, number of classes, a factor on
    the degrees of freedom, and the tempered between sum.

    The factor is Satterthwaite's: how many independent columns the indicators are worth.
    """
    n_classes = y.max() + 1
    for j in range(len(values)):
        sums, sizes = np.zeros((max(n_levels[j], 1), n_classes)), np.zeros(n_classes)
        origin, squares, cubes, fourths, known = np.nan, 0.0, 0.0, 0.0, 0.0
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
            square = weights[i] * value * value
            squares, cubes, fourths = (
                squares + square,
                cubes + square * value,
                fourths + square * value**2,
            )
            known += weights[i]
        if known == 0:
            continue
        between = tempered = second = third = 0.0
        for level in range(len(sums)):
            mean = sums[level].sum() / known
            second += mean**2
            third += mean**3
            variance, kurtosis = mean * (1 - mean), _indicator_kurtosis(mean)
            if not n_levels[j]:
                variance = squares / known - mean**2
                fourth = (fourths - 4 * mean * cubes + 6 * mean**2 * squares) / known - 3 * mean**4
                kurtosis = fourth / variance**2 - 3
            for c in range(n_classes):
                if sizes[c] > 0:
                    term, share = (
                        sizes[c] * (sums[level, c] / sizes[c] - mean) ** 2,
                        sizes[c] / known,
                    )
                    z_squared = term / (variance * (1 - share))
                    between += term
                    tempered += term * _tempering(
                        z_squared, kurtosis, _indicator_kurtosis(share), known
                    )
        out[j, 0], out[j, 1], out[j, 2] = between, squares - known * second, known
        for size in sizes:
            out[j, 3] += size > 0
        out[j, 4] = (1 - second) ** 2 / (second - 2 * third + second**2) if n_levels[j] else 1.0
        out[j, 5] = tempered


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
        n, total, kurtosis = _centre(target, w)
        explained = tempered = 0.0
        if n_levels[j]:
            sums, sizes, n_groups = np.zeros(n_levels[j]), np.zeros(n_levels[j]), 0
            for i in range(count):
                sums[int(x[i])] += w[i] * target[i]
                sizes[int(x[i])] += w[i]
            for level, size in enumerate(sizes):
                if size > 0:
                    term = sums[level] ** 2 / size
                    z_squared = n * term / (total * (1 - size / n))
                    n_groups, explained = n_groups + 1, explained + term
                    tempered += term * _tempering(
                        z_squared, kurtosis, _indicator_kurtosis(size / n), n
                    )
        else:
            _, squares, x_kurtosis = _centre(x, w)
            n_groups, product = 1 + (squares > 0), 0.0
            for i in range(count):
                product += w[i] * x[i] * target[i]
            explained = product**2 / squares
            tempered = explained * _tempering(n * explained / total, kurtosis, x_kurtosis, n)
        out[j, 0], out[j, 1], out[j, 2], out[j, 3] = explained, total, n, n_groups
        out[j, 4], out[j, 5] = 1.0, tempered


@kernel
def _centre(values: np.ndarray, weights: np.ndarray) -> tuple[float, float, float]:
    """Subtract the mean in place. Return the weight, the sum of squares and the excess kurtosis."""
    origin, n, total = values[0], 0.0, 0.0  # from one of the values, so a constant stays exact
    for i in range(len(values)):
        n += weights[i]
        total += weights[i] * (values[i] - origin)
    mean, second, fourth = total / n, 0.0, 0.0
    for i in range(len(values)):
        values[i] = values[i] - origin - mean
        second += weights[i] * values[i] ** 2
        fourth += weights[i] * values[i] ** 4
    return n, second, n * fourth / second**2 - 3


@kernel
def _indicator_kurtosis(share: float) -> float:
    return 1 / (share * (1 - share)) - 6


@kernel
def _tempering(z_squared: float, kurtosis: float, other_kurtosis: float, n: float) -> float:
    """The factor that turns a correlation's squared z-score into a normal one of the same tail.

    Under shuffling, the correlation's excess kurtosis is about the product of the two variables'
    over n. It is taken for a gamma law whose skewness is the root of that, and Wilson and
    Hilferty's cube root makes that law normal.
    """
    if not (z_squared > 1 and kurtosis > 0 and other_kurtosis > 0):
        return 1.0
    skewness = np.sqrt(kurtosis * other_kurtosis / n)
    cube_root = np.expm1(np.log1p(skewness * np.sqrt(z_squared) / 2) / 3)
    return min((6 * cube_root / skewness + skewness / 6) ** 2 / z_squared, 1.0)


SCORES = (fisher, anova)
