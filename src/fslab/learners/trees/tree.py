"""The flat tree that every tree learner predicts with."""

from typing import NamedTuple

import numpy as np

from fslab.data.table import INDEX
from fslab.kernels.jit import inline_kernel, kernel

#: The column of a node that tests nothing.
LEAF = -1

ROOT = 0

#: In place of a node or an offset that does not exist.
NONE = -1


class Tree(NamedTuple):
    """A decision tree. All arrays but ``sides`` have one entry a node, and node 0 is the root.

    A node's children are consecutive. Its test is one of three kinds:

    - numeric, if ``threshold`` is not NaN: values up to it go to the first of two children;
    - by a set of values, if ``sides_start`` is not ``NONE``: the value with code ``v`` goes to
      child ``sides[sides_start + v]``, 0 or 1;
    - multiway: each child has the ``code`` of its value, in rising order. Values that no training
      row brought here have no child, so a column's thousands of values cost nothing.
    """

    column: np.ndarray  #: the tested column, or ``LEAF``
    threshold: np.ndarray
    first_child: np.ndarray
    n_children: np.ndarray
    code: np.ndarray
    share: np.ndarray  #: the part of a row that comes here if it lacks the parent's column
    counts: np.ndarray  #: the training weight in each class, of shape (nodes, classes)
    sides_start: np.ndarray
    sides: np.ndarray


@kernel
def blank_tree(n_nodes: int, n_classes: int, n_sides: int) -> Tree:
    """Room for a tree, with every node an empty leaf."""
    links, reals = np.empty((5, n_nodes), INDEX), np.empty((2 + n_classes) * n_nodes)
    column, first_child, n_children = links[0], links[1], links[2]
    code, sides_start = links[3], links[4]
    threshold, share = reals[:n_nodes], reals[n_nodes : 2 * n_nodes]
    counts = reals[2 * n_nodes :].reshape(n_nodes, n_classes)
    for at in range(len(reals)):
        reals[at] = 0.0
    for node in range(n_nodes):
        column[node], threshold[node], n_children[node] = LEAF, np.nan, 0
        first_child[node] = code[node] = sides_start[node] = NONE
    sides = np.empty(n_sides, INDEX)
    return Tree(column, threshold, first_child, n_children, code, share, counts, sides_start, sides)


def trimmed(tree: Tree, n_nodes: int, n_sides: int = 0) -> Tree:
    """A copy of a tree without its unused room."""
    return Tree._make([*(each[:n_nodes].copy() for each in tree[:-1]), tree.sides[:n_sides].copy()])


@inline_kernel
def child_for(tree: Tree, node: int, value: float) -> int:
    """The child that a known value leads to, or ``NONE``."""
    low = tree.first_child[node]
    if not np.isnan(tree.threshold[node]):
        return low + (value > tree.threshold[node])
    code = int(value)
    if tree.sides_start[node] != NONE:
        return low + tree.sides[tree.sides_start[node] + code]
    high = low + tree.n_children[node] - 1
    while low < high:
        middle = (low + high) // 2
        if tree.code[middle] < code:
            low = middle + 1
        else:
            high = middle
    return low if tree.code[low] == code else NONE


@kernel
def tree_votes(tree: Tree, values: np.ndarray, rows: np.ndarray, abstain: bool) -> np.ndarray:
    """Class probabilities of shape (rows, classes), from ``values`` of shape (columns, rows).

    A row that lacks a tested value goes down every branch, in the branches' shares. One whose
    value has no branch takes the node's own distribution, or with ``abstain`` gets no votes.
    """
    n_nodes, n_classes = tree.counts.shape
    votes = np.zeros((len(rows), n_classes))
    waiting, parts = np.empty(n_nodes, np.int64), np.empty(n_nodes)
    for i in range(len(rows)):
        waiting[0], parts[0], n_waiting = 0, 1.0, 1
        while n_waiting:
            n_waiting -= 1
            node, part = waiting[n_waiting], parts[n_waiting]
            while tree.column[node] != LEAF:
                value = values[tree.column[node], rows[i]]
                if np.isnan(value):
                    first = np.int64(tree.first_child[node])
                    for sibling in range(first + tree.n_children[node] - 1, first, -1):
                        waiting[n_waiting], parts[n_waiting] = sibling, part * tree.share[sibling]
                        n_waiting += 1
                    node, part = first, part * tree.share[first]
                    continue
                child = child_for(tree, node, value)
                if child == NONE:
                    part = 0.0 if abstain else part
                    break
                node = child
            total = 0.0
            for c in range(n_classes):
                total += tree.counts[node, c]
            if total > 0:
                for c in range(n_classes):
                    votes[i, c] += part * (tree.counts[node, c] / total)
    return votes
