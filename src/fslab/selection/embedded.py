"""Selectors that read a scikit-learn model's weights, summed over each column's indicators."""

from abc import abstractmethod
from threading import Lock
from typing import Any

import numpy as np
from scipy.special import ndtri
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from fslab.data.dense import DenseEncoding
from fslab.data.sampling import sample_rows
from fslab.data.schema import Columns
from fslab.data.table import Table
from fslab.kernels.java_random import as_seed
from fslab.kernels.threads import thread_count
from fslab.selection.ranking import ScoringSelector
from fslab.selection.scores.base import LEVEL, Scores

#: Taller tables are sampled down to this many rows.
MAX_ROWS = 100_000
#: liblinear's L1 solver draws from one generator for the whole process.
_LIBLINEAR = Lock()


class EmbeddedSelector(ScoringSelector):
    """Scores columns by a model fitted on the imputed, one-hot table, of ``MAX_ROWS`` at most.

    Parameters
    ----------
    margin : float or "auto", default="auto"
        Keep the columns that score above this. Each subclass says what "auto" keeps.
    k : int, optional
        Keep this many instead, whatever the margin.
    random_state : int, default=1
    keep, task
        See ``Reducer``.
    n_jobs : int, optional
        Threads, for a model that can use them; all cores by default.
    """

    _takes_sparse = True

    def __init__(
        self,
        *,
        margin: float | str = "auto",
        k: int | None = None,
        random_state: Any = 1,
        keep: Columns | None = None,
        task: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.margin = margin
        self.k = k
        self.random_state = random_state
        self.keep = keep
        self.task = task
        self.n_jobs = n_jobs

    @abstractmethod
    def _score(self, X: np.ndarray, y: np.ndarray, source: np.ndarray, seed: int) -> Scores:
        """Score the table's columns; ``source`` says which one each column of X comes from."""

    def measure(self, table: Table, rows: np.ndarray) -> Scores:
        seed = as_seed(self.random_state) % 2**32
        rows = sample_rows(table.y, rows, MAX_ROWS, seed, f"for {type(self).__name__}")
        y = table.y[rows]
        if (y == y[0]).all():
            return Scores(np.zeros(len(table.columns)), np.zeros(len(table.columns), bool))
        encoding = DenseEncoding.fit(table, rows, table.columns, impute=True, scale=True)
        encode = (
            encoding.sparse if self._takes_sparse and encoding.mostly_zeros else encoding.transform
        )
        return self._score(encode(table, rows), y, encoding.source, seed)


class TreeSelector(EmbeddedSelector):
    """Importance in a decision tree; "auto" keeps what is above the mean.

    See ``EmbeddedSelector`` for the parameters.
    """

    def _score(self, X: np.ndarray, y: np.ndarray, source: np.ndarray, seed: int) -> Scores:
        tree = DecisionTreeClassifier(random_state=seed)
        return _importance(tree.fit(X, y), source)


class ForestSelector(EmbeddedSelector):
    """Importance in a random forest of 100 trees; "auto" keeps what is above the mean.

    See ``EmbeddedSelector`` for the parameters.
    """

    def _score(self, X: np.ndarray, y: np.ndarray, source: np.ndarray, seed: int) -> Scores:
        forest = RandomForestClassifier(random_state=seed, n_jobs=thread_count())
        return _importance(forest.fit(X, y), source)


class LassoSelector(EmbeddedSelector):
    """Absolute weight in L1 logistic regressions of each class against the rest.

    "auto" keeps what is not zero. The penalty is the gradient that a standardised column of noise
    exceeds once in a hundred times. See ``EmbeddedSelector`` for the parameters.
    """

    _takes_sparse = False  # it centres the indicators

    def _score(self, X: np.ndarray, y: np.ndarray, source: np.ndarray, seed: int) -> Scores:
        X = StandardScaler(copy=False).fit_transform(X)
        classes = np.unique(y)
        targets = classes[1:] if len(classes) == 2 else classes
        weights = np.zeros(X.shape[1])
        for target in targets:
            penalty = -ndtri(LEVEL / 2 / len(targets)) * np.sqrt(len(y) * np.var(y == target))
            model = LogisticRegression(
                C=1 / penalty,
                l1_ratio=1,
                solver="liblinear",
                intercept_scaling=100,  # liblinear penalises the intercept too
                max_iter=1_000,
                random_state=seed,
            )
            with _LIBLINEAR:
                weights += np.abs(model.fit(X, y == target).coef_[0])
        values = np.bincount(source, weights)
        return Scores(values, values > 0)


class SVMRFE(EmbeddedSelector):
    """Guyon's recursive elimination by a linear SVM's squared weights.

    Each round drops a tenth of the columns, and at least one. A score is the share of all columns
    that had gone once this one went; "auto" keeps the better half. See ``EmbeddedSelector`` for
    the parameters.
    """

    def _score(self, X: np.ndarray, y: np.ndarray, source: np.ndarray, seed: int) -> Scores:
        left = np.unique(source)
        dropped: list[int] = []
        while len(left) > 1:
            active = np.isin(source, left)
            svm = LinearSVC(dual=False, max_iter=10_000, random_state=seed).fit(X[:, active], y)
            weights = np.bincount(source[active], (svm.coef_**2).sum(axis=0))[left]
            worst = np.argsort(weights, kind="stable")[: max(1, len(left) // 10)]
            dropped.extend(left[worst])
            left = np.delete(left, worst)
        values = (np.argsort([*dropped, *left]) + 1) / (len(dropped) + 1)
        return Scores(values, values > 0.5)


def _importance(model: Any, source: np.ndarray) -> Scores:
    values = np.bincount(source, model.feature_importances_)
    # Equal importances all stay, or a table of one column would lose it.
    return Scores(values, (values > 0) & (values >= values.mean() * (1 - 1e-9)))
