"""What all learners share: a scikit-learn estimator outside, a fit on a table inside."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import copy
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from fslab.data.estimator import TableEstimator
from fslab.data.sampling import sample_rows
from fslab.data.subsets import Subsets, columns_of
from fslab.data.table import INDEX, Table
from fslab.data.target import CLASSIFICATION, REGRESSION, require_labels
from fslab.errors import InputError, TaskError, require, require_count
from fslab.kernels.threads import using_threads
from fslab.learners.prediction import (
    UNCLASSIFIED,
    Prediction,
    ShufflePredictor,
    SubsetPredictor,
    decide,
    predict_each_shuffle,
)


class BaseLearner(TableEstimator, ABC):
    """What evaluation, wrappers and tuning ask of a learner, whatever its task."""

    task: ClassVar[str]
    #: The ``learner=`` to suggest for a target of the other kind.
    nearest: ClassVar[str] = "linear"

    model_: Any

    @abstractmethod
    def _learn(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> Any:
        """Return the model, as plain arrays that refer to columns by their number in the table."""

    @abstractmethod
    def _learn_target(self, table: Table, rows: np.ndarray) -> None:
        """Remember what is needed to predict from no columns."""

    @abstractmethod
    def predict_table(self, table: Table, rows: np.ndarray) -> Prediction:
        """Predict rows of a table that has the layout of the fitted one."""

    @property
    def name(self) -> str:
        """What messages call the learner."""
        return type(self).__name__

    @property
    def _fitter(self) -> Any:
        """The estimator whose ``fit`` must take ``sample_weight`` if the rows' weights differ."""
        return self

    @property
    def refits_in_python(self) -> bool:
        """Whether fits on subsets may hold the GIL, so that only processes can use all cores."""
        return False

    def require_task(self, task: str) -> None:
        """Raise ``TaskError`` unless the learner predicts this kind of target."""
        if task != self.task:
            raise TaskError(
                f"{self.name} is for {self.task}, but the task is {task}. The nearest learner "
                f"for that is {self.nearest}."
            )

    def require_table(self, table: Table, rows: np.ndarray) -> None:
        """Refuse a target or row weights that the learner cannot use."""
        self.require_task(table.target.task)
        weights = table.weights[rows]
        if (weights != weights[:1]).any() and not has_fit_parameter(self._fitter, "sample_weight"):
            raise InputError(
                f"{type(self._fitter).__name__} cannot use sample_weight. Leave the weights out, "
                "or use a learner that takes them, such as a random forest or a linear model."
            )

    def _prepare(self, table: Table, rows: np.ndarray) -> dict[str, Any]:
        """Further arguments of ``_learn`` that fits on these rows can share, such as bins."""
        return {}

    def _at_most(
        self, max_rows: int | None, table: Table, rows: np.ndarray, random_state: Any = 1
    ) -> np.ndarray:
        """The rows, or a stratified sample of them that has every class."""
        require_count("max_rows", max_rows, optional=True)
        if max_rows is None or len(rows) <= max_rows:
            return rows
        size = max(max_rows, len(np.unique(table.y[rows])) if table.n_classes else 0)
        return sample_rows(table.target.strata(rows), rows, size, random_state, f"for {self.name}")

    def _importances(self) -> np.ndarray | None:
        """How much the model relies on each of the table's columns, if it can tell."""
        return None

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each column's share of the importance, for the learners that measure it."""
        found = np.zeros(self.n_features_in_) if self.model_ is None else self._importances()
        if found is None:
            raise AttributeError(f"{self.name} has no importances of its own.")
        return found / (found.sum() or 1)

    def fit_table(self, table: Table, rows: np.ndarray, columns: np.ndarray, **shared: Any) -> Self:
        """Learn from some rows and columns of an encoded table. Earlier columns win ties."""
        self.require_table(table, rows)
        self._adopt(table)
        self._learn_target(table, rows)
        with using_threads(getattr(self, "n_jobs", None)):
            self.model_ = self._learn(table, rows, columns, **shared) if len(columns) else None
        return self

    def refitter(self, table: Table, rows: np.ndarray) -> Callable[[np.ndarray], Self]:
        """A function that fits a copy on these rows and any columns, sharing what work it can."""
        shared = self._prepare(table, rows)
        return lambda columns: copy(self).fit_table(table, rows, columns, **shared)

    def label_table(self, table: Table, rows: np.ndarray) -> np.ndarray:
        """The values of ``predict_table``. Some learners find them quicker on their own."""
        return self.predict_table(table, rows).values

    def subset_predictor(
        self, table: Table, train: np.ndarray, test: np.ndarray
    ) -> SubsetPredictor:
        """A function that predicts the test rows from each subset of a batch, for wrappers.

        This one fits once a subset. An override may share work between subsets, but must give the
        same predictions, and must be safe to call from several threads.
        """
        fit = self.refitter(table, train)

        def predict(subsets: Subsets, out: Prediction) -> None:
            for i in range(subsets.size):
                fitted = fit(columns_of(subsets, i))
                if out.proba.size:
                    out.put(i, fitted.predict_table(table, test))
                else:
                    out.values[i] = fitted.label_table(table, test)

        return predict

    def shuffle_predictor(
        self, table: Table, rows: np.ndarray, donors: np.ndarray
    ) -> ShufflePredictor:
        """A function that predicts the rows with one column at a time taken from other rows.

        ``donors`` has shape (shuffles, rows).
        """
        return partial(predict_each_shuffle, self.predict_table, table, rows, donors)

    def _encode(self, X: Any) -> Table:
        check_is_fitted(self)
        values = self.schema_.encode(self._locate(X, np.arange(self.n_features_in_)))
        return Table.unlabelled(values, self.schema_, getattr(self, "declared_classes_", None))


