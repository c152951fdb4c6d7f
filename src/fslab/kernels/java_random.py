"""The generator of ``java.util.Random``, as its documentation specifies it.

With it, a seed gives the folds that it gives in Weka. The state is an array of one integer.
"""

from typing import Any

import numpy as np
from numba import int64
from sklearn.utils import check_random_state

from fslab.kernels.jit import kernel

_MULTIPLIER = 0x5DEECE66D
_INCREMENT = 0xB
_MASK = (1 << 48) - 1


def as_seed(random_state: Any) -> int:
    """An integer as it is; a draw from a NumPy generator, or from the global one for None."""
    if isinstance(random_state, int | np.integer):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))


@kernel
def generator(seed: int) -> np.ndarray:
    state = np.empty(1, np.int64)
    state[0] = (seed ^ _MULTIPLIER) & _MASK
    return state


@kernel
def next_bits(state: np.ndarray, n_bits: int) -> int:
    state[0] = (state[0] * _MULTIPLIER + _INCREMENT) & _MASK
    return state[0] >> (48 - n_bits)


@kernel
def next_int(state: np.ndarray, bound: int) -> int:
    """A uniform draw from ``range(bound)``."""
    while True:
        bits = next_bits(state, int64(31))
        if bound & (bound - 1) == 0:
            return (bound * bits) >> 31
        draw = int64(np.uint32(bits) % np.uint32(bound))
        if bits - draw + bound - 1 < 1 << 31:
            return draw


@kernel
def next_double(state: np.ndarray) -> float:
    """A uniform draw from [0, 1)."""
    high = next_bits(state, int64(26))
    return ((high << 27) + next_bits(state, int64(27))) / (1 << 53)


@kernel
def shuffle(state: np.ndarray, items: np.ndarray) -> None:
    """Fisher-Yates in place, from the last position down."""
    for j in range(len(items) - 1, 0, -1):
        i = next_int(state, j + 1)
        items[i], items[j] = items[j], items[i]
