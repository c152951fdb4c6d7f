"""The naive Bayes classifier."""

from functools import reduce
from typing import Any

import numpy as np
from sklearn.base import clone

from fslab.data.subsets import Subsets
from fslab.data.table import INDEX, Table
from fslab.errors import require
from fslab.kernels.threads import map_blocks
from fslab.learners.additive import AdditiveLearner
from fslab.learners.base import WeightedLearner
from fslab.learners.naive_bayes.fitting import Likelihoods, fit_normals, log_priors, tally
from fslab.learners.naive_bayes.posteriors import (
    BLOCK_ROWS,
    MAX_EXACT_WEIGHT,
    log_likelihoods,
    log_posteriors,
    predict_subsets,
)
from fslab.learners.prediction import Prediction, SubsetPredictor, decide

#: A wrapper's fold keeps at most this many log-likelihoods (8 MB), or else recomputes them.
MAX_KEPT = 2**20
#: These scores of a column do not depend on the other columns, so all subsets can share them.
_UNIVARIATE = ("ig", "gr", "su", "chi2", "bns", "fisher", "anova", "oner")


class NaiveBayes(AdditiveLearner, WeightedLearner):
    """Naive Bayes, with Laplace-smoothed counts and a normal distribution for numbers.

    A number is rounded to its column's precision, the mean gap between distinct training
    values, and its likelihood is the normal mass of that step. Missing values are skipped.

    Parameters
    ----------
    feature_weights : array-like of shape (n_features,), selector or None, default=None
        Exponents on the features' likelihoods. A selector, such as ``RankSelector("gr")``, is
        fitted on the learner's own rows and columns, and gives its ``scores_``; negative scores
        count as zero.

    Attributes
    ----------
    classes_ : ndarray
        The labels seen in training, sorted.
    model_ : Likelihoods
        What each class's values look like in each column.

    Examples
    --------
    >>> from fslab.data import load
    >>> from fslab.learners import NaiveBayes
    >>> X, y = load("iris")
    >>> NaiveBayes().fit(X, y).predict(X.iloc[[0, 149]]).tolist()
    ['Iris-setosa', 'Iris-virginica']
    """

    def __init__(self, feature_weights: Any = None) -> None:
        self.feature_weights = feature_weights

    @property
    def _learns_weights(self) -> bool:
        return hasattr(self.feature_weights, "fit_table")

    def _exponents(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        given, n_columns = self.feature_weights, len(table.columns)
        if given is None:
            return np.ones(len(columns))
        if self._learns_weights:
            scores = getattr(clone(given).fit_table(table.select(columns), rows), "scores_", None)
            require(scores is not None, "feature_weights needs a selector that scores features.")
            return np.clip(np.nan_to_num(np.asarray(scores, float)), 0, MAX_EXACT_WEIGHT)
        weights = np.asarray(given)
        require(
            weights.shape == (n_columns,)
            and weights.dtype.kind in "biuf"
            and (np.isfinite(weights) & (weights >= 0)).all(),
            f"feature_weights must be a scoring selector or {n_columns} non-negative numbers.",
        )
        return weights[columns].astype(float)

    def _learn(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> Likelihoods:
        exponents = self._exponents(table, rows, columns)
        rows = np.sort(rows)  # faster to read in order
        y, weights, n_levels = table.y[rows], table.weights[rows], table.n_levels[columns]
        edges = np.zeros(len(columns) + 1, np.int64)
        n_levels.cumsum(out=edges[1:])
        model = Likelihoods(
            columns,
            exponents,
            log_priors(np.bincount(y, weights, table.n_classes)),
            np.zeros(len(columns)),
            np.zeros((len(columns), table.n_classes)),
            np.zeros((len(columns), table.n_classes)),
            edges,
            np.zeros((table.n_classes, edges[-1])),
        )
        stride = max(1, 2**17 // len(rows))  # a megabyte at a time

        def estimate(start: int, stop: int) -> None:
            for at in range(start, stop, stride):
                block = columns[at : min(at + stride, stop)]
                numbers = tally(model, at, table.values, block, rows, y, weights)
                numbers.sort()
                fit_normals(model, at, table.values, block, rows, y, weights, numbers)

        map_blocks(estimate, len(columns), 4 * len(rows))
        return model

    def _sums(self, table: Table, rows: np.ndarray) -> np.ndarray:
        sums = np.empty((len(rows), table.n_classes))
        none_kept, every = np.empty((0, 0, 0)), np.arange(len(self.model_.columns), dtype=INDEX)

        def fill(start: int, stop: int) -> None:
            part, out = rows[start:stop], sums[start:stop]
            for at in range(0, len(part), BLOCK_ROWS):
                block = log_posteriors(self.model_, none_kept, table.values, part, at, every)
                out[at : at + BLOCK_ROWS] = (block - block.max(axis=0)).T

        map_blocks(fill, len(rows), self.model_.mean.size)
        return sums

    def _votes(self, table: Table, rows: np.ndarray) -> np.ndarray:
        sums = self._sums(table, rows)
        return np.exp(sums, out=sums)

    def _terms(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        _, used, positions = np.intersect1d(columns, self.model_.columns, return_indices=True)
        terms = np.zeros((len(columns), len(rows), table.n_classes))
        terms[used] = log_likelihoods(self.model_, table.values, rows, positions).swapaxes(1, 2)
        return terms

    def _from_sums(self, sums: np.ndarray) -> Prediction:
        return self._decide(np.exp(sums - reduce(np.maximum, sums.T)[:, None]))

    def subset_predictor(
        self, table: Table, train: np.ndarray, test: np.ndarray
    ) -> SubsetPredictor:
        """Fit once. A subset's log-posterior is the base's, plus or minus the flipped columns."""
        if self._learns_weights and getattr(self.feature_weights, "method", "") not in _UNIVARIATE:
            return super().subset_predictor(table, train, test)  # each subset has its own weights
        model = self._learn(table, train, table.columns)
        if model.exponent.sum() > MAX_EXACT_WEIGHT:
            return super().subset_predictor(table, train, test)
        n_kept = min(len(table.columns), MAX_KEPT // max(1, table.n_classes * len(test)))
        kept = log_likelihoods(model, table.values, test, np.arange(n_kept))

        def predict(subsets: Subsets, out: Prediction) -> None:
            predict_subsets(model, kept, table.values, test, subsets, *out)
            if out.proba.size:
                votes = np.exp(out.proba, out=out.proba).reshape(-1, table.n_classes)
                decide(votes, out.values.ravel(), votes)

        return predict
