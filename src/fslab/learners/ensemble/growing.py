"""The one tree grower, for forests and boosting."""

from itertools import pairwise

import numpy as np
from numba import int64

from fslab.data.table import INDEX
from fslab.kernels.jit import inline_kernel, kernel, lean_kernel
from fslab.kernels.threads import MIN_PARALLEL_STEPS, parallel_map, thread_count
from fslab.learners.ensemble import bitset, histogram
from fslab.learners.ensemble.binning import Bins
from fslab.learners.ensemble.histogram import Targets
from fslab.learners.ensemble.predicting import FlatTrees
from fslab.learners.ensemble.searching import find_split, may_split
from fslab.learners.ensemble.workspace import UNLIMITED, GrowingTree, Rules

#: Threads pay for the histograms of a node that has this many cells.
MANY_CELLS = 2 * MIN_PARALLEL_STEPS
#: What ``_advance`` returns once the tree is complete.
_DONE = -1


@kernel
def grow_tree(
    bins: Bins,
    targets: Targets,
    rules: Rules,
    work: GrowingTree,
    rows: np.ndarray,
    columns: np.ndarray,
    seed: int,
) -> FlatTrees:
    """Grow a tree on those of some rising rows that count at least once."""
    _start_root(bins, targets, work, rows, columns, seed)
    _advance(bins, targets, rules, work, int64(UNLIMITED))
    return _flatten(bins, targets, rules, work)


