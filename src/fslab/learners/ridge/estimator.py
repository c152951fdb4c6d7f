"""The ridge regressor."""

from functools import cache, partial
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from fslab.data.dense import DenseEncoding, column_ranges
from fslab.data.subsets import Subsets, gather_runs
from fslab.data.table import INDEX, Table
from fslab.errors import require
from fslab.kernels.threads import serial_blas
from fslab.learners.additive import AdditiveLearner
from fslab.learners.base import WeightedRegressor, mean_target
from fslab.learners.prediction import Prediction, SubsetPredictor, compacted
from fslab.learners.ridge.solver import Problem, predict, solve

#: The penalties that "auto" chooses from, for each unit of row weight.
ALPHAS = np.logspace(-7, 2, 19)
#: A smaller penalty, for each unit of row weight, would be lost in the rounding of the Gram matrix.
MIN_ALPHA = 1e-10
#: A subset that differs from the base in more encoded columns is quicker to solve on its own.
MAX_FLIPS = 24
#: Rows are encoded in blocks of about this many cells, and a wrapper's fold keeps two at most.
BLOCK_CELLS = 2**21


class LinearModel(NamedTuple):
    encoding: DenseEncoding  #: centres every column, so the intercept is the mean target
    coefficients: np.ndarray
    alpha: float
    limits: np.ndarray  #: of shape (2, encoded columns): what values are clipped to


