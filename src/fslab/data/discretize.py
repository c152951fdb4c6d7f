"""Fayyad and Irani's discretisation by minimum description length (MDL)."""

from typing import NamedTuple

import numpy as np
from numba import int64

from fslab.data.table import INDEX, Arrays, Table
from fslab.kernels.entropy import term, total_entropy, whole_terms
from fslab.kernels.jit import kernel
from fslab.kernels.threads import map_blocks
from fslab.kernels.ties import TIE


class Cuts(NamedTuple):
    """The cut points of several columns: the i-th has ``points[edges[i]:edges[i + 1]]``."""

    edges: np.ndarray
    points: np.ndarray


class Binned(NamedTuple):
    """Rows of a table with every column nominal.

    ``codes[j, i]`` is below ``n_bins[j]`` for a known value, and equal to it for a missing one.
    """

    codes: np.ndarray
    n_bins: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    n_classes: int


def mdl_cuts(table: Table, rows: np.ndarray, columns: np.ndarray) -> Cuts:
    """Learn the columns' cut points from the rows. Nominal columns get none."""
    table = table.binned(rows)
    data, labels = table.arrays, np.zeros(len(table.rows), np.min_scalar_type(table.n_classes))
    labels[rows] = table.y[rows] + 1
    terms = whole_terms(len(rows) if (table.weights[rows] == 1).all() else 0)
    blocks = map_blocks(
        lambda start, stop: _cut_columns(data, labels, terms, columns[start:stop]),
        len(columns),
        10 * len(table.rows),
    )
    counts, points = (np.concatenate(parts) for parts in zip(*blocks, strict=True))
    return Cuts(np.append(0, counts.cumsum()), points)


def apply_cuts(table: Table, rows: np.ndarray, columns: np.ndarray, cuts: Cuts) -> Binned:
    """Put the rows' values into bins. A value equal to a cut goes low."""
    n_levels = table.n_levels[columns]
    n_bins = np.where(n_levels > 0, n_levels, np.diff(cuts.edges) + 1).astype(INDEX)
    codes = np.empty((len(columns), len(rows)), INDEX)
    values = table.values
    map_blocks(
        lambda start, stop: _bin(values, rows, columns, n_levels, n_bins, cuts, start, stop, codes),
        len(columns),
        2 * len(rows),
    )
    return Binned(codes, n_bins, table.y[rows], table.weights[rows], table.n_classes)


def discretize(table: Table, rows: np.ndarray) -> Binned:
    """The rows with every numeric column cut by MDL, as learned from those rows alone.

    A numeric target is first cut at its quantiles.
    """
    table = table.binned(rows)
    rows = np.sort(rows)  # counts do not depend on the order, and memory is read faster in this one
    return apply_cuts(table, rows, table.columns, mdl_cuts(table, rows, table.columns))


@kernel
def _bin(
    values: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    n_levels: np.ndarray,
    n_bins: np.ndarray,
    cuts: Cuts,
    start: int,
    stop: int,
    codes: np.ndarray,
) -> None:
    for at in range(start, stop):
        column, out = values[columns[at]], codes[at]
        points = cuts.points[cuts.edges[at] : cuts.edges[at + 1]]
        for i in range(len(rows)):
            value = column[rows[i]]
            if np.isnan(value):
                out[i] = n_bins[at]
            elif n_levels[at]:
                out[i] = int(value)
            else:
                code = 0
                for point in points:
                    code += value > point
                out[i] = code


@kernel
def _cut_columns(
    data: Arrays, label_of: np.ndarray, terms: np.ndarray, columns: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each column's number of cuts, and all the cuts, column after column.

    ``label_of`` is each row's class plus one, or 0 for a row that takes no part. ``terms`` has
    more than one entry only if every weight is 1.
    """
    size = len(label_of) + 1
    rows, labels = np.empty(size, np.uint32), np.empty(size, np.uint32)
    values, weights = np.empty(size), np.ones(size)
    stops, tallies = np.empty(size, np.int64), np.empty((4, data.n_classes))
    counts, points = np.zeros(len(columns), np.int64), [0.0][:0]
    for at, j in enumerate(columns):
        if data.n_levels[j]:
            continue
        column, n_known = data.values[j], 0
        for row in data.order[j].view(np.uint32):
            rows[np.uint32(n_known)], labels[np.uint32(n_known)] = row, label_of[row] - 1
            n_known += label_of[row] > 0
        for i in range(n_known):
            values[i] = column[rows[i]]
        for i in range(n_known if len(terms) == 1 else 0):
            weights[i] = data.weights[rows[i]]
        while n_known and np.isnan(values[n_known - 1]):
            n_known -= 1
        # Intervals are finished left to right; the stack holds where the open ones stop.
        start, depth, stops[0] = int64(0), 0, n_known
        while depth >= 0:
            split = _best_split(values, labels, weights, terms, start, stops[depth], tallies)
            if split > 0:
                depth += 1
                stops[depth] = split
                continue
            start, depth = stops[depth], depth - 1
            if depth >= 0:
                middle = values[start - 1] / 2 + values[start] / 2
                points.append(middle if middle < values[start] else values[start - 1])
                counts[at] += 1
    found = np.empty(len(points))
    for i in range(len(points)):
        found[i] = points[i]
    return counts, found


@kernel
def _best_split(
    values: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    terms: np.ndarray,
    start: int,
    stop: int,
    tallies: np.ndarray,
) -> int:
    """Where the upper part of the sorted interval begins, or 0 if MDL accepts no cut."""
    everyone, low, high, of_class = tallies[0], tallies[1], tallies[2], tallies[3]
    values, labels, weights = values[start:stop], labels[start:stop], weights[start:stop]
    for c in range(len(everyone)):
        everyone[c] = low[c] = 0.0
    total, whole = 0.0, len(terms) > 1
    for i in range(len(labels)):
        everyone[labels[i]] += weights[i]
        total += weights[i]
    for c in range(len(everyone)):
        of_class[c] = term(terms, whole, everyone[c])

    # A row changes the terms of its own class alone, so the work does not grow with the classes.
    uncut = term(terms, whole, total)
    most, split, n_candidates, below, change = -np.inf, 0, 0, 0.0, 0.0
    for i in range(len(labels) - 1):
        label = labels[i]
        low[label] += weights[i]
        below += weights[i]
        now = term(terms, whole, low[label]) + term(terms, whole, everyone[label] - low[label])
        change += now - of_class[label]
        of_class[label] = now
        saved = change + (uncut - term(terms, whole, below) - term(terms, whole, total - below))
        rises = values[i] < values[np.uint64(i + 1)]
        n_candidates += rises
        if saved > most + TIE * total and rises:
            most, split = saved, i + 1
    if split == 0:
        return 0

    for c in range(len(everyone)):
        low[c] = high[c] = 0.0
    for i in range(len(labels)):
        tallies[1 if i < split else 2, labels[i]] += weights[i]
    k, bits = _classes_and_entropy(everyone)
    k_low, bits_low = _classes_and_entropy(low)
    k_high, bits_high = _classes_and_entropy(high)
    gain = most / total
    cost = k * np.log2(3.0) + np.log2(1 - 2 * np.exp(-k * np.log(3.0)))  # lg(3^k - 2), for any k
    cost += np.log2(n_candidates) - k * bits + k_low * bits_low + k_high * bits_high
    return start + split if gain > TIE and gain > cost / total else 0


@kernel
def _classes_and_entropy(counts: np.ndarray) -> tuple[int, float]:
    n_present, total = 0, 0.0
    for count in counts:
        n_present += count > 0
        total += count
    return n_present, total_entropy(counts) / total
