"""The training rows in the form that rules are learned from, and the ways to divide them.

Rows are numbered by their position in the sample, and lists of them are kept in rising order.
Every value is a small whole code, so that one histogram serves numeric and nominal columns.
A rule is an array with one line ``(column, operator, code)`` a condition.
"""

from typing import Any, NamedTuple

import numpy as np

from fslab.data.table import INDEX, Arrays, membership, sorted_known
from fslab.kernels.java_random import next_bits
from fslab.kernels.jit import kernel, lean_kernel

EQUALS, AT_MOST, AT_LEAST = range(3)

#: The code of a missing value, which fails every condition. Known values count from 1.
MISSING = 0

#: The type of rows and codes. Being unsigned, they index arrays without a test for wrapping.
CODE = np.uint32

_UNSEEN, _UNDECIDED, _GROW, _PRUNE = range(4)

_DRAW_BITS: Any = np.int64(31)  # for a plain 31, numba would compile the generator again


class Sample(NamedTuple):
    """Some rows and columns of a table, coded."""

    codes: np.ndarray  #: (columns, rows): a number's rank among the distinct ones, or a level
    n_codes: np.ndarray  #: each column's highest code
    nominal: np.ndarray  #: one boolean a column
    y: np.ndarray
    weights: np.ndarray
    units: np.ndarray  #: rows with one code, which is below the number of rows, stay together
    turns: np.ndarray  #: the classes that have rows, rarest first


@kernel
def encode(data: Arrays, rows: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A sample's ``codes`` and ``n_codes``, read off the table's sort orders."""
    codes, n_codes = np.empty((len(columns), len(rows)), CODE), np.empty(len(columns), INDEX)
    member, known = membership(rows, len(data.y)), np.empty(len(rows) + 1, INDEX)
    ranks = np.empty(len(data.y), CODE)
    for j, column in enumerate(columns):
        values, n_levels = data.values[column], data.n_levels[column]
        rank, previous = 0, -np.inf
        if not n_levels:
            for row in known[: sorted_known(data, column, member, known)]:
                rank += values[row] > previous
                ranks[row], previous = rank, values[row]
        n_codes[j] = max(n_levels, rank)
        for i, row in enumerate(rows):
            if np.isnan(values[row]):
                codes[j, i] = MISSING
            else:
                codes[j, i] = int(values[row]) + 1 if n_levels else ranks[row]
    return codes, n_codes


@lean_kernel
def select(sample: Sample, rule: np.ndarray, rows: np.ndarray, out: np.ndarray) -> int:
    """Write the rows that the rule covers into ``out``, which may be ``rows``; return how many."""
    if not len(rule):
        for i in range(len(rows)):
            out[i] = rows[i]
    for k in range(len(rule)):
        column, operator, code = rule[k, 0], rule[k, 1], rule[k, 2]
        low = MISSING + 1 if operator == AT_MOST else code
        high = sample.n_codes[column] if operator == AT_LEAST else code
        codes, count = sample.codes[column], 0
        for row in rows:
            out[CODE(count)] = row
            count += int(CODE(codes[row] - low) <= CODE(high - low))
        rows = out[:count]
    return len(rows)


@lean_kernel
def discard(rows: np.ndarray, covered: np.ndarray) -> int:
    """Close up the rows, leaving out the covered ones among them; return how many are left."""
    gone = 0
    for i in range(len(rows)):
        row = rows[i]
        rows[CODE(i - gone)] = row
        gone += gone < len(covered) and row == covered[CODE(gone)]
    return len(rows) - gone


@lean_kernel
def weigh(sample: Sample, target: int, rows: np.ndarray) -> tuple[float, float]:
    """The weight of the rows in the target class, and that of the others."""
    positives = negatives = 0.0
    for row in rows:
        own = sample.weights[row] * (sample.y[row] == target)
        positives += own
        negatives += sample.weights[row] - own
    return positives, negatives


@kernel
def partition(
    sample: Sample, rows: np.ndarray, n_folds: int, state: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Growing rows, and pruning rows: a random one in ``n_folds`` of each class's units.

    A unit has the class of its first row. Knuth's selection sampling keeps the rows in order.
    """
    y, units, n_classes = sample.y, sample.units, 0
    for c in sample.turns:
        n_classes = max(n_classes, c + 1)
    side = np.full(len(y), _UNSEEN, np.int8)
    waiting, wanted = np.zeros(n_classes, np.int64), np.zeros(n_classes, np.int64)
    for row in rows:
        waiting[y[row]] += side[units[row]] == _UNSEEN
        side[units[row]] = _UNDECIDED
    dealt = 0
    for c in sample.turns:
        wanted[c] = (dealt + waiting[c]) // n_folds - dealt // n_folds
        dealt += int(waiting[c])

    growing, pruning = np.empty(len(rows), CODE), np.empty(len(rows), CODE)
    n_pruning = 0
    for i, row in enumerate(rows):
        unit, c = units[row], y[row]
        if side[unit] == _UNDECIDED:
            drawn = (next_bits(state, _DRAW_BITS) * waiting[c]) >> _DRAW_BITS < wanted[c]
            side[unit] = _PRUNE if drawn else _GROW
            wanted[c] -= drawn
            waiting[c] -= 1
        growing[CODE(i - n_pruning)] = pruning[CODE(n_pruning)] = row
        n_pruning += side[unit] == _PRUNE
    return growing[: len(rows) - n_pruning], pruning[:n_pruning]
