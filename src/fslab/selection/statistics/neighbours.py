"""The nearest rows by the sum of the columns' differences, as Weka's ReliefF finds them.

Distances are screened in single precision, which vectorises well. Only where that leaves the
neighbours uncertain are they found again from exact sums, under Weka's rule for ties.
"""

from typing import NamedTuple

import numpy as np

from fslab.kernels.jit import kernel
from fslab.selection.statistics.differences import Points, difference

#: The references and rows screened together: their distances fill a 32 kB cache.
BATCH, _TILE = 8, 1024
#: Columns are summed in runs of this many, which keeps the rounding of a wide table small.
_RUN = 512


class Screen(NamedTuple):
    """The points in single precision, of shape (columns, rows), with the rows sorted by class."""

    values: np.ndarray
    gaps: np.ndarray
    plain: np.ndarray  #: columns whose difference is a bare subtraction; a multiple of four
    other: np.ndarray
    order: np.ndarray  #: the point at each position
    position: np.ndarray  #: the position of each point
    #: (a, b): rounding moves the gap between two distances near d by at most a + b * d.
    error_bound: tuple[float, float]


def screen_of(points: Points, nominal: bool) -> Screen:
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
    error_bound = (
        unit * 2 * (n_columns + 4),
        unit * (min(n_columns, 2 * _RUN) + n_columns / _RUN + 4),
    )
    return Screen(values, gaps, plain, other, order, np.argsort(order), error_bound)


@kernel
def screen_batch(screen: Screen, batch: np.ndarray, rough: np.ndarray, part: np.ndarray) -> None:
    """Fill ``rough`` with the distance from each reference in the batch to every position.

    A reference is infinitely far from itself. ``part`` is scratch space, and is left all zero.
    """
    rough[:] = 0.0
    for run in range(0, max(len(screen.plain), len(screen.other)), _RUN):
        _rough_distances(screen, batch, run, part if run else rough)
        if run:
            _move(part, rough)
    for at, row in enumerate(batch):
        rough[at, screen.position[row]] = np.inf


@kernel(inline="always")
def find_nearest(
    points: Points,
    screen: Screen,
    row: int,
    members: np.ndarray,
    rough: np.ndarray,
    held: np.ndarray,
    nearest: np.ndarray,
) -> None:
    """Fill ``held`` with the positions in ``members`` of those nearest to a row."""
    if not _clear_neighbours(rough, screen.error_bound, held, nearest):
        _exact_neighbours(points, row, members, rough, screen.error_bound, held, nearest)


@kernel
def _move(part: np.ndarray, total: np.ndarray) -> None:
    for at in range(len(part)):
        for i in range(part.shape[1]):
            total[at, i] += part[at, i]
            part[at, i] = 0.0


@kernel
def _rough_distances(screen: Screen, batch: np.ndarray, run: int, out: np.ndarray) -> None:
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
    rough: np.ndarray, error_bound: tuple[float, float], held: np.ndarray, nearest: np.ndarray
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
    return nearest[k] > nearest[k - 1] * (1 + error_bound[1]) + error_bound[0]


@kernel
def _exact_neighbours(
    points: Points,
    row: int,
    members: np.ndarray,
    rough: np.ndarray,
    error_bound: tuple[float, float],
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
                limit = nearest[farthest] * (1 + error_bound[1]) + error_bound[0]
