"""Greedy selection by mutual information: mRMR, JMI and CMIM."""

from abc import abstractmethod
from collections.abc import Callable
from threading import Lock

import numpy as np

from fslab.data.discretize import Binned, Cuts, apply_cuts, discretize
from fslab.data.schema import Columns
from fslab.data.table import Table
from fslab.errors import require_count
from fslab.kernels.threads import map_blocks
from fslab.kernels.ties import DECIMALS
from fslab.selection.base import Selector
from fslab.selection.size import require_size, size_of
from fslab.selection.statistics.conditional import entropy_given, information_given


class GreedyOrder:
    """The order in which columns are picked, worked out only as far as it is asked for.

    Attributes
    ----------
    entropy, relevance : ndarray
        Each column's entropy, and its mutual information with the class.
    picked : list of int
        The forced columns come first.
    left : ndarray
        The columns that vary and are not yet picked.
    running : ndarray
        What the criterion keeps for each column from one pick to the next.
    """

    def __init__(
        self, binned: Binned, criterion: Callable[[GreedyOrder], np.ndarray], forced: np.ndarray
    ) -> None:
        self.binned, self._criterion, self._lock = binned, criterion, Lock()
        columns = np.arange(len(binned.codes))
        self.entropy = entropy_given(binned, columns, np.zeros_like(binned.y))
        self.relevance = np.maximum(self.entropy - entropy_given(binned, columns, binned.y), 0)
        self.picked: list[int] = []
        self.left = columns[self.entropy.round(DECIMALS) > 0]
        self.running = np.zeros(len(columns))
        for column in forced.tolist():
            if self.picked:
                criterion(self)  # updated with the previous pick
            self.picked.append(column)
            self.left = self.left[self.left != column]

    @property
    def newest(self) -> np.ndarray:
        """The codes of the last pick."""
        return self.binned.codes[self.picked[-1]]

    def ranking(self, k: int) -> np.ndarray:
        """The first ``k`` picks, and then all other columns by relevance."""
        with self._lock:  # tuning's trials share one order
            while len(self.picked) < k and len(self.left):
                merits = self._criterion(self) if self.picked else self.relevance[self.left]
                best = merits.round(DECIMALS).argmax()
                self.picked.append(int(self.left[best]))
                self.left = np.delete(self.left, best)
            picked = np.array(self.picked[:k], int)
        by_relevance = np.argsort(-self.relevance.round(DECIMALS), kind="stable")
        return np.append(picked, by_relevance[~np.isin(by_relevance, picked)])


