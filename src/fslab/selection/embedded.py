"""Selectors that read a linear model's weights, summed over each column's indicators."""

from abc import abstractmethod
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri
from sklearn.linear_model import Lasso
from sklearn.preprocessing import StandardScaler

from fslab.data.clusters import design_effects
from fslab.data.dense import DenseEncoding
from fslab.data.sampling import sample_rows
from fslab.data.schema import Columns
from fslab.data.table import Table
from fslab.kernels.java_random import as_seed
from fslab.learners.logistic import l1_logistic_regression
from fslab.selection.ranking import ScoringSelector
from fslab.selection.scores.base import Scores
from fslab.selection.scores.variance import f_test
from fslab.selection.statistics.discoveries import either

#: Taller tables are sampled down to this many rows.
MAX_ROWS = 100_000
#: The lasso's penalty lets a column of noise enter with this probability.
LEVEL = 0.01
#: liblinear's L1 solver draws from one generator for the whole process.
_LIBLINEAR = Lock()
#: A standardised target is rounded to multiples of this, so that its units cannot decide a tie.
_GRID = 2.0**-20
#: The lasso's residual deviation is estimated until it moves by less than this share, or so often.
_SETTLED, _MAX_ESTIMATES = 0.01, 20
#: Below this share of the target's deviation, residuals are the solver's error and not noise.
_LEAST_DEVIATION = 0.01


class DesignMatrix(NamedTuple):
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
    """Scores columns by a model that is fitted on ``MAX_ROWS`` rows at most.

    A column's p-value joins the model's own test, which sees the columns together, to the F test,
    which also finds a column that the model passed over for a similar one.
    """

    def __init__(
        self,
        *,
        margin: float | str = "auto",
        k: float | None = None,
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
    def _score(self, table: Table, rows: np.ndarray, seed: int) -> Scores:
        """The scores, the columns that "auto" may keep, and the model's own p-values."""

    def measure(self, table: Table, rows: np.ndarray) -> Scores:
        seed, strata = as_seed(self.random_state) % 2**32, table.target.strata(rows)
        rows = sample_rows(strata, rows, MAX_ROWS, seed, f"for {type(self).__name__}")
        if np.ptp(table.y[rows]) == 0:
            return Scores.tested(np.zeros(len(table.columns)), np.ones(len(table.columns)))
        own = self._score(table, rows, seed)
        p_values = either(own.p_values, f_test(table, rows))
        return Scores.tested(own.values, p_values, among=own.above_chance)


def design_matrix(table: Table, rows: np.ndarray, seed: int, *, sparse: bool) -> DesignMatrix:
    """The rows imputed, one-hot encoded and standardised."""
    y, weights = table.y[rows], table.weights[rows]
    if not table.n_classes:
        y = y - np.average(y, weights=weights)
        y = np.rint(y / np.sqrt(np.average(y**2, weights=weights)) / _GRID) * _GRID
    encoding = DenseEncoding.fit(table, rows, table.columns, impute=True, scale=True)
    encode = encoding.sparse if sparse and encoding.mostly_zeros else encoding.transform
    given = None if (weights == 1).all() else weights
    return DesignMatrix(encode(table, rows), y, given, encoding.source, seed)


class LassoSelector(EmbeddedSelector):
    """Absolute weight in a lasso, or in L1 logistic regressions of each class against the rest.

    The penalty is set so that a noise column enters with probability 1%. "auto" keeps what is not
    zero.

    Parameters
    ----------
    margin : float or "auto", default="auto"
        Keep the columns that score above this. "auto" keeps those that have a weight, if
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
    >>> from fslab.selection import LassoSelector
    >>> LassoSelector(k=1).fit(*load("vote")).get_feature_names_out().tolist()
    ['physician-fee-freeze']
    """

    def _score(self, table: Table, rows: np.ndarray, seed: int) -> Scores:
        return lasso_scores(table, rows, seed)


def lasso_scores(table: Table, rows: np.ndarray, seed: int) -> Scores:
    sample = design_matrix(table, rows, seed, sparse=False)  # the indicators are centred too
    X = StandardScaler(copy=False).fit_transform(sample.X, sample_weight=sample.weights)
    fit = _scaled_lasso if sample.numeric else _logistic_lasso
    weights, z_scores = fit(sample._replace(X=X))
    values, largest = np.bincount(sample.source, weights), np.zeros(len(table.columns))
    np.maximum.at(largest, sample.source, z_scores.max(axis=0))
    n_tests = 2 * len(z_scores) * np.bincount(sample.source)  # signs, classes and indicators
    p_values = n_tests * ndtr(-largest / np.sqrt(design_effects(table, rows)))
    return Scores(values, values > 0, None, p_values.clip(max=1))


def _z_scores(
    sample: DesignMatrix,
    residuals: np.ndarray,
    slopes: Any,
    coefficients: np.ndarray,
    variance: float,
) -> np.ndarray:
    """Test each column that entered against the residuals that the model has without its term.

    ``slopes`` is how the rows' predictions move with that term. The error is the larger of the
    model's and White's, so that a few outlying rows cannot make a discovery.
    """
    entered, z_scores = np.flatnonzero(coefficients), np.zeros(len(coefficients))
    X, weights = sample.X[:, entered].T, 1 if sample.weights is None else sample.weights
    terms = X * (residuals + slopes * X * coefficients[entered, None])
    errors = np.sqrt(np.maximum((weights * terms**2).sum(axis=1), sample.size * variance))
    z_scores[entered] = np.abs((weights * terms).sum(axis=1)) / errors
    return z_scores


def _logistic_lasso(sample: DesignMatrix) -> tuple[np.ndarray, np.ndarray]:
    """The absolute weights, and a row of z-scores for each class that has a model."""
    X, y, row_weights, _, seed = sample
    classes = np.unique(y)
    targets = classes[1:] if len(classes) == 2 else classes
    weights, z_scores = np.zeros(X.shape[1]), []
    for target in targets:
        share = np.average(y == target, weights=row_weights)
        penalty = -ndtri(LEVEL / 2 / len(targets)) * np.sqrt(sample.size * share * (1 - share))
        model = l1_logistic_regression(1 / penalty, seed)
        with _LIBLINEAR:
            coefficients = model.fit(X, y == target, row_weights).coef_[0]
        weights += np.abs(coefficients)
        p, variance = model.predict_proba(X)[:, 1], share * (1 - share)
        z_scores.append(_z_scores(sample, (y == target) - p, p * (1 - p), coefficients, variance))
    return weights, np.array(z_scores)


def _scaled_lasso(sample: DesignMatrix) -> tuple[np.ndarray, np.ndarray]:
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
    coefficients, residuals = model.coef_ / critical, y - model.predict(X)
    return np.abs(coefficients), _z_scores(sample, residuals, 1, coefficients, deviation**2)[None]


def _critical_values(sample: DesignMatrix) -> np.ndarray:
    """The z-score against the target that each column of X would exceed at ``LEVEL`` as noise.

    A nominal column's indicators share the level. A skewed column and a skewed target lengthen
    one tail, by the first term of Cornish and Fisher's expansion.
    """
    X, y, row_weights, source, _ = sample
    z = -ndtri(LEVEL / 2 / np.bincount(source)[source])
    shares = np.full(len(y), 1 / len(y)) if row_weights is None else row_weights / sample.size
    skewness = np.einsum("i,ij,ij,ij->j", shares, X, X, X) * (shares @ y**3) / np.sqrt(sample.size)
    return z + (z**2 - 1) * np.abs(skewness) / 6
