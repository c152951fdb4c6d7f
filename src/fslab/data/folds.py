"""The one splitter. Every cross-validation, outer or inner, takes its folds from here."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import BaseCrossValidator

from fslab.data.table import INDEX, Table
from fslab.errors import require, require_count
from fslab.kernels.java_random import generator, shuffle
from fslab.kernels.jit import kernel


class Fold(NamedTuple):
    """Row numbers into a table."""

    train: np.ndarray
    test: np.ndarray


def partitions(table: Table, rows: np.ndarray, n_folds: int, seed: int) -> Iterator[list[Fold]]:
    """Successive partitions of the rows into folds, one for each repeat of a cross-validation.

    Plain rows are split as Weka splits classes, and numbers by their quantiles.
    Grouped rows keep each group in one fold. Ordered
    rows have a single partition, in which each fold trains on all that came before it. There are
    fewer folds than asked for if there are too few rows, groups or times.
    """
    if table.times is not None:
        yield _expanding_windows(table.times, rows, n_folds)
        return
    state, strata = generator(seed), table.target.strata(rows)
    while True:
        if table.groups is None:
            dealt, edges = deal_rows(strata, rows, min(n_folds, len(rows)), state)
        else:
            dealt, edges = _deal_groups(strata, table.groups, rows, n_folds, state)
        require(len(edges) > 2, "Cross-validation needs at least two rows, in different groups.")
        spans = pairwise(edges.tolist())
        yield [Fold(training_rows(dealt, *span, state), dealt[slice(*span)]) for span in spans]


def holdouts(table: Table, rows: np.ndarray, n_folds: int, enough: int, seed: int) -> list[Fold]:
    """The last folds of a partition: as few as test ``enough`` rows, or else all.

    There are none if the rows are all of one group or one time.
    """
    units = next(each for each in (table.groups, table.times, table.rows) if each is not None)
    if np.ptp(units[rows]) == 0:
        return []
    folds = next(partitions(table, rows, n_folds, seed))[::-1]
    return folds[: np.searchsorted(np.cumsum([len(fold.test) for fold in folds]), enough) + 1]


def is_given(cv: Any) -> bool:
    """Whether ``cv`` is a splitter or a list of folds, and not a number of them."""
    return not (cv is None or np.isscalar(cv))


def given_folds(cv: Any, table: Table, rows: np.ndarray) -> list[Fold]:
    """The folds of a scikit-learn splitter, or of (train, test) pairs of positions in ``rows``."""
    if hasattr(cv, "split"):
        groups = None if table.groups is None else table.groups[rows]
        cv = cv.split(rows[:, None], table.y[rows], groups)
    folds = [Fold(rows[train], rows[test]) for train, test in cv]
    require(folds, "cv gave no folds. A generator can be used only once: pass list(cv).")
    return folds


@kernel
def deal_rows(
    y: np.ndarray, rows: np.ndarray, n_folds: int, state: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Shuffle, bring each class together, and deal in turn.

    Fold f is ``dealt[edges[f]:edges[f + 1]]``.
    """
    grouped = rows.copy()
    shuffle(state, grouped)
    n_rows, done = len(rows), 0
    while done < n_rows:
        label = y[grouped[done]]
        done += 1
        for i in range(done, n_rows):
            if y[grouped[i]] == label:
                grouped[done], grouped[i] = grouped[i], grouped[done]
                done += 1
    dealt, edges = np.empty(n_rows, INDEX), np.zeros(n_folds + 1, np.int64)
    at = 0
    for fold in range(n_folds):
        for i in range(fold, n_rows, n_folds):
            dealt[at] = grouped[i]
            at += 1
        edges[fold + 1] = at
    return dealt, edges


@kernel
def training_rows(dealt: np.ndarray, start: int, stop: int, state: np.ndarray) -> np.ndarray:
    """The dealt rows outside one fold, shuffled."""
    train = np.empty(len(dealt) - (stop - start), INDEX)
    for i in range(len(train)):
        train[i] = dealt[i if i < start else i + stop - start]
    shuffle(state, train)
    return train


def _deal_groups(
    strata: np.ndarray, groups: np.ndarray, rows: np.ndarray, n_folds: int, state: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    group = pd.factorize(groups[rows])[0]
    counts = np.zeros((group.max() + 1, strata[rows].max() + 1))
    np.add.at(counts, (group, strata[rows]), 1)
    turn = np.arange(len(counts), dtype=INDEX)
    shuffle(state, turn)
    largest_first = turn[np.argsort(-counts.sum(axis=1)[turn], kind="stable")]
    rarity = 1 / np.maximum(counts.sum(axis=0), 1)
    fold = _balance(counts, rarity, largest_first, min(n_folds, len(counts)))[group]
    return rows[np.argsort(fold, kind="stable")], np.append(0, np.bincount(fold).cumsum())


@kernel
def _balance(counts: np.ndarray, rarity: np.ndarray, turn: np.ndarray, n_folds: int) -> np.ndarray:
    """Give each group in turn to the fold that has least of its classes, or else fewest rows."""
    held, sizes = np.zeros((n_folds, len(rarity))), np.zeros(n_folds)
    fold_of = np.zeros(len(counts), INDEX)
    for group in turn:
        least = (np.inf, np.inf)
        for fold in range(n_folds):
            overlap = 0.0
            for c in range(len(rarity)):
                overlap += held[fold, c] * counts[group, c] * rarity[c]
            if (overlap, sizes[fold]) < least:
                least, fold_of[group] = (overlap, sizes[fold]), fold
        for c in range(len(rarity)):
            held[fold_of[group], c] += counts[group, c]
            sizes[fold_of[group]] += counts[group, c]
    return fold_of


def _expanding_windows(times: np.ndarray, rows: np.ndarray, n_folds: int) -> list[Fold]:
    rows = rows[np.argsort(times[rows], kind="stable")]
    changes = np.flatnonzero(np.diff(times[rows])) + 1  # rows of one moment stay together
    require(len(changes), "A split in time needs at least two different times.")
    even = np.arange(1, n_folds + 1) * len(rows) // (n_folds + 1)
    cuts = np.unique(changes[np.searchsorted(changes, even).clip(max=len(changes) - 1)])
    return [Fold(rows[:start], rows[start:stop]) for start, stop in pairwise([*cuts, len(rows)])]


class WekaKFold(BaseCrossValidator):
    """Stratified k-fold cross-validation with the folds that Weka makes from the same seed.

    Classes may have fewer rows than there are folds, and a numeric target is stratified on its
    quantiles. If ``groups`` is passed to ``split``, each group stays in one fold.

    Parameters
    ----------
    n_splits : int, default=10
    seed : int, default=1
    task : {"auto", "classification", "regression"}, default="auto"
    """

    # Under scikit-learn's metadata routing, ask for ``groups`` as its own group splitters do.
    __metadata_request__split: ClassVar = {"groups": True}

    def __init__(self, n_splits: int = 10, seed: int = 1, *, task: str = "auto") -> None:
        self.n_splits = n_splits
        self.seed = seed
        self.task = task

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Fold]:
        require_count("n_splits", self.n_splits, 2)
        index = X.index if isinstance(X, pd.DataFrame) else range(np.shape(X)[0])
        table = Table.encode(pd.DataFrame(index=index), y, groups=groups, task=self.task)
        folds = next(partitions(table, table.rows, self.n_splits, self.seed))
        require(len(folds) == self.n_splits, f"Too few rows or groups for {self.n_splits} folds.")
        return iter(folds)
