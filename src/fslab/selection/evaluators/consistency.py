"""Liu and Setiono's consistency measure."""

import numpy as np
from numba import int64

from fslab.data.discretize import Binned, discretize
from fslab.data.subsets import Subsets
from fslab.data.table import Table
from fslab.kernels.hashing import find_slot, scramble
from fslab.kernels.jit import kernel
from fslab.kernels.threads import map_blocks
from fslab.selection.engine.memo import Memo
from fslab.selection.evaluators.base import Evaluator, Merit
from fslab.selection.parts import require_classes


class Consistency(Evaluator):
    """The share of rows in the majority class among the rows that look the same on a subset.

    Numeric columns are discretised by MDL, and missing is a value of its own.
    """

    def require_task(self, task: str) -> None:
        require_classes(task, "Consistency", "cfs")

    def bind(self, table: Table, rows: np.ndarray) -> Merit:
        return _ConsistencyMerit(discretize(table, rows))


class _ConsistencyMerit(Merit):
    """A row's values on a subset are one number, a sum that each flipped column updates."""

    def __init__(self, binned: Binned) -> None:
        super().__init__()
        self._binned, self._varies, self._told_apart = binned, np.ptp(binned.codes, 1) > 0, Memo()
        self._base = np.zeros(len(binned.codes), bool)
        self._patterns = np.ones(len(binned.y), np.uint64)
        self.affordable = min(self.affordable, 4e9 / len(binned.y))
        self.ceiling = self.of(~self._base)

    def __call__(self, subsets: Subsets) -> np.ndarray:
        """Subsets that differ only in constant columns, as MDL makes of noise, count as one."""
        return self._told_apart(self._compute, subsets.within(self._varies))

    def _compute(self, subsets: Subsets) -> np.ndarray:
        binned, patterns = self._binned, self._patterns
        _flip(binned, np.flatnonzero(subsets.base != self._base).astype(np.int32), patterns)
        self._base = subsets.base.copy()
        merits = np.empty(subsets.size)
        map_blocks(
            lambda start, stop: _merits(binned, patterns, subsets, start, stop, merits),
            subsets.size,
            10 * len(patterns),
        )
        return merits


@kernel
def _flip(binned: Binned, columns: np.ndarray, patterns: np.ndarray) -> None:
    for j in columns:
        codes, offset = binned.codes[j], int64(j) << 32
        for i in range(len(patterns)):
            patterns[i] ^= scramble(offset + codes[i])


@kernel
def _merits(
    binned: Binned, base: np.ndarray, subsets: Subsets, start: int, stop: int, out: np.ndarray
) -> None:
    n_rows, n_slots = len(base), 2
    while n_slots < 2 * n_rows:
        n_slots *= 2
    keys, first = np.zeros(n_slots, np.uint64), np.empty(n_slots, np.int64)
    patterns, counts = base.copy(), np.empty((n_rows, binned.n_classes))
    majority = np.empty(n_rows)
    for s in range(start, stop):
        for i in range(n_rows):
            patterns[i], majority[i] = base[i], 0.0
        _flip(binned, subsets.flips[subsets.edges[s] : subsets.edges[s + 1]], patterns)
        keys[:] = 0
        for i in range(n_rows):  # a pattern's counts live at the first row that has it
            slot = find_slot(keys, patterns[i])
            if keys[slot] == 0:
                keys[slot], first[slot] = patterns[i], i
                for c in range(binned.n_classes):
                    counts[i, c] = 0.0
            owner, label = first[slot], binned.y[i]
            counts[owner, label] += binned.weights[i]
            majority[owner] = max(majority[owner], counts[owner, label])
        out[s] = majority.sum() / binned.weights.sum()
