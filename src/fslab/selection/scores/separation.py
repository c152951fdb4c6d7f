"""Forman's bi-normal separation."""

import numpy as np
from scipy.special import ndtri

from fslab.data.discretize import Binned, discretize
from fslab.data.table import Table
from fslab.kernels.jit import kernel
from fslab.selection.scores.base import Scores
from fslab.selection.statistics.association import associate, p_values

#: Forman's bound on rates: the normal quantiles of 0 and 1 are infinite.
_LEAST_RATE = 0.0005


def bns(table: Table, rows: np.ndarray) -> Scores:
    """Bi-normal separation: how far apart the true and false positive rates are, as quantiles.

    The score is that of the best value (or MDL bin) against the rest, for the best class against
    the rest, on the rows in which the column is known.
    """
    binned = discretize(table, rows)
    edges = np.append(0, binned.n_bins.cumsum(dtype=np.int64))
    counts = _stacked_counts(binned, edges)
    positives = np.repeat(np.add.reduceat(counts, edges[:-1]), binned.n_bins, axis=0)
    others, negatives = (each.sum(axis=1, keepdims=True) - each for each in (counts, positives))
    with np.errstate(invalid="ignore", divide="ignore"):  # a class without rows has no rate
        rates = np.clip([counts / positives, others / negatives], _LEAST_RATE, 1 - _LEAST_RATE)
    separation = np.nan_to_num(np.abs(ndtri(rates[0]) - ndtri(rates[1]))).max(axis=1)
    best = np.maximum.reduceat(separation, edges[:-1])
    return Scores.tested(best, p_values(table, rows, binned, associate(binned)))


@kernel
def _stacked_counts(binned: Binned, edges: np.ndarray) -> np.ndarray:
    """The weight of each bin and class; column j's bins start at ``edges[j]``."""
    counts = np.zeros((edges[-1], binned.n_classes))
    for j, codes in enumerate(binned.codes):
        for i, code in enumerate(codes):
            if code < binned.n_bins[j]:
                counts[edges[j] + code, binned.y[i]] += binned.weights[i]
    return counts


SCORES = (bns,)
