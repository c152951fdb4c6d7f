"""What forests and boosting share as learners."""

from abc import abstractmethod
from dataclasses import replace
from functools import partial
from numbers import Integral, Real
from typing import Any

import numpy as np

from fslab.data.table import INDEX, Table
from fslab.errors import require, require_count
from fslab.kernels.threads import map_blocks
from fslab.learners.base import BaseLearner
from fslab.learners.ensemble.binning import MAX_BINS, Bins, bin_columns
from fslab.learners.ensemble.predicting import STEPS_PER_TREE, FlatTrees
from fslab.learners.ensemble.shuffling import add_changes
from fslab.learners.prediction import Prediction, ShufflePredictor

#: A heavy row counts as at most this many rows, which share its weight.
MAX_COPIES = 20


class TreeEnsemble(BaseLearner):
    """A learner whose model is a sum of trees on binned columns, for either task."""

    max_features: Any
    max_depth: int | None
    max_bins: int
    model_: FlatTrees

    @abstractmethod
    def _grow(self, table: Table, rows: np.ndarray, columns: np.ndarray, bins: Bins) -> FlatTrees:
        """Grow the trees. The rows rise, and all have weight."""

    @abstractmethod
    def _from_sums(self, sums: np.ndarray) -> Prediction:
        """The prediction from each row's leaf values, added over the trees."""

    def _check_params(self) -> None:
        require_count("max_depth", self.max_depth, optional=True)
        require_count("max_bins", self.max_bins, 2)
        require(self.max_bins <= MAX_BINS, f"max_bins must be at most {MAX_BINS}.")
        require(
            self.max_features in (None, "auto", "sqrt", "log2")
            or is_count_or_share(self.max_features),
            "max_features must be a number of columns, a share of them, 'sqrt', 'log2' or None, "
            f"not {self.max_features!r}.",
        )

    def _n_features(self, n_columns: int, automatic: float) -> int:
        """``max_features`` as a number of columns."""
        named = {"auto": automatic, "sqrt": np.sqrt(n_columns), "log2": np.log2(n_columns)}
        if isinstance(wanted := self.max_features or n_columns, str):
            wanted = named[wanted]
        elif not isinstance(wanted, Integral):
            wanted *= n_columns
        return min(max(int(wanted), 1), n_columns)

    def _bin(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> Bins:
        return bin_columns(table, rows, columns, self.max_bins)

    def _prepare(self, table: Table, rows: np.ndarray) -> dict[str, Any]:
        self._check_params()
        return {"bins": self._bin(table, rows, table.columns)}

    def _learn(
        self, table: Table, rows: np.ndarray, columns: np.ndarray, bins: Bins | None = None
    ) -> FlatTrees:
        bins = bins or self._bin(table, rows, columns)
        if np.bincount(rows).max() > 1:  # a row that is listed twice weighs twice as much
            table = replace(table, weights=np.bincount(rows, table.weights[rows], len(table.rows)))
        return self._grow(table, weighty_rows(table, rows), columns.astype(INDEX), bins)

    def _sums(self, table: Table, rows: np.ndarray) -> np.ndarray:
        return self.model_.sums(table, rows, max(table.n_classes, 1))

    def _votes(self, table: Table, rows: np.ndarray) -> np.ndarray:
        return self._from_sums(self._sums(table, rows)).proba

    def _estimates(self, table: Table, rows: np.ndarray) -> np.ndarray:
        return self._from_sums(self._sums(table, rows)).values

    def _importances(self) -> np.ndarray:
        return self.model_.gains(self.n_features_in_)

    def shuffle_predictor(
        self, table: Table, rows: np.ndarray, donors: np.ndarray
    ) -> ShufflePredictor:
        if self.model_ is None:
            return super().shuffle_predictor(table, rows, donors)
        return partial(self._predict_shuffled, table, rows, donors)

    def _predict_shuffled(
        self, table: Table, rows: np.ndarray, donors: np.ndarray, columns: np.ndarray
    ) -> Prediction:
        def predict(start: int, stop: int) -> Prediction:
            part = rows[start:stop]
            sums = np.tile(self._sums(table, part), (len(columns), len(donors), 1, 1))
            add_changes(
                self.model_, table.values, part, donors[:, start:stop].copy(), columns, sums
            )
            return self._from_sums(sums.reshape(-1, sums.shape[-1])).by_model(len(part))

        steps = STEPS_PER_TREE * len(self.model_.roots) * len(donors)
        parts = zip(*map_blocks(predict, len(rows), steps), strict=True)
        return Prediction(*(np.concatenate(each, axis=1) for each in parts))


def is_count_or_share(value: Any) -> bool:
    return isinstance(value, Real) and 0 < float(value) <= (
        np.inf if isinstance(value, Integral) else 1
    )


def weighty_rows(table: Table, rows: np.ndarray) -> np.ndarray:
    """The rows that have weight, each once and in rising order."""
    return np.flatnonzero(np.bincount(rows, table.weights[rows])).astype(INDEX)


def as_copies(table: Table, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row of the table, how many rows it counts as, and the weight of each of those.

    The copies of ``rows`` weigh 1 on average, so that only the weights' ratios matter to a leaf.
    """
    copies = np.zeros(len(table.rows), INDEX)
    copies[rows] = np.ceil(table.weights[rows]).clip(1, MAX_COPIES)
    return copies, table.weights / copies.clip(1) * (copies.sum() / table.weights[rows].sum())


def standardized(table: Table, rows: np.ndarray) -> tuple[np.ndarray, float]:
    """The whole numeric target, less the rows' mean and over their range; and that range."""
    span = float(np.ptp(table.y[rows])) or 1.0
    return (table.y - np.average(table.y[rows], weights=table.weights[rows])) / span, span
