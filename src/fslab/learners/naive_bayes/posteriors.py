"""Sums of log-likelihoods, for one model or for a batch of column subsets."""

import math

import numpy as np
from numba import int64

from fslab.data.subsets import Subsets
from fslab.data.table import INDEX
from fslab.kernels.jit import kernel
from fslab.learners.naive_bayes.fitting import GRID, Likelihoods, on_grid

#: No single value can rule a class out.
LOG_FLOOR = math.log(1e-75)
#: Sums stay exact while the feature weights add up to less than this.
MAX_EXACT_WEIGHT = 2.0**52 / GRID / -LOG_FLOOR
#: Test rows are taken this many at a time, so that their sums stay in the processor's cache.
BLOCK_ROWS = 1024


@kernel
def log_normal_masses(
    steps: np.ndarray, mean: float, deviation: float, exponent: float, out: np.ndarray
) -> None:
    """The log of the normal mass within half a step of each value; 0 for a missing one.

    A step of width h deviations, z from the mean, has the log-density at z, plus log h, plus a
    series in h. While h (|z| + 2) < 1, three terms are right to 1e-7, and need no erf or log.
    """
    h = 1 / deviation
    a, b, c = h**2 / 24, h**4 / 2880, h**6 / 181440
    constant = math.log(h / math.sqrt(2 * math.pi)) - a + 2 * b - c
    linear, quadratic = a - 0.5 - 4 * b + 3 * c, 6 * c - b
    reach, n_beyond = deviation - 2, 0
    for i in range(len(steps)):
        z = (steps[i] - mean) * h
        s = z * z
        log_mass = max(constant + s * (linear + s * (quadratic + s * c)), LOG_FLOOR)
        out[i] = 0.0 if np.isnan(z) else on_grid(exponent * log_mass)
        n_beyond += abs(z) >= reach
    last = -1  # the row that last needed erf, which in a sparse column has the same value
    for i in range(len(steps) if n_beyond else 0):
        z = abs((steps[i] - mean) * h)
        if last >= 0 and steps[i] == steps[last]:
            out[i] = out[last]
        elif z >= reach:
            last = i
            near, far = (z - h / 2) / math.sqrt(2), (z + h / 2) / math.sqrt(2)
            mass = (math.erfc(near) - math.erfc(far)) / 2
            out[i] = on_grid(exponent * (max(math.log(mass), LOG_FLOOR) if mass > 0 else LOG_FLOOR))


@kernel
def _write_log_likelihoods(
    model: Likelihoods, at: int, values: np.ndarray, rows: np.ndarray, out: np.ndarray
) -> None:
    """Write one column's log-likelihoods into ``out[class, :len(rows)]``."""
    column, start = values[model.columns[at]], model.edges[at]
    if start < model.edges[at + 1]:
        for c in range(len(out)):
            log_shares = model.log_shares[c, start:]
            for i in range(len(rows)):
                code = column[np.uint32(rows[i])]
                out[c, i] = 0.0 if np.isnan(code) else log_shares[np.uint32(code)]
        return
    steps, precision = np.empty(len(rows)), model.precision[at]
    for i in range(len(rows)):
        steps[i] = np.rint(column[np.uint32(rows[i])] / precision)
    for c in range(len(out)):
        log_normal_masses(
            steps, model.mean[at, c], model.deviation[at, c], model.exponent[at], out[c]
        )


@kernel
def _add_columns(
    model: Likelihoods,
    kept: np.ndarray,
    values: np.ndarray,
    rows: np.ndarray,
    start: int,
    chosen: np.ndarray,
    removed: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add the chosen columns' log-likelihoods for the rows from ``start``, or take them away.

    Those of the first columns are read from ``kept``, and the rest are computed.
    """
    n_classes, n_rows = sums.shape
    for at in chosen:
        if at < len(kept):
            terms, offset = kept[at], np.uint64(start)
        else:
            terms, offset = np.empty(sums.shape), np.uint64(0)
            _write_log_likelihoods(model, int64(at), values, rows[start : start + n_rows], terms)
        sign = -1.0 if removed[at] else 1.0
        for c in range(n_classes):
            for i in range(n_rows):
                sums[c, i] += sign * terms[c, offset + np.uint64(i)]


@kernel
def log_posteriors(
    model: Likelihoods,
    kept: np.ndarray,
    values: np.ndarray,
    rows: np.ndarray,
    start: int,
    chosen: np.ndarray,
) -> np.ndarray:
    """Of shape (classes, rows), up to a constant, for the block of rows from ``start``."""
    sums = np.empty((len(model.log_prior), min(BLOCK_ROWS, len(rows) - start)))
    for c in range(len(sums)):
        sums[c] = model.log_prior[c]
    removed = np.zeros(len(model.columns), np.bool_)
    _add_columns(model, kept, values, rows, start, chosen, removed, sums)
    return sums


@kernel
def log_likelihoods(
    model: Likelihoods, values: np.ndarray, rows: np.ndarray, positions: np.ndarray
) -> np.ndarray:
    """Those of the columns at some positions in the model, of shape (columns, classes, rows)."""
    terms = np.empty((len(positions), len(model.log_prior), len(rows)))
    for i, at in enumerate(positions):
        _write_log_likelihoods(model, at, values, rows, terms[i])
    return terms


@kernel
def predict_subsets(
    model: Likelihoods,
    kept: np.ndarray,
    values: np.ndarray,
    rows: np.ndarray,
    subsets: Subsets,
    labels: np.ndarray,
    log_votes: np.ndarray,
) -> None:
    """Write each subset's labels. ``kept`` has the first columns' log-likelihoods.

    If ``log_votes`` has columns, it gets each class's log-posterior less the winner's.
    """
    in_base, edges, flips = subsets
    chosen = np.flatnonzero(in_base).astype(INDEX)
    for start in range(0, len(rows), BLOCK_ROWS):
        base = log_posteriors(model, kept, values, rows, start, chosen)
        n_classes, n_rows = base.shape
        sums, best = np.empty(base.shape), np.empty(n_rows)
        for s in range(len(labels)):
            for c in range(n_classes):
                for i in range(n_rows):
                    sums[c, i] = base[c, i]
            flipped = flips[edges[s] : edges[s + 1]]
            _add_columns(model, kept, values, rows, start, flipped, in_base, sums)
            winner = labels[s, start:]
            best[:] = -np.inf
            for c in range(n_classes):
                for i in range(n_rows):
                    winner[i] = c if sums[c, i] > best[i] else winner[i]
                    best[i] = max(best[i], sums[c, i])
            for c in range(log_votes.shape[2]):
                for i in range(n_rows):
                    log_votes[s, np.uint64(start + i), c] = sums[c, i] - best[i]
