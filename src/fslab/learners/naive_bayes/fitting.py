"""Naive Bayes' model, and its estimation from training rows."""

import math
from typing import NamedTuple

import numpy as np

from fslab.kernels.jit import kernel

#: Log-likelihoods are multiples of 1 / GRID. Their sums are then exact, in any order.
GRID = 2.0**28
#: The precision of a column with fewer than two distinct values.
DEFAULT_PRECISION = 0.01
#: In steps of the precision. Three deviations to each side then fill one step.
MIN_DEVIATION = 1 / 6


class Likelihoods(NamedTuple):
    """A fitted model. All but ``log_prior`` and ``log_shares`` go by position in ``columns``."""

    columns: np.ndarray
    exponent: np.ndarray
    log_prior: np.ndarray
    precision: np.ndarray  #: the step to which a numeric column is rounded
    mean: np.ndarray  #: (columns, classes), in steps
    deviation: np.ndarray  #: (columns, classes), in steps
    edges: np.ndarray  #: a nominal column's values are ``edges[at]:edges[at + 1]`` of the next
    log_shares: np.ndarray  #: (classes, values of all nominal columns), with exponents applied


@kernel
def on_grid(term: float) -> float:
    return np.rint(term * GRID) / GRID


@kernel
def log_priors(class_weights: np.ndarray) -> np.ndarray:
    """Up to a constant. A class without rows is impossible."""
    log_prior = np.empty(len(class_weights))
    for c, weight in enumerate(class_weights):
        log_prior[c] = on_grid(math.log(weight + 1)) if weight > 0 else -np.inf
    return log_prior


@kernel
def tally(
    model: Likelihoods,
    first: int,
    values: np.ndarray,
    block: np.ndarray,
    rows: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """Fit a block's nominal columns, and return the training values of its numeric ones."""
    numbers, n_numeric = np.empty((len(block), len(rows))), 0
    for at in range(first, first + len(block)):
        column = values[block[at - first]]
        start, stop = model.edges[at], model.edges[at + 1]
        if start == stop:
            for i in range(len(rows)):
                numbers[n_numeric, i] = column[np.uint32(rows[i])]
            n_numeric += 1
            continue
        counts = model.log_shares[:, start:stop]
        for i in range(len(rows)):
            code = column[np.uint32(rows[i])]
            if not np.isnan(code):
                counts[np.uint32(y[i]), np.uint32(code)] += weights[i]
        for c in range(len(counts)):
            total = 0.0
            for v in range(stop - start):
                total += counts[c, v] + 1
            for v in range(stop - start):
                counts[c, v] = on_grid(model.exponent[at] * math.log((counts[c, v] + 1) / total))
    return numbers[:n_numeric]


@kernel
def _precision(ordered: np.ndarray) -> float:
    """The mean gap between distinct values, which are sorted with the missing ones last."""
    n_known, n_gaps = len(ordered), 0
    while n_known and np.isnan(ordered[n_known - 1]):
        n_known -= 1
    for i in range(n_known - 1):
        n_gaps += ordered[i + 1] > ordered[i]
    return (ordered[n_known - 1] - ordered[0]) / n_gaps if n_gaps else DEFAULT_PRECISION


@kernel
def fit_normals(
    model: Likelihoods,
    first: int,
    values: np.ndarray,
    block: np.ndarray,
    rows: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    ordered: np.ndarray,
) -> None:
    """Fit a block's numeric columns. ``ordered`` holds their sorted training values."""
    sums, n_numeric = np.empty((len(model.log_prior), 3)), 0
    for at in range(first, first + len(block)):
        if model.edges[at] < model.edges[at + 1]:
            continue
        column = values[block[at - first]]
        precision = model.precision[at] = _precision(ordered[n_numeric])
        origin = np.rint(ordered[n_numeric, 0] / precision)  # keeps the squares small
        n_numeric += 1
        sums[:] = 0.0
        for i in range(len(rows)):
            step = np.rint(column[np.uint32(rows[i])] / precision) - origin
            if not np.isnan(step):
                label, weight = np.uint32(y[i]), weights[i]
                sums[label, 0] += weight
                sums[label, 1] += weight * step
                sums[label, 2] += weight * step * step
        for c in range(len(sums)):
            variance = 0.0
            if sums[c, 0] > 0:
                mean = sums[c, 1] / sums[c, 0]
                model.mean[at, c], variance = origin + mean, sums[c, 2] / sums[c, 0] - mean * mean
            model.deviation[at, c] = math.sqrt(max(variance, MIN_DEVIATION**2))