class Learner(ClassifierMixin, BaseLearner):
    """The base of fslab's classifiers.

    A subclass writes ``_learn`` and ``_votes``. Given no columns, any learner predicts the
    majority class, and none predicts a class that had no training rows.

    Attributes
    ----------
    classes_ : ndarray
        The labels seen in training, sorted. Ties go to the class that was *declared* first.
    model_ : object
        What ``_learn`` returned; None if there were no columns.
    """

    task = CLASSIFICATION

    @abstractmethod
    def _votes(self, table: Table, rows: np.ndarray) -> np.ndarray:
        """Return a new array of shape (rows, declared classes), proportional to probabilities."""

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from a frame or array, which may have nominal columns and missing values."""
        return self._fit(X, y, None)

    def _fit(self, X: Any, y: Any, sample_weight: Any) -> Self:
        table = Table.encode(X, y, sample_weight, task=CLASSIFICATION)
        require_labels(y)
        rows = table.rows[table.weights > 0]
        require(len(rows) > 1, "A classifier cannot learn from one sample.")
        n_classes = np.count_nonzero(table.class_weights(rows))
        require(n_classes > 1, "A classifier needs at least two classes, but y has one class.")
        return self.fit_table(table, rows, table.columns)

    def _learn_target(self, table: Table, rows: np.ndarray) -> None:
        self.declared_classes_ = table.classes
        self.class_weights_ = table.class_weights(rows)

    def predict_table(self, table: Table, rows: np.ndarray) -> Prediction:
        if self.model_ is None:
            votes = np.tile(self.class_weights_ + 1, (len(rows), 1))
        else:
            with using_threads(getattr(self, "n_jobs", None)):
                votes = self._votes(table, rows)
        return self._decide(votes)

    def _decide(self, votes: np.ndarray) -> Prediction:
        """The votes become the probabilities, in place."""
        votes[:, self.class_weights_ == 0] = 0.0
        labels = np.empty(len(votes), INDEX)
        decide(votes, labels, votes)
        return Prediction(labels, votes)

    @property
    def classes_(self) -> np.ndarray:
        return self.declared_classes_[self._seen_classes()]

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class of each row; the majority class for an unclassified one."""
        table = self._encode(X)
        labels = self.label_table(table, table.rows)
        labels[labels == UNCLASSIFIED] = self.class_weights_.argmax()
        return self.declared_classes_[labels]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Class probabilities, in the order of ``classes_``."""
        table = self._encode(X)
        return self.predict_table(table, table.rows).proba[:, self._seen_classes()]

    def _seen_classes(self) -> np.ndarray:
        seen = np.flatnonzero(self.class_weights_)
        return seen[np.argsort(self.declared_classes_[seen])]


class WeightedLearner(Learner):
    """A classifier that reads the table's row weights."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from a frame or array. A row of weight 2 counts as much as two rows."""
        return self._fit(X, y, sample_weight)


class Regressor(RegressorMixin, BaseLearner):
    """The base of fslab's regressors.

    A subclass writes ``_learn`` and ``_estimates``. Given no columns, any predicts the mean.

    Attributes
    ----------
    mean_ : float
        The weighted mean of the training targets.
    model_ : object
        What ``_learn`` returned; None if there were no columns.
    """

    task = REGRESSION

    @abstractmethod
    def _estimates(self, table: Table, rows: np.ndarray) -> np.ndarray:
        """Return the number that is predicted for each row."""

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from a frame or array, which may have nominal columns and missing values."""
        return self._fit(X, y, None)

    def _fit(self, X: Any, y: Any, sample_weight: Any) -> Self:
        table = Table.encode(X, y, sample_weight, task=REGRESSION)
        return self.fit_table(table, table.rows[table.weights > 0], table.columns)

    def _learn_target(self, table: Table, rows: np.ndarray) -> None:
        self.mean_ = mean_target(table, rows)

    def predict_table(self, table: Table, rows: np.ndarray) -> Prediction:
        with using_threads(getattr(self, "n_jobs", None)):
            empty = self.model_ is None
            values = np.full(len(rows), self.mean_) if empty else self._estimates(table, rows)
        return Prediction(values, np.empty((len(rows), 0)))

    def predict(self, X: Any) -> np.ndarray:
        """The number that is predicted for each row."""
        table = self._encode(X)
        return self.label_table(table, table.rows)


class WeightedRegressor(Regressor):
    """A regressor that reads the table's row weights."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from a frame or array. A row of weight 2 counts as much as two rows."""
        return self._fit(X, y, sample_weight)


def mean_target(table: Table, rows: np.ndarray) -> float:
    """The weighted mean of the rows' numeric targets."""
    return float(np.average(table.y[rows], weights=table.weights[rows]))
