"""The learners that ignore every feature."""

import numpy as np
from sklearn.utils import Tags

from fslab.data.table import Table
from fslab.learners.base import WeightedLearner, WeightedRegressor


class ZeroR(WeightedLearner):
    """Predict the majority class, with Laplace-smoothed class frequencies as probabilities.

    Attributes
    ----------
    classes_ : ndarray
        The labels seen in training, sorted.

    Examples
    --------
    >>> from fslab.learners import ZeroR
    >>> ZeroR().fit([[0], [1], [2]], ["a", "b", "b"]).predict([[0]]).tolist()
    ['b']
    """

    nearest = "zeror"

    def _learn(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return self.class_weights_ + 1

    def _votes(self, table: Table, rows: np.ndarray) -> np.ndarray:
        return np.tile(self.model_, (len(rows), 1))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags


class ZeroRRegressor(WeightedRegressor):
    """Predict the mean of the training targets.

    Attributes
    ----------
    mean_ : float

    Examples
    --------
    >>> from fslab.learners import ZeroRRegressor
    >>> ZeroRRegressor().fit([[0], [1]], [2.0, 4.0]).predict([[7]])
    array([3.])
    """

    nearest = "zeror"

    def _learn(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> float:
        return self.mean_

    def _estimates(self, table: Table, rows: np.ndarray) -> np.ndarray:
        return np.full(len(rows), self.model_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True
        return tags
