"""Hall's extension of Pearson's correlation to nominal columns."""

import numpy as np

from fslab.data.dense import DenseEncoding
from fslab.data.table import Table
from fslab.kernels.threads import serial_blas

#: A table has all its correlations worked out at once if they are at most this many (8 MB).
_REMEMBERED_PAIRS = 2**20


class Correlations:
    """The absolute correlations of a table's columns, with a numeric target and with each other.

    A nominal column's is the mean over its indicators, each weighted by its share of the rows.
    Missing values are imputed. As in Weka, correlations have single precision, and a constant
    column has a deviation of 1 and is fully correlated with every other column.

    Attributes
    ----------
    relevance : ndarray
        Each column's correlation with the target.
    deviation : ndarray
        Each column's standard deviation; for a nominal one, the root mean square of its
        indicators'.
    """

    def __init__(self, table: Table, rows: np.ndarray) -> None:
        rows = np.sort(rows)
        encoding = DenseEncoding.fit(table, rows, table.columns, impute=True, scale=False)
        weights = table.weights[rows] / table.weights[rows].sum()
        self._source = encoding.source
        self._units = encoding.transform(table, rows)
        mean, self._spread = _standardise(self._units, weights)
        # The one indicator of a column with two values stands for both, as a number would.
        self._indicator = table.n_levels[self._source] > 2
        self._share = np.where(self._indicator, mean, 1.0)

        target = table.y[rows, None]
        _standardise(target, weights)
        with serial_blas():
            of_each = np.abs(target[:, 0] @ self._units)
        self.relevance = _single(np.bincount(self._source, self._share * of_each))
        variance = np.bincount(self._source, self._share * self._spread**2)
        self._constant = variance == 0
        self.deviation = np.where(self._constant, 1, np.sqrt(variance))
        self._all = None
        if len(self._source) ** 2 <= _REMEMBERED_PAIRS:
            self._all = self._compute(table.columns, table.columns)
            del self._units  # tuning holds one of these for each fold

    def between(self, some: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The matrix of correlations of two sets of columns, each in rising order."""
        return self._compute(some, others) if self._all is None else self._all[np.ix_(some, others)]

    def _compute(self, some: np.ndarray, others: np.ndarray) -> np.ndarray:
        if not (len(some) and len(others)):
            return np.empty((len(some), len(others)))
        a, b = (np.flatnonzero(np.isin(self._source, each)) for each in (some, others))
        left, right = (
            self._units if len(each) == len(self._source) else self._units[:, each]
            for each in (a, b)
        )
        with serial_blas():
            r = left.T @ right
        # Two indicators count by the share of rows that have both.
        spread = self._spread * self._indicator
        r = np.abs(r) * (
            np.outer(self._share[a], self._share[b]) + r * np.outer(spread[a], spread[b])
        )
        for axis, (encoded, columns) in enumerate(((a, some), (b, others))):
            if len(encoded) > len(columns):
                r = np.add.reduceat(r, np.searchsorted(self._source[encoded], columns), axis)
        r[self._constant[some, None] | self._constant[others] | (some[:, None] == others)] = 1
        return _single(r)


def _standardise(matrix: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Make products of the columns their correlations, in place. Return means and deviations."""
    origin = matrix[0].copy()
    matrix -= origin  # so a constant stays exact
    mean = np.einsum("i,ij->j", weights, matrix)
    matrix -= mean
    matrix *= np.sqrt(weights)[:, None]
    deviation = np.sqrt(np.einsum("ij,ij->j", matrix, matrix))
    matrix /= np.where(deviation > 0, deviation, 1)
    return origin + mean, deviation


def _single(values: np.ndarray) -> np.ndarray:
    return values.astype(np.float32).astype(float)
