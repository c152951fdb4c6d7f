"""A memo of subsets' merits that keeps up with a wide table."""

from collections.abc import Callable

import numpy as np
from numba import int64

from fslab.data.subsets import Subsets
from fslab.kernels.hashing import find_slot, scramble
from fslab.kernels.jit import kernel

#: A memo starts afresh when it would reach this many subsets (34 MB). Only a search of a wide
#: table gets there, and it seldom comes back to its early subsets.
CAPACITY = 2**20


class Memo:
    """Calls a function of subsets only on those that it does not remember."""

    def __init__(self) -> None:
        # A hash table from a subset's key to its number, in the order in which subsets came.
        self._keys, self._numbers = np.zeros(1024, np.uint64), np.empty(1024, np.uint32)
        self._merits, self._count = np.empty(512), 0

    def __call__(self, function: Callable[[Subsets], np.ndarray], subsets: Subsets) -> np.ndarray:
        if self._count + subsets.size >= CAPACITY:
            self._keys[:], self._count = 0, 0
        if (needed := self._count + subsets.size) > len(self._merits):
            known, self._merits = self._merits, np.empty(1 << needed.bit_length())
            self._merits[: self._count] = known[: self._count]
            self._keys, self._numbers = _grow(self._keys, self._numbers, 2 * len(self._merits))
        numbers, fresh = _claim(self._keys, self._numbers, self._count, subsets)
        if len(fresh):
            self._count += len(fresh)
            self._merits[numbers[fresh]] = function(subsets.take(fresh))
        return self._merits[numbers]


@kernel
def _claim(
    keys: np.ndarray, numbers: np.ndarray, count: int, subsets: Subsets
) -> tuple[np.ndarray, np.ndarray]:
    """Each subset's number, and the positions of the subsets that got a new one."""
    base, edges, flips = subsets
    base_key = scramble(len(base))  # so that the empty set's key is not 0
    for j in range(len(base)):
        if base[j]:
            base_key ^= scramble(j)
    found, fresh, n_fresh = np.empty(len(edges) - 1, np.int64), np.empty(len(edges), np.int64), 0
    for i in range(len(found)):
        key = base_key
        for at in range(edges[i], edges[i + 1]):
            key ^= scramble(int64(flips[at]))
        slot = find_slot(keys, key)
        if keys[slot] == 0:
            found[i] = numbers[slot] = count + n_fresh
            keys[slot], fresh[n_fresh] = key, i
            n_fresh += 1
        else:
            found[i] = numbers[slot]
    return found, fresh[:n_fresh]


@kernel
def _grow(keys: np.ndarray, numbers: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    new_keys, new_numbers = np.zeros(size, np.uint64), np.empty(size, np.uint32)
    for old in range(len(keys)):
        if keys[old]:
            slot = find_slot(new_keys, keys[old])
            new_keys[slot], new_numbers[slot] = keys[old], numbers[old]
    return new_keys, new_numbers
