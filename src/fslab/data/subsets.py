"""A batch of feature subsets, in the form that lets evaluators share work between them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fslab.data.table import INDEX
from fslab.kernels.jit import kernel


class Subsets(NamedTuple):
    """Subsets of a table's columns, each written as its difference from a common base.

    Subset ``i`` is the base with the columns ``flips[edges[i]:edges[i + 1]]`` flipped: removed if
    the base has them, added if not. A step of a greedy search is one flip a subset, however
    large the base.
    """

    base: np.ndarray  #: one boolean a column
    edges: np.ndarray
    flips: np.ndarray

    @classmethod
    def around(cls, base: np.ndarray, flips: np.ndarray) -> Subsets:
        """The subsets that each differ from the base in one column."""
        return cls(base, np.arange(len(flips) + 1), flips.astype(INDEX))

    @classmethod
    def of(cls, masks: np.ndarray | Sequence[np.ndarray]) -> Subsets:
        """Subsets from boolean masks. The base is the columns that most of them have."""
        masks = np.asarray(masks)
        base = 2 * masks.sum(axis=0) > len(masks)
        owners, flips = np.nonzero(masks != base)
        return cls(base, np.searchsorted(owners, np.arange(len(masks) + 1)), flips.astype(INDEX))

    @property
    def size(self) -> int:
        """The number of subsets."""
        return len(self.edges) - 1

    def take(self, chosen: np.ndarray) -> Subsets:
        """Some of the subsets, by their rising positions."""
        if len(chosen) == self.size:
            return self
        return Subsets(self.base, *gather_runs(self.edges, self.flips, chosen))

    def within(self, allowed: np.ndarray) -> Subsets:
        """The subsets without the columns that a mask does not allow."""
        kept = allowed[self.flips]
        return Subsets(
            self.base & allowed, np.append(0, kept.cumsum())[self.edges], self.flips[kept]
        )

    def mask(self, i: int) -> np.ndarray:
        """Subset ``i`` as one boolean a column."""
        mask = self.base.copy()
        mask[self.flips[self.edges[i] : self.edges[i + 1]]] ^= True
        return mask

    def used(self) -> np.ndarray:
        """The columns that the base or any subset has."""
        used = self.base.copy()
        used[self.flips] = True
        return np.flatnonzero(used).astype(INDEX)


@kernel
def columns_of(subsets: Subsets, i: int) -> np.ndarray:
    """The columns of subset ``i``, in rising order."""
    mask = subsets.base.copy()
    for at in range(subsets.edges[i], subsets.edges[i + 1]):
        mask[subsets.flips[at]] = not mask[subsets.flips[at]]
    columns, count = np.empty(len(mask) + 1, INDEX), 0
    for j in range(len(mask)):
        columns[count] = j
        count += mask[j]
    return columns[:count]


@kernel
def gather_runs(
    edges: np.ndarray, items: np.ndarray, chosen: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The runs ``items[edges[i]:edges[i + 1]]`` for each chosen ``i``, as new edges and items."""
    new_edges = np.zeros(len(chosen) + 1, np.int64)
    for at, i in enumerate(chosen):
        new_edges[at + 1] = new_edges[at] + edges[i + 1] - edges[i]
    gathered = np.empty(new_edges[-1], INDEX)
    for at, i in enumerate(chosen):
        for step in range(edges[i + 1] - edges[i]):
            gathered[new_edges[at] + step] = items[edges[i] + step]
    return new_edges, gathered
