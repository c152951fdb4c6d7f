"""What trees predict when one column is shuffled, for every column in one pass.

Only the columns on a row's path can change its leaf, and only from the node that first reads each.
So the work grows with the depth of the trees, and not with the number of columns.
"""

import numpy as np
from numba import uint32

from fslab.kernels.hashing import draw_below
from fslab.kernels.jit import inline_kernel, kernel
from fslab.learners.ensemble.predicting import FlatTrees, next_node


@inline_kernel
def _trace(
    trees: FlatTrees, root: int, values: np.ndarray, row: int, seen: np.ndarray, forks: np.ndarray
) -> tuple[int, int]:
    """Write the node at which a row's path first reads each column that is not marked ``seen``.

    Return the row's leaf, and the number of those nodes. ``seen`` is left as it was.
    """
    node, n_forks = uint32(root), 0
    while trees.column[node] >= 0:
        column = uint32(trees.column[node])
        forks[uint32(n_forks)] = node
        n_forks += not seen[column]
        seen[column] = True
        node = next_node(trees, node, values[column, uint32(row)])
    for fork in forks[:n_forks]:
        seen[uint32(trees.column[fork])] = False
    return uint32(trees.child[node]), n_forks


@inline_kernel
def _detour(trees: FlatTrees, fork: int, values: np.ndarray, row: int, donor: int) -> int:
    """The leaf that a row reaches if the fork's column has the donor's value."""
    node, shuffled = uint32(fork), trees.column[fork]
    while trees.column[node] >= 0:
        source = donor if trees.column[node] == shuffled else row
        node = next_node(trees, node, values[uint32(trees.column[node]), uint32(source)])
    return uint32(trees.child[node])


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
    position, seen = np.zeros(len(values), np.uint32), np.ones(len(values), np.bool_)
    for at in range(len(columns)):
        position[columns[at]], seen[columns[at]] = at, False
    forks = np.empty(len(columns) + 1, np.uint32)
    for tree in range(len(trees.roots)):
        first = trees.outputs[tree]
        for i in range(len(rows)):
            leaf, n_forks = _trace(trees, trees.roots[tree], values, rows[i], seen, forks)
            for f in range(n_forks):
                at = position[trees.column[forks[f]]]
                for r in range(len(donors)):
                    other = _detour(trees, forks[f], values, rows[i], donors[r, i])
                    for k in range(trees.values.shape[1] if other != leaf else 0):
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
    out, seen = np.zeros((len(values), batches.max() + 1)), np.zeros(len(values), np.bool_)
    forks, unseen = np.empty(len(values) + 1, np.uint32), np.empty(len(rows) + 1, np.uint32)
    for tree in chosen:
        random, count = np.uint64(seeds[tree]), 0
        for i in range(len(rows)):
            unseen[count] = i
            count += not in_bag[tree, rows[i]]
        for at in range(count):
            i = unseen[at]
            leaf, n_forks = _trace(trees, trees.roots[tree], values, rows[i], seen, forks)
            for f in range(n_forks):
                random, donor = draw_below(random, count)
                other, rise = _detour(trees, forks[f], values, rows[i], rows[unseen[donor]]), 0.0
                for k in range(truth.shape[1]):
                    new, old = trees.values[other, k], trees.values[leaf, k]
                    rise += (new - old) * (new + old - 2 * truth[i, k])
                out[trees.column[forks[f]], batches[i]] += weights[i] * rise
    return out
