"""Kononenko's ReliefF, and RReliefF for a numeric target, with Weka's answers."""

from typing import Any

import numpy as np
import pandas as pd

from fslab.data.clusters import clusters
from fslab.data.sampling import sample_rows
from fslab.data.table import Table
from fslab.errors import require_count
from fslab.kernels.jit import kernel
from fslab.kernels.threads import parallel_map
from fslab.selection.scores.base import Scores
from fslab.selection.scores.variance import f_test
from fslab.selection.statistics.differences import Points, add_differences
from fslab.selection.statistics.discoveries import above_zero, either
from fslab.selection.statistics.neighbours import (
    BATCH,
    Screen,
    find_nearest,
    screen_batch,
    screen_of,
)

#: Every row is a reference in tables of up to this many rows.
FULL_ROWS = 15_000
#: References are summed in this many parts, whatever the number of threads.
_PARTS = 16
#: Two neighbours often count each other, which about doubles the variance of a score.
_SHARED_PAIRS = 2


def relieff(
    table: Table,
    rows: np.ndarray,
    *,
    n_neighbors: int = 10,
    sample_size: int | None = None,
    random_state: Any = 1,
) -> Scores:
    """ReliefF: how much more a column differs from near misses than from near hits.

    For a numeric target it is Robnik-Šikonja and Kononenko's RReliefF: how much more a column
    differs between neighbours when their targets differ than when they do not.

    ``sample_size`` rows serve as references: by default all, or 2,000 above ``FULL_ROWS`` rows.
    Chance is judged by a t-test on the references' contributions, which finds interactions, or by
    the F test, which needs fewer rows for the rest.
    """
    require_count("n_neighbors", n_neighbors)
    require_count("sample_size", sample_size, optional=True)
    settings = int(n_neighbors), sample_size, random_state
    score, p_values = _measure(table, rows, *settings)
    if (codes := clusters(table, rows)) is not None:
        # A row's nearest neighbours are its own cluster's, which is no evidence. Test one of each.
        p_values = _measure(table, rows[np.unique(codes, return_index=True)[1]], *settings)[1]
    return Scores.tested(score, either(p_values, f_test(table, rows)))


def _measure(
    table: Table, rows: np.ndarray, k: int, sample_size: int | None, random_state: Any
) -> tuple[np.ndarray, np.ndarray]:
    """The scores, and the p-values of the references' contributions."""
    size = sample_size or (len(rows) if len(rows) <= FULL_ROWS else 2_000)
    strata = table.target.strata(rows)[rows]
    references = sample_rows(
        strata, np.arange(len(rows)), size, random_state, "as ReliefF's references"
    )
    points = Points.of(table, rows, _gaps)
    screen = screen_of(points, nominal=bool(table.n_levels.all()))
    parts = np.array_split(references, min(_PARTS, 1 + len(references) // (4 * BATCH)))
    if table.n_classes:
        sums = parallel_map(lambda part: _contributions(points, screen, part, k), parts)
        score, mean, square = np.sum(sums, axis=0) / len(references)
    else:
        score, mean, square = _regressional(points, screen, parts, k, table.y[rows])
    error = np.sqrt(_SHARED_PAIRS * np.maximum(square - mean**2, 0) / len(references))
    varies = np.fmax.reduce(points.values) > 0
    return score, above_zero(mean * varies, error, len(references) - 1)


def _regressional(
    points: Points, screen: Screen, parts: list[np.ndarray], k: int, y: np.ndarray
) -> np.ndarray:
    """RReliefF's scores, and the mean and mean square of the references' contributions.

    Over all pairs of neighbours, let the target's scaled difference have the mean c. The score is
    the covariance of a column's difference with the target's, over c (1 - c).
    """
    nothing = np.zeros((3, points.values.shape[1]))
    if np.ptp(y) == 0:
        return nothing
    references, k = np.concatenate(parts), min(k, len(y) - 1)
    neighbours = np.vstack(parallel_map(lambda part: _neighbours(points, screen, part, k), parts))

    def moments(target: np.ndarray) -> np.ndarray:
        apart = np.abs(target[neighbours] - target[references, None]) / np.ptp(target)
        if np.ptp(apart) == 0:
            return nothing
        centred = apart - (c := apart.mean())
        difference, product, square, cross = _pair_sums(points, references, neighbours, centred)
        # Centring the column's difference too leaves the mean product alone, but not its spread.
        square += difference**2 * np.mean(centred.mean(axis=1) ** 2) - 2 * difference * cross
        return np.array([product / (c * (1 - c)), product, square])

    # The test goes by the target's ranks: one outlier is the neighbour of many references.
    return np.vstack([moments(y)[0], moments(pd.Series(y).rank().to_numpy())[1:]])


def _gaps(values: np.ndarray, n_levels: int) -> np.ndarray:
    if n_levels:
        return np.full(len(values), 1 - 1 / n_levels)
    return np.nan_to_num(np.maximum(values, 1 - values), nan=1)


@kernel
def _contributions(
    points: Points, screen: Screen, references: np.ndarray, n_neighbors: int
) -> np.ndarray:
    """For each column, the sums of the contributions, the weighted ones, and their squares.

    The weight is one minus the prior of the reference's class, which cancels the bias that
    unbalanced classes give to noise.
    """
    n_rows, n_columns = points.values.shape
    sums, contribution = np.zeros((3, n_columns)), np.empty(n_columns)
    rough, held = np.empty((BATCH, n_rows), np.float32), np.empty(n_neighbors, np.int64)
    nearest, part = np.empty(n_neighbors + 1), np.zeros((BATCH, n_rows), np.float32)
    for first in range(0, len(references), BATCH):
        batch = references[first : first + BATCH]
        screen_batch(screen, batch, rough, part)
        for at, row in enumerate(batch):
            n_others, stop = n_rows - points.class_sizes[points.y[row]], 0
            contribution[:] = 0.0
            for c, size in enumerate(points.class_sizes):
                start, stop = stop, stop + size
                k = min(n_neighbors, size - (c == points.y[row]))
                if k == 0:
                    continue
                members, distances = screen.order[start:stop], rough[at, start:stop]
                find_nearest(points, screen, row, members, distances, held[:k], nearest)
                weight = -1.0 if c == points.y[row] else size / n_others
                for i in held[:k]:
                    add_differences(points, row, members[i], weight / k, contribution)
            for j in range(n_columns):
                weighted = contribution[j] * (n_others / n_rows)
                sums[0, j] += contribution[j]
                sums[1, j] += weighted
                sums[2, j] += weighted * weighted
    return sums


@kernel
def _neighbours(points: Points, screen: Screen, references: np.ndarray, k: int) -> np.ndarray:
    """The nearest rows of each reference, for points that are all of one class."""
    found, nearest = np.empty((len(references), k), np.int64), np.empty(k + 1)
    rough = np.empty((BATCH, len(points.values)), np.float32)
    part = np.zeros_like(rough)
    for first in range(0, len(references), BATCH):
        batch = references[first : first + BATCH]
        screen_batch(screen, batch, rough, part)
        for at, row in enumerate(batch):
            find_nearest(points, screen, row, screen.order, rough[at], found[first + at], nearest)
    return found


@kernel
def _pair_sums(
    points: Points, references: np.ndarray, neighbours: np.ndarray, centred: np.ndarray
) -> np.ndarray:
    """For each column, four means over the references, of means over their neighbours: of its
    difference d, of d times the target's ``centred`` difference t, of that product squared, and of
    that product times t."""
    n_columns, k = points.values.shape[1], neighbours.shape[1]
    sums, product = np.zeros((4, n_columns)), np.empty(n_columns)
    for at, row in enumerate(references):
        product[:], mean = 0.0, 0.0
        for i, other in enumerate(neighbours[at]):
            add_differences(points, row, other, 1 / k, sums[0])
            add_differences(points, row, other, centred[at, i] / k, product)
            mean += centred[at, i] / k
        for j in range(n_columns):
            sums[1, j] += product[j]
            sums[2, j] += product[j] * product[j]
            sums[3, j] += product[j] * mean
    return sums / len(references)


SCORES = (relieff,)
