"""Nearest neighbours on nominal and numeric columns."""

import math
from typing import Any, NamedTuple

import numpy as np
from fslab.learners.knn_screen import BATCH, Screen, keep_nearest, poll_screened, screening_pays
from numba import int64

from fslab.data.sampling import sample_rows
from fslab.data.subsets import Subsets
from fslab.data.table import INDEX, Table
from fslab.errors import require_count
from fslab.kernels.jit import kernel
from fslab.kernels.threads import map_blocks, parallel_map, serial_blas
from fslab.learners.base import Learner
from fslab.learners.prediction import SubsetPredictor, most_voted

#: Numbers are scaled to [0, SPAN] and squared differences are rounded to whole numbers, so
#: their sums are exact in any order, for up to MAX_EXACT_COLUMNS.
SPAN = 2.0**18
MAX_EXACT_COLUMNS = 2**17
#: Distances are summed for this many test rows by training rows, which fit the nearest cache.
TILE_TEST, TILE_TRAIN = 8, 512
#: Scaled columns are padded to a multiple of this, so that vector loops leave no remainder.
PADDING = 16


class Neighbourhood(NamedTuple):
    """Which rows vote and how columns are scaled; the last four have one entry a column."""

    k: int
    rows: np.ndarray  #: by class
    edges: np.ndarray  #: class c is ``rows[edges[c]:edges[c + 1]]``
    columns: np.ndarray
    nominal: np.ndarray
    low: np.ndarray
    high: np.ndarray


class Memory(NamedTuple):
    hood: Neighbourhood
    points: np.ndarray  #: the scaled training values, of shape (columns, padded rows)


