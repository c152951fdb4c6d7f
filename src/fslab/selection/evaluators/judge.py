"""Scores of many models' predictions for the same rows, and the errors of their differences."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fslab.data.subsets import Subsets, columns_of
from fslab.data.table import Table
from fslab.metrics import Scorer, Truth

#: The error of a metric that is no mean over rows comes from leaving out each of this many groups.
JACKKNIFE_GROUPS = 16

#: The columns that a model had in a fold, which only a user's own scorer asks for.
ColumnsOf = Callable[[int, int], np.ndarray]


class Judge(NamedTuple):
    """Predictions have shape (models, rows), and probabilities (models, rows, classes)."""

    table: Table
    scorer: Scorer
    rows: np.ndarray  #: the test rows of each fold in turn
    truth: Truth

    @classmethod
    def of(cls, table: Table, scorer: Scorer, folds: list[np.ndarray]) -> Judge:
        """A metric such as AUC is averaged over the folds, or pooled if each has a single class."""
        rows = np.concatenate(folds)
        if scorer.metric.by_fold and table.n_classes and not any(np.ptp(table.y[f]) for f in folds):
            folds = [rows]
        return cls(table, scorer, rows, scorer.truth(table, folds))

    def take(self, positions: np.ndarray) -> Judge:
        return self._replace(rows=self.rows[positions], truth=self.truth.take(positions))

    def scores(self, columns: ColumnsOf, values: np.ndarray, proba: np.ndarray) -> np.ndarray:
        def features(model: int, fold: int) -> object:
            rows = self.rows[self.truth.folds[fold]]
            frame = self.table.decode(rows, columns(model, fold))
            return frame.reindex(range(len(rows)))  # one of no columns has its rows too

        return self.scorer(self.truth, values, proba if proba.size else None, features)

    def __call__(self, subsets: Subsets, values: np.ndarray, proba: np.ndarray) -> np.ndarray:
        """The scores of a batch of subsets."""
        return self.scores(lambda i, _: columns_of(subsets, i), values, proba)

    def errors(
        self,
        columns: ColumnsOf,
        values: np.ndarray,
        proba: np.ndarray,
        contrast: Callable[[np.ndarray], np.ndarray],
        clusters: np.ndarray | None = None,
    ) -> np.ndarray:
        """The standard errors of ``contrast(scores)``, which is linear along its first axis."""
        if self.scorer.metric.is_mean:
            terms = contrast(self.scorer.row_scores(self.truth, values, proba).astype(float))
            return mean_and_error(terms, self.truth.weights, clusters)[1]
        # Independent rows are dealt to the groups class by class.
        units = self.truth.y.argsort(kind="stable").argsort() if clusters is None else clusters
        n_groups = min(JACKKNIFE_GROUPS, units.max() + 1)
        rests = (np.flatnonzero(units % n_groups != each) for each in range(n_groups))
        partial = [self.take(r).scores(columns, values[:, r], proba[:, r]) for r in rests]
        return contrast(np.transpose(partial)).std(axis=1) * np.sqrt(n_groups - 1)

    def lags(
        self, subsets: Subsets, values: np.ndarray, proba: np.ndarray
    ) -> tuple[int, np.ndarray, np.ndarray]:
        """The best subset, how far each trails it, and the standard errors of those lags."""
        scores = self(subsets, values, proba)
        leader = int(np.fmax(scores, -np.inf).argmax())
        errors = self.errors(
            lambda i, _: columns_of(subsets, i), values, proba, lambda each: each[leader] - each
        )
        return leader, scores[leader] - scores, errors


def mean_and_error(
    terms: np.ndarray, weights: np.ndarray, clusters: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Weighted means along the last axis, and their standard errors."""
    shares = weights / weights.sum()
    means = np.einsum("mr,r->m", terms, shares)
    residuals = (terms - means[:, None]) * shares
    if clusters is not None:
        residuals = np.array([np.bincount(clusters, each) for each in residuals])
    return means, np.sqrt(np.square(residuals).sum(axis=1))
