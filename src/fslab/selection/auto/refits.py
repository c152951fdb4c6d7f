"""One learner's fits on many subsets of columns, in the same folds."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from fslab.data.folds import Fold
from fslab.data.table import INDEX, Table
from fslab.kernels.threads import parallel_map
from fslab.learners.base import BaseLearner
from fslab.learners.prediction import Prediction
from fslab.selection.evaluators.judge import ColumnsOf

#: Each model's columns in each fold, its predictions, and its probabilities.
type Scored = tuple[ColumnsOf, np.ndarray, np.ndarray]


class Refits:
    """Predicts the folds' test rows from any columns, and fits no subset twice."""

    def __init__(self, learner: BaseLearner, table: Table, folds: Sequence[Fold]) -> None:
        self._table, self._folds = table, folds
        self._fitters = parallel_map(lambda fold: learner.refitter(table, fold.train), folds)
        self._known: dict[tuple[int, bytes], Prediction] = {}

    def fit(self, fold: int, columns: np.ndarray) -> BaseLearner:
        """Fit on a fold's training rows, and remember the predictions for its test rows."""
        model, test = self._fitters[fold](_sorted(columns)), self._folds[fold].test
        if len(test):
            self._known[fold, _sorted(columns).tobytes()] = model.predict_table(self._table, test)
        return model

    def predict_fold(self, fold: int, columns: np.ndarray) -> Prediction:
        if (key := (fold, _sorted(columns).tobytes())) not in self._known:
            self.fit(fold, columns)
        return self._known[key]

    def predict(self, subsets: Iterable[Iterable[np.ndarray]]) -> Prediction:
        """Predictions of shape (subsets, test rows). A subset has columns for each fold."""
        tasks = [task for per_fold in subsets for task in enumerate(per_fold)]
        parts = zip(*parallel_map(lambda task: self.predict_fold(*task), tasks), strict=True)
        n_tested = sum(len(fold.test) for fold in self._folds)
        return Prediction(*map(np.concatenate, parts)).by_model(n_tested)

    def scored(self, subsets: Sequence[Any]) -> Scored:
        """The same predictions, as a ``Judge`` takes them."""
        values, proba = self.predict(subsets)
        return lambda at, fold: _sorted(subsets[at][fold]), values, proba


def _sorted(columns: np.ndarray) -> np.ndarray:
    return np.sort(columns).astype(INDEX)
