"""The nearest-neighbour classifier and regressor."""

import math
from abc import abstractmethod
from typing import Any, NamedTuple

import numpy as np

from fslab.data.dense import DenseEncoding, column_ranges
from fslab.data.table import Table
from fslab.errors import require_count
from fslab.kernels.threads import map_blocks, parallel_map, serial_blas
from fslab.learners.base import BaseLearner, Learner, Regressor
from fslab.learners.knn.distances import (
    MAX_EXACT_COLUMNS,
    TILE_TEST,
    Neighbourhood,
    poll,
    predict_subsets,
    scaled,
)
from fslab.learners.knn.screen import BATCH, Candidates, poll_screened, screening_pays
from fslab.learners.prediction import SubsetPredictor


class Memory(NamedTuple):
    hood: Neighbourhood  #: the field keeps the name that stored models have
    points: np.ndarray  #: the scaled training values, of shape (columns, padded rows)


class _Neighbours(BaseLearner):
    """Finds and polls the nearest training rows, for either task."""

    nearest = "knn"

    def __init__(
        self,
        n_neighbors: int | str = 1,
        *,
        max_rows: int | None = 100_000,
        random_state: Any = 1,
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.max_rows = max_rows
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _check_params(self) -> None:
        if self.n_neighbors != "sqrt":
            require_count("n_neighbors, unless it is 'sqrt',", self.n_neighbors)
        require_count("max_rows", self.max_rows, optional=True)

    @abstractmethod
    def _arranged(self, table: Table, rows: np.ndarray) -> tuple[np.ndarray, ...]:
        """The ``rows``, ``edges`` and ``targets`` of a ``Neighbourhood``."""

    def _neighbourhood(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> Neighbourhood:
        rows = self._at_most(self.max_rows, table, rows, self.random_state)
        rows, edges, targets = self._arranged(table, rows)
        k = math.ceil(math.sqrt(len(rows))) if self.n_neighbors == "sqrt" else int(self.n_neighbors)
        nominal, limits = table.n_levels[columns] > 0, column_ranges(table.values, rows, columns)
        return Neighbourhood(min(k, len(rows)), rows, edges, columns, nominal, *limits, targets)

    def _learn(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> Memory:
        neighbourhood = self._neighbourhood(table, rows, columns)
        return Memory(
            neighbourhood,
            scaled(neighbourhood, table.values, neighbourhood.rows, np.ones(len(columns), bool)),
        )

    def _polls(self, table: Table, rows: np.ndarray) -> np.ndarray:
        head_start = _head_start(self.model_.hood)
        polls, clear = np.empty((len(rows), len(head_start))), self._screenable(table, rows)
        if clear.any():
            polls[clear] = self._screened(table, rows[clear], len(head_start))
        polls[~clear] = self._scanned(table, rows[~clear], len(head_start))
        return polls + head_start

    def _screenable(self, table: Table, rows: np.ndarray) -> np.ndarray:
        """Which rows gain from screening, which takes complete numbers on both sides."""
        neighbourhood, points = self.model_
        pays = screening_pays(len(rows), len(neighbourhood.rows), len(points))
        if not pays or neighbourhood.nominal.any() or np.isnan(points).any():
            return np.zeros(len(rows), bool)
        return ~np.isnan(table.values[np.ix_(neighbourhood.columns, rows)]).any(axis=0)

    def _screened(self, table: Table, rows: np.ndarray, width: int) -> np.ndarray:
        neighbourhood, points = self.model_
        screen = Candidates.of(points[:, : len(neighbourhood.rows)])
        polls, every = np.empty((len(rows), width)), np.ones(len(points), bool)

        def fill(start: int) -> None:
            part = slice(start, start + BATCH)
            queries = (
                scaled(neighbourhood, table.values, rows[part], every).T[: len(rows[part])].copy()
            )
            poll_screened(
                screen,
                neighbourhood.edges,
                neighbourhood.targets,
                neighbourhood.k,
                queries,
                polls[part],
            )

        with serial_blas():
            parallel_map(fill, range(0, len(rows), BATCH))
        return polls

    def _scanned(self, table: Table, rows: np.ndarray, width: int) -> np.ndarray:
        neighbourhood, points = self.model_
        polls = np.empty((len(rows), width))
        stride = TILE_TEST * max(1, 2**25 // points.size)  # short enough to interrupt

        def fill(start: int, stop: int) -> None:
            for at in range(start, stop, stride):
                part = slice(at, min(at + stride, stop))
                poll(neighbourhood, points, table.values, rows[part], polls[part])

        map_blocks(fill, len(rows), points.size / 4)
        return polls

    def subset_predictor(
        self, table: Table, train: np.ndarray, test: np.ndarray
    ) -> SubsetPredictor:
        """A subset's distances are the base's, plus or minus those of the flipped columns."""
        self._check_params()
        if len(table.columns) > MAX_EXACT_COLUMNS:
            return super().subset_predictor(table, train, test)
        neighbourhood = self._neighbourhood(table, train, table.columns)
        head_start = _head_start(neighbourhood)
        return lambda subsets, out: predict_subsets(
            neighbourhood, table.values, test, subsets, head_start, out
        )


class KNN(_Neighbours, Learner):
    """The vote of the nearest training rows, by Euclidean distance on range-scaled columns.

    Nominal values differ by 0 or 1, and a missing value is as far away as it could be. Test
    values are clipped to the training range. All rows that tie with the k-th nearest vote.

    Parameters
    ----------
    n_neighbors : int or "sqrt", default=1
        "sqrt" is the square root of the number of training rows, rounded up.
    max_rows : int or None, default=100_000
        Of more training rows than this, a stratified sample is kept.
    random_state : int, RandomState or None, default=1
        Draws that sample.
    n_jobs : int or None, default=None
        Threads. None uses all that are free.

    Attributes
    ----------
    classes_ : ndarray
        The labels seen in training, sorted.
    model_ : Memory
        The training rows, scaled.

    Examples
    --------
    >>> from fslab.data import load
    >>> from fslab.learners import KNN
    >>> X, y = load("iris")
    >>> KNN(3).fit(X, y).predict(X.iloc[[0, 149]]).tolist()
    ['Iris-setosa', 'Iris-virginica']
    """

    def _arranged(self, table: Table, rows: np.ndarray) -> tuple[np.ndarray, ...]:
        rows = rows[np.argsort(table.y[rows], kind="stable")]
        return rows, np.searchsorted(table.y[rows], np.arange(table.n_classes + 1)), np.empty(0)

    def _votes(self, table: Table, rows: np.ndarray) -> np.ndarray:
        return self._polls(table, rows)


class KNNRegressor(_Neighbours, Regressor):
    """The mean target of the nearest training rows, which are found as ``KNN`` finds them.

    A missing number, though, is its column's mean. If it were as far away as could be, the few
    complete rows of a table with many gaps would be the neighbours of every row.

    Parameters
    ----------
    n_neighbors : int or "sqrt", default=10
        "sqrt" is the square root of the number of training rows, rounded up. All rows that tie
        with the last one count too.
    max_rows : int or None, default=100_000
        Of more training rows than this, a sample is kept, stratified on the target's quantiles.
    random_state : int, RandomState or None, default=1
        Draws that sample.
    n_jobs : int or None, default=None
        Threads. None uses all that are free.

    Attributes
    ----------
    model_ : Memory
        The scaled training rows and their targets.

    Examples
    --------
    >>> from fslab.learners import KNNRegressor
    >>> KNNRegressor(2).fit([[0], [1], [5]], [1.0, 2.0, 9.0]).predict([[0.2]])
    array([1.5])
    """

    def __init__(
        self,
        n_neighbors: int | str = 10,
        *,
        max_rows: int | None = 100_000,
        random_state: Any = 1,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(n_neighbors, max_rows=max_rows, random_state=random_state, n_jobs=n_jobs)

    def _arranged(self, table: Table, rows: np.ndarray) -> tuple[np.ndarray, ...]:
        return rows, np.array([0, len(rows)]), table.y[rows]

    def _neighbourhood(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> Neighbourhood:
        neighbourhood, fill = (
            super()._neighbourhood(table, rows, columns),
            np.full(len(columns), np.nan),
        )
        numeric = ~neighbourhood.nominal
        means = DenseEncoding.fit(
            table, neighbourhood.rows, columns[numeric], impute=True, scale=False
        )
        fill[numeric] = means.fill
        return neighbourhood._replace(fill=fill)

    def _estimates(self, table: Table, rows: np.ndarray) -> np.ndarray:
        counts, sums = self._polls(table, rows).T
        return sums / counts


def _head_start(neighbourhood: Neighbourhood) -> np.ndarray:
    """What is added to each poll: a small vote for each class that has rows, as in Weka."""
    return (
        np.zeros(2)
        if len(neighbourhood.targets)
        else (np.diff(neighbourhood.edges) > 0) / len(neighbourhood.rows)
    )