def grow_tree_on_threads(
    bins: Bins,
    targets: Targets,
    rules: Rules,
    work: GrowingTree,
    rows: np.ndarray,
    columns: np.ndarray,
    seed: int,
) -> FlatTrees:
    """The same tree, with the columns of a large node's histograms shared among threads."""
    n_threads, many_rows = thread_count(), MANY_CELLS // len(columns)
    if n_threads == 1 or len(rows) < many_rows or not len(work.kept):
        return grow_tree(bins, targets, rules, work, rows, columns, seed)
    spans = list(pairwise(len(columns) * part // n_threads for part in range(n_threads + 1)))
    _start_root(bins, targets, work, rows, columns, seed)
    while (node := _advance(bins, targets, rules, work, many_rows)) != _DONE:
        parallel_map(lambda span: _fill(bins, work, node, *span), spans)
    return _flatten(bins, targets, rules, work)


@lean_kernel
def _start_root(
    bins: Bins,
    targets: Targets,
    work: GrowingTree,
    rows: np.ndarray,
    columns: np.ndarray,
    seed: int,
) -> None:
    """Clear the workspace for a new tree."""
    state, count = work.state[0], 0
    for row in rows:
        work.rows[np.uint32(count)] = row
        count += targets.counts[row] > 0
    for at in range(len(columns)):
        work.columns[at] = columns[at]
        work.starts[at + 1] = work.starts[at] + bins.n_bins[columns[at]] + 1
    scales = histogram.pack(targets, work.rows[:count], work.packed)
    state.value_scale, state.weight_scale, state.chance_gain = scales
    state.n_nodes = state.n_searched = state.n_open = 0
    state.n_columns, state.random, work.nodes[0].stop = len(columns), seed, count


@lean_kernel
def _advance(bins: Bins, targets: Targets, rules: Rules, work: GrowingTree, many_rows: int) -> int:
    """Split leaves until the tree is complete, or a node of ``many_rows`` needs its histograms.

    In that case return the node. The caller has it filled, and calls again.
    """
    state, nodes = work.state[0], work.nodes
    while True:
        if state.n_searched == state.n_nodes:
            if state.n_nodes == 0:
                smaller = _add_node(work, 0, nodes[0].stop, 0, 0)
            elif state.n_open:
                smaller = _split(bins, work, _take_open(work, rules.max_leaves < UNLIMITED))
            else:
                return _DONE
            if state.n_nodes // 2 + 1 >= rules.max_leaves:
                return _DONE
            if len(work.kept) and may_split(nodes[_sibling(smaller)], rules):
                node = nodes[smaller]
                rows = work.rows[node.start : node.stop]
                node.total = histogram.gather(work.packed, rows, work.scratch.words)
                if len(rows) >= many_rows:
                    return smaller
                _fill(bins, work, smaller, int64(0), state.n_columns)
        for number in range(state.n_searched, state.n_nodes):
            find_split(bins, targets, rules, work, number)
            work.open_nodes[state.n_open] = number
            state.n_open += nodes[number].column >= 0
        state.n_searched = state.n_nodes


@inline_kernel
def _sibling(number: int) -> int:
    """The other child of a node's parent. The root stands in for its own."""
    return number + 1 if number % 2 else max(number - 1, 0)


@inline_kernel
def _add_node(work: GrowingTree, start: int, stop: int, depth: int, total: int) -> int:
    number = work.state[0].n_nodes
    node, work.state[0].n_nodes = work.nodes[number], number + 1
    node.start, node.stop, node.depth, node.total = start, stop, depth, total
    node.child, node.column, node.gain, node.histograms = 0, -1, 0.0, (number + 1) // 2
    return number


@inline_kernel
def _take_open(work: GrowingTree, best_first: bool) -> int:
    """Remove and return the open leaf with the largest gain, or else the newest."""
    state, nodes, waiting = work.state[0], work.nodes, work.open_nodes
    state.n_open = chosen = last = state.n_open - 1
    for at in range(last if best_first else 0):
        chosen = at if nodes[waiting[at]].gain > nodes[waiting[chosen]].gain else chosen
    number, waiting[chosen] = waiting[chosen], waiting[last]
    return number


@inline_kernel
def _split(bins: Bins, work: GrowingTree, number: int) -> int:
    """Divide a leaf's rows between two new leaves, and return the smaller."""
    node, left_bins = work.nodes[number], work.left_bins[number]
    if bins.level_starts[node.column] < 0:
        bitset.set_below(left_bins, node.n_left_bins)
        if node.missing_left:
            bitset.add(left_bins, bins.n_bins[node.column])
    rows, spare, codes = work.rows[node.start : node.stop], work.spare_rows, bins.codes[node.column]
    n_left = 0
    for i in range(len(rows)):  # each row is written to both sides, which spares a branch
        rows[np.uint32(n_left)] = spare[np.uint32(i - n_left)] = row = rows[i]
        n_left += bitset.contains(left_bins, codes[row])
    right = rows[n_left:]
    for i in range(len(right)):
        right[i] = spare[i]
    middle, depth = node.start + n_left, node.depth + 1
    node.child = _add_node(work, node.start, middle, depth, node.left_total)
    _add_node(work, middle, node.stop, depth, node.total - node.left_total)
    right_smaller = len(right) < n_left
    work.nodes[node.child + (not right_smaller)].histograms = node.histograms
    return node.child + right_smaller


@lean_kernel
def _fill(bins: Bins, work: GrowingTree, number: int, start: int, stop: int) -> None:
    """Make some columns' histograms for a node. Its sibling has their parent's, less these."""
    node, starts = work.nodes[number], work.starts[start : stop + 1]
    rows, own = work.rows[node.start : node.stop], work.kept[node.histograms]
    columns = work.columns[start:stop]
    histogram.fill_histograms(bins.codes, columns, starts, rows, work.scratch.words, own)
    if number:
        sibling = work.nodes[_sibling(number)]
        part, rest = own[starts[0] : starts[-1]], work.kept[sibling.histograms, starts[0] :]
        for at in range(len(part)):
            rest[at] -= part[at]


@kernel
def _flatten(bins: Bins, targets: Targets, rules: Rules, work: GrowingTree) -> FlatTrees:
    """The grown tree in the form that predicts, with its thresholds in the columns' own units."""
    state, n_subsets = work.state[0], 0
    nodes = work.nodes[: state.n_nodes]
    for node in nodes:
        n_subsets += node.child > 0 and bins.level_starts[node.column] >= 0
    tree = FlatTrees(
        np.zeros(1, INDEX),
        np.zeros(1, INDEX),
        np.empty(len(nodes), INDEX),
        np.empty(len(nodes), INDEX),
        np.zeros(len(nodes)),
        np.zeros(len(nodes), np.bool_),
        np.zeros(len(nodes), np.float32),
        np.zeros((len(nodes) // 2 + 1, max(targets.n_classes, 1))),
        np.empty((n_subsets, bitset.N_WORDS), np.uint64),
        bins.level_starts,
        bins.level_bins,
    )
    n_leaves = n_subsets = 0
    for number in range(len(nodes)):
        node = nodes[number]
        if not node.child:
            tree.column[number], tree.child[number] = -1, n_leaves
            _leaf_values(targets, rules, work.rows[node.start : node.stop], tree.values[n_leaves])
            n_leaves += 1
            continue
        tree.column[number], tree.child[number] = node.column, node.child
        tree.missing_left[number] = node.missing_left
        tree.gain[number] = max(node.gain, 0.0) * state.weight_scale / state.value_scale**2
        if bins.level_starts[node.column] < 0:
            tree.threshold[number] = bins.edges[node.column, node.n_left_bins]
        else:
            for at in range(bitset.N_WORDS):
                tree.left_bins[n_subsets, at] = work.left_bins[number, at]
            tree.threshold[number] = n_subsets
            n_subsets += 1
    return tree


@inline_kernel
def _leaf_values(targets: Targets, rules: Rules, rows: np.ndarray, out: np.ndarray) -> None:
    value = weight = 0.0
    for row in rows:
        own = targets.counts[row] * targets.weights[row]
        weight += own
        if targets.n_classes:
            out[targets.labels[row]] += own
        else:
            value += targets.counts[row] * targets.values[row]
    out[0] += value
    for at in range(len(out)):
        out[at] = rules.shrinkage * out[at] / (weight + rules.l2)
