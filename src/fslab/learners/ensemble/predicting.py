"""Grown trees as flat arrays, and their predictions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import uint32

from fslab.data.table import INDEX, Table
from fslab.kernels.jit import inline_kernel, kernel, lean_kernel
from fslab.kernels.threads import map_blocks
from fslab.learners.ensemble import bitset

#: Roughly the elementary steps that one row costs one tree.
STEPS_PER_TREE = 30
#: So many rows go through every tree in turn, while their values are in the processor's cache.
_BLOCK_ROWS = 4096


class FlatTrees(NamedTuple):
    """The nodes of many trees, one tree after another."""

    roots: np.ndarray  #: each tree's first node
    outputs: np.ndarray  #: each tree's first output, to which its leaves' values are added
    column: np.ndarray  #: for each node, the column that it splits, or -1 in a leaf
    child: np.ndarray  #: the left child, which the right one follows; or a leaf's row of ``values``
    threshold: np.ndarray  #: the largest number that goes left; or a row of ``left_bins``
    missing_left: np.ndarray
    gain: np.ndarray  #: by how much the split lowered the training loss
    values: np.ndarray
    left_bins: np.ndarray  #: the sets of bins that go left at nominal splits
    level_starts: np.ndarray  #: these two are as in ``Bins``
    level_bins: np.ndarray

    @classmethod
    def join(cls, trees: Sequence[FlatTrees]) -> FlatTrees:
        """One record from several of a single tree each, grown on the same bins."""
        joined = cls(*[*map(np.concatenate, [*zip(*trees, strict=True)][:-2]), *trees[0][-2:]])
        _renumber(joined, np.array([len(tree.column) for tree in trees], INDEX))
        return joined

    def gains(self, n_columns: int) -> np.ndarray:
        """The total gain of each column's splits."""
        return np.bincount(self.column + 1, self.gain, n_columns + 1)[1:]

    def sums(
        self, table: Table, rows: np.ndarray, n_outputs: int, skipped: np.ndarray | None = None
    ) -> np.ndarray:
        """For each row, its leaves' values added over the trees.

        ``skipped`` may say for each tree and each row of the table whether to leave it out.
        """
        out, skipped = np.zeros((len(rows), n_outputs)), _NONE if skipped is None else skipped
        map_blocks(
            lambda a, b: _add_leaves(self, table.values, rows[a:b], skipped, out[a:b]),
            len(rows),
            STEPS_PER_TREE * len(self.roots),
        )
        return out


_NONE = np.empty((0, 0), bool)


@kernel
def _renumber(trees: FlatTrees, sizes: np.ndarray) -> None:
    root = n_leaves = n_subsets = 0
    for tree in range(len(sizes)):
        trees.roots[tree] = root
        for node in range(root, root + sizes[tree]):
            if trees.column[node] < 0:
                trees.child[node] = n_leaves
                n_leaves += 1
                continue
            trees.child[node] += root
            if trees.level_starts[trees.column[node]] >= 0:
                trees.threshold[node] = n_subsets
                n_subsets += 1
        root += sizes[tree]


@inline_kernel
def next_node(trees: FlatTrees, node: int, value: float) -> int:
    """The child to which a value of the node's column leads."""
    start = trees.level_starts[uint32(trees.column[node])]
    if np.isnan(value):
        right = not trees.missing_left[node]
    elif start < 0:
        right = value > trees.threshold[node]
    else:
        left_bins = trees.left_bins[uint32(trees.threshold[node])]
        right = not bitset.contains(left_bins, trees.level_bins[np.uint64(start + int(value))])
    return uint32(trees.child[node] + right)


@inline_kernel
def find_leaf(trees: FlatTrees, node: int, values: np.ndarray, row: int) -> int:
    """The row of ``trees.values`` that a row of the table reaches from a node."""
    node = uint32(node)
    while trees.column[node] >= 0:
        node = next_node(trees, node, values[uint32(trees.column[node]), uint32(row)])
    return uint32(trees.child[node])


@lean_kernel
def _add_leaves(
    trees: FlatTrees, values: np.ndarray, rows: np.ndarray, skipped: np.ndarray, out: np.ndarray
) -> None:
    for start in range(0, len(rows), _BLOCK_ROWS):
        for tree in range(len(trees.roots)):
            block, sums = rows[start : start + _BLOCK_ROWS], out[start:, trees.outputs[tree] :]
            for i in range(len(block)):
                if not (len(skipped) and skipped[tree, block[i]]):
                    leaf = find_leaf(trees, trees.roots[tree], values, block[i])
                    for k in range(trees.values.shape[1]):
                        sums[i, k] += trees.values[leaf, k]
