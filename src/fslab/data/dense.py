"""A table as the complete numeric matrix that scikit-learn's estimators need."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from fslab.data.table import INDEX, Table
from fslab.kernels.jit import kernel

#: A nominal column gives indicators for at most this many values, the commonest in training.
MAX_INDICATORS = 100
#: A matrix is worth holding sparse if it has this many columns for each of the table's.
_SPARSE_RATIO = 10
#: A sparse matrix is made from dense blocks of this many cells.
_BLOCK_CELLS = 2**20


class DenseEncoding(NamedTuple):
    """One-hot encoding, imputing and scaling, learned from training rows.

    Each field has one entry for each column of the matrix. A nominal column with at most two
    values gives one indicator, and any other gives one a value.
    """

    source: np.ndarray  #: the table's column that it comes from
    level: np.ndarray  #: the code that it indicates, or -1 for a numeric column
    fill: np.ndarray  #: what a missing value becomes: the mean, the mode's indicator, or NaN
    center: np.ndarray
    scale: np.ndarray

    @classmethod
    def fit(
        cls,
        table: Table,
        rows: np.ndarray,
        columns: np.ndarray,
        *,
        impute: bool,
        scale: bool,
        center_indicators: bool = False,
    ) -> DenseEncoding:
        """With ``scale``, numeric columns are standardised. Rows count by their weights."""
        weights = table.weights[rows]
        nominal = {
            j: _indicators(table.values[j, rows], weights, table.n_levels[j])
            for j in columns[table.n_levels[columns] > 0].tolist()
        }
        widths = [len(nominal[j][0]) if j in nominal else 1 for j in columns.tolist()]
        source = np.repeat(columns, widths)
        numeric = table.n_levels[source] == 0
        level, fill = np.full(len(source), -1, INDEX), np.zeros(len(source))
        center, spread = np.zeros(len(source)), np.ones(len(source))
        if nominal:
            level[~numeric], fill[~numeric], means = map(
                np.concatenate, zip(*nominal.values(), strict=True)
            )
            center[~numeric] = means * center_indicators
        if impute or scale:
            fill[numeric], deviation = _moments(table.values, rows, weights, source[numeric])
        if scale:
            center[numeric], spread[numeric] = fill[numeric], np.where(deviation > 0, deviation, 1)
        return cls(source, level, fill if impute else fill * np.nan, center, spread)

    @classmethod
    def centring(cls, table: Table, rows: np.ndarray, columns: np.ndarray) -> DenseEncoding:
        """For a linear model: no gaps, every column centred, and numbers standardised."""
        return cls.fit(table, rows, columns, impute=True, scale=True, center_indicators=True)

    def take(self, chosen: np.ndarray) -> DenseEncoding:
        """The encoding of some of the matrix's columns."""
        return DenseEncoding(*(field[chosen] for field in self))

    def norms(self, coefficients: np.ndarray, n_columns: int) -> np.ndarray:
        """The size of each of the table's columns in a linear model of one output or more."""
        squares = np.square(np.atleast_2d(coefficients)).sum(axis=0)
        return np.sqrt(np.bincount(self.source, squares, n_columns))

    def terms(self, X: np.ndarray, coefficients: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """What each of some rising columns, which include all that are encoded here, adds to
        ``X @ coefficients``. The shape is (columns, rows, outputs)."""
        terms = np.zeros((len(columns), len(X), coefficients.shape[1]))
        np.add.at(
            terms, np.searchsorted(columns, self.source), X.T[..., None] * coefficients[:, None]
        )
        return terms

    def transform(self, table: Table, rows: np.ndarray, dtype: type = np.float64) -> np.ndarray:
        """The matrix, of shape (rows, encoded columns)."""
        matrix: np.ndarray = np.empty((len(rows), len(self.source)), dtype)
        _fill(self, table.values, rows, float(np.finfo(dtype).max), matrix)
        return matrix

    @property
    def mostly_zeros(self) -> bool:
        """Whether many indicators make ``sparse`` the far quicker form to learn from."""
        return len(self.source) >= max(MAX_INDICATORS, _SPARSE_RATIO * len(np.unique(self.source)))

    def sparse(self, table: Table, rows: np.ndarray) -> csr_array:
        """The same matrix without its zeros."""
        blocks = np.array_split(rows, 1 + len(rows) * len(self.source) // _BLOCK_CELLS)
        return vstack([csr_array(self.transform(table, block)) for block in blocks], format="csr")


def _indicators(codes: np.ndarray, weights: np.ndarray, n_levels: int) -> tuple[np.ndarray, ...]:
    """The codes that get an indicator, which of them is the mode, and their means once imputed."""
    known = ~np.isnan(codes)
    counts = np.bincount(codes[known].astype(INDEX), weights[known], n_levels).astype(float)
    commonest = np.argsort(-counts, kind="stable")[:MAX_INDICATORS]
    counts[commonest[0]] += weights[~known].sum()
    levels = np.sort(commonest) if n_levels > 2 else np.array([n_levels - 1])
    return levels, levels == commonest[0], counts[levels] / counts.sum()


@kernel
def column_ranges(
    values: np.ndarray, rows: np.ndarray, columns: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The least and the greatest known value of each column; infinite if it has none."""
    low, high = np.empty(len(columns)), np.empty(len(columns))
    for at, j in enumerate(columns):
        least, most = np.inf, -np.inf
        for row in rows:
            least = values[j, row] if values[j, row] < least else least
            most = values[j, row] if values[j, row] > most else most
        low[at], high[at] = least, most
    return low, high


@kernel
def _moments(
    values: np.ndarray, rows: np.ndarray, weights: np.ndarray, columns: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The means of the known values, and the deviations once those means fill the gaps."""
    means, deviations, all_weight = np.zeros(len(columns)), np.zeros(len(columns)), weights.sum()
    for at, j in enumerate(columns):
        origin, known, total, squares = np.nan, 0.0, 0.0, 0.0
        for i, row in enumerate(rows):
            if not np.isnan(values[j, row]):
                origin = values[j, row] if known == 0 else origin  # so a constant stays exact
                known += weights[i]
                total += weights[i] * (values[j, row] - origin)
                squares += weights[i] * (values[j, row] - origin) ** 2
        if known:
            means[at] = origin + total / known
            deviations[at] = np.sqrt(max(squares - total * total / known, 0.0) / all_weight)
    return means, deviations


@kernel
def _fill(
    encoding: DenseEncoding, values: np.ndarray, rows: np.ndarray, largest: float, out: np.ndarray
) -> None:
    source, level, fill, center, scale = encoding
    for i, row in enumerate(rows):
        for at in range(len(source)):
            value = values[source[at], row]
            if np.isnan(value):
                value = fill[at]
            elif level[at] >= 0:
                value = 1.0 if value == level[at] else 0.0
            value = (value - center[at]) / scale[at]
            out[i, at] = np.copysign(largest, value) if abs(value) > largest else value
