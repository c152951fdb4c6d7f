"""The sums of a node's targets and weights in each bin of a column.

A row's target and weight are rounded to two 32-bit integers and packed into one word. One
addition then updates a bin, and every sum is exact: it depends neither on the order of the rows
nor on the threads, and one child's histogram is exactly its parent's less its sibling's. Only the
choice of splits sees this rounding. Leaves get their values from the floats.
"""

from typing import NamedTuple

import numpy as np
from numba import int64

from fslab.kernels.jit import inline_kernel, lean_kernel
from fslab.learners.ensemble import bitset

#: Weights and absolute targets are each scaled to this total, which leaves room for rounding.
_TOTAL = 2.0**30


class Targets(NamedTuple):
    """What a tree learns. The arrays have an entry for each row of the table.

    A leaf predicts its sum of ``values`` over its sum of ``weights``; or, if there are classes,
    each one's share of the weight. In boosting the two are the negative gradient and the Hessian.
    """

    values: np.ndarray
    weights: np.ndarray
    counts: np.ndarray  #: how many times the row counts, as after a bootstrap
    labels: np.ndarray
    n_classes: int


@inline_kernel
def unpack(word: int) -> tuple[float, float]:
    """The sum of targets, and the weight."""
    return float(np.int32(word >> 32)), float(np.int32(word))


@lean_kernel
def pack(targets: Targets, rows: np.ndarray, packed: np.ndarray) -> tuple[float, float, float]:
    """Write the rows' words. Return the factors on values and on weights, and, in those units,
    about the gain of a split that is made at random."""
    values, weights, counts, _, n_classes = targets
    size = weight = squares = 0.0
    for row in rows:
        value = weights[row] / 2 if n_classes else values[row]  # the most that a share can deviate
        size += counts[row] * abs(value)
        weight += counts[row] * weights[row]
        squares += counts[row] * value * value
    weight_scale = _TOTAL / weight
    value_scale = weight_scale if n_classes or size == 0 else _TOTAL / size
    for row in rows:
        value = 0.0 if n_classes else np.rint(values[row] * value_scale)
        packed[row] = counts[row] * ((int64(value) << 32) + int64(weights[row] * weight_scale) + 1)
    return value_scale, weight_scale, squares * value_scale**2 / _TOTAL


@inline_kernel
def gather(packed: np.ndarray, rows: np.ndarray, words: np.ndarray) -> int:
    """Copy a node's words side by side, for all columns to read, and return their sum."""
    total = 0
    for i in range(len(rows)):
        words[i] = packed[rows[i]]
        total += words[i]
    return total


@inline_kernel
def have_one_mean(words: np.ndarray) -> bool:
    """Whether all have the same ratio of target to weight, so that no split could gain."""
    value, weight = unpack(words[0])
    at = 1
    while at < len(words) and unpack(words[at])[0] * weight == value * unpack(words[at])[1]:
        at += 1
    return at == len(words)


@inline_kernel
def add_rows(codes: np.ndarray, rows: np.ndarray, words: np.ndarray, histogram: np.ndarray) -> None:
    for i in range(len(rows)):
        histogram[codes[rows[i]]] += words[i]


@inline_kernel
def add_few_rows(
    codes: np.ndarray,
    rows: np.ndarray,
    words: np.ndarray,
    histogram: np.ndarray,
    occupied: np.ndarray,
) -> None:
    """The same, noting the occupied bins in a set, so that nothing need visit the empty ones."""
    for i in range(len(rows)):
        code = codes[rows[i]]
        histogram[code] += words[i]
        bitset.add(occupied, code)


@inline_kernel
def add_rows_by_class(
    codes: np.ndarray,
    rows: np.ndarray,
    words: np.ndarray,
    slots: np.ndarray,
    n_slots: int,
    histogram: np.ndarray,
    occupied: np.ndarray,
) -> None:
    """The same with ``n_slots`` entries a bin: the weight of each class that the node has."""
    for i in range(len(rows)):
        code = codes[rows[i]]
        histogram[np.uint32(code * n_slots + slots[i])] += words[i]
        bitset.add(occupied, code)


@inline_kernel
def list_occupied(histogram: np.ndarray, out: np.ndarray) -> int:
    """Write the bins that are not empty, and return how many there are."""
    count = 0
    for code in range(len(histogram)):
        out[np.uint32(count)] = code
        count += histogram[code] != 0
    return count


@lean_kernel
def fill_histograms(
    codes: np.ndarray,
    columns: np.ndarray,
    starts: np.ndarray,
    rows: np.ndarray,
    words: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write the i-th column's histogram at ``out[starts[i]:starts[i + 1]]``.

    Four columns share each pass over the rows, and the processor overlaps their additions.
    """
    out[starts[0] : starts[len(columns)]] = 0
    n_together = len(columns) // 4 * 4
    for at in range(0, n_together, 4):
        a, of_a = codes[columns[at]], out[starts[at] :]
        b, of_b = codes[columns[at + 1]], out[starts[at + 1] :]
        c, of_c = codes[columns[at + 2]], out[starts[at + 2] :]
        d, of_d = codes[columns[at + 3]], out[starts[at + 3] :]
        for i in range(len(rows)):
            row, word = rows[i], words[i]
            in_a, in_b, in_c, in_d = a[row], b[row], c[row], d[row]
            of_a[in_a] += word
            of_b[in_b] += word
            of_c[in_c] += word
            of_d[in_d] += word
    for at in range(n_together, len(columns)):
        add_rows(codes[columns[at]], rows, words, out[starts[at] :])
