"""How much of each column the kept columns already tell."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.linalg import orth

from fslab.data.dense import MAX_INDICATORS, DenseEncoding
from fslab.data.sampling import stratified_rows
from fslab.data.table import Table

#: The sample has at most this many rows, and about this many encoded cells.
_MAX_ROWS, _MAX_CELLS = 5_000, 2**24
#: The joint regression takes the first kept columns, with this many rows for each coefficient.
_ROWS_PER_COEFFICIENT = 5
#: Columns are alike if one explains this share of the other: a correlation of 0.7.
ALIKE = 0.5
_MAX_CLOSEST = 3


class Overlap:
    """Adjusted R² of linear regressions, on numbers' ranks and nominal values' indicators.

    Attributes
    ----------
    by_each : ndarray of shape (n_kept, n_columns)
        The share of each column that each kept column explains alone, or the reverse if that is
        more: a grade can tell nearly all of a number, which tells little of its many indicators.
    by_all : ndarray of shape (n_columns,)
        The share that they explain together.
    """

    def __init__(self, table: Table, rows: np.ndarray, kept: np.ndarray) -> None:
        width = table.n_levels.clip(1, MAX_INDICATORS).sum()
        n_rows = np.clip(_MAX_CELLS // width, 200, _MAX_ROWS)
        table = table.take(rows[stratified_rows(table.target.strata(rows)[rows], n_rows)])
        ranks = pd.DataFrame(table.values.T).rank().to_numpy().T
        table = replace(table, values=np.where(table.n_levels[:, None], table.values, ranks).copy())
        encoding = DenseEncoding.centring(table, table.rows, table.columns)
        self._X, self._source = encoding.transform(table, table.rows), encoding.source
        self._X -= self._X.mean(axis=0)
        self._totals, self._kept = self._sums_of_squares(self._X), kept
        # A projection on a column's indicators divides by their counts, and on one by its square.
        self._widths = np.bincount(self._source)
        squares, counts = np.einsum("ij,ij->j", self._X, self._X), (self._X > 0).sum(axis=0)
        self._divisors = np.where(self._widths[self._source] > 1, counts, squares).clip(min=1e-9)

        blocks = [np.flatnonzero(self._source == j) for j in kept]
        self.by_each = np.reshape([self._either_way(b) for b in blocks], (-1, len(table.columns)))
        joint = np.concatenate([np.empty(0, int), *blocks])[: len(self._X) // _ROWS_PER_COEFFICIENT]
        self.by_all = np.maximum(self._explained(joint), self.by_each.max(axis=0, initial=0))

    def closest(self, column: int, allowed: np.ndarray) -> np.ndarray:
        """The few allowed columns that are most like a kept one, if they are alike at all."""
        shares = self.by_each[self._kept == column][0] * allowed
        best = np.argsort(-shares.astype(np.float32), kind="stable")[:_MAX_CLOSEST]
        return best[shares[best] >= ALIKE]

    def _explained(self, predictors: np.ndarray) -> np.ndarray:
        basis = orth(self._X[:, predictors])
        shares = self._sums_of_squares(basis.T @ self._X) / np.where(self._totals, self._totals, 1)
        return self._adjusted(shares, basis.shape[1])

    def _either_way(self, block: np.ndarray) -> np.ndarray:
        own = self._X[:, block]
        explained = self._sums_of_squares(own.T @ self._X / np.sqrt(self._divisors))
        reverse = self._adjusted(explained / (np.square(own).sum() or 1), self._widths)
        return np.maximum(self._explained(block), reverse)

    def _adjusted(self, shares: np.ndarray, n_predictors: np.ndarray | int) -> np.ndarray:
        freedom = len(self._X) - 1
        return (1 - (1 - shares) * freedom / np.maximum(freedom - n_predictors, 1)).clip(0, 1)

    def _sums_of_squares(self, matrix: np.ndarray) -> np.ndarray:
        return np.bincount(self._source, np.einsum("ij,ij->j", matrix, matrix))
