"""How each discretised column is associated with the class, and whether by more than chance."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, gammaincc, gammaln

from fslab.data.clusters import design_effects
from fslab.data.discretize import Binned
from fslab.data.table import Arrays, Table, membership
from fslab.kernels.jit import kernel
from fslab.kernels.threads import map_blocks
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
    #: On the rows where the column is known: Pearson's statistic, its mean and variance when the
    #: classes are shuffled, and the likelihood ratio statistic G.
    known: np.ndarray

    def pearson_p_values(self, effects: np.ndarray | float = 1.0) -> np.ndarray:
        """From a gamma law with that mean and variance. Unlike the chi-squared law, it allows for
        the nearly empty cells of rare classes and many-valued columns."""
        observed, mean, variance, _ = self.known
        rate = mean / variance.clip(1e-9)
        return np.where(variance > 1e-9, gammaincc(mean * rate, observed / effects * rate), 1.0)


def associate(binned: Binned) -> Association:
    """Measure every column against the class."""
    n_columns, n_rows = binned.codes.shape
    out = np.zeros((8, n_columns))
    map_blocks(lambda start, stop: _measure(binned, start, stop, out), n_columns, n_rows + 200)
    return Association(*out[:4], out[4:])  # type: ignore[call-arg]


def p_values(table: Table, rows: np.ndarray, binned: Binned, found: Association) -> np.ndarray:
    """A test of independence, which serves all four measures since they are zero together.

    Far into its tail Pearson's statistic overstates what a few rows of a rare class show, so G must
    agree. MDL has picked a numeric column's cuts from many, and the p-value is multiplied by the
    number of ways to pick them.
    """
    effects, (_, freedom, _, ratio) = design_effects(table, rows), found.known
    p = np.fmax(found.pearson_p_values(effects), chdtrc(freedom, ratio / effects))
    cut = np.flatnonzero((table.n_levels == 0) & (binned.n_bins > 1))
    n_gaps = _n_distinct(table.arrays, membership(rows, len(table.rows)), cut) - 1
    n_cuts = binned.n_bins[cut] - 1
    log_ways = gammaln(n_gaps + 1) - gammaln(n_cuts + 1) - gammaln(n_gaps - n_cuts + 1)
    with np.errstate(divide="ignore"):
        p[cut] = np.exp(np.minimum(np.log(p[cut]) + log_ways, 0))
    return p


@kernel
def _n_distinct(data: Arrays, member: np.ndarray, columns: np.ndarray) -> np.ndarray:
    counts = np.zeros(len(columns))
    for at, j in enumerate(columns):
        previous = -np.inf
        for row in data.order[j]:
            rises = member[row] & (data.values[j, row] > previous)
            counts[at] += rises
            previous = data.values[j, row] if rises else previous
    return counts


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
            out[7, j] = 2 * np.log(2) * information(counts)[0] * margins(counts)[2]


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