class KNN(Learner):
    """The vote of the nearest training rows, by Euclidean distance on range-scaled columns.

    Nominal values differ by 0 or 1, and a missing value is as far away as it could be. Test
    values are clipped to the training range. All rows that tie with the k-th nearest vote.

    Parameters
    ----------
    n_neighbors : int or "sqrt", default=1
        "sqrt" is the square root of the number of training rows, rounded up.
    max_rows : int or None, default=100_000
        Of more training rows than this, a stratified sample is kept.
    random_state : int, RandomState or None, default=1
        Draws that sample.
    n_jobs : int or None, default=None
        Threads. None uses all that are free.
    """

    def __init__(
        self,
        n_neighbors: int | str = 1,
        *,
        max_rows: int | None = 100_000,
        random_state: Any = 1,
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.max_rows = max_rows
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _check_params(self) -> None:
        if self.n_neighbors != "sqrt":
            require_count("n_neighbors, unless it is 'sqrt',", self.n_neighbors)
        require_count("max_rows", self.max_rows, optional=True)

    def _neighbourhood(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> Neighbourhood:
        rows = sample_rows(table.y, rows, self.max_rows or len(rows), self.random_state, "for kNN")
        rows = rows[np.argsort(table.y[rows], kind="stable")]
        edges = np.searchsorted(table.y[rows], np.arange(table.n_classes + 1))
        k = math.ceil(math.sqrt(len(rows))) if self.n_neighbors == "sqrt" else int(self.n_neighbors)
        nominal, ranges = table.n_levels[columns] > 0, _ranges(table.values, rows, columns)
        return Neighbourhood(min(k, len(rows)), rows, edges, columns, nominal, *ranges)

    def _learn(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> Memory:
        hood = self._neighbourhood(table, rows, columns)
        return Memory(hood, _scaled(hood, table.values, hood.rows, np.ones(len(columns), bool)))

    def _votes(self, table: Table, rows: np.ndarray) -> np.ndarray:
        votes, clear = np.empty((len(rows), table.n_classes)), self._screenable(table, rows)
        if clear.any():
            votes[clear] = self._screened_votes(table, rows[clear])
        votes[~clear] = self._scanned_votes(table, rows[~clear])
        return votes + 1 / len(self.model_.hood.rows)

    def _screenable(self, table: Table, rows: np.ndarray) -> np.ndarray:
        """Which rows gain from screening, which takes complete numbers on both sides."""
        hood, points = self.model_
        pays = screening_pays(len(rows), len(hood.rows), len(points))
        if not pays or hood.nominal.any() or np.isnan(points).any():
            return np.zeros(len(rows), bool)
        return ~np.isnan(table.values[np.ix_(hood.columns, rows)]).any(axis=0)

    def _screened_votes(self, table: Table, rows: np.ndarray) -> np.ndarray:
        hood, points = self.model_
        screen = Screen.of(points[:, : len(hood.rows)])
        votes, every = np.empty((len(rows), table.n_classes)), np.ones(len(points), bool)

        def fill(start: int) -> None:
            part = slice(start, start + BATCH)
            queries = _scaled(hood, table.values, rows[part], every).T[: len(rows[part])].copy()
            poll_screened(screen, hood.edges, hood.k, queries, votes[part])

        with serial_blas():
            parallel_map(fill, range(0, len(rows), BATCH))
        return votes

    def _scanned_votes(self, table: Table, rows: np.ndarray) -> np.ndarray:
        hood, points = self.model_
        votes = np.empty((len(rows), table.n_classes))
        stride = TILE_TEST * max(1, 2**25 // points.size)  # short enough to interrupt

        def fill(start: int, stop: int) -> None:
            for at in range(start, stop, stride):
                part = slice(at, min(at + stride, stop))
                _poll(hood, points, table.values, rows[part], votes[part])

        map_blocks(fill, len(rows), points.size / 4)
        return votes

    def subset_predictor(
        self, table: Table, train: np.ndarray, test: np.ndarray
    ) -> SubsetPredictor:
        """A subset's distances are the base's, plus or minus those of the flipped columns."""
        self._check_params()
        if len(table.columns) > MAX_EXACT_COLUMNS:
            return super().subset_predictor(table, train, test)
        hood = self._neighbourhood(table, train, table.columns)
        return lambda subsets: _subset_labels(hood, table.values, test, subsets)


@kernel
def _ranges(
    values: np.ndarray, rows: np.ndarray, columns: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    low, high = np.empty(len(columns)), np.empty(len(columns))
    for at, j in enumerate(columns):
        least, most = np.inf, -np.inf
        for row in rows:
            least = values[j, row] if values[j, row] < least else least
            most = values[j, row] if values[j, row] > most else most
        low[at], high[at] = least, most
    return low, high


@kernel
def _scaled(
    hood: Neighbourhood, values: np.ndarray, rows: np.ndarray, wanted: np.ndarray
) -> np.ndarray:
    """Of shape (columns, padded rows). Only the wanted columns are written."""
    points = np.empty((len(wanted), -(-len(rows) // PADDING) * PADDING))
    for at, j in enumerate(hood.columns):
        if not wanted[at]:
            continue
        low, width, nominal = hood.low[at], hood.high[at] - hood.low[at], hood.nominal[at]
        for i in range(len(rows)):
            value = values[j, np.uint32(rows[i])]
            if not (nominal or np.isnan(value)):
                value = min(max((value - low) / width, 0.0), 1.0) * SPAN if width > 0 else 0.0
            points[at, i] = value
        for i in range(len(rows), points.shape[1]):
            points[at, i] = 0.0
    return points


@kernel
def _squared_difference(x: float, other: float, nominal: bool) -> float:
    if nominal:
        return 0.0 if x == other else SPAN * SPAN
    if np.isnan(x):
        gap = SPAN if np.isnan(other) else max(other, SPAN - other)
        return np.rint(gap * gap)
    gap = max(x, SPAN - x) if np.isnan(other) else x - other
    return np.rint(gap * gap)


@kernel
def _count_votes(
    distances: np.ndarray, at: int, edges: np.ndarray, nearest: np.ndarray, votes: np.ndarray
) -> None:
    """Count, by class, the rows within the k-th least of ``distances[at]``.

    Distances come viewed as integers, which order alike and vectorise. ``nearest`` has k slots.
    """
    radius = np.iinfo(np.int64).max
    if len(nearest) == 1:
        for t in range(distances.shape[1]):
            radius = min(radius, distances[at, t])
    else:
        for slot in range(len(nearest)):
            nearest[slot] = radius
        for t in range(edges[-1]):
            if distances[at, t] < radius:
                keep_nearest(nearest, distances[at, t])
                radius = nearest[-1]
    for c in range(len(votes)):
        count = 0
        for t in range(np.uint64(edges[c]), np.uint64(edges[c + 1])):
            count += distances[at, t] <= radius
        votes[c] = count


@kernel
def _poll(
    hood: Neighbourhood, points: np.ndarray, values: np.ndarray, rows: np.ndarray, out: np.ndarray
) -> None:
    """Write each row's votes."""
    queries = _scaled(hood, values, rows, np.ones(len(points), np.bool_))
    distances, nearest = np.empty((TILE_TEST, points.shape[1])), np.empty(hood.k, np.int64)
    for first in range(0, len(rows), TILE_TEST):
        n_queries = min(TILE_TEST, len(rows) - first)
        distances[:, : len(hood.rows)] = 0.0
        distances[:, len(hood.rows) :] = np.inf
        for start in range(0, points.shape[1], TILE_TRAIN):
            stop = min(start + TILE_TRAIN, points.shape[1])
            for j in range(len(points)):
                for i in range(n_queries):
                    x, nominal = queries[j, first + i], hood.nominal[j]
                    for t in range(np.uint64(start), np.uint64(stop)):
                        distances[i, t] += _squared_difference(x, points[j, t], nominal)
        for i in range(n_queries):
            _count_votes(distances.view(np.int64), i, hood.edges, nearest, out[first + i])


@kernel
def _subset_labels(
    hood: Neighbourhood, values: np.ndarray, rows: np.ndarray, subsets: Subsets
) -> np.ndarray:
    in_base, edges, flips = subsets
    used, base_columns = in_base.copy(), np.flatnonzero(in_base)
    for j in flips:
        used[j] = True
    points, queries = _scaled(hood, values, hood.rows, used), _scaled(hood, values, rows, used)
    distances = np.empty((3, points.shape[1]))  # the base's, and two that take turns
    as_integers, nearest = distances.view(np.int64), np.empty(hood.k, np.int64)
    labels, votes = np.empty((len(edges) - 1, len(rows)), INDEX), np.empty(len(hood.edges) - 1)
    for i in range(len(rows)):
        distances[0, : len(hood.rows)] = 0.0
        distances[0, len(hood.rows) :] = np.inf
        for j in base_columns:
            x, nominal = queries[j, i], hood.nominal[j]
            for t in range(points.shape[1]):
                distances[0, t] += _squared_difference(x, points[j, t], nominal)
        for s in range(len(labels)):
            latest = int64(0)
            for at in range(edges[s], edges[s + 1]):
                j, before, latest = flips[at], latest, 1 + latest % 2
                x, nominal, sign = queries[j, i], hood.nominal[j], -1.0 if in_base[j] else 1.0
                for t in range(points.shape[1]):
                    term = _squared_difference(x, points[j, t], nominal)
                    distances[latest, t] = distances[before, t] + sign * term
            _count_votes(as_integers, latest, hood.edges, nearest, votes)
            labels[s, i] = most_voted(votes)
    return labels
