"""The BFTree classifier."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from fslab.data.folds import Fold, partitions
from fslab.data.subsets import Subsets
from fslab.data.table import Table
from fslab.errors import require, require_count
from fslab.kernels.interrupts import uninterrupted
from fslab.kernels.java_random import as_seed
from fslab.kernels.threads import map_blocks
from fslab.learners.bftree.pruning import error_curve, pool, predict_subsets, pruned_tree
from fslab.learners.bftree.splitting import scratch_for
from fslab.learners.prediction import Prediction, SubsetPredictor
from fslab.learners.trees.base import TreeLearner
from fslab.learners.trees.tree import Tree
from fslab.learners.trees.workspace import Training, Workspace

#: About how many elementary steps a cell costs on its way down a tree.
_STEPS_PER_CELL = 20


class BFTree(TreeLearner):
    """Shi's best-first decision tree, with the defaults of Weka's BFTree.

    Splits are binary, and the node whose Gini index falls most is always expanded next. An internal
    cross-validation chooses how many expansions to keep. A row with a missing value goes down both
    branches, in their shares of the weight.

    Parameters
    ----------
    n_folds : int, default=5
        Folds of the internal cross-validation, which respects grouped and ordered rows.
    min_weight : float, default=2
        A node is a leaf if its best split would leave less than this weight on a side.
    random_state : int, RandomState or None, default=1
        Decides the internal folds.

    Attributes
    ----------
    rules_ : DataFrame
        The path to each leaf. ``print`` shows the tree as text.

    References
    ----------
    H. Shi, "Best-first decision tree learning", MSc thesis, University of Waikato, 2007.

    Examples
    --------
    >>> from fslab.data import load
    >>> from fslab.learners import BFTree
    >>> X, y = load("iris")
    >>> BFTree().fit(X, y).predict(X.iloc[[0, 149]]).tolist()
    ['Iris-setosa', 'Iris-virginica']
    """

    def __init__(self, n_folds: int = 5, min_weight: float = 2, random_state: Any = 1) -> None:
        self.n_folds = n_folds
        self.min_weight = min_weight
        self.random_state = random_state

    def _check_params(self) -> None:
        require_count("n_folds", self.n_folds, 2)
        require(
            isinstance(self.min_weight, Real) and self.min_weight > 0,
            f"min_weight must be a positive number, not {self.min_weight!r}.",
        )

    def _folds(self, table: Table, rows: np.ndarray) -> list[Fold]:
        """The internal folds. Rows of a single group or time are split as plain rows are."""
        if len(rows) < 2:
            return []
        if any(each is not None and not np.ptp(each[rows]) for each in (table.groups, table.times)):
            table = replace(table, groups=None, times=None)
        return next(partitions(table, rows, self.n_folds, as_seed(self.random_state)))

    def _learn(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> Tree:
        training, rows = Training(table, rows, self.min_weight), _distinct(table, rows)
        folds = self._folds(table, rows)

        def curve(fold: Fold) -> np.ndarray:
            return training.fit(columns, lambda w: error_curve(w, *fold, columns, scratch_for(w)))

        blocks = map_blocks(
            lambda start, stop: [curve(fold) for fold in folds[start:stop]],
            len(folds),
            _STEPS_PER_CELL * len(rows) * len(columns),
        )
        pooled = reduce(pool, chain(*blocks), np.zeros((0, 2)))
        with uninterrupted():
            return training.fit(
                columns, lambda w: pruned_tree(w, rows, columns, scratch_for(w), pooled)
            )

    def subset_predictor(
        self, table: Table, train: np.ndarray, test: np.ndarray
    ) -> SubsetPredictor:
        """Make the internal folds once, and fit all the subsets of a batch in one kernel."""
        self._check_params()
        training, train = Training(table, train, self.min_weight), _distinct(table, train)
        parts = [train[:0], *chain(*self._folds(table, train))]
        inner, edges = np.concatenate(parts), np.cumsum([len(part) for part in parts])

        def predict(subsets: Subsets, out: Prediction) -> None:
            def fit_all(work: Workspace) -> None:
                predict_subsets(work, train, test, inner, edges, subsets, scratch_for(work), out)

            training.fit_subsets(subsets, fit_all)

        return predict

    def _numeric_conditions(self, name: str, threshold: float) -> Sequence[str]:
        midpoint = np.nextafter(threshold, np.inf) + 0.0  # adding 0 removes the sign of -0
        return f"{name} < {midpoint:.12g}", f"{name} >= {midpoint:.12g}"


def _distinct(table: Table, rows: np.ndarray) -> np.ndarray:
    """The rows that have weight, each once. ``Training`` makes a repeated row a heavier one."""
    return pd.unique(rows[table.weights[rows] > 0])
