"""What a subset evaluator gives to a search."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

import numpy as np

from fslab.data.stored import StoredEstimator
from fslab.data.subsets import Subsets
from fslab.data.table import Table
from fslab.selection.engine.memo import Memo


class Merit(ABC):
    """An evaluator at work on some rows. Higher merits are better."""

    #: The merit of all columns, if no subset can have more.
    ceiling: float | None = None
    #: Each column's merit on its own, if that is known anyway.
    scores: np.ndarray | None = None
    #: About how many subsets can be evaluated in a few minutes.
    affordable: float = 2**22

    def __init__(self) -> None:
        self._memo = Memo()

    @abstractmethod
    def __call__(self, subsets: Subsets) -> np.ndarray:
        """One merit a subset, whatever the batch's base and the order of its flips."""

    def recall(self, subsets: Subsets) -> np.ndarray:
        """The same, from memory where an earlier search has asked already."""
        return self._memo(self, subsets)

    def of(self, mask: np.ndarray) -> float:
        return float(self.recall(Subsets.of([mask]))[0])

    def late_additions(self, mask: np.ndarray) -> Iterable[int]:
        """Columns to add, best first, to the subset that a search has found."""
        return ()


class Evaluator(StoredEstimator, ABC):
    """The settings of a subset evaluator."""

    @abstractmethod
    def bind(self, table: Table, rows: np.ndarray) -> Merit:
        """Prepare to score subsets of the table's columns on these rows."""
