"""Post-pruning: cross-validation chooses a number of expansions, and the tree is cut to it."""

from typing import Any

import numpy as np

from fslab.data.subsets import Subsets, columns_of
from fslab.data.table import Arrays
from fslab.kernels.jit import kernel
from fslab.kernels.ties import TIE
from fslab.learners.bftree.growing import best_first, grow
from fslab.learners.bftree.splitting import Scratch, scratch_for
from fslab.learners.prediction import Prediction, decide
from fslab.learners.trees.tree import Tree, blank_tree, tree_votes

_ABSTAIN: Any = np.False_  # for a plain False, numba would compile the prediction again


@kernel
def error_curve(
    data: Arrays,
    train: np.ndarray,
    test: np.ndarray,
    columns: np.ndarray,
    min_weight: float,
    scratch: Scratch,
) -> np.ndarray:
    """The error rate on the test rows after 0, 1, 2... expansions."""
    nodes = grow(data, train, test, columns, min_weight, scratch)
    made, expanded = best_first(nodes)
    total = 0.0
    for row in test:
        total += data.weights[row]
    curve = np.empty(len(expanded) + 1)
    curve[0] = nodes[0].errors / total
    for e in range(len(expanded)):
        after = nodes[made[2 * e + 1]].errors + nodes[made[2 * e + 2]].errors
        curve[e + 1] = curve[e] + (after - nodes[made[expanded[e]]].errors) / total
    return curve


@kernel
def pool(pooled: np.ndarray, curve: np.ndarray) -> np.ndarray:
    """Add a curve to lines of (summed error rates, number of folds whose trees get so far)."""
    result = np.zeros((max(len(pooled), len(curve)), 2))
    for e in range(len(pooled)):
        result[e, 0], result[e, 1] = pooled[e, 0], pooled[e, 1]
    for e in range(len(curve)):
        result[e, 0] += curve[e]
        result[e, 1] += 1
    return result


@kernel
def pruned_tree(
    data: Arrays,
    rows: np.ndarray,
    columns: np.ndarray,
    min_weight: float,
    scratch: Scratch,
    pooled: np.ndarray,
) -> Tree:
    """The tree of all the rows, after the fewest expansions that have the least mean error."""
    size, least = 0, np.inf
    for e in range(len(pooled)):
        if pooled[e, 0] / pooled[e, 1] < least - TIE:
            size, least = e, pooled[e, 0] / pooled[e, 1]
    nodes = grow(data, rows, rows[:0], columns if size else columns[:0], min_weight, scratch)
    made, expanded = best_first(nodes)
    expanded, n_sides = expanded[:size], 0
    for number in expanded:
        n_sides += data.n_levels[nodes[made[number]].split.column]

    tree, at = blank_tree(2 * len(expanded) + 1, data.n_classes, n_sides), 0
    for number in range(len(tree.column)):
        for c, weight in enumerate(nodes[made[number]].counts):
            tree.counts[number, c] = weight
    for e, number in enumerate(expanded):
        _, column, threshold, left_share, light_codes = nodes[made[number]].split
        tree.column[number], tree.threshold[number] = column, threshold
        tree.first_child[number], tree.n_children[number] = 2 * e + 1, 2
        tree.share[2 * e + 1], tree.share[2 * e + 2] = left_share, 1 - left_share
        if data.n_levels[column]:  # values without rows join the heavier side
            for code in range(data.n_levels[column]):
                tree.sides[at + code] = left_share < 0.5
            for code in light_codes:
                tree.sides[at + code] = left_share >= 0.5
            tree.sides_start[number], at = at, at + data.n_levels[column]
    return tree


@kernel
def predict_subsets(
    data: Arrays,
    train: np.ndarray,
    test: np.ndarray,
    inner: np.ndarray,
    edges: np.ndarray,
    subsets: Subsets,
    used: np.ndarray,
    min_weight: float,
    out: Prediction,
) -> None:
    """Predict the test rows from a fit on each subset.

    ``edges`` cuts ``inner`` into each internal fold's training rows and test rows in turn.
    """
    scratch = scratch_for(data, used)
    for s in range(len(out.values)):
        columns, pooled = columns_of(subsets, s), np.zeros((0, 2))
        for at in range(1, len(edges), 2):
            growing, held_out = inner[edges[at - 1] : edges[at]], inner[edges[at] : edges[at + 1]]
            pooled = pool(
                pooled, error_curve(data, growing, held_out, columns, min_weight, scratch)
            )
        tree = pruned_tree(data, train, columns, min_weight, scratch, pooled)
        votes = tree_votes(tree, data.values, test, _ABSTAIN)
        decide(votes, out.values[s], out.proba[s])
