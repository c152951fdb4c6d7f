"""64-bit hashes that stand for sets and paths. A clash is a 2⁻⁶⁴ chance."""

import numpy as np
from numba import int64

from fslab.kernels.jit import inline_kernel


@inline_kernel
def extend_hash(path: np.uint64, step: int) -> np.uint64:
    """A hash of a path with one more step, by the mixing function of SplitMix64."""
    mixed = path + np.uint64(step + 1) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> np.uint64(31))


@inline_kernel
def scramble(number: int) -> np.uint64:
    """A number's hash. That of a set is the exclusive or of its members'."""
    return extend_hash(np.uint64(0), number)


@inline_kernel
def draw_below(state: np.uint64, bound: int) -> tuple[np.uint64, int]:
    """SplitMix64 as a generator: its next state, and a uniform draw from ``range(bound)``."""
    bits = extend_hash(state, 0) >> np.uint64(32)
    return state + np.uint64(0x9E3779B97F4A7C15), int64(bits * np.uint64(bound) >> np.uint64(32))


@inline_kernel
def find_slot(keys: np.ndarray, key: np.uint64) -> int:
    """The slot of the key, or the free one (0) where it belongs, among a power of 2 slots."""
    slot = int64(key >> np.uint64(1)) & (len(keys) - 1)
    while keys[slot] != 0 and keys[slot] != key:
        slot = (slot + 1) & (len(keys) - 1)
    return slot
