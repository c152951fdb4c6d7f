"""A node's best binary split, by the decrease in the Gini index.

Let ``k`` be the class weights of the rows that have a value, ``l`` those that go left, and ``s``
the left's share of the weight. If the other rows are divided in the same shares, the index of a
node of weight ``W`` falls by ``|l - s k|² / (s (1 - s) W²)``. Gains here leave out the ``W²``.
"""

from heapq import heapify, heappop
from typing import NamedTuple

import numpy as np

from fslab.data.table import INDEX
from fslab.kernels.jit import kernel, lean_kernel
from fslab.kernels.ties import TIE
from fslab.learners.trees.workspace import Workspace

#: A smaller decrease in the index, or a smaller share of a node, is taken for a rounding error.
NEGLIGIBLE = 1e-7

#: A later split must beat an earlier one by this factor, so that rounding decides no ties.
_MARGIN = 1 + TIE

#: With no more values than this, every division of a nominal column is tried.
_MOST_EXHAUSTIVE = 4

#: Steps of power iteration. The component only orders the values, so it need not be exact.
_POWER_STEPS = 12


class Split(NamedTuple):
    """A test. Its gain is 0 if there is none worth making."""

    gain: float
    column: int
    threshold: float  #: values up to it go left; NaN for a nominal column
    left_share: float
    light_codes: np.ndarray  #: the nominal values that go to the lighter side


class Scratch(NamedTuple):
    """Memory that the nodes share. ``tally`` and ``sizes`` are all zero between uses."""

    weights: np.ndarray  #: by row of the table, its weight in the present node
    known: np.ndarray  #: k
    left: np.ndarray  #: l
    tally: np.ndarray  #: the weight of each (nominal value, class)
    sizes: np.ndarray  #: the weight of each nominal value
    present: np.ndarray  #: nominal values


def scratch_for(work: Workspace) -> Scratch:
    tally, (known, left) = work.scratch.tally, work.scratch.sides
    return Scratch(
        work.weights, known, left, tally, np.zeros(len(tally)), np.empty(len(tally), INDEX)
    )


@lean_kernel
def _best_cut(
    values: np.ndarray,
    y: np.ndarray,
    rows: np.ndarray,
    counts: np.ndarray,
    rival: float,
    scratch: Scratch,
) -> tuple[float, float, float]:
    """The gain, threshold and left share of the best cut of sorted rows, if it beats the rival."""
    weights, known, left, n_known = scratch.weights, scratch.known, scratch.left, len(rows)
    for c in range(len(counts)):
        known[c], left[c] = counts[c], 0.0
    while n_known and np.isnan(values[rows[n_known - 1]]):
        n_known -= 1
        known[y[rows[n_known]]] -= weights[rows[n_known]]
    total = kk = 0.0
    for weight in known:
        total, kk = total + weight, kk + weight * weight

    cut, bar, scale = 0, rival * _MARGIN, 1 / total
    ll = lk = below = gain = share = 0.0
    for i in range(n_known - 1):
        label, weight = np.uint32(y[rows[i]]), weights[rows[i]]
        ll += weight * (2 * left[label] + weight)
        lk += weight * known[label]
        left[label] += weight
        below += weight
        s = below * scale
        distance, spread = ll - s * (2 * lk - s * kk), s * (1 - s)
        promising = distance > bar * spread and spread > NEGLIGIBLE  # rare: few values are read
        if promising and values[rows[i]] < values[rows[i + 1]]:
            gain, bar, cut, share = distance / spread, distance / spread * _MARGIN, i, s
    if not gain:
        return 0.0, np.nan, 0.0
    low, high = values[rows[cut]], values[rows[cut + 1]]
    return gain, max(low, np.nextafter(low / 2 + high / 2, low)), share  # the midpoint goes right


@lean_kernel
def _tally(values: np.ndarray, y: np.ndarray, rows: np.ndarray, scratch: Scratch) -> int:
    """Fill ``tally``, ``sizes``, ``present`` and ``known``; return how many values are present."""
    weights, known, _, tally, sizes, present = scratch
    count = 0
    for row in rows:
        if not np.isnan(values[row]) and weights[row] > 0:
            code = np.uint32(values[row])
            if sizes[code] == 0:
                present[count] = code
                count += 1
            sizes[code] += weights[row]
            tally[code, np.uint32(y[row])] += weights[row]
    for c in range(len(known)):
        known[c] = 0.0
        for code in present[:count]:
            known[c] += tally[code, c]
    return count


