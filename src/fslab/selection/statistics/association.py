"""How each discretised column is associated with the class, and whether by more than chance."""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaincc

from fslab.data.discretize import Binned
from fslab.kernels.jit import kernel
from fslab.kernels.threads import map_blocks
from fslab.selection.scores.base import LEVEL
from fslab.selection.statistics.contingency import (
    against_class,
    information,
    margins,
    symmetrical_uncertainty,
)


class Association(NamedTuple):
    """One entry a column."""

    gain: np.ndarray  #: mutual information with the class, in bits
    ratio: np.ndarray  #: the gain over the column's own entropy
    uncertainty: np.ndarray  #: symmetrical uncertainty
    chi2: np.ndarray
    above_chance: np.ndarray


def associate(binned: Binned) -> Association:
    """Measure every column against the class.

    All four measures are zero together, so one test of independence serves them all. It holds
    Pearson's statistic on the known rows against a gamma law with the mean and variance that it
    has when the classes are shuffled. Unlike the chi-squared law, that allows for the nearly
    empty cells of rare classes and many-valued columns.
    """
    n_columns, n_rows = binned.codes.shape
    out = np.zeros((7, n_columns))
    map_blocks(lambda start, stop: _measure(binned, start, stop, out), n_columns, n_rows + 200)
    gain, ratio, uncertainty, chi2, observed, mean, variance = out
    testable = (gain > 0) & (variance > 1e-9)
    rate = mean[testable] / variance[testable]
    above_chance = np.zeros(n_columns, bool)
    above_chance[testable] = gammaincc(mean[testable] * rate, observed[testable] * rate) < LEVEL
    return Association(gain, ratio, uncertainty, chi2, above_chance)


@kernel
def _measure(binned: Binned, start: int, stop: int, out: np.ndarray) -> None:
    for j in range(start, stop):
        counts = against_class(binned, j)
        gain, entropy, _ = information(counts)
        if gain > 0:
            out[0, j], out[1, j], out[2, j] = gain, gain / entropy, symmetrical_uncertainty(counts)
            out[3, j] = _pearson(counts)
            _remove_missing(counts)
            out[4, j] = _pearson(counts)
            out[5, j], out[6, j] = _shuffled_moments(counts)


@kernel
def _remove_missing(counts: np.ndarray) -> None:
    """Take back the rows that were spread over the bins: they are no evidence."""
    of_bin, of_class, total = margins(counts)
    for u in range(len(of_bin)):
        for c in range(len(of_class)):
            count = counts[u, c] - of_bin[u] / total * counts[-1, c]
            counts[u, c] = count if count > 1e-9 * total else 0.0


@kernel
def _pearson(counts: np.ndarray) -> float:
    of_a, of_b, total = margins(counts)
    statistic = 0.0
    for u in range(len(of_a)):
        for v in range(len(of_b)):
            expected = of_a[u] * of_b[v] / total
            if expected > 0:
                statistic += (counts[u, v] - expected) ** 2 / expected
    return statistic


@kernel
def _shuffled_moments(counts: np.ndarray) -> tuple[float, float]:
    """The exact mean and variance of Pearson's statistic, given the margins (Haldane, Dawson)."""
    of_a, of_b, n = margins(counts)
    if n < 4:
        return 0.0, 0.0
    free_a, spread_a, uneven_a = _margin_terms(of_a, n)
    free_b, spread_b, uneven_b = _margin_terms(of_b, n)
    variance = 2 * n / (n - 3) * (spread_a - uneven_a) * (spread_b - uneven_b)
    return n / (n - 1) * free_a * free_b, variance + n * n / (n - 1) * uneven_a * uneven_b


@kernel
def _margin_terms(margin: np.ndarray, n: float) -> tuple[float, float, float]:
    used = reciprocals = 0.0
    for count in margin:
        if count > 0:
            used += 1
            reciprocals += 1 / count
    return used - 1, (used - 1) * (n - used) / (n - 1), (n * reciprocals - used * used) / (n - 2)
