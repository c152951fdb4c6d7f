"""Selectors that read a scikit-learn model's weights, summed over each column's indicators."""

from abc import abstractmethod
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import Lasso
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC, LinearSVR
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from fslab.data.dense import DenseEncoding
from fslab.data.sampling import sample_rows
from fslab.data.schema import Columns
from fslab.data.table import Table
from fslab.kernels.java_random import as_seed
from fslab.kernels.threads import thread_count
from fslab.learners import logistic_regression
from fslab.selection.ranking import ScoringSelector
from fslab.selection.scores.base import LEVEL, Scores

#: Taller tables are sampled down to this many rows.
MAX_ROWS = 100_000
#: liblinear's L1 solver draws from one generator for the whole process.
_LIBLINEAR = Lock()
#: A standardised target is rounded to multiples of this, so that its units cannot decide a tie.
_GRID = 2.0**-20
#: The lasso's residual deviation is estimated until it moves by less than this share, or so often.
_SETTLED, _MAX_ESTIMATES = 0.01, 20
#: Below this share of the target's deviation, residuals are the solver's error and not noise.
_LEAST_DEVIATION = 0.01


class Sample(NamedTuple):
    """What a model is fitted on."""

    X: Any
    y: np.ndarray  #: class codes, or standardised numbers
    weights: np.ndarray | None
    source: np.ndarray  #: the table's column that each column of X comes from
    seed: int

    @property
    def numeric(self) -> bool:
        return self.y.dtype.kind == "f"

    @property
    def size(self) -> float:
        return len(self.y) if self.weights is None else self.weights.sum()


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
    def _score(self, sample: Sample) -> Scores:
        """Score the table's columns."""

    def measure(self, table: Table, rows: np.ndarray) -> Scores:
        seed, strata = as_seed(self.random_state) % 2**32, table.target.strata(rows)
        rows = sample_rows(strata, rows, MAX_ROWS, seed, f"for {type(self).__name__}")
        y, weights = table.y[rows], table.weights[rows]
        if (y == y[0]).all():
            return Scores(np.zeros(len(table.columns)), np.zeros(len(table.columns), bool))
        if not table.n_classes:
            y = y - np.average(y, weights=weights)
            y = np.rint(y / np.sqrt(np.average(y**2, weights=weights)) / _GRID) * _GRID
        encoding = DenseEncoding.fit(table, rows, table.columns, impute=True, scale=True)
        encode = (
            encoding.sparse if self._takes_sparse and encoding.mostly_zeros else encoding.transform
        )
        given = None if (weights == 1).all() else weights
        return self._score(Sample(encode(table, rows), y, given, encoding.source, seed))


class TreeSelector(EmbeddedSelector):
    """Importance in a decision tree; "auto" keeps what is above the mean.

    See ``EmbeddedSelector`` for the parameters.
    """

    def _score(self, sample: Sample) -> Scores:
        tree = DecisionTreeRegressor() if sample.numeric else DecisionTreeClassifier()
        return _importance(tree, sample)


class ForestSelector(EmbeddedSelector):
    """Importance in a random forest of 100 trees; "auto" keeps what is above the mean.

    See ``EmbeddedSelector`` for the parameters.
    """

    def _score(self, sample: Sample) -> Scores:
        forest = RandomForestClassifier()
        if sample.numeric:  # with Breiman's settings for regression
            forest = RandomForestRegressor(max_features=1 / 3, min_samples_split=6)
        return _importance(forest.set_params(n_jobs=thread_count()), sample)


class LassoSelector(EmbeddedSelector):
    """Absolute weight in a lasso, or in L1 logistic regressions of each class against the rest.

    "auto" keeps what is not zero. The penalty is the gradient that a standardised column of noise
    exceeds once in a hundred times. See ``EmbeddedSelector`` for the parameters.
    """

    _takes_sparse = False  # it centres the indicators

    def _score(self, sample: Sample) -> Scores:
        X = StandardScaler(copy=False).fit_transform(sample.X, sample_weight=sample.weights)
        fit = _scaled_lasso if sample.numeric else _logistic_lasso
        values = np.bincount(sample.source, fit(sample._replace(X=X)))
        return Scores(values, values > 0)


