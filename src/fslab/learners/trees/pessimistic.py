"""What C4.5 and PART share as estimators: their settings, and fits in a reusable workspace."""

from abc import abstractmethod
from functools import partial
from numbers import Real

import numpy as np

from fslab.data.subsets import Subsets
from fslab.data.table import Table
from fslab.errors import require, require_count
from fslab.learners.base import WeightedLearner
from fslab.learners.prediction import Prediction, SubsetPredictor
from fslab.learners.trees.workspace import Training, Workspace

#: How many ratings the subsets of a batch share: a power of two that stays in the CPU's cache.
_N_MEMO = 4096


class PessimisticLearner(WeightedLearner):
    """A learner that splits by gain ratio and prunes by pessimistic estimates."""

    confidence: float
    min_leaf: int

    nearest = "rf"

    #: Whether a node's children are expanded by rising entropy, and not by rising weight.
    _by_entropy = False

    @abstractmethod
    def _predict_subsets(
        self, work: Workspace, subsets: Subsets, test: np.ndarray, out: Prediction
    ) -> None:
        """Fit each subset, and write its predictions for the test rows."""

    def _check_params(self) -> None:
        require(
            isinstance(self.confidence, Real) and 0 < self.confidence <= 0.5,
            f"confidence must be above 0 and at most 0.5, not {self.confidence!r}.",
        )
        require_count("min_leaf", self.min_leaf)

    def _training(self, table: Table, rows: np.ndarray) -> Training:
        return Training(table, rows, self.min_leaf, self.confidence, self._by_entropy)

    def subset_predictor(
        self, table: Table, train: np.ndarray, test: np.ndarray
    ) -> SubsetPredictor:
        """Fit a batch in one kernel call. Nodes that several subsets reach are rated once."""
        self._check_params()
        training = self._training(table, train)

        def predict(subsets: Subsets, out: Prediction) -> None:
            fit_all = partial(self._predict_subsets, subsets=subsets, test=test, out=out)
            training.fit_subsets(subsets, fit_all, _N_MEMO)

        return predict
