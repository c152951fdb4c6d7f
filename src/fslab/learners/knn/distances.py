"""Exact distances to every training row, and the poll of the nearest.

A poll has one number for each class, the count of its rows. For a numeric target it has two: the
count of the rows, and the sum of their targets.
"""

from typing import NamedTuple

import numpy as np
from numba import int64

from fslab.data.subsets import Subsets
from fslab.kernels.jit import inline_kernel, kernel
from fslab.learners.knn.screen import keep_nearest
from fslab.learners.prediction import Prediction, decide

#: Numbers are scaled to [0, SPAN] and squared differences are rounded to whole numbers, so
#: their sums are exact in any order, for up to MAX_EXACT_COLUMNS.
SPAN = 2.0**18
MAX_EXACT_COLUMNS = 2**17
#: Distances are summed for this many test rows by training rows, which fit the nearest cache.
TILE_TEST, TILE_TRAIN = 8, 512
#: Scaled columns are padded to a multiple of this, so that vector loops leave no remainder.
PADDING = 16


class Neighbourhood(NamedTuple):
    """Which rows vote and how columns are scaled; ``columns`` to ``high`` go by column."""

    k: int
    rows: np.ndarray  #: by class
    edges: np.ndarray  #: class c is ``rows[edges[c]:edges[c + 1]]``; numbers are all one class
    columns: np.ndarray
    nominal: np.ndarray
    low: np.ndarray
    high: np.ndarray
    targets: np.ndarray = np.empty(0)  #: those of ``rows``, if they are numbers
    fill: np.ndarray = np.empty(0)  #: if they are, what stands for each column's missing value


@kernel
def scaled(
    neighbourhood: Neighbourhood, values: np.ndarray, rows: np.ndarray, wanted: np.ndarray
) -> np.ndarray:
    """Of shape (columns, padded rows). Only the wanted columns are written."""
    points = np.empty((len(wanted), -(-len(rows) // PADDING) * PADDING))
    for at, j in enumerate(neighbourhood.columns):
        if not wanted[at]:
            continue
        low, width, nominal = (
            neighbourhood.low[at],
            neighbourhood.high[at] - neighbourhood.low[at],
            neighbourhood.nominal[at],
        )
        fill = neighbourhood.fill[at] if len(neighbourhood.fill) else np.nan
        for i in range(len(rows)):
            value = values[j, np.uint32(rows[i])]
            value = fill if np.isnan(value) else value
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


@inline_kernel
def _count_votes(
    distances: np.ndarray,
    at: int,
    edges: np.ndarray,
    targets: np.ndarray,
    nearest: np.ndarray,
    polls: np.ndarray,
    slot: int,
) -> None:
    """Poll the rows within the k-th least of ``distances[at]``, into ``polls[slot]``.

    Distances come viewed as integers, which order alike and vectorise. ``nearest`` has k slots.
    """
    radius = np.iinfo(np.int64).max
    if len(nearest) == 1:
        for t in range(distances.shape[1]):
            radius = min(radius, distances[at, t])
    else:
        for rank in range(len(nearest)):
            nearest[rank] = radius
        for t in range(edges[-1]):
            if distances[at, t] < radius:
                keep_nearest(nearest, distances[at, t])
                radius = nearest[-1]
    for c in range(len(edges) - 1):
        count = 0
        for t in range(np.uint64(edges[c]), np.uint64(edges[c + 1])):
            count += distances[at, t] <= radius
        polls[slot, c] = count
    if len(targets):
        total = 0.0
        for t in range(len(targets)):
            if distances[at, t] <= radius:
                total += targets[t]
        polls[slot, 1] = total


@kernel
def poll(
    neighbourhood: Neighbourhood,
    points: np.ndarray,
    values: np.ndarray,
    rows: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write each row's poll."""
    queries = scaled(neighbourhood, values, rows, np.ones(len(points), np.bool_))
    distances, nearest = np.empty((TILE_TEST, points.shape[1])), np.empty(neighbourhood.k, np.int64)
    as_integers = distances.view(np.int64)
    for first in range(0, len(rows), TILE_TEST):
        n_queries = min(TILE_TEST, len(rows) - first)
        distances[:, : len(neighbourhood.rows)] = 0.0
        distances[:, len(neighbourhood.rows) :] = np.inf
        for start in range(0, points.shape[1], TILE_TRAIN):
            stop = min(start + TILE_TRAIN, points.shape[1])
            for j in range(len(points)):
                for i in range(n_queries):
                    x, nominal = queries[j, first + i], neighbourhood.nominal[j]
                    for t in range(np.uint64(start), np.uint64(stop)):
                        distances[i, t] += _squared_difference(x, points[j, t], nominal)
        for i in range(n_queries):
            _count_votes(
                as_integers, i, neighbourhood.edges, neighbourhood.targets, nearest, out, first + i
            )


@kernel
def predict_subsets(
    neighbourhood: Neighbourhood,
    values: np.ndarray,
    rows: np.ndarray,
    subsets: Subsets,
    head_start: np.ndarray,
    out: Prediction,
) -> None:
    """Predict the rows from each subset. ``head_start`` is added to each poll."""
    in_base, edges, flips = subsets
    used, base_columns = in_base.copy(), np.flatnonzero(in_base)
    for j in flips:
        used[j] = True
    points, queries = (
        scaled(neighbourhood, values, neighbourhood.rows, used),
        scaled(neighbourhood, values, rows, used),
    )
    distances = np.empty((3, points.shape[1]))  # the base's, and two that take turns
    as_integers, nearest = distances.view(np.int64), np.empty(neighbourhood.k, np.int64)
    polls = np.empty((len(out.values), len(head_start)))
    for i in range(len(rows)):
        distances[0, : len(neighbourhood.rows)] = 0.0
        distances[0, len(neighbourhood.rows) :] = np.inf
        for j in base_columns:
            x, nominal = queries[j, i], neighbourhood.nominal[j]
            for t in range(points.shape[1]):
                distances[0, t] += _squared_difference(x, points[j, t], nominal)
        for s in range(len(polls)):
            latest = int64(0)
            for at in range(edges[s], edges[s + 1]):
                j, before, latest = flips[at], latest, 1 + latest % 2
                x, nominal, sign = (
                    queries[j, i],
                    neighbourhood.nominal[j],
                    -1.0 if in_base[j] else 1.0,
                )
                for t in range(points.shape[1]):
                    term = _squared_difference(x, points[j, t], nominal)
                    distances[latest, t] = distances[before, t] + sign * term
            _count_votes(
                as_integers, latest, neighbourhood.edges, neighbourhood.targets, nearest, polls, s
            )
            for c in range(len(head_start)):
                polls[s, c] += head_start[c]
        if len(neighbourhood.targets):
            for s in range(len(polls)):
                out.values[s, i] = polls[s, 1] / polls[s, 0]
        else:
            decide(polls, out.values[:, i], out.proba[:, i])