def _logistic_lasso(sample: Sample) -> np.ndarray:
    X, y, row_weights, _, seed = sample
    classes = np.unique(y)
    targets = classes[1:] if len(classes) == 2 else classes
    weights = np.zeros(X.shape[1])
    for target in targets:
        share = np.average(y == target, weights=row_weights)
        penalty = -ndtri(LEVEL / 2 / len(targets)) * np.sqrt(sample.size * share * (1 - share))
        model = logistic_regression(
            C=1 / penalty,
            l1_ratio=1,
            solver="liblinear",
            intercept_scaling=100,  # liblinear penalises the intercept too
            max_iter=1_000,
            random_state=seed,
        )
        with _LIBLINEAR:
            weights += np.abs(model.fit(X, y == target, row_weights).coef_[0])
    return weights


def _scaled_lasso(sample: Sample) -> np.ndarray:
    """Sun and Zhang's: noise acts on the residuals, so the penalty follows their deviation."""
    X, y, row_weights, _, _ = sample
    n, deviation, critical = sample.size, 1.0, _critical_values(sample)
    X = np.divide(X, critical, order="F")  # so that one penalty serves all columns
    model = Lasso(warm_start=True, max_iter=10_000, precompute=len(X) > X.shape[1])
    for _ in range(_MAX_ESTIMATES):
        model.set_params(alpha=deviation / np.sqrt(n)).fit(X, y, row_weights)
        free = max(n - 1 - np.count_nonzero(model.coef_), 1)
        squares = n * np.average((y - model.predict(X)) ** 2, weights=row_weights)
        previous, deviation = deviation, max(np.sqrt(squares / free), _LEAST_DEVIATION)
        if deviation > (1 - _SETTLED) * previous:
            break
    return np.abs(model.coef_) / critical


def _critical_values(sample: Sample) -> np.ndarray:
    """The z-score against the target that each column of X would exceed at ``LEVEL`` as noise.

    A nominal column's indicators share the level. A skewed column and a skewed target lengthen
    one tail, by the first term of Cornish and Fisher's expansion.
    """
    X, y, row_weights, source, _ = sample
    z = -ndtri(LEVEL / 2 / np.bincount(source)[source])
    shares = np.full(len(y), 1 / len(y)) if row_weights is None else row_weights / sample.size
    skewness = np.einsum("i,ij,ij,ij->j", shares, X, X, X) * (shares @ y**3) / np.sqrt(sample.size)
    return z + (z**2 - 1) * np.abs(skewness) / 6


class SVMRFE(EmbeddedSelector):
    """Guyon's recursive elimination by a linear SVM's squared weights.

    Each round drops a tenth of the columns, and at least one. A score is the share of all columns
    that had gone once this one went; "auto" keeps the better half. See ``EmbeddedSelector`` for
    the parameters.
    """

    def _score(self, sample: Sample) -> Scores:
        X, y, row_weights, source, seed = sample
        svm = LinearSVR(loss="squared_epsilon_insensitive") if sample.numeric else LinearSVC()
        svm.set_params(dual=False, max_iter=10_000, random_state=seed)
        left = np.unique(source)
        dropped: list[int] = []
        while len(left) > 1:
            active = np.isin(source, left)
            squares = np.atleast_2d(svm.fit(X[:, active], y, row_weights).coef_) ** 2
            weights = np.bincount(source[active], squares.sum(axis=0))[left]
            worst = np.argsort(weights, kind="stable")[: max(1, len(left) // 10)]
            dropped.extend(left[worst])
            left = np.delete(left, worst)
        values = (np.argsort([*dropped, *left]) + 1) / (len(dropped) + 1)
        return Scores(values, values > 0.5)


def _importance(model: Any, sample: Sample) -> Scores:
    model.set_params(random_state=sample.seed).fit(sample.X, sample.y, sample.weights)
    values = np.bincount(sample.source, model.feature_importances_)
    # Equal importances all stay, or a table of one column would lose it.
    return Scores(values, (values > 0) & (values >= values.mean() * (1 - 1e-9)))
