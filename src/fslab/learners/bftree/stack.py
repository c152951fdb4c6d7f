"""The rows of the nodes that wait to be split, on a stack, so that none is ever sorted again."""

from typing import NamedTuple

import numpy as np

from fslab.data.table import Arrays, membership, sorted_known
from fslab.kernels.jit import kernel, lean_kernel

#: Being unsigned, rows of this type index arrays without a test for wrapping.
ROW = np.uint32

#: A row's route is a bit for each child that it goes to. A missing value goes to both.
HEAVY, LIGHT, BOTH = 1, 2, 3


class RowStack(NamedTuple):
    """Each node has a span of positions, and the node to split next has the last span."""

    lists: np.ndarray  #: the rows; then the same by each numeric column's value, missing ones last
    weights: np.ndarray  #: the weight with which each row of the first list reaches the node


@kernel
def root_stack(data: Arrays, rows: np.ndarray, columns: np.ndarray) -> RowStack:
    """The stack of a root."""
    n_lists = 1
    for column in columns:
        n_lists += data.n_levels[column] == 0
    lists, weights = np.empty((n_lists, len(rows) + 1), ROW), np.empty(len(rows) + 1)
    for i, row in enumerate(rows):
        lists[0, i], weights[i] = row, data.weights[row]
    member, at = membership(rows, len(data.y)), 1
    for column in columns:
        if data.n_levels[column] == 0:
            count = sorted_known(data, column, member, lists[at].view(np.int32))
            if count < len(rows):
                for row in rows:
                    lists[at, count] = row
                    count += np.isnan(data.values[column, row])
            at += 1
    return RowStack(lists, weights)


@kernel
def enlarged(stack: RowStack, used: int, needed: int) -> RowStack:
    """A copy of the used part of a stack, with room for what is needed and half as much again."""
    room = needed + needed // 2
    lists, weights = np.empty((len(stack.lists), room), ROW), np.empty(room)
    for i in range(used):
        weights[i] = stack.weights[i]
    for at in range(len(lists)):
        for i in range(used):
            lists[at, i] = stack.lists[at, i]
    return RowStack(lists, weights)


@lean_kernel
def divide(
    stack: RowStack, start: int, stop: int, routes: np.ndarray, light_share: float, spare: RowStack
) -> int:
    """Replace the last span by the heavier child's and then the lighter's; return where they meet.

    Splitting the lighter child first keeps the stack's height logarithmic, however deep the tree.
    """
    weights, n_heavy, n_light = stack.weights[start:], 0, 0
    for i, row in enumerate(stack.lists[0, start:stop]):
        route = routes[row]
        light = weights[i] * (light_share if route == BOTH else route >> 1)
        weights[ROW(n_heavy)], spare.weights[ROW(n_light)] = weights[i] - light, light
        n_heavy, n_light = n_heavy + (route & HEAVY), n_light + (route >> 1)
    for i in range(n_light):
        weights[ROW(n_heavy + i)] = spare.weights[i]

    aside = spare.lists[0]
    for at in range(len(stack.lists)):
        rows, n_heavy, n_light = stack.lists[at, start:], 0, 0
        for i in range(stop - start):
            row = rows[i]
            route = routes[row]
            rows[ROW(n_heavy)] = aside[ROW(n_light)] = row
            n_heavy, n_light = n_heavy + (route & HEAVY), n_light + (route >> 1)
        for i in range(n_light):
            rows[ROW(n_heavy + i)] = aside[i]
    return start + n_heavy
