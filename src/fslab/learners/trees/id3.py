"""Quinlan's ID3: multiway splits by information gain, and no pruning."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fslab.data.discretize import Binned, Cuts, apply_cuts, mdl_cuts
from fslab.data.subsets import Subsets, columns_of
from fslab.data.table import INDEX, Table
from fslab.kernels.entropy import EPSILON, total_entropy, xlgx
from fslab.kernels.interrupts import uninterrupted
from fslab.kernels.jit import kernel
from fslab.kernels.ties import TIE
from fslab.learners.prediction import Prediction, SubsetPredictor, decide
from fslab.learners.trees.base import TreeLearner, either_side
from fslab.learners.trees.tree import Tree, blank_tree, tree_votes, trimmed


class BinnedTree(NamedTuple):
    """A tree on bins. It names a column by its position in ``columns``, as ``cuts`` does."""

    tree: Tree
    columns: np.ndarray
    cuts: Cuts


class ID3(TreeLearner):
    """The ID3 decision tree.

    Numeric columns are first cut into intervals by Fayyad and Irani's method, and a missing value
    is a value like any other. The tree is not pruned.

    Parameters
    ----------
    unclassified : bool, default=False
        What becomes of a row whose branch had no training rows. By default it gets the
        distribution of the node that it reached. If True it is left unclassified, as in Weka: its
        probabilities are all zero, and evaluation counts it as wrong.

    Attributes
    ----------
    model_ : BinnedTree
    rules_ : DataFrame
        One row a leaf that has training rows.

    References
    ----------
    J. R. Quinlan, "Induction of decision trees", Machine Learning 1, 1986.

    Examples
    --------
    >>> from fslab.data import load
    >>> from fslab.learners import ID3
    >>> print(ID3().fit(*load("weather-nominal")))
    outlook = sunny
    |   humidity = high: no (3/0)
    |   humidity = normal: yes (2/0)
    outlook = overcast: yes (4/0)
    outlook = rainy
    |   windy = TRUE: no (2/0)
    |   windy = FALSE: yes (3/0)
    """

    model_: BinnedTree

    def __init__(self, unclassified: bool = False) -> None:
        self.unclassified = unclassified

    @property
    def _tree(self) -> Tree:
        return self.model_.tree

    def _learn(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> BinnedTree:
        rows = rows[table.weights[rows] > 0]
        cuts = mdl_cuts(table, rows, columns)
        binned = apply_cuts(table, rows, columns, cuts)
        with uninterrupted():
            tree = trimmed(*_grow(binned, np.arange(len(columns), dtype=INDEX)))
        return BinnedTree(tree, columns, cuts)

    def _votes(self, table: Table, rows: np.ndarray) -> np.ndarray:
        tree, columns, cuts = self.model_
        codes = apply_cuts(table, rows, columns, cuts).codes.astype(float)
        return tree_votes(tree, codes, np.arange(len(rows), dtype=INDEX), bool(self.unclassified))

    def subset_predictor(
        self, table: Table, train: np.ndarray, test: np.ndarray
    ) -> SubsetPredictor:
        """Cut each column once for all subsets, and fit a batch in one kernel call."""
        train = train[table.weights[train] > 0]
        cuts = mdl_cuts(table, train, table.columns)
        binned = apply_cuts(table, train, table.columns, cuts)
        codes = apply_cuts(table, test, table.columns, cuts).codes.astype(float)
        abstain = bool(self.unclassified)
        return lambda subsets, out: _predict_subsets(binned, subsets, codes, abstain, out)

    def _conditions(self, node: int) -> Sequence[str]:
        tree, columns, cuts = self.model_
        at = tree.column[node]
        name, levels = self.schema_.names[columns[at]], self.schema_.levels.get(int(columns[at]))
        codes = tree.code[tree.first_child[node] :][: tree.n_children[node]]
        if levels is None:
            points = cuts.points[cuts.edges[at] : cuts.edges[at + 1]].tolist()
            known = (code for code in codes.tolist() if code <= len(points))
            conditions = [_interval(name, points, code) for code in known]
        else:
            conditions = [f"{name} = {level}" for level in levels[codes[codes < len(levels)]]]
        return conditions + [f"{name} is missing"] * (len(codes) - len(conditions))


def _interval(name: str, points: list[float], code: int) -> str:
    """The condition of a bin between the cut points."""
    if code == len(points):
        return either_side(name, points[-1])[1] if points else f"{name} is known"
    up_to = either_side(name, points[code])[0]
    return f"{points[code - 1]:.12g} < {up_to}" if code else up_to


@kernel
def _grow(binned: Binned, columns: np.ndarray) -> tuple[Tree, int]:
    """Grow a tree breadth first, and return it with its number of nodes."""
    n_rows, n_branches = len(binned.y), 0
    for column in columns:
        n_branches = max(n_branches, binned.n_bins[column] + 1)
    most_nodes = 2 * n_rows + 1  # every leaf has rows of its own
    tree = blank_tree(most_nodes, binned.n_classes, 0)
    tally, cursors = np.zeros((n_branches, binned.n_classes)), np.empty(n_branches, np.int64)
    rows, buffer = np.empty(n_rows, np.uint32), np.empty(n_rows, np.uint32)
    starts, stops = np.empty(most_nodes, np.int64), np.empty(most_nodes, np.int64)
    for row in range(n_rows):
        rows[row] = row
        tree.counts[0, binned.y[row]] += binned.weights[row]

    starts[0], stops[0], node, n_nodes = 0, n_rows, -1, 1
    while node + 1 < n_nodes:
        node += 1
        own = rows[starts[node] : stops[node]]
        column = _best_column(binned, columns, own, tree.counts[node], tally)
        if column < 0:
            continue
        codes = binned.codes[column]
        for code in range(binned.n_bins[column] + 1):
            cursors[code] = 0
        for i in range(len(own)):
            buffer[i] = own[i]
            cursors[codes[own[i]]] += 1

        # From here on a cursor holds its value's child, whose range grows as the rows are dealt.
        tree.column[node], tree.first_child[node], position = column, n_nodes, starts[node]
        for code in range(binned.n_bins[column] + 1):
            if cursors[code]:
                tree.code[n_nodes], starts[n_nodes], stops[n_nodes] = code, position, position
                position += cursors[code]
                cursors[code] = n_nodes
                n_nodes += 1
        tree.n_children[node] = n_nodes - tree.first_child[node]
        for row in buffer[: len(own)]:
            child = cursors[codes[row]]
            rows[stops[child]] = row
            stops[child] += 1
            tree.counts[child, binned.y[row]] += binned.weights[row]
    return tree, n_nodes


@kernel
def _best_column(
    binned: Binned, columns: np.ndarray, rows: np.ndarray, counts: np.ndarray, tally: np.ndarray
) -> int:
    """The first column of highest gain, or -1 if none gains. ``tally`` is zero before and after."""
    weight, before = 0.0, total_entropy(counts)
    for count in counts:
        weight += count
    best, least = -1, before - EPSILON * weight
    for column in columns:
        if least <= 0:
            break
        codes, n_branches = binned.codes[column], binned.n_bins[column] + 1
        for row in rows:
            tally[np.uint32(codes[row]), np.uint32(binned.y[row])] += binned.weights[row]
        after = 0.0
        # Where values outnumber rows, the rows say which parts of the tally are in use.
        for i in range(min(n_branches, len(rows))):
            code, branch_weight = i if n_branches <= len(rows) else codes[rows[i]], 0.0
            for c in range(len(counts)):
                branch_weight += tally[code, c]
                after -= xlgx(tally[code, c])
                tally[code, c] = 0.0
            after += xlgx(branch_weight)
        if after < least:
            best, least = column, after - TIE * weight
    return best


@kernel
def _predict_subsets(
    binned: Binned, subsets: Subsets, test_codes: np.ndarray, abstain: bool, out: Prediction
) -> None:
    test = np.empty(test_codes.shape[1], INDEX)
    for at in range(len(test)):
        test[at] = at
    for i in range(len(out.values)):
        votes = tree_votes(_grow(binned, columns_of(subsets, i))[0], test_codes, test, abstain)
        decide(votes, out.values[i], out.proba[i])
