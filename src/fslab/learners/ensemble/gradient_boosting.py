"""The gradient boosting classifier and regressor."""

from typing import Any

import numpy as np
from scipy.special import softmax

from fslab.data.folds import Fold, holdouts
from fslab.data.table import Table
from fslab.errors import require_count, require_number
from fslab.kernels.java_random import as_seed
from fslab.learners.base import WeightedLearner, WeightedRegressor
from fslab.learners.ensemble.base import TreeEnsemble, as_copies, standardized
from fslab.learners.ensemble.binning import MAX_BINS, Bins, bin_columns
from fslab.learners.ensemble.boosting import Booster, BoostingSetup, best_n_rounds
from fslab.learners.ensemble.losses import Loss
from fslab.learners.ensemble.predicting import FlatTrees
from fslab.learners.ensemble.workspace import UNLIMITED, Rules
from fslab.learners.prediction import Prediction

#: With ``n_estimators="auto"`` there are at most this many rounds, and at least this many, so
#: that every fit has importances. Rows that cannot be split get the third number.
MAX_ROUNDS, MIN_ROUNDS, FALLBACK_ROUNDS = 500, 5, 100
#: Early stopping uses as many of five folds as it takes to hold out the first number of rows. A
#: tall table has more folds, so that one holds out about the second number.
ENOUGH_HELD_OUT, MOST_HELD_OUT = 500, 20_000
#: A single fold's model is kept, and not fitted again, if it learned from this share of the rows.
_NEARLY_ALL = 0.9
#: A small table has a bin for every few rows, as in LightGBM, unless that gives very few bins.
_ROWS_PER_BIN, _FEW_BINS = 3, 32
#: A leaf needs this much Hessian, or its Newton step could be wild.
_MIN_LEAF_WEIGHT = 1e-3