@kernel
def _order_by_component(present: np.ndarray, total: float, scratch: Scratch) -> None:
    """Order values along the first principal component of their class distributions.

    This is the heuristic of Coppersmith, Hong and Hosking (1999). For two classes it is Breiman's
    order by the share of one class, in which the best division is sure to be found.
    """
    tally, sizes, known = scratch.tally, scratch.sizes, scratch.known
    n_classes = len(known)
    axis, direction, farthest = np.zeros(n_classes), np.zeros(n_classes), 0.0
    for code in present:  # start at the value farthest from the mean
        distance = 0.0
        for c in range(n_classes):
            direction[c] = tally[code, c] / sizes[code] - known[c] / total
            distance += sizes[code] * direction[c] * direction[c]
        if distance > farthest:
            axis, direction, farthest = direction, axis, distance

    keys = [(0.0, np.int64(code)) for code in present]
    for _ in range(_POWER_STEPS if n_classes > 2 else 1):
        centre = norm = 0.0
        for c in range(n_classes):
            centre, direction[c] = centre + axis[c] * known[c] / total, 0.0
        for i, code in enumerate(present):
            position = -centre
            for c in range(n_classes):
                position += axis[c] * tally[code, c] / sizes[code]
            for c in range(n_classes):
                direction[c] += position * tally[code, c]
            keys[i] = (position, np.int64(code))
        for c in range(n_classes):
            norm = max(norm, abs(direction[c]))
        for c in range(n_classes):
            axis[c] = direction[c] / norm if norm else 0.0
    heapify(keys)
    for i in range(len(present)):
        present[i] = heappop(keys)[1]


@lean_kernel
def _best_division(
    present: np.ndarray, total: float, rival: float, scratch: Scratch
) -> tuple[float, int, float]:
    """The gain, step and left share of the best division, if it beats the rival.

    Each step moves one value across. Few values follow a Gray code, which visits every division;
    many go left one after another. ``_goes_left`` says where a value is after a step.
    """
    tally, sizes, known, left = scratch.tally, scratch.sizes, scratch.known, scratch.left
    for c in range(len(known)):
        left[c] = 0.0
    best, below, n_values = (0.0, 0, 0.0), 0.0, len(present)
    exhaustive = n_values <= _MOST_EXHAUSTIVE
    for step in range(1, 1 << (n_values - 1) if exhaustive else n_values):
        moved = (step & -step) >> 1 if exhaustive else step - 1
        code, sign = present[moved], 1.0 if _goes_left(moved, step, n_values) else -1.0
        below += sign * sizes[code]
        s, distance = below / total, 0.0
        for c in range(len(known)):
            left[c] += sign * tally[code, c]
            distance += (left[c] - s * known[c]) ** 2
        spread = s * (1 - s)
        if distance > rival * _MARGIN * spread and spread > NEGLIGIBLE:
            best, rival = (distance / spread, step, s), distance / spread
    return best


@kernel
def _goes_left(position: int, step: int, n_values: int) -> bool:
    if n_values > _MOST_EXHAUSTIVE:
        return position < step
    return (step ^ (step >> 1)) >> position & 1 == 1


@kernel
def best_split(work: Workspace, node: int, scratch: Scratch) -> Split:
    """The node's split that gains most. A division of values is also left in ``tree.sides``."""
    data, record, counts = work.data, work.nodes[node], work.tree.counts[node]
    most, chosen, threshold, share = NEGLIGIBLE * record.weight**2, -1, np.nan, 0.0
    codes = scratch.present[:0]
    for candidate in work.candidates[: work.state[0].n_candidates]:
        column, rows = candidate.column, work.lists[candidate.list][record.start : record.stop]
        values = data.values[column]
        if candidate.list:
            gain, cut, s = _best_cut(values, data.y, rows, counts, most, scratch)
            if gain:
                most, chosen, threshold, share = gain, column, cut, s
            continue
        present, total = scratch.present[: _tally(values, data.y, rows, scratch)], 0.0
        for weight in scratch.known:
            total += weight
        if len(present) > _MOST_EXHAUSTIVE:
            _order_by_component(present, total, scratch)
        if len(present) > 1:
            gain, step, s = _best_division(present, total, most, scratch)
            if gain:
                most, chosen, threshold, share = gain, column, np.nan, s
                codes, count = np.empty(len(present), INDEX), 0
                for i, code in enumerate(present):
                    left = _goes_left(i, step, len(present))
                    work.tree.sides[code], codes[count] = not left, code
                    count += left == (s < 0.5)
                codes = codes[:count]
        for code in present:
            scratch.sizes[code] = 0.0
            for c in range(len(counts)):
                scratch.tally[code, c] = 0.0
    return Split(most if chosen >= 0 else 0.0, chosen, threshold, share, codes)
