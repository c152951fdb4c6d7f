"""Recursive elimination by a linear support vector machine."""

import numpy as np
from scipy.linalg.lapack import dposv
from scipy.sparse import issparse
from sklearn.svm import LinearSVC, LinearSVR

from fslab.data.table import Table
from fslab.selection.embedded import DesignMatrix, EmbeddedSelector, design_matrix, lasso_scores
from fslab.selection.scores.base import Scores

#: A Newton step is cubic in the smaller of rows and columns. Above this, liblinear takes over.
_MAX_NEWTON_SIZE = 5000
#: Bounds on the steps of a fit, and on the halvings of one. Real fits take a few of each.
_MAX_STEPS, _MAX_HALVINGS = 100, 30


class SVMRFE(EmbeddedSelector):
    """Guyon's recursive elimination by a linear SVM's squared weights.

    Each round drops a tenth of the columns, and at least one. A score is the share of all columns
    that had gone once this one went; "auto" keeps the better half, and its own test is the lasso's.

    Parameters
    ----------
    margin : float or "auto", default="auto"
        Keep the columns that score above this. "auto" keeps the better half, if
        they are more than chance at a false discovery rate of 5%.
    k : int or float, optional
        Keep this many instead, or this share of them, whatever the margin.
    random_state : int, default=1
    keep : list of names or positions, optional
        Columns to keep in any case.
    task : {"auto", "classification", "regression"}, default="auto"
        With "auto", text and at most ten different whole numbers are classes.
    n_jobs : int, optional
        Threads; all cores by default.

    Attributes
    ----------
    scores_ : ndarray
        One score for each column, in column order.
    ranking_ : ndarray
        All columns, best first.
    p_values_ : ndarray
        How often a noise column would seem as strongly related to the target.

    Examples
    --------
    >>> from fslab.data import load
    >>> from fslab.selection import SVMRFE
    >>> SVMRFE(k=1).fit(*load("vote")).get_feature_names_out().tolist()
    ['physician-fee-freeze']
    """

    def _score(self, table: Table, rows: np.ndarray, seed: int) -> Scores:
        sample = design_matrix(table, rows, seed, sparse=True)
        svm, left = _SVM(sample), np.unique(sample.source)
        dropped: list[int] = []
        while len(left) > 1:
            active = np.isin(sample.source, left)
            squares = np.square(svm.fit(active)).sum(axis=0)
            weights = np.bincount(sample.source[active], squares)[left]
            worst = np.argsort(weights.astype(np.float32), kind="stable")[: max(1, len(left) // 10)]
            dropped.extend(left[worst])
            left = np.delete(left, worst)
        values = (np.argsort([*dropped, *left]) + 1) / (len(dropped) + 1)
        return lasso_scores(table, rows, seed)._replace(values=values, above_chance=values > 0.5)


class _SVM:
    """``LinearSVC`` or ``LinearSVR`` with a squared loss, fitted on ever fewer columns.

    liblinear starts each fit from nothing. Keerthi and DeCoste's finite Newton method reaches the
    same optimum from the last round's weights, in a few steps.
    """

    def __init__(self, sample: DesignMatrix) -> None:
        self._sample, y, classes = sample, sample.y, np.unique(sample.y)
        modelled = classes[1:] if len(classes) == 2 else classes
        self._targets = y[None] if sample.numeric else np.where(y == modelled[:, None], 1.0, -1.0)
        self._weights = np.ones(len(y)) if sample.weights is None else sample.weights
        self._last = np.zeros((len(self._targets), len(sample.source) + 1))
        #: While columns outnumber rows: the rows' inner products, and the columns that are in them.
        self._gram: np.ndarray | None = None
        self._in_gram = np.zeros(len(sample.source), bool)

    def fit(self, active: np.ndarray) -> np.ndarray:
        """The weights of the active columns, with a row for each model."""
        X, y, row_weights, _, seed = sample = self._sample
        if issparse(X) or min(len(y), active.sum()) > _MAX_NEWTON_SIZE:
            svm = LinearSVR(loss="squared_epsilon_insensitive") if sample.numeric else LinearSVC()
            svm.set_params(dual=False, max_iter=10_000, random_state=seed)
            return np.atleast_2d(svm.fit(X[:, active], y, row_weights).coef_)
        self._update_gram(active)
        X, terms = np.c_[X[:, active], np.ones(len(y))], np.append(active, True)
        for last, target in zip(self._last, self._targets, strict=True):
            last[terms] = self._newton(X, target, last[terms])
        return self._last[:, :-1][:, active]

    def _update_gram(self, active: np.ndarray) -> None:
        X = self._sample.X
        if active.sum() < len(X):
            self._gram = None
        elif self._gram is None:
            self._gram = (kept := X[:, active]) @ kept.T + 1
        else:
            self._gram -= (gone := X[:, self._in_gram & ~active]) @ gone.T
        self._in_gram = active

    def _newton(self, X: np.ndarray, y: np.ndarray, start: np.ndarray) -> np.ndarray:
        """Each step is a ridge regression on the rows that have a loss."""

        def objective(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
            predicted = X @ coefficients
            has_loss = ((y * predicted < 1) | self._sample.numeric) & (self._weights > 0)
            loss = (self._weights * has_loss) @ np.square(y - predicted)
            return coefficients @ coefficients / 2 + loss, has_loss

        best, (least, rows) = start, objective(start)
        for _ in range(_MAX_STEPS):
            tried = self._ridge(X, y, np.flatnonzero(rows))
            value, has_loss = objective(tried)
            if np.array_equal(has_loss, rows):
                return tried
            for _ in range(_MAX_HALVINGS):
                if value < least:
                    break
                value, has_loss = objective(tried := (best + tried) / 2)
            else:
                break
            best, least, rows = tried, value, has_loss
        return best

    def _ridge(self, X: np.ndarray, y: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """With a penalty of a half, by the dual or the primal system, whichever is smaller."""
        if not len(rows):
            return np.zeros(X.shape[1])
        X, y, weights = X[rows], y[rows], self._weights[rows]
        if len(rows) < X.shape[1]:
            gram = X @ X.T if self._gram is None else self._gram.take(rows, 0).take(rows, 1)
            return _solve(gram, 0.5 / weights, y) @ X
        X *= (roots := np.sqrt(weights))[:, None]
        return _solve(X.T @ X, 0.5, (roots * y) @ X)


def _solve(gram: np.ndarray, diagonal: np.ndarray | float, right: np.ndarray) -> np.ndarray:
    """Add to a Gram matrix's diagonal, and solve by Cholesky's factorisation, in place."""
    gram.flat[:: len(gram) + 1] += diagonal
    return dposv(gram.T, right, overwrite_a=True)[1]
