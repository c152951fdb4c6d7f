"""Cost-sensitive prediction for any learner."""

from typing import Any

import numpy as np

from fslab.data.table import INDEX, Table
from fslab.errors import TaskError
from fslab.learners.base import BaseLearner, WeightedLearner
from fslab.learners.boosters import HoldsBooster
from fslab.learners.encoded import as_learner
from fslab.learners.prediction import Prediction
from fslab.metrics import Cost, cost_matrix


class MinimumCost(HoldsBooster, WeightedLearner):
    """Predict the class of least expected cost under another learner's probabilities.

    Parameters
    ----------
    learner : classifier
    cost : dict or "inverse_frequency", default="inverse_frequency"
        ``{actual: {predicted: cost}}`` by class name. Errors that are not listed cost 1.

    Attributes
    ----------
    classes_ : ndarray
        The labels seen in training, sorted.
    model_ : estimator
        The fitted learner.

    Examples
    --------
    >>> from fslab.learners import MinimumCost, ZeroR
    >>> X, y = [[0], [1], [2]], ["sick", "well", "well"]
    >>> MinimumCost(ZeroR(), {"sick": {"well": 10}}).fit(X, y).predict([[0]]).tolist()
    ['sick']
    """

    def __init__(self, learner: Any, cost: Cost = "inverse_frequency") -> None:
        self.learner = learner
        self.cost = cost

    def require_task(self, task: str) -> None:
        if task != self.task:
            raise TaskError(
                f"MinimumCost (least_cost) chooses among classes, but the task is {task}. Use the "
                "learner without it."
            )
        as_learner(self.learner).require_task(task)

    def _learn(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> BaseLearner:
        return as_learner(self.learner).fit_table(table, rows, columns)

    def _votes(self, table: Table, rows: np.ndarray) -> np.ndarray:
        return self.model_.predict_table(table, rows).proba

    def predict_table(self, table: Table, rows: np.ndarray) -> Prediction:
        labels, proba = super().predict_table(table, rows)
        expected = proba @ cost_matrix(self.cost, self.declared_classes_, self.class_weights_)
        expected[:, self.class_weights_ == 0] = np.inf
        cheapest = expected.round(12).argmin(axis=1).astype(INDEX)
        return Prediction(np.where(labels < 0, labels, cheapest), proba)
