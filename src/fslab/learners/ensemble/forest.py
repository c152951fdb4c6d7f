"""The random forest classifier and regressor."""

from collections.abc import Callable
from copy import copy
from numbers import Integral
from typing import Any

import numpy as np

from fslab.data.table import Table
from fslab.data.target import REGRESSION
from fslab.errors import require, require_count, unknown
from fslab.kernels.java_random import as_seed
from fslab.learners.base import WeightedLearner, WeightedRegressor
from fslab.learners.ensemble.bagging import Bag, Population, grow_bag, rows_by_content
from fslab.learners.ensemble.base import TreeEnsemble, is_count_or_share, standardized, weighty_rows
from fslab.learners.ensemble.binning import MAX_BINS, Bins
from fslab.learners.ensemble.predicting import FlatTrees
from fslab.learners.ensemble.workspace import UNLIMITED, Rules
from fslab.learners.prediction import Prediction

#: scikit-learn's "log_loss" is another name for entropy.
CRITERIA = ("gini", "entropy", "log_loss")
#: ``min_samples_leaf="auto"`` gauges the noise by a forest of this many trees.
_PILOT_TREES = 8
#: It is this many rows for each unit of the ratio of noise to signal; but at most the second
#: number, and that share of the rows.
_ROWS_PER_NOISE, _LARGEST_LEAF, _LARGEST_SHARE = 2.5, 20, 0.025


class _Forest(TreeEnsemble):
    """Averages trees that are grown on bootstrap samples, for either task."""

    nearest = "rf"
    criterion = "gini"
    n_estimators: int
    min_samples_leaf: Any
    random_state: Any

    def _check_params(self) -> None:
        super()._check_params()
        require_count("n_estimators", self.n_estimators)
        if self.criterion not in CRITERIA:
            raise unknown("criterion", self.criterion, CRITERIA)
        require(
            is_count_or_share(self.min_samples_leaf)
            or (self.min_samples_leaf == "auto" and self.task == REGRESSION),
            f"min_samples_leaf must be a count or a share of rows, not {self.min_samples_leaf!r}.",
        )

    def bag(
        self,
        table: Table,
        rows: np.ndarray,
        columns: np.ndarray,
        bins: Bins,
        population: Population | None = None,
    ) -> Bag:
        """Grow a forest with these settings, on rising rows that all have weight."""
        population = population or rows_by_content(table, rows, columns, bins)
        least = self.min_samples_leaf
        if least == "auto":
            least = self._leaf_for_noise(table, rows, columns, bins)
        elif not isinstance(least, Integral):
            least = np.ceil(least * len(population.units))
        rules = Rules(
            max_depth=int(self.max_depth or UNLIMITED),
            n_drawn=self._n_features(len(columns), np.sqrt(len(columns))),
            min_weight=float(least - 0.5 if least > 1 else 0),
            entropy=self.criterion != "gini",
        )
        seed = as_seed(self.random_state)
        return grow_bag(table, rows, columns, bins, rules, population, self.n_estimators, seed)

    def _leaf_for_noise(
        self, table: Table, rows: np.ndarray, columns: np.ndarray, bins: Bins
    ) -> int:
        """A leaf size from how well a small forest's predictions correlate with left-out rows."""
        largest = min(_LARGEST_LEAF, int(_LARGEST_SHARE * len(rows)))
        if largest < 2:
            return 1
        pilot = copy(self).set_params(n_estimators=_PILOT_TREES, min_samples_leaf=min(largest, 5))
        trees, _, in_bag = pilot.bag(table, rows, columns, bins)
        n_trees = _PILOT_TREES - in_bag.sum(axis=0)[rows]
        if not n_trees.any():  # heavy rows are in every bootstrap
            return 1
        predicted = trees.sums(table, rows, 1, in_bag)[:, 0] / n_trees.clip(1)
        y, span = standardized(table, rows)
        covariance = np.cov(
            predicted / span, y[rows], aweights=table.weights[rows] * (n_trees > 0), bias=True
        )
        signal = max(covariance[0, 1], 0) ** 2
        noise = covariance[0, 0] * covariance[1, 1] - signal
        return round(min(_ROWS_PER_NOISE * noise / signal, largest)) if signal else largest

    def _grow(self, table: Table, rows: np.ndarray, columns: np.ndarray, bins: Bins) -> FlatTrees:
        return self.bag(table, rows, columns, bins).trees

    def out_of_bag(self, table: Table, rows: np.ndarray) -> Callable[[np.ndarray], Prediction]:
        """A function that fits one forest on some columns, and predicts each row by the trees
        that left it out. A row that every tree drew is predicted as it would be from no columns."""
        bins, bare = self._prepare(table, rows)["bins"], copy(self).fit_table(table, rows, rows[:0])

        def predict(columns: np.ndarray) -> Prediction:
            prediction = bare.predict_table(table, rows)
            if len(columns):
                fitted = copy(bare)
                fitted.model_, _, in_bag = self.bag(table, weighty_rows(table, rows), columns, bins)
                shares = 1 - in_bag.mean(axis=0)[rows]
                sums = fitted.model_.sums(table, rows[shares > 0], max(table.n_classes, 1), in_bag)
                prediction.put(shares > 0, fitted._from_sums(sums / shares[shares > 0, None]))
            return prediction

        return predict