class InformationSelector(Selector):
    """Picks the most relevant column, and then always the best by a subclass's criterion.

    A numeric target is cut into classes at its quantiles. A missing value counts as a value of its
    own. Columns with a single bin come last.
    """

    standard_interface = True
    choice_params = ("k",)

    def __init__(
        self,
        k: float = 10,
        *,
        bins: int | None = None,
        keep: Columns | None = None,
        task: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.k = k
        self.bins = bins
        self.keep = keep
        self.task = task
        self.n_jobs = n_jobs

    @staticmethod
    @abstractmethod
    def _criterion(order: GreedyOrder) -> np.ndarray:
        """Take in the newest pick, and return the merit of each column that is left."""

    def _check_params(self) -> None:
        require_size(self.k, optional=False)
        require_count("bins", self.bins, 2, optional=True)

    def measure(self, table: Table, rows: np.ndarray) -> GreedyOrder:
        if self.bins is None:
            binned = discretize(table, rows)
        else:
            cuts = _equal_frequency_cuts(table, rows, self.bins)
            binned = apply_cuts(table.binned(rows), rows, table.columns, cuts)
        return GreedyOrder(binned, self._criterion, self._forced(table.schema))

    def _choose(self, measured: GreedyOrder) -> np.ndarray:
        size = size_of(self.k, len(measured.relevance))
        self.scores_, self.ranking_ = measured.relevance, measured.ranking(size)
        return np.sort(self.ranking_[:size])


class MRMR(InformationSelector):
    """Peng's minimum redundancy, maximum relevance: I(X; class) minus the mean of I(X; pick).

    Parameters
    ----------
    k : int or float, default=10
        How many columns to keep, or what share; all of them if there are fewer.
    bins : int, optional
        Cut numeric columns into this many bins of equal frequency, instead of by MDL.
    keep : list of names or positions, optional
        Columns to keep in any case.
    task : {"auto", "classification", "regression"}, default="auto"
        With "auto", text and at most ten different whole numbers are classes.
    n_jobs : int, optional
        Threads; all cores by default.

    Attributes
    ----------
    scores_ : ndarray
        Each column's mutual information with the target, in bits.
    ranking_ : ndarray
        The kept columns in the order of picking, and then the others by score.

    Examples
    --------
    >>> from fslab.data import load
    >>> from fslab.selection import MRMR
    >>> MRMR(k=2).fit(*load("vote")).get_feature_names_out().tolist()
    ['physician-fee-freeze', 'synfuels-corporation-cutback']
    """

    @staticmethod
    def _criterion(order: GreedyOrder) -> np.ndarray:
        left = order.left
        order.running[left] += order.entropy[left] - entropy_given(order.binned, left, order.newest)
        return order.relevance[left] - order.running[left] / len(order.picked)


class JMI(InformationSelector):
    """Yang and Moody's joint mutual information: the sum of I(X, pick; class) over the picks.

    Parameters
    ----------
    k : int or float, default=10
        How many columns to keep, or what share; all of them if there are fewer.
    bins : int, optional
        Cut numeric columns into this many bins of equal frequency, instead of by MDL.
    keep : list of names or positions, optional
        Columns to keep in any case.
    task : {"auto", "classification", "regression"}, default="auto"
        With "auto", text and at most ten different whole numbers are classes.
    n_jobs : int, optional
        Threads; all cores by default.

    Attributes
    ----------
    scores_ : ndarray
        Each column's mutual information with the target, in bits.
    ranking_ : ndarray
        The kept columns in the order of picking, and then the others by score.

    Examples
    --------
    >>> from fslab.data import load
    >>> from fslab.selection import JMI
    >>> JMI(k=2).fit(*load("vote")).get_feature_names_out().tolist()
    ['physician-fee-freeze', 'synfuels-corporation-cutback']
    """

    @staticmethod
    def _criterion(order: GreedyOrder) -> np.ndarray:
        # I(X, pick; class) is I(X; class | pick) plus a term that all candidates share.
        order.running[order.left] += information_given(order.binned, order.left, order.newest)
        return order.running[order.left]


class CMIM(InformationSelector):
    """Fleuret's conditional mutual information maximisation: the least I(X; class | pick).

    Parameters
    ----------
    k : int or float, default=10
        How many columns to keep, or what share; all of them if there are fewer.
    bins : int, optional
        Cut numeric columns into this many bins of equal frequency, instead of by MDL.
    keep : list of names or positions, optional
        Columns to keep in any case.
    task : {"auto", "classification", "regression"}, default="auto"
        With "auto", text and at most ten different whole numbers are classes.
    n_jobs : int, optional
        Threads; all cores by default.

    Attributes
    ----------
    scores_ : ndarray
        Each column's mutual information with the target, in bits.
    ranking_ : ndarray
        The kept columns in the order of picking, and then the others by score.

    Examples
    --------
    >>> from fslab.data import load
    >>> from fslab.selection import CMIM
    >>> CMIM(k=2).fit(*load("vote")).get_feature_names_out().tolist()
    ['physician-fee-freeze', 'synfuels-corporation-cutback']
    """

    @staticmethod
    def _criterion(order: GreedyOrder) -> np.ndarray:
        least = information_given(order.binned, order.left, order.newest)
        if len(order.picked) > 1:
            least = np.minimum(least, order.running[order.left])
        order.running[order.left] = least
        return least


def _equal_frequency_cuts(table: Table, rows: np.ndarray, bins: int) -> Cuts:
    """Quantiles of each column's known values. Nominal columns ignore their cuts."""
    bins = min(bins, len(rows))

    def quantiles(start: int, stop: int) -> np.ndarray:
        values = np.fmin(table.values[start:stop].take(rows, axis=1), np.inf)  # blanks go last
        values.sort(axis=1)
        n_known = np.isfinite(values).sum(axis=1, keepdims=True)
        return np.take_along_axis(values, (n_known * np.arange(1, bins) - 1) // bins, axis=1)

    points = np.concatenate(map_blocks(quantiles, len(table.columns), 10 * len(rows)))
    return Cuts(np.arange(len(points) + 1) * (bins - 1), points.ravel())
