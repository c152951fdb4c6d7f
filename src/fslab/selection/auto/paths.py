"""Rankings whose prefixes are good subsets: by boosting's elimination, and by forward selection.

Each starts from an order in which the forced columns come first and the rest follow by their F
statistic. That order settles whatever the method leaves open.
"""

from collections.abc import Callable

import numpy as np

from fslab.data.dense import DenseEncoding
from fslab.data.table import INDEX, Table
from fslab.learners.ridge.classifier import clipped

#: The ridge penalty of each forward selection, for each unit of row weight. The light one finds
#: columns that correct each other, as in spectra. The heavy one prefers columns that are strong
#: on their own, as mRMR does, which suits few rows.
PENALTIES = (0.01, 1.0)
#: Forward selection stops at this many columns, or at four times as many indicators.
MAX_FORWARD = 50
#: It looks at the first columns of the starting order, as many as have this many cells.
_MAX_CELLS = 2**24

_SMALL_SIZES = (*range(1, 13), 14, 16, 18, 20, 24, 28, 34, 40, 50, 70)


def sizes_up_to(n_columns: int, n_forced: int) -> np.ndarray:
    """The rising sizes of subset that are tried: every small one, and then ever fewer."""
    sizes = np.array([*_SMALL_SIZES, *100 * 2 ** np.arange(20)])
    return np.unique([*sizes[(n_forced < sizes) & (sizes < n_columns)], n_forced, n_columns])


def eliminate(
    start: np.ndarray, n_forced: int, importances: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """Recursive elimination: at each size, sort the columns that are left by their importance."""
    ranking = start.copy()
    for size in sizes_up_to(len(start), n_forced)[::-1]:
        if size > n_forced + 1:
            free = ranking[n_forced:size]
            free[:] = free[np.argsort(-importances(ranking[:size])[free], kind="stable")]
    return ranking


def forward(table: Table, rows: np.ndarray, start: np.ndarray, n_forced: int) -> list[np.ndarray]:
    """A forward selection for ridge regression with each of the ``PENALTIES``.

    Classes are regressed on their indicators.
    """
    columns = start[: max(_MAX_CELLS // len(rows), n_forced + MAX_FORWARD)]
    encoding = DenseEncoding.centring(table, rows, columns)
    shares = table.weights[rows] / table.weights[rows].sum()
    Y = np.eye(table.n_classes)[table.y[rows]] if table.n_classes else table.y[rows, None]
    X, Y = (
        (each - shares @ each) * np.sqrt(shares)[:, None]
        for each in (clipped(encoding, table, rows), Y)
    )
    picks = (_greedy(X, Y, encoding.source, start[:n_forced], each) for each in PENALTIES)
    return [_first(each, start) for each in picks]


def _greedy(
    X: np.ndarray, Y: np.ndarray, source: np.ndarray, forced: np.ndarray, penalty: float
) -> np.ndarray:
    """The table's columns, in the order in which their first encoded column enters.

    This is a Cholesky factorisation of X'X + penalty, which pivots on the largest fall in the loss.
    """
    given = np.flatnonzero(np.isin(source, forced))
    n_steps = min(len(given) + 4 * MAX_FORWARD, len(source))
    products, squares = X.T @ Y, np.einsum("ij,ij->j", X, X) + penalty
    factor, picked = np.empty((n_steps, len(source))), dict.fromkeys(forced.tolist())
    n_wanted = min(len(forced) + MAX_FORWARD, len(np.unique(source)))
    for step in range(n_steps):
        gains = np.einsum("jk,jk->j", products, products) / squares
        j = given[step] if step < len(given) else (gains / (gains.max() or 1)).round(9).argmax()
        picked[source[j]] = None
        if len(picked) >= n_wanted:
            break
        factor[step] = (X[:, j] @ X - factor[:step, j] @ factor[:step]) / np.sqrt(squares[j])
        products -= np.outer(factor[step], products[j] / np.sqrt(squares[j]))
        squares -= np.square(factor[step])
        squares[j] = np.inf
    return np.array(list(picked))


def _first(columns: np.ndarray, order: np.ndarray) -> np.ndarray:
    """The order, with some columns moved to its front."""
    return np.append(columns, order[~np.isin(order, columns)]).astype(INDEX)
