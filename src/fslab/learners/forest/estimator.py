"""The random forest classifier and regressor."""

from typing import Any

import numpy as np
from sklearn.tree import BaseDecisionTree, DecisionTreeClassifier, DecisionTreeRegressor

from fslab.data.table import Table
from fslab.errors import require_count
from fslab.learners.base import WeightedLearner, WeightedRegressor
from fslab.learners.forest.bagging import Bagging
from fslab.learners.prediction import Prediction


class RandomForest(Bagging, WeightedLearner):
    """Breiman's random forest, as scikit-learn grows it, behind one-hot encoding.

    Missing values are left to the trees. Probabilities depend neither on the number of threads
    nor on the order of the training rows.

    Parameters
    ----------
    n_estimators : int, default=100
    criterion : {"gini", "entropy"}, default="gini"
    max_features : {"sqrt", "log2"}, int, float or None, default="sqrt"
        How many of the encoded columns each split tries.
    max_depth : int or None, default=None
    min_samples_leaf : int or float, default=1
    random_state : int, RandomState or None, default=1
    n_jobs : int or None, default=None
        Threads. None uses all that are free.
    """

    _tree_class = DecisionTreeClassifier

    def _targets(self, table: Table, rows: np.ndarray) -> np.ndarray:
        return table.y[rows]

    def _votes(self, table: Table, rows: np.ndarray) -> np.ndarray:
        return self._by_class(self._sums(table, rows))

    def _by_class(self, sums: np.ndarray) -> np.ndarray:
        votes = np.zeros((len(sums), len(self.declared_classes_)))
        votes[:, self.model_.trees[0].classes_] = sums
        return votes

    def _from_sums(self, sums: np.ndarray, n_trees: Any) -> Prediction:
        return self._decide(self._by_class(sums))


class RandomForestRegressor(Bagging, WeightedRegressor):
    """Breiman's random forest for a numeric target, grown as ``RandomForest`` is.

    Parameters
    ----------
    n_estimators : int, default=100
    criterion : {"squared_error", "absolute_error"}, default="squared_error"
    max_features : {"sqrt", "log2"}, int, float or None, default=1.0
        How many of the encoded columns each split tries, or what share of them. With a share
        below 1, a wrapper may keep a noise column only because it raises that number.
    max_depth : int or None, default=None
    min_samples_leaf : int or float, default=1
    min_draws_leaf : int, default=4
        The fewest rows of the bootstrap sample in a leaf, counting repeats. With single rows in
        its leaves, a forest on a few columns mostly repeats their noise.
    random_state : int, RandomState or None, default=1
    n_jobs : int or None, default=None
        Threads. None uses all that are free.

    Attributes
    ----------
    model_ : Forest
    lowest_, span_ : float
        The trees learn ``(y - lowest_) / span_``, so that the target's units do not matter.

    Examples
    --------
    >>> from fslab.learners import RandomForestRegressor
    >>> X, y = [[x] for x in range(40)], [1.5] * 20 + [4.5] * 20
    >>> RandomForestRegressor().fit(X, y).predict([[3], [36]])
    array([1.5, 4.5])
    """

    _tree_class = DecisionTreeRegressor

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "squared_error",
        max_features: str | float | None = 1.0,
        max_depth: int | None = None,
        min_samples_leaf: float = 1,
        min_draws_leaf: int = 4,
        random_state: Any = 1,
        n_jobs: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.criterion = criterion
        self.max_features = max_features
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.min_draws_leaf = min_draws_leaf
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _tree(self, random_state: Any, n_draws: int) -> BaseDecisionTree:
        require_count("min_draws_leaf", self.min_draws_leaf)
        tree = super()._tree(random_state, n_draws)
        if self.min_draws_leaf > 1:  # half a draw less, so that rounding cannot decide
            tree.min_weight_fraction_leaf = min((self.min_draws_leaf - 0.5) / n_draws, 0.5)
        return tree

    def _learn_target(self, table: Table, rows: np.ndarray) -> None:
        super()._learn_target(table, rows)
        self.lowest_, self.span_ = float(table.y[rows].min()), float(np.ptp(table.y[rows])) or 1.0

    def _targets(self, table: Table, rows: np.ndarray) -> np.ndarray:
        return (table.y[rows] - self.lowest_) / self.span_

    def _estimates(self, table: Table, rows: np.ndarray) -> np.ndarray:
        return self._from_sums(self._sums(table, rows), len(self.model_.trees)).values

    def _from_sums(self, sums: np.ndarray, n_trees: Any) -> Prediction:
        return Prediction(self.lowest_ + self.span_ * sums[:, 0] / n_trees, sums[:, :0])
