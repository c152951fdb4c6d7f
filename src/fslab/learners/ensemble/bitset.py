"""A set of a column's bins, as four 64-bit words."""

from typing import Any

import numpy as np
from numba import boolean, int64
from numba.extending import intrinsic

from fslab.kernels.jit import inline_kernel

N_WORDS = 4
_ONE = np.uint64(1)


@intrinsic
def _trailing_zeros(_: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(boolean, False))

    return int64(word), generate


@inline_kernel
def contains(words: np.ndarray, code: int) -> bool:
    return (words[np.uint8(code >> 6)] >> np.uint64(code & 63)) & _ONE != 0


@inline_kernel
def add(words: np.ndarray, code: int) -> None:
    words[np.uint8(code >> 6)] |= _ONE << np.uint64(code & 63)


@inline_kernel
def set_below(words: np.ndarray, stop: int) -> None:
    """Make it the set of the codes below ``stop``."""
    for at in range(N_WORDS):
        n_bits = max(stop - 64 * at, 0)
        words[at] = (_ONE << np.uint64(n_bits)) - _ONE if n_bits < 64 else ~np.uint64(0)


@inline_kernel
def invert(words: np.ndarray) -> None:
    for at in range(N_WORDS):
        words[at] = ~words[at]


@inline_kernel
def pop_all(words: np.ndarray, out: np.ndarray) -> int:
    """Move the codes into ``out`` in rising order, and return how many there were."""
    count = 0
    for at in range(N_WORDS):
        word, words[at] = words[at], 0
        while word:
            out[np.uint32(count)] = 64 * at + _trailing_zeros(word)
            word &= word - _ONE
            count += 1
    return count
