"""The term ``x lg x``, of which every entropy is a sum."""

import numpy as np

from fslab.jit import kernel

#: Weka's tolerance in comparing weights, gains and errors.
EPSILON = 1e-6

# Counts are mostly small whole numbers, for which a look-up is several times faster than a log.
_TABULATED = 4096
_XLGX = np.arange(_TABULATED) * np.log2(np.arange(_TABULATED).clip(1))


@kernel
def xlgx(x: float) -> float:
    """``x * log2(x)``, and 0 for weights too small to count."""
    if x < EPSILON:
        return 0.0
    if x < _TABULATED and np.uint32(x) == x:
        return _XLGX[np.uint32(x)]
    return x * np.log2(x)


@kernel
def total_entropy(counts: np.ndarray) -> float:
    """The entropy of the counts, in bits, multiplied by their sum."""
    total = terms = 0.0
    for count in counts:
        total += count
        terms += xlgx(count)
    return xlgx(total) - terms
