"""What C4.5 and PART share as estimators: their settings, and fits in a reusable workspace."""

from abc import abstractmethod
from collections.abc import Callable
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
        return Training(table, rows, self.confidence, self.min_leaf, self._by_entropy)

    def subset_predictor(
        self, table: Table, train: np.ndarray, test: np.ndarray
    ) -> SubsetPredictor:
        """Fit a batch in one kernel call. Nodes that several subsets reach are rated once."""
        self._check_params()
        training = self._training(table, train)

        def predict(subsets: Subsets, out: Prediction) -> None:
            widest = np.count_nonzero(subsets.base) + np.diff(subsets.edges).max(initial=0)
            in_workspace(
                lambda room: training.workspace(widest, widest, room, _N_MEMO),
                lambda work: self._predict_subsets(work, subsets, test, out),
            )

        return predict


def fit_in_workspace[T](
    training: Training, columns: np.ndarray, job: Callable[[Workspace], T]
) -> T:
    """Run one fit on the columns."""
    n_numeric = int(np.count_nonzero(training.data.n_levels[columns] == 0))
    return in_workspace(lambda room: training.workspace(len(columns), n_numeric, room), job)


def in_workspace[T](allocate: Callable[[int], Workspace], job: Callable[[Workspace], T]) -> T:
    """Run a job, and again with more room in the rare case that it runs out."""
    room = 2
    while True:
        work = allocate(room)
        result = job(work)
        if not work.state[0]["full"]:
            return result
        room *= 4
