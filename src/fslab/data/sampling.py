"""Seeded, stratified samples of rows, for whatever cannot afford them all."""

import logging
from typing import Any

import numpy as np
import pandas as pd

from fslab.kernels.java_random import as_seed


def stratified_rows(y: np.ndarray, size: int, random_state: Any = 1) -> np.ndarray:
    """Rising positions in the strata ``y``, with each stratum and in their proportions."""
    rows = np.random.default_rng(as_seed(random_state) % 2**32).permutation(len(y))
    y = y[rows]
    # Interleave the strata in proportion, so that any prefix is a stratified sample of them all.
    due = pd.Series(y).groupby(y).cumcount().to_numpy() / np.bincount(y)[y]
    return np.sort(rows[np.argsort(due, kind="stable")[:size]])


def sample_rows(
    y: np.ndarray, rows: np.ndarray, size: int, random_state: Any, purpose: str
) -> np.ndarray:
    """At most ``size`` of the rows, in their order. The log says when some are left out."""
    if len(rows) <= size:
        return rows
    logging.getLogger("fslab").info(f"Sampling {size:,} rows {purpose}.")
    return rows[stratified_rows(y[rows], size, random_state)]
