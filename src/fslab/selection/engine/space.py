"""The subsets that a search may choose from."""

from collections.abc import Iterable, Sequence

import numpy as np

from fslab.data.schema import Columns, Schema
from fslab.data.subsets import Subsets, gather_runs
from fslab.data.table import INDEX
from fslab.errors import require
from fslab.kernels.jit import kernel

#: A random subset starts with at most this many units: on a wide table, good ones are small.
MAX_RANDOM_SIZE = 100


class Space:
    """Hides forced features, groups and size limits from the searches.

    A search sees only *units*, which it may turn on or off: single columns, or groups of columns
    that go together. Forced columns are in every subset. Sizes count columns.
    """

    def __init__(
        self, schema: Schema, keep: Columns, groups: Iterable[Columns], smallest: int, largest: int
    ) -> None:
        leader = np.arange(len(schema.names))
        for group in groups:
            members = np.isin(leader, leader[schema.positions(group)])
            leader[members] = members.argmax()
        self.forced = np.isin(leader, leader[schema.positions(keep)])
        free = np.flatnonzero(~self.forced)
        _, unit, self.widths = np.unique(leader[free], return_inverse=True, return_counts=True)
        self._unit_of = np.full(len(leader), len(self.widths))  # one past the end if forced
        self._unit_of[free] = unit
        self._edges = np.append(0, self.widths.cumsum())
        self._members = free[np.argsort(unit, kind="stable")].astype(INDEX)
        self.n_units, self.n_forced = len(self.widths), len(leader) - len(free)
        self.smallest, self.largest = min(smallest, len(leader)), largest
        require(smallest <= largest, f"At least {smallest} but at most {largest} features is none.")
        require(
            self.n_forced <= largest,
            f"{self.n_forced} features must be kept, but at most {largest} are allowed.",
        )

    def units_of(self, columns: Sequence[int]) -> np.ndarray:
        """The mask of the units that hold these columns."""
        mask = np.zeros(self.n_units + 1, bool)
        mask[self._unit_of[list(columns)]] = True
        return mask[:-1]

    def columns_of(self, mask: np.ndarray) -> np.ndarray:
        """A mask of units as a mask of columns."""
        return np.append(mask, True)[self._unit_of]

    def in_order(self, units: Sequence[int]) -> np.ndarray:
        """The forced columns, and then those of each unit in turn."""
        chosen = gather_runs(self._edges, self._members, np.array(units, np.int64))[1]
        return np.append(np.flatnonzero(self.forced), chosen)

    def expand(self, subsets: Subsets) -> Subsets:
        """Subsets of units as subsets of columns."""
        if self.n_units == len(self._unit_of):
            return subsets
        edges, flips = gather_runs(self._edges, self._members, subsets.flips.astype(np.int64))
        return Subsets(self.columns_of(subsets.base), edges[subsets.edges], flips)

    def size(self, mask: np.ndarray) -> int:
        return self.n_forced + int(self.widths[mask].sum())

    def sizes(self, subsets: Subsets) -> np.ndarray:
        return self.n_forced + subset_sizes(subsets, self.widths)

    def allows(self, mask: np.ndarray) -> bool:
        return self.smallest <= self.size(mask) <= self.largest

    def additions(self, mask: np.ndarray) -> np.ndarray:
        """The units that can be added without passing the largest size."""
        return np.flatnonzero(~mask & (self.widths <= self.largest - self.size(mask)))

    def removals(self, mask: np.ndarray) -> np.ndarray:
        """The units that the smallest size lets go; last first, so that ties keep the first."""
        return np.flatnonzero(mask & (self.widths <= self.size(mask) - self.smallest))[::-1]

    def moves(self, mask: np.ndarray, direction: str) -> np.ndarray:
        return self.additions(mask) if direction == "forward" else self.removals(mask)

    def repair(self, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Bring a subset within the size limits by dropping or adding random units."""
        mask, size = mask.copy(), self.size(mask)
        if size > self.largest:
            units = rng.permutation(np.flatnonzero(mask))
            mask[units[self.n_forced + self.widths[units].cumsum() > self.largest]] = False
        while self.size(mask) < self.smallest and len(units := self.additions(mask)):
            mask[rng.choice(units)] = True
        return mask

    def draw(self, rng: np.random.Generator, below: float = np.inf) -> np.ndarray:
        """A random subset, of a uniformly random number of units that is below a bound."""
        mask = np.zeros(self.n_units, bool)
        most = int(min(self.n_units, MAX_RANDOM_SIZE, self.largest, below - 1))
        if most > 0:
            mask[rng.choice(self.n_units, rng.integers(1, most + 1), replace=False)] = True
        return self.repair(mask, rng)


@kernel
def subset_sizes(subsets: Subsets, widths: np.ndarray) -> np.ndarray:
    """The summed widths of each subset's members."""
    base, edges, flips = subsets
    of_base, sizes = 0, np.empty(len(edges) - 1, np.int64)
    for j in range(len(base)):
        of_base += widths[j] * base[j]
    for i in range(len(sizes)):
        sizes[i] = of_base
        for at in range(edges[i], edges[i + 1]):
            sizes[i] += -widths[flips[at]] if base[flips[at]] else widths[flips[at]]
    return sizes
