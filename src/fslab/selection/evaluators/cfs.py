"""Hall's correlation-based feature selection."""

from collections.abc import Iterable

import numpy as np
from numba import int64

from fslab.data.discretize import Binned, discretize
from fslab.data.subsets import Subsets
from fslab.data.table import Table
from fslab.kernels.entropy import EPSILON
from fslab.kernels.jit import kernel
from fslab.kernels.threads import map_blocks
from fslab.selection.evaluators.base import Evaluator, Merit
from fslab.selection.evaluators.composite import CompositeMerit
from fslab.selection.statistics.association import associate
from fslab.selection.statistics.contingency import uncertainty_between
from fslab.selection.statistics.correlation import Correlations

#: At most this many correlations are remembered (8 MB), however wide the table.
_REMEMBERED_PAIRS = 2**20
#: A correlation is kept as a whole number of these, so that sums are exact in any order.
_UNIT = 2.0**-36
_VALUE_BITS = 37


class CFS(Evaluator):
    """Prefer columns that are correlated with the target and not with each other.

    With classes, correlation is symmetrical uncertainty after MDL discretisation. With a numeric
    target it is Hall's extension of Pearson's correlation to nominal columns.

    Parameters
    ----------
    locally_predictive : bool, default=True
        After the search, add each column that is more correlated with the target than with any
        column kept, as Weka does.
    standardize : bool, default=False
        With a numeric target, Weka weighs each column by its standard deviation, so the choice
        depends on the columns' units. True weighs them alike.
    """

    def __init__(self, locally_predictive: bool = True, *, standardize: bool = False) -> None:
        self.locally_predictive = locally_predictive
        self.standardize = standardize

    def bind(self, table: Table, rows: np.ndarray) -> Merit:
        if table.n_classes:
            return _CFSMerit(discretize(table, rows), self.locally_predictive)
        return CompositeMerit(Correlations(table, rows), self.locally_predictive, self.standardize)


class _CFSMerit(Merit):
    """Follows the search's base, with each column's summed correlation to it."""

    scores: np.ndarray

    def __init__(self, binned: Binned, locally_predictive: bool) -> None:
        super().__init__()
        n_columns = len(binned.codes)
        self._binned, self._locally_predictive = binned, locally_predictive
        relevance = associate(binned).uncertainty.astype(np.float32).astype(float)
        self.scores = np.where(relevance < EPSILON, 0, np.floor(relevance / _UNIT) * _UNIT)
        self._pairs = np.zeros(min(_REMEMBERED_PAIRS, n_columns**2), np.int64)
        self._base, self._redundancy = np.zeros(n_columns, bool), np.zeros(n_columns)
        self._steps = 2 + len(binned.y) * np.mean(binned.n_bins > 1)  # for one correlation

    def __call__(self, subsets: Subsets) -> np.ndarray:
        binned, pairs, base, redundancy = self._binned, self._pairs, subsets.base, self._redundancy
        changed = np.flatnonzero(base != self._base)
        map_blocks(
            lambda start, stop: _rebase(binned, pairs, base, changed, start, stop, redundancy),
            len(base),
            len(changed) * self._steps,
        )
        self._base = base.copy()
        return _merits(binned, pairs, self.scores, redundancy, subsets)

    def recall(self, subsets: Subsets) -> np.ndarray:
        return self(subsets)  # quicker than looking it up

    def late_additions(self, mask: np.ndarray) -> Iterable[int]:
        if not self._locally_predictive:
            return ()
        by_relevance = np.argsort(-self.scores, kind="stable")
        added = _add_locally_predictive(self._binned, self._pairs, self.scores, mask, by_relevance)
        return added.tolist()


@kernel
def _correlation(binned: Binned, pairs: np.ndarray, i: int, j: int) -> float:
    """The correlation of two different columns. As in Weka, none at all counts as 1.

    ``pairs`` is a direct-mapped cache. One word holds a pair's tag and its value, so threads can
    share it.
    """
    if binned.n_bins[i] == 1 or binned.n_bins[j] == 1:
        return 1.0
    low, high = min(i, j), max(i, j)
    tag, slot = divmod(low * len(binned.n_bins) + high, len(pairs))
    word = pairs[slot]
    if word >> _VALUE_BITS != tag + 1:
        value = np.float32(uncertainty_between(binned, low, high))
        word = (tag + 1) << _VALUE_BITS | int64((1.0 if value < EPSILON else value) / _UNIT)
        pairs[slot] = word
    return (word & ((1 << _VALUE_BITS) - 1)) * _UNIT


@kernel
def _rebase(
    binned: Binned,
    pairs: np.ndarray,
    base: np.ndarray,
    changed: np.ndarray,
    start: int,
    stop: int,
    redundancy: np.ndarray,
) -> None:
    """Update each column's summed correlation with the *other* columns of the base."""
    for i in changed:
        sign = 1 if base[i] else -1
        for j in range(start, stop):
            if j != i:
                redundancy[j] += sign * _correlation(binned, pairs, i, j)


@kernel
def _merits(
    binned: Binned,
    pairs: np.ndarray,
    relevance: np.ndarray,
    redundancy: np.ndarray,
    subsets: Subsets,
) -> np.ndarray:
    base, edges, flips = subsets
    base_relevance = base_spread = 0.0  # the spread is |S| + 2 Σ r(i, j)
    for j in range(len(base)):
        if base[j]:
            base_relevance += relevance[j]
            base_spread += 1 + redundancy[j]
    merits = np.zeros(len(edges) - 1)
    for s in range(len(merits)):
        total, spread = base_relevance, base_spread
        for at in range(edges[s], edges[s + 1]):
            j = int64(flips[at])
            sign = -1 if base[j] else 1
            total += sign * relevance[j]
            spread += sign * (1 + 2 * redundancy[j])
            for earlier in range(edges[s], at):
                i = int64(flips[earlier])
                spread += (2 if base[i] == base[j] else -2) * _correlation(binned, pairs, i, j)
        if spread > 0.5:
            merits[s] = total / np.sqrt(spread)
    return merits


@kernel
def _add_locally_predictive(
    binned: Binned, pairs: np.ndarray, relevance: np.ndarray, mask: np.ndarray, order: np.ndarray
) -> np.ndarray:
    kept, n_kept = np.empty(len(mask), np.int64), 0
    for j in range(len(mask)):
        if mask[j]:
            kept[n_kept] = j
            n_kept += 1
    n_found = n_kept
    for j in order:
        redundant, at = mask[j], 0
        while at < n_kept and not redundant:
            redundant = _correlation(binned, pairs, kept[at], j) > relevance[j]
            at += 1
        if not redundant:
            kept[n_kept] = j
            n_kept += 1
    return kept[n_found:n_kept]
