"""Khan and Quadri's method: Orange 2's Relief, dropping the worst column and scoring again."""

from typing import Any

import numpy as np

from fslab.data.sampling import sample_rows
from fslab.data.table import Table
from fslab.errors import require_count
from fslab.kernels.jit import kernel
from fslab.selection.scores.base import Scores
from fslab.selection.scores.relieff import relieff
from fslab.selection.statistics.differences import Points, add_differences, difference

#: While more columns than this remain, a tenth of them are dropped at a time.
WIDE = 500
#: Taller tables are sampled down to this many rows.
MAX_ROWS = 50_000
#: Differences are rounded to multiples of one over this, so that taking one back is exact.
_GRID = 2.0**32


def relief(
    table: Table,
    rows: np.ndarray,
    *,
    n_neighbors: int = 20,
    sample_size: int = 50,
    random_state: Any = 1,
) -> Scores:
    """Orange's Relief with all columns present, from ``sample_size`` references.

    The order in which columns are dropped does not depend on the margin, so a column's standing
    is the largest margin that it survives. So few references cannot tell weak columns from noise:
    chance is judged by ReliefF's test. The seed matters only where rows are sampled.
    """
    require_count("n_neighbors", n_neighbors)
    require_count("sample_size", sample_size)
    rows = sample_rows(table.y, rows, MAX_ROWS, random_state, "for Relief")
    points, references = Points.of(table, rows, _gaps), _references(len(rows), sample_size)
    left = np.arange(len(table.columns))
    distances = np.zeros((len(references), len(rows)))
    _shift_distances(points, references, left, 1.0, distances)
    values = scores = _score(points, references, distances, int(n_neighbors))
    standing, margin = np.empty(len(left)), -np.inf
    while len(left):
        n_dropped = min(len(left) // 10, len(left) - WIDE) if len(left) > WIDE else 1
        worst = np.argsort(scores, kind="stable")[:n_dropped]
        standing[left[worst]] = np.maximum(scores[worst], margin)
        margin = standing[left[worst[-1]]]
        _shift_distances(points, references, worst, -1.0, distances)
        kept = np.delete(np.arange(len(left)), worst)
        left = left[kept]
        points = points._replace(
            values=points.values.take(kept, axis=1), gaps=points.gaps.take(kept, axis=1)
        )
        scores = _score(points, references, distances, int(n_neighbors))
    tested = relieff(table, rows, random_state=random_state)
    # A score equal to the margin survives.
    return tested._replace(values=values, standing=np.nextafter(standing, np.inf))


def _gaps(values: np.ndarray, n_levels: int) -> np.ndarray:
    known = ~np.isnan(values)
    gaps = np.zeros(len(values))
    if known.any() and n_levels:
        codes = values[known].astype(int)
        shares = np.bincount(codes) / len(codes)
        gaps[known], gaps[~known] = 1 - shares[codes], 1 - (shares**2).sum()
    elif known.any():
        gaps[known], gaps[~known] = np.abs(values[known] - values[known].mean()), 0.5
    return gaps


def _references(n_rows: int, size: int) -> np.ndarray:
    """Orange's draws with replacement, from a Mersenne twister seeded by the number of rows."""
    if n_rows < size:
        return np.arange(n_rows)
    key = np.array([(2 * n_rows + 1) * pow(69069, i, 2**32) % 2**32 for i in range(624)], np.uint32)
    twister = np.random.MT19937()
    twister.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": len(key)}}
    return twister.random_raw(size).astype(np.int64) % n_rows


@kernel
def _shift_distances(
    points: Points, references: np.ndarray, columns: np.ndarray, sign: float, distances: np.ndarray
) -> None:
    """Add the columns to the distances from each reference to each row, or take them out."""
    for j in columns:
        cells, gaps = points.values[:, j].copy(), points.gaps[:, j].copy()
        for at, row in enumerate(references):
            cell, gap, total = cells[row], gaps[row], distances[at]
            for i in range(len(cells)):
                steps = np.rint(difference(cell, cells[i], gap, gaps[i]) * _GRID)
                total[i] += sign / _GRID * steps


@kernel
def _score(
    points: Points, references: np.ndarray, distances: np.ndarray, n_neighbors: int
) -> np.ndarray:
    """Rows at distance zero are no neighbours, and all that tie with the last neighbour are."""
    y, sizes = points.y, points.class_sizes
    scores = np.zeros(points.values.shape[1])
    nearest, counts = np.empty((len(sizes), n_neighbors), np.float32), np.empty(len(sizes))
    for at, row in enumerate(references):
        nearest[:], counts[:] = np.inf, 0.0
        for i, c in enumerate(y):
            distance, slot = np.float32(distances[at, i]), n_neighbors - 1
            if 0 < distance < nearest[c, slot]:
                while slot > 0 and nearest[c, slot - 1] > distance:
                    nearest[c, slot] = nearest[c, slot - 1]
                    slot -= 1
                nearest[c, slot] = distance
        for i, c in enumerate(y):
            counts[c] += 0 < np.float32(distances[at, i]) <= nearest[c, -1]
        for i, c in enumerate(y):
            if 0 < np.float32(distances[at, i]) <= nearest[c, -1]:
                weight = -1.0 if c == y[row] else sizes[c] / (len(y) - sizes[c])
                add_differences(points, row, i, weight / counts[c] / len(references), scores)
    return scores


SCORES = (relief,)
