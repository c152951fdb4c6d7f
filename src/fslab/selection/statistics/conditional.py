"""Entropies of binned columns given a partition of the rows. A blank is a value of its own."""

import numpy as np

from fslab.data.discretize import Binned
from fslab.kernels.entropy import xlgx
from fslab.kernels.jit import kernel
from fslab.kernels.threads import map_blocks


def refine(strata: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Number the combinations of a stratum and a code that occur among the rows."""
    return np.unique(strata * (np.int64(codes.max()) + 1) + codes, return_inverse=True)[1]


def entropy_given(binned: Binned, columns: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """H(column | strata) in bits, for each of the columns. ``strata`` has a code for each row."""
    order, stops = np.argsort(strata, kind="stable"), np.bincount(strata).cumsum()
    weights, out = binned.weights[order], np.empty(len(columns))
    map_blocks(
        lambda start, stop: _entropies(
            binned, columns[start:stop], order, stops, weights, out[start:stop]
        ),
        len(columns),
        2 * len(order),
    )
    return out / weights.sum()


def information_given(binned: Binned, columns: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """I(column; class | strata) in bits, for each of the columns."""
    with_class = entropy_given(binned, columns, refine(strata, binned.y))
    return np.maximum(entropy_given(binned, columns, strata) - with_class, 0)


@kernel
def _entropies(
    binned: Binned,
    columns: np.ndarray,
    order: np.ndarray,
    stops: np.ndarray,
    weights: np.ndarray,
    out: np.ndarray,
) -> None:
    """Tally one stratum at a time, so that many-valued columns need no large table."""
    for at, j in enumerate(columns):
        codes, tally = binned.codes[j], np.zeros(binned.n_bins[j] + 1)
        start, entropy = 0, 0.0
        for stop in stops:
            members, member_weights = order[start:stop], weights[start:stop]
            for i in range(len(members)):
                tally[np.uint32(codes[np.uint64(members[i])])] += member_weights[i]
            total = terms = 0.0
            for i in range(min(len(tally), len(members))):
                code = i if len(tally) <= len(members) else codes[members[i]]
                total += tally[code]
                terms += xlgx(tally[code])
                tally[code] = 0.0
            entropy += xlgx(total) - terms
            start = stop
        out[at] = entropy
