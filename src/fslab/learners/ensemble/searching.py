"""The best split of one node, among the columns that it tries."""

from typing import Any

import numpy as np
from numba import int64

from fslab.kernels.hashing import draw_below
from fslab.kernels.jit import inline_kernel, lean_kernel
from fslab.kernels.ties import TIE
from fslab.learners.ensemble import bitset, histogram
from fslab.learners.ensemble.binning import Bins
from fslab.learners.ensemble.histogram import Targets, unpack
from fslab.learners.ensemble.splitting import (
    NodeSums,
    Prefix,
    best_prefix,
    discounted,
    may_beat,
    sort_by_mean,
    unsplit_score,
)
from fslab.learners.ensemble.workspace import GrowingTree, Rules, SearchBuffers


@inline_kernel
def may_split(node: Any, rules: Rules) -> bool:
    return node.stop - node.start >= max(2, 2 * rules.min_rows) and node.depth < rules.max_depth


@lean_kernel
def find_split(bins: Bins, targets: Targets, rules: Rules, work: GrowingTree, number: int) -> None:
    """Write a node's best split into its record, or leave its column at -1."""
    node, state, scratch = work.nodes[number], work.state[0], work.scratch
    rows, n_slots, pure = work.rows[node.start : node.stop], 1, False
    if not may_split(node, rules):
        return
    if not len(work.kept):
        node.total = histogram.gather(work.packed, rows, scratch.words)
        pure = not targets.n_classes and histogram.have_one_mean(scratch.words[: len(rows)])
    weight = unpack(node.total)[1]
    min_weight = max(rules.min_weight * state.weight_scale, rules.min_rows * weight / len(rows))
    min_weight = max(min_weight, 1.0)
    if targets.n_classes:
        n_slots = _number_classes(targets.labels, rows, scratch)
        pure = n_slots == 1
    if pure or weight < 2 * min_weight:
        return
    if n_slots == 2 and not rules.entropy:  # Gini's criterion is then the variance of an indicator
        n_slots, node.total = 1, node.total + (scratch.class_totals[1] << 32)
        for i in range(len(rows)):
            scratch.words[i] += scratch.slots[i] * scratch.words[i] << 32
    l2, by_class = rules.l2 * state.weight_scale, scratch.class_totals[:n_slots]
    totals = NodeSums(node.total, n_slots, by_class, min_weight, l2, rules.entropy)

    # Mixed classes are split even without a gain, since the next split may bring one.
    unsplit = unsplit_score(totals)
    to_beat = unsplit - 1 if targets.n_classes else unsplit * (1 + TIE)
    columns, varied = work.columns[: state.n_columns], False
    for at in range(len(columns)):
        if rules.n_drawn:
            if at >= rules.n_drawn and varied:
                break
            state.random, step = draw_below(state.random, len(columns) - at)
            columns[at], columns[at + step] = columns[at + step], columns[at]
        j = columns[at]
        missing, nominal = bins.n_bins[j], bins.level_starts[j] >= 0
        if len(work.kept):
            sums = work.kept[node.histograms, work.starts[at] : work.starts[at + 1]]
            if not (nominal or may_beat(sums, totals, to_beat, scratch.prefixes)):
                continue
            count = histogram.list_occupied(sums, scratch.order[1:])
        else:
            sums, count = scratch.histogram, _tally(bins.codes[j], missing, rows, n_slots, scratch)
        order = scratch.order[1 : count + 1]
        varied |= count > 1
        if nominal and count > 2:
            sort_by_mean(sums, order, totals, scratch.keys)
        for turn in range(2 if count > 2 and not nominal and order[count - 1] == missing else 1):
            if turn:
                scratch.order[0], order = missing, scratch.order[:count]
            found = best_prefix(sums, order, totals, to_beat, scratch.left)
            score = found.score
            if nominal and score > unsplit:
                score = unsplit + discounted(score - unsplit, count, state.chance_gain)
            if found.size and score > to_beat:
                to_beat, node.gain, node.column = score + TIE * abs(score), score - unsplit, j
                _record(node, order, found, missing, nominal, work.left_bins[number])
        if not len(work.kept):
            _clear(sums, order, n_slots)
    if targets.n_classes and n_slots == 1:
        node.gain *= 2  # the other class's indicator gains as much


@inline_kernel
def _number_classes(labels: np.ndarray, rows: np.ndarray, scratch: SearchBuffers) -> int:
    """Number the classes that a node has, weigh them, and return how many there are."""
    slot_of, totals, n_slots = scratch.slot_of, scratch.class_totals, 0
    totals[:] = 0
    for i in range(len(rows)):
        scratch.slots[i] = labels[rows[i]]
        totals[scratch.slots[i]] += scratch.words[i]
    for label in range(len(totals)):
        total = totals[label]
        slot_of[label], totals[n_slots] = n_slots, total
        n_slots += total > 0
    for i in range(len(rows) if 1 < n_slots < len(totals) else 0):
        scratch.slots[i] = slot_of[scratch.slots[i]]
    return n_slots


@inline_kernel
def _tally(
    codes: np.ndarray, n_bins: int, rows: np.ndarray, n_slots: int, scratch: SearchBuffers
) -> int:
    """Fill one column's histogram, list its occupied bins from ``order[1]``, and count those."""
    words, sums, occupied = scratch.words, scratch.histogram, scratch.occupied
    if n_slots > 1:
        histogram.add_rows_by_class(codes, rows, words, scratch.slots, n_slots, sums, occupied)
    elif len(rows) < n_bins:
        histogram.add_few_rows(codes, rows, words, sums, occupied)
    else:
        histogram.add_rows(codes, rows, words, sums)
        return histogram.list_occupied(sums[: n_bins + 1], scratch.order[1:])
    return bitset.pop_all(occupied, scratch.order[1:])


@inline_kernel
def _clear(sums: np.ndarray, occupied: np.ndarray, n_slots: int) -> None:
    for slot in range(n_slots):
        for code in occupied:
            sums[np.uint32(code * n_slots + slot)] = 0


@inline_kernel
def _record(
    node: Any, order: np.ndarray, found: Prefix, missing: int, nominal: bool, left_bins: np.ndarray
) -> None:
    """What the node has no rows of goes with its heavier side; a threshold halves the gap."""
    node.left_total = found.total
    left_heavier = 2 * unpack(found.total)[1] >= unpack(node.total)[1]
    if nominal:
        left_bins[:] = 0
        for code in order[found.size :] if left_heavier else order[: found.size]:
            bitset.add(left_bins, code)
        if left_heavier:
            bitset.invert(left_bins)
        node.missing_left = bitset.contains(left_bins, missing)
        return
    low, high = int64(order[found.size - 1]), int64(order[found.size])
    node.n_left_bins = missing if high == missing else (low + high + 1) // 2 * (low != missing)
    node.missing_left = order[0] == missing or (left_heavier and order[-1] != missing)
