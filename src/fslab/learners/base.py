"""What all learners share: a scikit-learn classifier outside, a fit on a table inside."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import copy
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from fslab.data.estimator import TableEstimator
from fslab.data.subsets import Subsets, columns_of
from fslab.data.table import INDEX, Table
from fslab.errors import require
from fslab.kernels.jit import kernel
from fslab.kernels.threads import using_threads

#: The label of a row whose probabilities are all zero. Evaluation counts it as wrong.
UNCLASSIFIED = -1

#: Maps a batch of non-empty subsets to class codes of shape (subsets, test rows).
SubsetPredictor = Callable[[Subsets], np.ndarray]


class Prediction(NamedTuple):
    """Class codes, and probabilities with a column for each of the table's declared classes."""

    labels: np.ndarray
    proba: np.ndarray


class Learner(ClassifierMixin, TableEstimator, ABC):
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

    model_: Any

    @abstractmethod
    def _learn(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> Any:
        """Return the model, as plain arrays that refer to columns by their number in the table."""

    @abstractmethod
    def _votes(self, table: Table, rows: np.ndarray) -> np.ndarray:
        """Return a new array of shape (rows, declared classes), proportional to probabilities."""

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from a frame or array, which may have nominal columns and missing values."""
        return self._fit_encoded(Table.encode(X, y))

    def _fit_encoded(self, table: Table) -> Self:
        rows = table.rows[table.weights > 0]
        require(len(rows) > 1, "A classifier cannot learn from one sample.")
        n_classes = np.count_nonzero(table.class_weights(rows))
        require(n_classes > 1, "A classifier needs at least two classes, but y has one class.")
        return self.fit_table(table, rows, table.columns)

    def fit_table(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> Self:
        """Learn from some rows and columns of an encoded table. Earlier columns win ties."""
        self._adopt(table)
        self.declared_classes_ = table.classes
        self.class_weights_ = table.class_weights(rows)
        with using_threads(getattr(self, "n_jobs", None)):
            self.model_ = self._learn(table, rows, columns) if len(columns) else None
        return self

    def predict_table(self, table: Table, rows: np.ndarray) -> Prediction:
        """Predict rows of a table that has the layout of the fitted one."""
        if self.model_ is None:
            votes = np.tile(self.class_weights_ + 1, (len(rows), 1))
        else:
            with using_threads(getattr(self, "n_jobs", None)):
                votes = self._votes(table, rows)
        return Prediction(_decide(votes, self.class_weights_), votes)

    def label_table(self, table: Table, rows: np.ndarray) -> np.ndarray:
        """The labels of ``predict_table``. Some learners find them quicker on their own."""
        return self.predict_table(table, rows).labels

    def subset_predictor(
        self, table: Table, train: np.ndarray, test: np.ndarray
    ) -> SubsetPredictor:
        """A function that predicts the test rows from each subset of a batch, for wrappers.

        This one fits once a subset. An override may share work between subsets, but must return
        exactly the same labels, and must be safe to call from several threads.
        """

        def predict(subsets: Subsets) -> np.ndarray:
            labels = np.empty((subsets.size, len(test)), INDEX)
            for i in range(subsets.size):
                fitted = copy(self).fit_table(table, train, columns_of(subsets, i))
                labels[i] = fitted.label_table(table, test)
            return labels

        return predict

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

    def _encode(self, X: Any) -> Table:
        check_is_fitted(self)
        values = self.schema_.encode(self._locate(X, np.arange(self.n_features_in_)))
        return Table.unlabelled(values, self.schema_, self.declared_classes_)


class WeightedLearner(Learner):
    """A learner that reads the table's row weights."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from a frame or array. A row of weight 2 counts as much as two rows."""
        return self._fit_encoded(Table.encode(X, y, sample_weight))


@kernel
def most_voted(votes: np.ndarray) -> int:
    """The first class with the most votes, or ``UNCLASSIFIED`` if there are none."""
    winner, most = UNCLASSIFIED, 0.0
    for c in range(len(votes)):
        if votes[c] > most:
            winner, most = c, votes[c]
    return winner


@kernel
def _decide(votes: np.ndarray, class_weights: np.ndarray) -> np.ndarray:
    """Each row's label. The votes become probabilities, in place."""
    labels = np.empty(len(votes), INDEX)
    for i in range(len(votes)):
        total = 0.0
        for c in range(len(class_weights)):
            if class_weights[c] == 0:
                votes[i, c] = 0.0
            total += votes[i, c]
        labels[i] = most_voted(votes[i])
        for c in range(len(class_weights)):
            votes[i, c] = votes[i, c] / total if total > 0 else 0.0
    return labels
