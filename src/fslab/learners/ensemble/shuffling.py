"""What trees predict when one column is shuffled, for every column in one pass.

Only the columns on a row's path can change its leaf, and only if the new value goes the other way.
So the work grows with the depth of the trees, and not with the number of columns.
"""

import numpy as np
from numba import uint32

from fslab.data.table import INDEX
from fslab.kernels.hashing import draw_below
from fslab.kernels.jit import inline_kernel, kernel
from fslab.learners.ensemble.predicting import FlatTrees, next_node


@inline_kernel
def _trace(trees: FlatTrees, root: int, values: np.ndarray, row: int, path: np.ndarray) -> int:
    """Write the nodes from the root to a row's leaf, and return the leaf's depth."""
    node, depth = uint32(root), 0
    while trees.column[node] >= 0:
        path[uint32(depth)] = node
        node = next_node(trees, node, values[uint32(trees.column[node]), uint32(row)])
        depth += 1
    path[depth] = node
    return depth


@inline_kernel
def _detours(
    trees: FlatTrees,
    path: np.ndarray,
    values: np.ndarray,
    row: int,
    donor: int,
    ignored: np.ndarray,
    out: np.ndarray,
) -> int:
    """Find the columns whose value in the donor leads a row off its path, and return how many.

    ``out[0]`` gets those columns, and ``out[1]`` the leaves' rows of ``trees.values``.
    """
    count = 0
    for depth in range(len(path) - 1):
        column = uint32(trees.column[path[depth]])
        other = next_node(trees, path[depth], values[column, uint32(donor)])
        leaves = (other != path[depth + 1]) & (not ignored[column])
        out[0, uint32(count)], out[1, uint32(count)] = column, other
        ignored[column] |= leaves  # only the first departure from the path counts
        count += leaves
    for at in range(count):
        shuffled, node = out[0, at], out[1, at]
        while trees.column[node] >= 0:
            column = uint32(trees.column[node])
            source = donor if column == shuffled else row
            node = next_node(trees, node, values[column, uint32(source)])
        ignored[shuffled], out[1, at] = False, trees.child[node]
    return count


@kernel
def _room(n_nodes: int, n_columns: int) -> tuple[np.ndarray, np.ndarray]:
    """Arrays that are large enough for any path, and for its detours."""
    return np.empty(n_nodes, np.uint32), np.empty((2, n_columns + 1), np.uint32)


@kernel
def add_changes(
    trees: FlatTrees,
    values: np.ndarray,
    rows: np.ndarray,
    donors: np.ndarray,
    columns: np.ndarray,
    out: np.ndarray,
) -> None:
    """Add to ``out[c, r, i]`` how the i-th row's sums change if it takes the c-th of the columns
    from the row ``donors[r, i]``."""
    position, ignored = np.zeros(len(values), np.uint32), np.ones(len(values), np.bool_)
    for at in range(len(columns)):
        position[columns[at]], ignored[columns[at]] = at, False
    nodes, found = _room(len(trees.column), len(values))
    for tree in range(len(trees.roots)):
        first = trees.outputs[tree]
        for i in range(len(rows)):
            depth = _trace(trees, trees.roots[tree], values, rows[i], nodes)
            path, leaf = nodes[: depth + 1], trees.child[nodes[depth]]
            for r in range(len(donors)):
                for d in range(
                    _detours(trees, path, values, rows[i], donors[r, i], ignored, found)
                ):
                    at, other = position[found[0, d]], found[1, d]
                    for k in range(trees.values.shape[1]):
                        out[at, r, i, first + k] += trees.values[other, k] - trees.values[leaf, k]


@kernel
def out_of_bag_rises(
    trees: FlatTrees,
    chosen: np.ndarray,
    seeds: np.ndarray,
    in_bag: np.ndarray,
    values: np.ndarray,
    rows: np.ndarray,
    truth: np.ndarray,
    weights: np.ndarray,
    batches: np.ndarray,
) -> np.ndarray:
    """Breiman's importance: the rise in each chosen tree's squared error on the rows that it left
    out, when a column is shuffled among those. It is summed for each column and batch of rows.

    ``truth``, ``weights`` and ``batches`` go with ``rows``, and ``truth`` has a leaf's form.
    """
    out, ignored = np.zeros((len(values), batches.max() + 1)), np.zeros(len(values), np.bool_)
    (nodes, found), unseen = _room(len(trees.column), len(values)), np.empty(len(rows) + 1, INDEX)
    for tree in chosen:
        random, count = np.uint64(seeds[tree]), 0
        for i in range(len(rows)):
            unseen[count] = i
            count += not in_bag[tree, rows[i]]
        for i in unseen[:count]:
            depth = _trace(trees, trees.roots[tree], values, rows[i], nodes)
            path, leaf = nodes[: depth + 1], trees.child[nodes[depth]]
            random, drawn = draw_below(random, count)
            donor = rows[unseen[drawn]]
            for d in range(_detours(trees, path, values, rows[i], donor, ignored, found)):
                rise = 0.0
                for k in range(truth.shape[1]):
                    new, old = trees.values[found[1, d], k], trees.values[leaf, k]
                    rise += (new - old) * (new + old - 2 * truth[i, k])
                out[found[0, d], batches[i]] += weights[i] * rise
    return out
