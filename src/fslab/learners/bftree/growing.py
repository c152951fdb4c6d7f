"""The full tree, and the order in which best-first growth would expand its nodes.

That order changes no split, so the tree is grown depth first, which needs far less memory.
"""

from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np

from fslab.data.table import Arrays
from fslab.kernels.entropy import EPSILON
from fslab.kernels.jit import kernel, lean_kernel
from fslab.learners.bftree.splitting import NEGLIGIBLE, Scratch, Split, best_split
from fslab.learners.bftree.stack import (
    BOTH,
    HEAVY,
    LIGHT,
    ROW,
    RowStack,
    divide,
    enlarged,
    root_stack,
)
from fslab.learners.prediction import most_voted


class Node(NamedTuple):
    """A node of the full tree. The root is node 0."""

    parent: int
    side: int  #: 0 for a left child, 1 for a right one
    counts: np.ndarray  #: the training weight in each class
    errors: float  #: the held-out weight that the node would get wrong as a leaf
    priority: float  #: the decrease in its own Gini index, in whole NEGLIGIBLEs; 0 for a leaf
    split: Split


@lean_kernel
def _route(
    values: np.ndarray, rows: np.ndarray, split: Split, flags: np.ndarray, routes: np.ndarray
) -> int:
    """Set the rows' routes, and return how many go both ways. ``flags`` is zero, and stays so."""
    numeric, left_is_light, n_both = not np.isnan(split.threshold), split.left_share < 0.5, 0
    for code in split.light_codes:
        flags[code] = 1
    for row in rows:
        value = values[row]
        if np.isnan(value):
            routes[row] = BOTH
            n_both += 1
        else:
            light = (
                (value <= split.threshold) == left_is_light if numeric else flags[int(value)] > 0
            )
            routes[row] = LIGHT if light else HEAVY
    for code in split.light_codes:
        flags[code] = 0
    return n_both


@kernel
def _pass_down(
    values: np.ndarray,
    stack: RowStack,
    start: int,
    stop: int,
    split: Split,
    flags: np.ndarray,
    routes: np.ndarray,
    spare: RowStack,
) -> tuple[RowStack, int, int]:
    """Divide a span by a split. Returns the stack, and the lighter child's span."""
    end = stop + _route(values, stack.lists[0, start:stop], split, flags, routes)
    if end > len(stack.weights):
        stack = enlarged(stack, stop, end)
    light_share = min(split.left_share, 1 - split.left_share)
    return stack, divide(stack, start, stop, routes, light_share, spare), end


@kernel
def grow(
    data: Arrays,
    train: np.ndarray,
    test: np.ndarray,
    columns: np.ndarray,
    min_weight: float,
    scratch: Scratch,
) -> list[Node]:
    """Grow the full tree on the training rows, passing the test rows down it to count errors."""
    stack, held_out = root_stack(data, train, columns), root_stack(data, test, columns[:0])
    room, y = max(len(train), len(test)), data.y
    spare, routes = RowStack(np.empty((1, room), ROW), np.empty(room)), np.empty(len(y), np.uint8)
    no_split = Split(0.0, -1, np.nan, 0.0, scratch.present[:0])
    nodes = [Node(0, 0, scratch.known, 0.0, 0.0, no_split)][:0]
    waiting = [(0, 0, 0, len(train), 0, len(test))]
    while waiting:
        parent, side, start, stop, test_start, test_stop = waiting.pop()
        counts, total, errors = np.zeros(data.n_classes), 0.0, 0.0
        for i in range(start, stop):
            row, weight = stack.lists[0, i], stack.weights[i]
            scratch.weights[row] = weight
            counts[y[row]] += weight
            total += weight
        label = most_voted(counts)
        for i in range(test_start, test_stop):
            errors += held_out.weights[i] * (y[held_out.lists[0, i]] != label)

        split, floor = no_split, NEGLIGIBLE * total * total
        if total > 2 * min_weight - EPSILON and counts[label] < total:
            split = best_split(data, columns, stack.lists, start, stop, counts, floor, scratch)
        lighter = total * min(split.left_share, 1 - split.left_share)
        if not split.gain or lighter < min_weight - EPSILON:
            nodes.append(Node(parent, side, counts, errors, 0.0, no_split))
            continue
        nodes.append(Node(parent, side, counts, errors, np.rint(split.gain / floor), split))

        values, flags = data.values[split.column], scratch.sizes
        stack, middle, stop = _pass_down(values, stack, start, stop, split, flags, routes, spare)
        held_out, test_middle, test_stop = _pass_down(
            values, held_out, test_start, test_stop, split, flags, routes, spare
        )
        node, heavy = len(nodes) - 1, int(split.left_share < 0.5)
        waiting.append((node, heavy, start, middle, test_start, test_middle))
        waiting.append((node, 1 - heavy, middle, stop, test_middle, test_stop))
    return nodes


@kernel
def best_first(nodes: list[Node]) -> tuple[np.ndarray, np.ndarray]:
    """Renumber the nodes as best-first growth makes them. The newest wins a tie.

    Returns each new number's node, and the new numbers in the order of their expansion.
    Expansion ``e`` makes the numbers ``2e + 1`` and ``2e + 2``.
    """
    children = np.empty((len(nodes), 2), np.int64)
    for at in range(1, len(nodes)):
        children[nodes[at].parent, nodes[at].side] = at
    made, expanded = np.empty(len(nodes), np.int64), np.empty(len(nodes) // 2, np.int64)
    made[0], frontier = 0, [(0.0, 0)]
    for e in range(len(expanded)):
        expanded[e] = -heappop(frontier)[1]
        for side in range(2):
            number = 2 * e + 1 + side
            made[number] = children[made[expanded[e]], side]
            heappush(frontier, (-nodes[made[number]].priority, -number))
    return made, expanded
