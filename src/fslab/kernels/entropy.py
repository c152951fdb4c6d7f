"""The term ``x lg x``, of which every entropy is a sum."""

import numpy as np

from fslab.kernels.jit import inline_kernel, kernel

#: Weka's tolerance in comparing weights, gains and errors.
EPSILON = 1e-6


def whole_terms(largest: int) -> np.ndarray:
    """``xlgx`` of the whole numbers up to one, since a look-up is far faster than a log."""
    counts = np.arange(largest + 1.0)
    return counts * np.log2(counts.clip(1))


_TABULATED = 4096
_XLGX = whole_terms(_TABULATED - 1)


@kernel
def xlgx(x: float) -> float:
    """``x * log2(x)``, and 0 for weights too small to count."""
    if x < EPSILON:
        return 0.0
    if x < _TABULATED and np.uint32(x) == x:
        return _XLGX[np.uint32(x)]
    return x * np.log2(x)


@inline_kernel
def term(terms: np.ndarray, whole: bool, weight: float) -> float:
    """``xlgx(weight)``. One that is known to be ``whole`` is looked up without a check."""
    return terms[np.uint64(np.int64(weight))] if whole else xlgx(weight)


@kernel
def total_entropy(counts: np.ndarray) -> float:
    """The entropy of the counts, in bits, multiplied by their sum."""
    total = terms = 0.0
    for count in counts:
        total += count
        terms += xlgx(count)
    return xlgx(total) - terms
