"""Rows that take no part in choosing a plan, so that they can judge the winner."""

from dataclasses import replace

import numpy as np

from fslab.data.dataset import Dataset
from fslab.data.folds import Fold, partitions

#: The tag of the runs that `fslab recommend --verify` logs, and its two values.
TAG, TRIAL, WINNER = "fslab.verify", "trial", "winner"

#: One of this many folds is held out.
_FOLDS = 4


def hold_out(dataset: Dataset, seed: int) -> Dataset:
    """The dataset with test rows at its end: its own, or whole groups, or the latest rows."""
    if dataset.n_test:
        return dataset
    table = dataset.table
    n_folds = _FOLDS if table.times is None else _FOLDS - 1  # the first window is never tested
    return with_test_rows(dataset, next(partitions(table, table.rows, n_folds, seed))[-1])


def with_test_rows(dataset: Dataset, fold: Fold) -> Dataset:
    """The fold's training rows, and then its test rows."""
    rows = np.concatenate([np.sort(fold.train), np.sort(fold.test)])
    return _take(dataset, rows, len(fold.test))


def without_test(dataset: Dataset) -> Dataset:
    """The rows that a choice may see."""
    kept = _take(dataset, np.arange(len(dataset.y) - dataset.n_test), 0)
    note = f"Held out {dataset.n_test:,} more rows, to test the best plan."
    return replace(kept, notes=(*kept.notes, note))


def _take(dataset: Dataset, rows: np.ndarray, n_test: int) -> Dataset:
    parts = {name: getattr(dataset, name) for name in ("X", "y", "groups", "times")}
    taken = {k: v.iloc[rows].reset_index(drop=True) for k, v in parts.items() if v is not None}
    return replace(dataset, n_test=n_test, **taken)