class RandomForest(_Forest, WeightedLearner):
    """Breiman's random forest, on binned columns.

    A split sends any subset of a nominal column's values to the left, and missing values to the
    better side. Probabilities depend neither on the number of threads, nor on the order of the
    training rows, nor on a column's units.

    Parameters
    ----------
    n_estimators : int, default=100
    criterion : {"gini", "entropy"}, default="gini"
    max_features : {"sqrt", "log2"}, int, float or None, default="sqrt"
        How many of the columns each split tries, or what share of them.
    max_depth : int or None, default=None
    min_samples_leaf : int or float, default=1
        The fewest rows of the bootstrap sample in a leaf, counting repeats; or a share of them.
    max_bins : int, default=255
    random_state : int, RandomState or None, default=1
    n_jobs : int or None, default=None
        Threads. None uses all that are free.

    Attributes
    ----------
    model_ : FlatTrees
    feature_importances_ : ndarray
        Each column's share of the total decrease in impurity.

    Examples
    --------
    >>> from fslab.learners import RandomForest
    >>> X, y = [["red"], ["green"], ["blue"]] * 10, ["warm", "cold", "cold"] * 10
    >>> RandomForest().fit(X, y).predict([["red"]]).tolist()
    ['warm']
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "gini",
        max_features: str | float | None = "sqrt",
        max_depth: int | None = None,
        min_samples_leaf: float = 1,
        max_bins: int = MAX_BINS,
        random_state: Any = 1,
        n_jobs: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.criterion = criterion
        self.max_features = max_features
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.max_bins = max_bins
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _votes(self, table: Table, rows: np.ndarray) -> np.ndarray:
        return self._sums(table, rows)

    def _from_sums(self, sums: np.ndarray) -> Prediction:
        return self._decide(np.maximum(sums, 0, out=sums))  # a sum of changes may round below 0


class RandomForestRegressor(_Forest, WeightedRegressor):
    """Breiman's random forest for a numeric target, grown as ``RandomForest`` is.

    Parameters
    ----------
    n_estimators : int, default=100
    max_features : {"sqrt", "log2"}, int, float or None, default=1.0
        How many of the columns each split tries, or what share of them. With a share below 1, a
        wrapper may keep a noise column only because it raises that number.
    max_depth : int or None, default=None
    min_samples_leaf : int, float or "auto", default="auto"
        The fewest rows of the bootstrap sample in a leaf, counting repeats; or a share of them.
        With single rows in its leaves, a forest on a noisy target mostly repeats the noise. "auto"
        is from 1 to 20, by how noisy a small trial forest finds the target to be.
    max_bins : int, default=255
    random_state : int, RandomState or None, default=1
    n_jobs : int or None, default=None
        Threads. None uses all that are free.

    Attributes
    ----------
    model_ : FlatTrees
    feature_importances_ : ndarray
        Each column's share of the total decrease in squared error.

    Examples
    --------
    >>> from fslab.learners import RandomForestRegressor
    >>> X, y = [[x] for x in range(40)], [1.5] * 20 + [4.5] * 20
    >>> RandomForestRegressor().fit(X, y).predict([[3], [36]])
    array([1.5, 4.5])
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        max_features: str | float | None = 1.0,
        max_depth: int | None = None,
        min_samples_leaf: float | str = "auto",
        max_bins: int = MAX_BINS,
        random_state: Any = 1,
        n_jobs: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.max_bins = max_bins
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _from_sums(self, sums: np.ndarray) -> Prediction:
        return Prediction(self.mean_ + sums[:, 0] / len(self.model_.roots), sums[:, :0])


def forest_for(table: Table, **settings: Any) -> _Forest:
    """A forest for the table's task."""
    return (RandomForest if table.n_classes else RandomForestRegressor)(**settings)
