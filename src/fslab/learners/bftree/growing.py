"""The full tree, and the order in which best-first growth would expand its nodes.

That order changes no split, so the tree is grown depth first, in the workspace that C4.5 uses.
"""

from heapq import heappop, heappush

import numpy as np

from fslab.kernels.entropy import EPSILON
from fslab.kernels.jit import kernel
from fslab.learners.bftree.splitting import NEGLIGIBLE, Scratch, Split, best_split
from fslab.learners.trees.branching import branch_out, deal_sorted, merge_missing, step
from fslab.learners.trees.splitting import may_split
from fslab.learners.trees.tree import NONE, ROOT
from fslab.learners.trees.workspace import Workspace, begin_fit, plant_root


@kernel
def grow(work: Workspace, rows: np.ndarray, columns: np.ndarray, scratch: Scratch) -> list[Split]:
    """Grow ``work.tree`` on some of the training rows, and return each node's split."""
    begin_fit(work, columns)
    for row in range(len(work.weights)):
        work.weights[row] = 0.0
    for row in rows:
        work.weights[row] = work.data.weights[row]
    plant_root(work, np.uint64(0))

    tree, state, candidates = work.tree, work.state[0], work.candidates[: len(columns)]
    leaf = Split(0.0, NONE, np.nan, 0.0, scratch.present[:0])
    splits, node, first_visit = [leaf], int(ROOT), True
    while node != NONE and not state.full:
        descend = False
        if first_visit and may_split(work.nodes[node], state.min_leaf):
            merge_missing(work, node, candidates)
            split = best_split(work, node, scratch)
            lighter = work.nodes[node].weight * min(split.left_share, 1 - split.left_share)
            if split.gain and lighter >= state.min_leaf - EPSILON:
                tree.column[node], tree.threshold[node] = split.column, split.threshold
                tree.sides_start[node] = 0  # the nodes take turns to use ``sides``
                descend = branch_out(work, node)
                if descend:
                    deal_sorted(work, work.scratch, node, candidates)
                    splits[node] = split
                    splits.append(leaf)
                    splits.append(leaf)
        node, first_visit = step(work, node, descend)
    return splits


@kernel
def best_first(work: Workspace, splits: list[Split]) -> tuple[np.ndarray, np.ndarray]:
    """Renumber the nodes as best-first growth makes them. The newest wins a tie.

    The next to be expanded is the node whose own Gini index falls most, in whole NEGLIGIBLEs.
    Returns each new number's node, and the new numbers in the order of their expansion.
    Expansion ``e`` makes the numbers ``2e + 1`` and ``2e + 2``.
    """
    made, expanded = np.empty(len(splits), np.int64), np.empty(len(splits) // 2, np.int64)
    made[0], frontier = ROOT, [(0.0, 0)]
    for e in range(len(expanded)):
        expanded[e] = -heappop(frontier)[1]
        for side in range(2):
            number = 2 * e + 1 + side
            node = made[number] = work.tree.first_child[made[expanded[e]]] + side
            decrease = splits[node].gain / work.nodes[node].weight ** 2
            heappush(frontier, (-np.rint(decrease / NEGLIGIBLE), -number))
    return made, expanded
