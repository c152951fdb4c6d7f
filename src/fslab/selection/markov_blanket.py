"""The Markov blanket of the class, by incremental association (IAMB)."""

from functools import reduce
from numbers import Real

import numpy as np
from scipy.special import ndtri

from fslab.data.discretize import Binned, discretize
from fslab.data.schema import Columns
from fslab.data.table import Table
from fslab.errors import require
from fslab.selection.base import Selector
from fslab.selection.statistics.conditional import information_given, refine

#: A test of independence is trusted only with this many rows to each degree of freedom.
_ROWS_PER_FREEDOM = 5


class MarkovBlanket(Selector):
    """Keep the columns given which no other tells anything more about the class.

    Tsamardinos, Aliferis and Statnikov's IAMB adds the column that depends most on the class
    given those it has, until a G-test finds none, and then removes any that have become needless.
    Numeric columns are cut by MDL, and a missing value counts as a value of its own. Each column
    splits the rows further, so small tables give small blankets.

    Parameters
    ----------
    alpha : float, default=0.05
        The level of the tests. To enter, a column must pass at ``alpha`` over the number of
        columns.
    keep : list of names or positions, optional
        Columns to keep in any case.
    task : {"auto", "classification", "regression"}, default="auto"
        With "auto", text and at most ten different whole numbers are classes.
    n_jobs : int, optional
        Threads; all cores by default.

    Attributes
    ----------
    selected_ : ndarray
        The positions of the kept columns.

    Examples
    --------
    >>> from fslab.data import load
    >>> from fslab.selection import MarkovBlanket
    >>> MarkovBlanket().fit(*load("iris")).get_feature_names_out().tolist()
    ['petallength']
    """

    standard_interface = True

    def __init__(
        self,
        alpha: float = 0.05,
        *,
        keep: Columns | None = None,
        task: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.alpha = alpha
        self.keep = keep
        self.task = task
        self.n_jobs = n_jobs

    def _check_params(self) -> None:
        require(
            isinstance(self.alpha, Real) and 0 < float(self.alpha) < 1,
            f"alpha must be a number between 0 and 1, not {self.alpha!r}.",
        )

    def measure(self, table: Table, rows: np.ndarray) -> list[int]:
        binned = discretize(table, rows)
        n_values = np.array([np.count_nonzero(np.bincount(codes)) for codes in binned.codes])
        left = np.flatnonzero(n_values > 1)
        blanket: list[int] = []
        while len(left):
            dependence = _dependence(binned, left, n_values[left], blanket)
            best = dependence.astype(np.float32).argmax()
            if dependence[best] <= -ndtri(self.alpha / len(n_values)):
                break
            blanket.append(int(left[best]))
            left = np.delete(left, best)
        for j in blanket[:-1]:
            others = [each for each in blanket if each != j]
            dependence = _dependence(binned, np.array([j]), n_values[[j]], others, sparse=True)
            if dependence[0] <= -ndtri(self.alpha):
                blanket = others
        return blanket

    def _choose(self, measured: list[int]) -> np.ndarray:
        return np.sort(measured)


def _dependence(
    binned: Binned,
    columns: np.ndarray,
    n_values: np.ndarray,
    given: list[int],
    *,
    sparse: bool = False,
) -> np.ndarray:
    """Each column's G statistic with the class, as a normal deviate (Wilson and Hilferty).

    A test with too few rows gives minus infinity, unless ``sparse`` allows it.
    """
    strata = reduce(refine, binned.codes[given], np.zeros_like(binned.y))
    free = (n_values - 1) * max(refine(strata, binned.y).max() - strata.max(), 1)
    n_rows = binned.weights.sum()
    statistic = 2 * np.log(2) * n_rows * information_given(binned, columns, strata)
    variance = 2 / (9 * free)
    deviate = (np.cbrt(statistic / free) - 1 + variance) / np.sqrt(variance)
    return np.where(sparse | (n_rows >= _ROWS_PER_FREEDOM * free), deviate, -np.inf)