class _Boosting(TreeEnsemble):
    """Adds trees that each correct those before, for either task."""

    nearest = "gbm"

    def __init__(
        self,
        n_estimators: int | str = "auto",
        learning_rate: float = 0.1,
        max_leaves: int | str = "auto",
        *,
        max_depth: int | None = None,
        min_samples_leaf: int | str = "auto",
        max_features: str | float | None = "auto",
        l2_regularization: float = 1.0,
        max_bins: int = MAX_BINS,
        random_state: Any = 1,
        n_jobs: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_leaves = max_leaves
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.max_features = max_features
        self.l2_regularization = l2_regularization
        self.max_bins = max_bins
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _check_params(self) -> None:
        super()._check_params()
        for name, minimum in (("n_estimators", 1), ("max_leaves", 2), ("min_samples_leaf", 1)):
            if getattr(self, name) != "auto":
                require_count(name, getattr(self, name), minimum)
        require_number("learning_rate", self.learning_rate, 0)
        require_number("l2_regularization", self.l2_regularization, 0)

    def _bin(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> Bins:
        n_bins = max(len(rows) // _ROWS_PER_BIN, _FEW_BINS)
        return bin_columns(table, rows, columns, min(self.max_bins, n_bins))

    def _rules(self, n_rows: int) -> Rules:
        least = _setting(self.min_samples_leaf, np.clip(n_rows // 20, 1, 20))
        return Rules(
            max_depth=int(self.max_depth or UNLIMITED),
            max_leaves=_setting(self.max_leaves, np.clip(n_rows // 100, 6, 31)),
            min_weight=_MIN_LEAF_WEIGHT,
            min_rows=float(least - 0.5 if least > 1 else 0),
            l2=float(self.l2_regularization),
            shrinkage=float(self.learning_rate),
        )

    def _grow(self, table: Table, rows: np.ndarray, columns: np.ndarray, bins: Bins) -> FlatTrees:
        weights = np.multiply(*as_copies(table, rows))
        if table.n_classes:
            classes, span = np.unique(table.y[rows]), 1.0
            loss = Loss(np.searchsorted(classes, table.y).astype(float), weights, len(classes))
            outputs = classes[1:] if len(classes) == 2 else classes
        else:
            y, span = standardized(table, rows)
            loss, outputs = Loss(y, weights, 0), np.zeros(1, int)
        if loss.n_classes == 1:
            return None  # type: ignore[return-value]
        n_drawn = self._n_features(len(columns), _automatic_features(len(columns)))
        rules, seed = self._rules(len(rows)), as_seed(self.random_state)
        setup = BoostingSetup(table.values, bins, columns, n_drawn, loss, rules, seed)
        boosters, self.n_estimators_ = self._boost(setup, table, rows)

        n_trees = self.n_estimators_ * len(outputs)
        trees = FlatTrees.join([tree for each in boosters for tree in each.trees[:n_trees]])
        trees.outputs[:] = outputs[trees.outputs]
        trees.values[:] *= span / len(boosters)
        self.constant_ = np.zeros(max(table.n_classes, 1))
        self.constant_[outputs] = span * np.mean([each.constant for each in boosters], axis=0)
        return trees

    def _boost(
        self, setup: BoostingSetup, table: Table, rows: np.ndarray
    ) -> tuple[list[Booster], int]:
        """The boosters to average, and the number of their rounds to keep."""
        n_rounds: Any = self.n_estimators
        if n_rounds == "auto":
            n_folds, n_rounds = max(len(rows) // MOST_HELD_OUT, 5), FALLBACK_ROUNDS
            if folds := holdouts(table, rows, n_folds, ENOUGH_HELD_OUT, setup.seed):
                trials = [Booster(setup, fold) for fold in folds]
                n_rounds = max(best_n_rounds(trials, MAX_ROUNDS), MIN_ROUNDS)
                few_unused = len(folds) > 1 or len(folds[0].train) >= _NEARLY_ALL * len(rows)
                if few_unused and table.times is None:
                    return trials, n_rounds
        booster = Booster(setup, Fold(rows, rows[:0]))
        booster.run(n_rounds)
        return [booster], int(n_rounds)


def _setting(given: Any, automatic: int) -> int:
    return int(automatic if given == "auto" else given)


def _automatic_features(n_columns: int) -> float:
    """All columns of a narrow table. On a wide one, trees that see a sample differ more from each
    other, which predicts better and is quicker."""
    return 6 * np.sqrt(n_columns)


class GradientBoosting(_Boosting, WeightedLearner):
    """Gradient-boosted trees on binned columns, by log loss.

    Nominal columns and missing values are split as in ``RandomForest``.

    Parameters
    ----------
    n_estimators : int or "auto", default="auto"
        The number of rounds. "auto" stops early, after at most 500, on inner folds that respect
        groups and time. The model is then the mean of the folds' models; or, where those lack the
        latest rows or over a tenth of all, a fit on every row for that many rounds.
    learning_rate : float, default=0.1
    max_leaves : int or "auto", default="auto"
        "auto" is one for every hundred rows, from 6 to 31.
    max_depth : int or None, default=None
    min_samples_leaf : int or "auto", default="auto"
        Estimated from a leaf's share of the Hessian. "auto" is a twentieth of the rows, up to 20.
    max_features : {"auto", "sqrt", "log2"}, int, float or None, default="auto"
        How many of the columns each round draws, or what share of them. "auto" is six times their
        square root, and so all of them up to 36.
    l2_regularization : float, default=1.0
    max_bins : int, default=255
    random_state : int, RandomState or None, default=1
    n_jobs : int or None, default=None
        Threads. None uses all that are free.

    Attributes
    ----------
    n_estimators_ : int
        The number of rounds that the model has.
    model_ : FlatTrees
    constant_ : ndarray
        The log odds of each declared class, to which the trees add.
    feature_importances_ : ndarray
        Each column's share of the total gain.

    Examples
    --------
    >>> from fslab.learners import GradientBoosting
    >>> X, y = [[x] for x in range(60)], ["low"] * 30 + ["high"] * 30
    >>> GradientBoosting().fit(X, y).predict([[3], [56]]).tolist()
    ['low', 'high']
    """

    def _from_sums(self, sums: np.ndarray) -> Prediction:
        scores = np.where(self.class_weights_ > 0, sums + self.constant_, -np.inf)
        return self._decide(softmax(scores, axis=1))


class GradientBoostingRegressor(_Boosting, WeightedRegressor):
    """Gradient-boosted trees on binned columns, by squared error.

    Parameters
    ----------
    n_estimators : int or "auto", default="auto"
        The number of rounds. "auto" stops early, after at most 500, on inner folds that respect
        groups and time. The model is then the mean of the folds' models; or, where those lack the
        latest rows or over a tenth of all, a fit on every row for that many rounds.
    learning_rate : float, default=0.1
    max_leaves : int or "auto", default="auto"
        "auto" is one for every hundred rows, from 6 to 31.
    max_depth : int or None, default=None
    min_samples_leaf : int or "auto", default="auto"
        Estimated from a leaf's share of the Hessian. "auto" is a twentieth of the rows, up to 20.
    max_features : {"auto", "sqrt", "log2"}, int, float or None, default="auto"
        How many of the columns each round draws, or what share of them. "auto" is six times their
        square root, and so all of them up to 36.
    l2_regularization : float, default=1.0
    max_bins : int, default=255
    random_state : int, RandomState or None, default=1
    n_jobs : int or None, default=None
        Threads. None uses all that are free.

    Attributes
    ----------
    n_estimators_ : int
        The number of rounds that the model has.
    model_ : FlatTrees
    feature_importances_ : ndarray
        Each column's share of the total gain.

    Examples
    --------
    >>> from fslab.learners import GradientBoostingRegressor
    >>> X, y = [[x] for x in range(60)], [1.5] * 30 + [4.5] * 30
    >>> GradientBoostingRegressor(100).fit(X, y).predict([[3], [56]]).round(2)
    array([1.5, 4.5])
    """

    def _from_sums(self, sums: np.ndarray) -> Prediction:
        return Prediction(self.mean_ + self.constant_[0] + sums[:, 0], sums[:, :0])


def boosting_for(table: Table, **settings: Any) -> _Boosting:
    """Gradient boosting for the table's task."""
    return (GradientBoosting if table.n_classes else GradientBoostingRegressor)(**settings)