class Ridge(AdditiveLearner, WeightedRegressor):
    """Least squares with a penalty on the squared coefficients.

    Numeric columns are standardised, nominal ones are one-hot encoded, and a missing value is the
    column's mean or mode. The intercept is not penalised.

    Parameters
    ----------
    alpha : float or "auto", default="auto"
        The penalty, as in scikit-learn's ``Ridge``. "auto" takes the one with the highest marginal
        likelihood on the training rows, from 1e-7 to 100 times their number, in half decades.
    clip : bool or "auto", default="auto"
        In predicting, clip a number that is further outside its column's training range than that
        range is wide, so that one stray value cannot give a wild prediction. "auto" does so
        unless ``alpha`` is a number; the model is then exactly scikit-learn's.

    Attributes
    ----------
    alpha_ : float
        The penalty that was used.
    model_ : LinearModel
        The encoding, and a coefficient for each encoded column.

    Examples
    --------
    >>> from fslab.learners import Ridge
    >>> Ridge().fit([[0], [1], [2], [3]], [1.0, 3.0, 5.0, 7.0]).predict([[5]]).round(3)
    array([11.])
    """

    def __init__(self, alpha: float | str = "auto", *, clip: bool | str = "auto") -> None:
        self.alpha = alpha
        self.clip = clip

    @property
    def alpha_(self) -> float:
        return self.model_.alpha

    def _check_params(self) -> None:
        require(
            self.alpha == "auto" or (isinstance(self.alpha, Real) and 0 <= self.alpha < np.inf),
            f"alpha must be 'auto' or a number of at least 0, not {self.alpha!r}.",
        )
        require(self.clip in ("auto", True, False), "clip must be 'auto', true or false.")

    def _limits(self, table: Table, rows: np.ndarray, encoding: DenseEncoding) -> np.ndarray:
        low, high = column_ranges(table.values, rows, encoding.source)
        wanted = self.alpha == "auto" if self.clip == "auto" else bool(self.clip)
        clipped = wanted & (encoding.level < 0) & (low < high)
        limits = (np.array([2 * low - high, 2 * high - low]) - encoding.center) / encoding.scale
        return np.where(clipped, limits, [[-np.inf], [np.inf]])

    def _problem(self, table: Table, rows: np.ndarray, encoding: DenseEncoding) -> Problem:
        """Of more rows than columns, only the triangular factor of their QR decomposition stays."""
        total, mean = table.weights[rows].sum(), mean_target(table, rows)
        width = len(encoding.source) + 1
        matrix: Any = np.empty((0, width))
        for block in _blocks(rows, max(BLOCK_CELLS // width, 4 * width)):
            more = np.column_stack([encoding.transform(table, block), table.y[block] - mean])
            matrix = np.vstack([matrix, more * np.sqrt(table.weights[block])[:, None]])
            if len(matrix) > width:
                matrix = np.linalg.qr(matrix, mode="r")
        alphas = ALPHAS * total if self.alpha == "auto" else np.array([self.alpha], float)
        n_observations = max(total, len(rows))  # weights count as rows, unless they are shares
        X, y = matrix[:, :-1].T.copy(), matrix[:, -1].copy()
        return Problem(X, y, alphas.clip(min=MIN_ALPHA * total), float(n_observations - 1))

    def _learn(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> LinearModel:
        encoding = DenseEncoding.centring(table, rows, columns)
        everything = Subsets.of([np.ones(len(encoding.source), bool)])
        with serial_blas():
            solution = solve(self._problem(table, rows, encoding), everything)
        limits = self._limits(table, rows, encoding)
        return LinearModel(encoding, solution.base[0], float(solution.alphas[0]), limits)

    def _importances(self) -> np.ndarray:
        encoding, coefficients, _, _ = self.model_
        return encoding.norms(coefficients, self.n_features_in_)

    def _estimates(self, table: Table, rows: np.ndarray) -> np.ndarray:
        encoding, coefficients, _, limits = self.model_
        blocks = _blocks(rows, 1 + BLOCK_CELLS // len(coefficients))
        matrices = (encoding.transform(table, block).clip(*limits) for block in blocks)
        return self.mean_ + np.hstack([np.einsum("ij,j->i", X, coefficients) for X in matrices])

    def _sums(self, table: Table, rows: np.ndarray) -> np.ndarray:
        return self._estimates(table, rows)[:, None]

    def _terms(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        encoding, coefficients, _, limits = self.model_
        encoding = encoding.take(chosen := np.isin(encoding.source, columns))
        X = encoding.transform(table, rows).clip(*limits[:, chosen])
        return encoding.terms(X, coefficients[chosen, None], columns)

    def _from_sums(self, sums: np.ndarray) -> Prediction:
        return Prediction(sums[:, 0], sums[:, :0])

    def subset_predictor(
        self, table: Table, train: np.ndarray, test: np.ndarray
    ) -> SubsetPredictor:
        """Solve for a batch's base, and update in closed form for the columns that each flips."""
        self._check_params()
        encoding = DenseEncoding.centring(table, train, table.columns)
        mean = mean_target(table, train)
        width, limits = len(encoding.source), self._limits(table, train, encoding)
        get_problem = partial(self._problem, table, train, encoding)
        # A wide matrix is cheap to rebuild.
        if width < len(train) or width * len(train) <= BLOCK_CELLS:
            get_problem = cache(get_problem)  # type: ignore[assignment]

        def test_values(used: np.ndarray) -> np.ndarray:
            return encoding.take(used).transform(table, test).clip(*limits[:, used]).T.copy()

        kept = test_values(np.arange(width)) if width * len(test) <= BLOCK_CELLS else None

        def estimates(problem: Problem, subsets: Subsets) -> np.ndarray:
            used, subsets = compacted(subsets)
            X = test_values(used) if kept is None else kept[used]
            values = np.full((subsets.size, len(test)), mean)
            predict(solve(problem._replace(X=problem.X[used]), subsets), subsets, X, values)
            return values

        def predict_batch(subsets: Subsets, out: Prediction) -> None:
            subsets = _encoded(subsets, encoding.source)
            near = np.diff(subsets.edges) <= MAX_FLIPS
            with serial_blas():
                problem = get_problem()
                if near.any():
                    out.values[near] = estimates(problem, subsets.take(np.flatnonzero(near)))
                for i in np.flatnonzero(~near).tolist():
                    out.values[i] = estimates(problem, Subsets.of([subsets.mask(i)]))[0]

        return predict_batch


def _blocks(rows: np.ndarray, size: int) -> list[np.ndarray]:
    return np.split(rows, range(size, len(rows), size))


def _encoded(subsets: Subsets, source: np.ndarray) -> Subsets:
    """The same subsets, of the encoded columns. ``source`` is the table's column for each."""
    starts = np.searchsorted(source, np.arange(len(subsets.base) + 1))
    edges, flips = gather_runs(starts, np.arange(len(source), dtype=INDEX), subsets.flips)
    return Subsets(subsets.base[source], edges[subsets.edges], flips)
