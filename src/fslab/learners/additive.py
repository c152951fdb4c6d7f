"""What naive Bayes and the ridge models share: each column adds a term of its own."""

from abc import abstractmethod

import numpy as np

from fslab.data.table import Table
from fslab.learners.base import BaseLearner
from fslab.learners.prediction import Prediction, ShufflePredictor


class AdditiveLearner(BaseLearner):
    """Shuffling a column changes only its term, so the other columns are not read again."""

    @abstractmethod
    def _sums(self, table: Table, rows: np.ndarray) -> np.ndarray:
        """The model's outputs, of shape (rows, outputs)."""

    @abstractmethod
    def _terms(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """What some rising columns add to those, of shape (columns, rows, outputs)."""

    @abstractmethod
    def _from_sums(self, sums: np.ndarray) -> Prediction:
        """The prediction from the outputs."""

    def shuffle_predictor(
        self, table: Table, rows: np.ndarray, donors: np.ndarray
    ) -> ShufflePredictor:
        if self.model_ is None:
            return super().shuffle_predictor(table, rows, donors)
        read, places = np.unique(np.vstack([rows, donors]), return_inverse=True)
        unshuffled = self._sums(table, rows)

        def predict(columns: np.ndarray) -> Prediction:
            terms = self._terms(table, read, columns)
            sums = terms.take(places[1:], axis=1)
            sums -= terms.take(places[:1], axis=1)
            sums += unshuffled
            return self._from_sums(sums.reshape(-1, sums.shape[-1])).by_model(len(rows))

        return predict
