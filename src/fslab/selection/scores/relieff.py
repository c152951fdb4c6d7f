"""Kononenko's ReliefF, with Weka's answers.

Distances are screened in single precision, which vectorises well. Only where that leaves a
class's neighbours in doubt are they found again from exact sums, under Weka's rule for ties.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri

from fslab.data.sampling import sample_rows
from fslab.data.table import Table
from fslab.errors import require_count
from fslab.kernels.jit import kernel
from fslab.kernels.threads import parallel_map
from fslab.selection.scores.base import LEVEL, Scores
from fslab.selection.statistics.differences import Points, add_differences, difference

#: Every row is a reference in tables of up to this many rows.
FULL_ROWS = 15_000
#: The references and rows screened together: their distances fill a 32 kB cache.
_BATCH, _TILE = 8, 1024
#: Columns are summed in runs of this many, which keeps the rounding of a wide table small.
_RUN = 512
#: References are summed in this many parts, whatever the number of threads.
_PARTS = 16
#: Two neighbours often count each other, which about doubles the variance of a score.
_SHARED_PAIRS = 2


class _Screen(NamedTuple):
    """The points in single precision, of shape (columns, rows), with the rows sorted by class."""

    values: np.ndarray
    gaps: np.ndarray
    plain: np.ndarray  #: columns whose difference is a bare subtraction; a multiple of four
    other: np.ndarray
    order: np.ndarray  #: the point at each position
    position: np.ndarray  #: the position of each point
    #: Rounding moves the gap between two distances near d by at most doubt[0] + doubt[1] * d.
    doubt: tuple[float, float]


def relieff(
    table: Table,
    rows: np.ndarray,
    *,
    n_neighbors: int = 10,
    sample_size: int | None = None,
    random_state: Any = 1,
) -> Scores:
    """ReliefF: how much more a column differs from near misses than from near hits.

    ``sample_size`` rows serve as references: by default all, or 2,000 above ``FULL_ROWS`` rows.
    Chance is judged by a z-test on the references' contributions, each weighted by one minus its
    class's prior, which cancels the bias that unbalanced classes give to noise.
    """
    require_count("n_neighbors", n_neighbors)
    require_count("sample_size", sample_size, optional=True)
    size = sample_size or (len(rows) if len(rows) <= FULL_ROWS else 2_000)
    references = sample_rows(
        table.y[rows], np.arange(len(rows)), size, random_state, "as ReliefF's references"
    )
    points = Points.of(table, rows, _gaps)
    screen = _screen(points, nominal=bool(table.n_levels.all()))
    parts = np.array_split(references, min(_PARTS, 1 + len(references) // (4 * _BATCH)))
    sums = parallel_map(lambda part: _contributions(points, screen, part, int(n_neighbors)), parts)
    score, mean, square = np.sum(sums, axis=0) / len(references)
    error = np.sqrt(_SHARED_PAIRS * np.maximum(square - mean**2, 0) / len(references))
    varies = np.fmax.reduce(points.values) > 0
    return Scores(score, varies & (mean > -ndtri(LEVEL) * error))


def _gaps(values: np.ndarray, n_levels: int) -> np.ndarray:
    if n_levels:
        return np.full(len(values), 1 - 1 / n_levels)
    return np.nan_to_num(np.maximum(values, 1 - values), nan=1)


def _screen(points: Points, nominal: bool) -> _Screen:
    order = np.argsort(points.y, kind="stable")
    values, gaps = np.zeros((2, *points.values.shape[::-1]), np.float32)
    highest = points.values.max(axis=0)
    for start in range(0, len(order), _TILE):
        tile = slice(start, start + _TILE)
        values[:, tile] = points.values[order[tile]].T
    for j in np.flatnonzero(np.isnan(highest)):
        gaps[j] = points.gaps[order, j]
    plain = np.flatnonzero(highest <= 1)
    plain = plain[: len(plain) // 4 * 4]
    other = np.setdiff1d(np.arange(len(values)), plain)
    n_columns = len(values)
    unit = 0.0 if nominal and not np.isnan(highest).any() else 2.0**-23  # counts are exact
    doubt = unit * 2 * (n_columns + 4), unit * (min(n_columns, 2 * _RUN) + n_columns / _RUN + 4)
    return _Screen(values, gaps, plain, other, order, np.argsort(order), doubt)


@kernel
def _contributions(
    points: Points, screen: _Screen, references: np.ndarray, n_neighbors: int
) -> np.ndarray:
    """For each column, the sums of the contributions, the weighted ones, and their squares."""
    n_rows, n_columns = points.values.shape
    sums, contribution = np.zeros((3, n_columns)), np.empty(n_columns)
    rough, held = np.empty((_BATCH, n_rows), np.float32), np.empty(n_neighbors, np.int64)
    nearest, part = np.empty(n_neighbors + 1), np.zeros((_BATCH, n_rows), np.float32)
    for first in range(0, len(references), _BATCH):
        batch = references[first : first + _BATCH]
        rough[:] = 0.0
        for run in range(0, max(len(screen.plain), len(screen.other)), _RUN):
            _rough_distances(screen, batch, run, part if run else rough)
            if run:
                _move(part, rough)
        for at, row in enumerate(batch):
            rough[at, screen.position[row]] = np.inf
            n_others, stop = n_rows - points.class_sizes[points.y[row]], 0
            contribution[:] = 0.0
            for c, size in enumerate(points.class_sizes):
                start, stop = stop, stop + size
                k = min(n_neighbors, size - (c == points.y[row]))
                if k == 0:
                    continue
                members, distances = screen.order[start:stop], rough[at, start:stop]
                if not _clear_neighbours(distances, screen.doubt, held[:k], nearest):
                    _exact_neighbours(
                        points, row, members, distances, screen.doubt, held[:k], nearest
                    )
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
def _move(part: np.ndarray, total: np.ndarray) -> None:
    for at in range(len(part)):
        for i in range(part.shape[1]):
            total[at, i] += part[at, i]
            part[at, i] = 0.0


@kernel
def _rough_distances(screen: _Screen, batch: np.ndarray, run: int, out: np.ndarray) -> None:
    """Add a run of columns to the distance from each reference in the batch to every position."""
    values, gaps, position = screen.values, screen.gaps, screen.position
    plain, other = screen.plain[run : run + _RUN], screen.other[run : run + _RUN]
    for start in range(0, values.shape[1], _TILE):
        stop = start + _TILE
        for group in range(0, len(plain), 4):
            p, q, r, s = plain[group], plain[group + 1], plain[group + 2], plain[group + 3]
            ps, qs = values[p, start:stop], values[q, start:stop]
            rs, ss = values[r, start:stop], values[s, start:stop]
            for at in range(len(batch)):
                own, total = position[batch[at]], out[at, start:stop]
                a, b, c, d = values[p, own], values[q, own], values[r, own], values[s, own]
                for i in range(len(total)):
                    total[i] += (abs(ps[i] - a) + abs(qs[i] - b)) + (
                        abs(rs[i] - c) + abs(ss[i] - d)
                    )
        for j in other:
            cells, cell_gaps = values[j, start:stop], gaps[j, start:stop]
            for at in range(len(batch)):
                own, total = position[batch[at]], out[at, start:stop]
                a, gap = values[j, own], gaps[j, own]
                for i in range(len(total)):
                    total[i] += np.float32(difference(a, cells[i], gap, cell_gaps[i]))


@kernel
def _clear_neighbours(
    rough: np.ndarray, doubt: tuple[float, float], held: np.ndarray, nearest: np.ndarray
) -> bool:
    """Hold the nearest by rough distance, and say whether the runner-up is surely farther."""
    k = len(held)
    nearest[:] = np.inf
    limit = np.float32(np.inf)
    for i in range(len(rough)):
        if rough[i] < limit:
            slot = k
            while slot > 0 and nearest[slot - 1] > rough[i]:
                nearest[slot] = nearest[slot - 1]
                if slot < k:
                    held[slot] = held[slot - 1]
                slot -= 1
            nearest[slot] = rough[i]
            if slot < k:
                held[slot] = i
            limit = np.float32(nearest[k])
    return nearest[k] > nearest[k - 1] * (1 + doubt[1]) + doubt[0]


@kernel
def _exact_neighbours(
    points: Points,
    row: int,
    members: np.ndarray,
    rough: np.ndarray,
    doubt: tuple[float, float],
    held: np.ndarray,
    nearest: np.ndarray,
) -> None:
    """Scan a class in row order: a strictly nearer row takes the first of the farthest slots."""
    values, gaps = points.values, points.gaps
    nearest[:] = np.inf
    farthest, limit = 0, np.inf
    for i, other in enumerate(members):
        if rough[i] < limit:
            distance = 0.0
            for j in range(values.shape[1]):
                distance += difference(
                    values[row, j], values[other, j], gaps[row, j], gaps[other, j]
                )
            if distance < nearest[farthest]:
                nearest[farthest], held[farthest] = distance, i
                farthest = 0
                for slot in range(len(held)):
                    if nearest[slot] > nearest[farthest]:
                        farthest = slot
                limit = nearest[farthest] * (1 + doubt[1]) + doubt[0]


SCORES = (relieff,)
