"""Post-pruning: cross-validation chooses a number of expansions, and the tree is cut to it."""

from typing import Any

import numpy as np

from fslab.data.subsets import Subsets, columns_of
from fslab.kernels.jit import kernel
from fslab.kernels.ties import TIE
from fslab.learners.bftree.growing import best_first, grow
from fslab.learners.bftree.splitting import Scratch, Split
from fslab.learners.prediction import Prediction, decide, most_voted
from fslab.learners.trees.tree import ROOT, Tree, blank_tree, tree_votes
from fslab.learners.trees.workspace import Workspace

_ABSTAIN: Any = np.False_  # for a plain False, numba would compile the prediction again


@kernel
def error_curve(
    work: Workspace, train: np.ndarray, test: np.ndarray, columns: np.ndarray, scratch: Scratch
) -> np.ndarray:
    """The error rate on the test rows after 0, 1, 2... expansions."""
    splits = grow(work, train, columns, scratch)
    made, expanded = best_first(work, splits)
    errors, total = _errors(work, splits, test), 0.0
    for row in test:
        total += work.data.weights[row]
    curve = np.empty(len(expanded) + 1)
    curve[0] = errors[ROOT] / total
    for e in range(len(expanded)):
        after = errors[made[2 * e + 1]] + errors[made[2 * e + 2]]
        curve[e + 1] = curve[e] + (after - errors[made[expanded[e]]]) / total
    return curve


@kernel
def _errors(work: Workspace, splits: list[Split], test: np.ndarray) -> np.ndarray:
    """The weight of test rows that each node would get wrong as a leaf."""
    tree, data, errors = work.tree, work.data, np.zeros(len(splits))
    labels = [most_voted(tree.counts[node]) for node in range(len(splits))]
    waiting, parts = np.empty(len(splits), np.int64), np.empty(len(splits))
    for row in test:
        waiting[0], parts[0], n_waiting = ROOT, data.weights[row], 1
        while n_waiting:
            n_waiting -= 1
            node, part = waiting[n_waiting], parts[n_waiting]
            errors[node] += part * (data.y[row] != labels[node])
            if tree.n_children[node]:
                value, left = data.values[tree.column[node], row], tree.first_child[node]
                if np.isnan(value):
                    waiting[n_waiting], parts[n_waiting] = left + 1, part * tree.share[left + 1]
                    n_waiting, right, part = n_waiting + 1, False, part * tree.share[left]
                elif np.isnan(tree.threshold[node]):
                    right = (value in splits[node].light_codes) == (splits[node].left_share >= 0.5)
                else:
                    right = value > tree.threshold[node]
                waiting[n_waiting], parts[n_waiting] = left + right, part
                n_waiting += 1
    return errors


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
    work: Workspace, rows: np.ndarray, columns: np.ndarray, scratch: Scratch, pooled: np.ndarray
) -> Tree:
    """The tree of all the rows, after the fewest expansions that have the least mean error."""
    size, least = 0, np.inf
    for e in range(len(pooled)):
        if pooled[e, 0] / pooled[e, 1] < least - TIE:
            size, least = e, pooled[e, 0] / pooled[e, 1]
    splits = grow(work, rows, columns if size else columns[:0], scratch)
    made, expanded = best_first(work, splits)
    data, expanded, n_sides = work.data, expanded[:size], 0
    for number in expanded:
        n_sides += data.n_levels[splits[made[number]].column]

    tree, at = blank_tree(2 * len(expanded) + 1, data.n_classes, n_sides), 0
    for number in range(len(tree.column)):
        for c, weight in enumerate(work.tree.counts[made[number]]):
            tree.counts[number, c] = weight
    for e, number in enumerate(expanded):
        _, column, threshold, left_share, light_codes = splits[made[number]]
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
    work: Workspace,
    train: np.ndarray,
    test: np.ndarray,
    inner: np.ndarray,
    edges: np.ndarray,
    subsets: Subsets,
    scratch: Scratch,
    out: Prediction,
) -> None:
    """Predict the test rows from a fit on each subset.

    ``edges`` cuts ``inner`` into each internal fold's training rows and test rows in turn.
    """
    for s in range(len(out.values)):
        columns, pooled = columns_of(subsets, s), np.zeros((0, 2))
        for at in range(1, len(edges), 2):
            growing, held_out = inner[edges[at - 1] : edges[at]], inner[edges[at] : edges[at + 1]]
            pooled = pool(pooled, error_curve(work, growing, held_out, columns, scratch))
        tree = pruned_tree(work, train, columns, scratch, pooled)
        votes = tree_votes(tree, work.data.values, test, _ABSTAIN)
        decide(votes, out.values[s], out.proba[s])
