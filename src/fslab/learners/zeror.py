"""The learner that ignores every feature."""

import numpy as np
from sklearn.utils import Tags

from fslab.data.table import Table
from fslab.learners.base import WeightedLearner


class ZeroR(WeightedLearner):
    """Predict the majority class, with Laplace-smoothed class frequencies as probabilities."""

    def _learn(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return self.class_weights_ + 1

    def _votes(self, table: Table, rows: np.ndarray) -> np.ndarray:
        return np.tile(self.model_, (len(rows), 1))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags
