"""Contingency tables of two nominal variables, and the information measures on them."""

import numpy as np
from numba import int64

from fslab.data.discretize import Binned
from fslab.kernels.entropy import EPSILON, total_entropy, xlgx
from fslab.kernels.jit import kernel

#: Two columns are tabulated if the table has at most this many cells, or four a row.
_MAX_CELLS = 2**16


@kernel
def cross_tabulate(
    a: np.ndarray, n_a: int, b: np.ndarray, n_b: int, weights: np.ndarray
) -> np.ndarray:
    """The weights of each pair of codes, where the codes ``n_a`` and ``n_b`` mean missing.

    Missing rows are spread over the known cells in proportion, as Weka does, so only
    ``[:n_a, :n_b]`` of the result is meaningful.
    """
    counts = np.zeros((n_a + 1, n_b + 1))
    for i in range(len(a)):
        counts[np.uint32(a[i]), np.uint32(b[i])] += weights[i]
    incomplete = counts[n_a, n_b]
    for u in range(n_a):
        incomplete += counts[u, n_b]
    for v in range(n_b):
        incomplete += counts[n_a, v]
    if incomplete > 0:
        _spread_missing(counts)
    return counts


@kernel
def _spread_missing(counts: np.ndarray) -> None:
    n_a, n_b = counts.shape[0] - 1, counts.shape[1] - 1
    of_a, of_b, complete = margins(counts)
    only_a = only_b = 0.0
    for u in range(n_a):
        only_a += counts[u, n_b]
    for v in range(n_b):
        only_b += counts[n_a, v]
    for u in range(n_a):
        for v in range(n_b):
            if complete > 0:
                counts[u, v] += counts[u, v] / complete * counts[n_a, n_b]
            if complete + only_a > 0:
                counts[u, v] += (of_a[u] + counts[u, n_b]) / (complete + only_a) * counts[n_a, v]
            if complete + only_b > 0:
                counts[u, v] += (of_b[v] + counts[n_a, v]) / (complete + only_b) * counts[u, n_b]


@kernel
def margins(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The row sums, column sums and total of the known cells."""
    of_a, of_b, total = np.zeros(counts.shape[0] - 1), np.zeros(counts.shape[1] - 1), 0.0
    for u in range(len(of_a)):
        for v in range(len(of_b)):
            of_a[u] += counts[u, v]
            of_b[v] += counts[u, v]
        total += of_a[u]
    return of_a, of_b, total


@kernel
def information(counts: np.ndarray) -> tuple[float, float, float]:
    """The mutual information, and the entropy of each variable, in bits."""
    n_a, n_b = counts.shape[0] - 1, counts.shape[1] - 1
    total = terms_a = terms_b = terms_ab = 0.0
    for u in range(n_a):
        margin = 0.0
        for v in range(n_b):
            margin += counts[u, v]
            terms_ab += xlgx(counts[u, v])
        terms_a += xlgx(margin)
        total += margin
    for v in range(n_b):
        margin = 0.0
        for u in range(n_a):
            margin += counts[u, v]
        terms_b += xlgx(margin)
    whole = xlgx(total)
    if whole - terms_a < EPSILON or whole - terms_b < EPSILON:
        return 0.0, 0.0, 0.0  # a constant tells nothing, however the sums round
    shared = max((whole - terms_a) - (terms_b - terms_ab), 0.0)
    return shared / total, (whole - terms_a) / total, (whole - terms_b) / total


@kernel
def symmetrical_uncertainty(counts: np.ndarray) -> float:
    shared, entropy_a, entropy_b = information(counts)
    return 2 * shared / (entropy_a + entropy_b) if shared > 0 else 0.0


@kernel
def against_class(binned: Binned, column: int) -> np.ndarray:
    """The table of a column's bins against the classes."""
    n_bins = int64(binned.n_bins[column])
    return cross_tabulate(binned.codes[column], n_bins, binned.y, binned.n_classes, binned.weights)


@kernel
def uncertainty_between(binned: Binned, i: int, j: int) -> float:
    """The symmetrical uncertainty of two columns' bins."""
    a, n_a, b, n_b = (
        binned.codes[i],
        int64(binned.n_bins[i]),
        binned.codes[j],
        int64(binned.n_bins[j]),
    )
    if n_a * n_b > max(_MAX_CELLS, 4 * len(a)):
        return _sparse_uncertainty(a, n_a, b, n_b, binned.weights)
    return symmetrical_uncertainty(cross_tabulate(a, n_a, b, n_b, binned.weights))


@kernel
def _sparse_uncertainty(
    a: np.ndarray, n_a: int, b: np.ndarray, n_b: int, weights: np.ndarray
) -> float:
    """The same without a table, which would be nearly empty. Missing is then a value of its own."""
    of_a, of_b, cells = np.zeros(n_a + 1), np.zeros(n_b + 1), np.zeros(n_b + 1)
    latest, earlier = np.zeros(n_a + 1, np.int64), np.zeros(len(a) + 1, np.int64)
    total = 0.0
    for row in range(len(a)):  # chain the rows of each value of a, counting them from 1
        earlier[row + 1], latest[a[row]] = latest[a[row]], row + 1
        of_a[a[row]] += weights[row]
        of_b[b[row]] += weights[row]
        total += weights[row]
    joint = xlgx(total)
    for last in latest:
        link = last
        while link:
            cells[b[link - 1]] += weights[link - 1]
            link = earlier[link]
        link = last
        while link:
            joint -= xlgx(cells[b[link - 1]])
            cells[b[link - 1]], link = 0.0, earlier[link]
    apart = total_entropy(of_a) + total_entropy(of_b)
    return 2 * max(apart - joint, 0.0) / apart if apart > EPSILON else 0.0
