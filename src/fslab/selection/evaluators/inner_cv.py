"""Cross-validate a learner on a batch of subsets at once, on threads."""

import logging
from collections.abc import Iterable
from copy import copy
from time import thread_time
from typing import NamedTuple

import numpy as np

from fslab.data.folds import Fold
from fslab.data.subsets import Subsets, columns_of
from fslab.data.table import INDEX, Table
from fslab.errors import require
from fslab.kernels.threads import parallel_map, thread_count, using_threads
from fslab.learners.base import BaseLearner
from fslab.learners.prediction import Prediction, SubsetPredictor
from fslab.metrics import Scorer, Truth
from fslab.selection.engine.space import subset_sizes

#: Threads slow down tasks that take fewer seconds than this: they queue for the GIL.
_MIN_THREADED_TASK = 60e-6
#: Preparing a fold is such a task, on a table with fewer cells than this.
_MIN_THREADED_CELLS = 15_000
#: Fewer subsets than this are not worth a task of their own: they share set-up and SIMD lanes.
_MIN_SUBSETS_PER_TASK = 8
#: The error of a metric that is no mean over rows comes from leaving out each of this many groups.
JACKKNIFE_GROUPS = 16


class Judge(NamedTuple):
    """Scores a batch's predictions of some rows."""

    table: Table
    scorer: Scorer
    rows: np.ndarray  #: the test rows of each fold in turn
    truth: Truth

    @classmethod
    def of(cls, table: Table, scorer: Scorer, folds: list[np.ndarray]) -> "Judge":
        """A metric such as AUC is averaged over the folds, or pooled if each has a single class."""
        rows = np.concatenate(folds)
        if scorer.metric.by_fold and table.n_classes and not any(np.ptp(table.y[f]) for f in folds):
            folds = [rows]
        return cls(table, scorer, rows, scorer.truth(table, folds))

    def take(self, positions: np.ndarray) -> "Judge":
        return self._replace(rows=self.rows[positions], truth=self.truth.take(positions))

    def __call__(self, subsets: Subsets, values: np.ndarray, proba: np.ndarray) -> np.ndarray:
        def features(subset: int, fold: int) -> object:
            rows = self.rows[self.truth.folds[fold]]
            frame = self.table.decode(rows, columns_of(subsets, subset))
            return frame.reindex(range(len(rows)))  # one of no columns has its rows too

        return self.scorer(self.truth, values, proba if proba.size else None, features)

    def lags(
        self, subsets: Subsets, values: np.ndarray, proba: np.ndarray
    ) -> tuple[int, np.ndarray, np.ndarray]:
        """The best subset, how far each trails it, and the standard errors of those lags."""
        scores, n_rows = self(subsets, values, proba), len(self.rows)
        leader = int(np.fmax(scores, -np.inf).argmax())
        lags = scores[leader] - scores
        if self.scorer.metric.is_mean:
            terms = self.scorer.row_scores(self.truth, values, proba).astype(float)
            shares = self.truth.weights / self.truth.weights.sum()
            residuals = (terms[leader] - terms - lags[:, None]) * shares
            return leader, lags, np.sqrt(np.square(residuals).sum(axis=1))
        n_groups = min(JACKKNIFE_GROUPS, n_rows)
        group = self.truth.y.argsort(kind="stable").argsort() % n_groups  # stratified
        rests = (np.flatnonzero(group != each) for each in range(n_groups))
        partial = np.array([self.take(r)(subsets, values[:, r], proba[:, r]) for r in rests])
        return leader, lags, (partial[:, [leader]] - partial).std(axis=0) * np.sqrt(n_groups - 1)


class InnerCV:
    """Holds a wrapper's folds, and for each the learner's predictor, made when first needed."""

    def __init__(
        self, table: Table, learner: BaseLearner, scorer: Scorer, repeats: list[list[Fold]]
    ) -> None:
        # Test rows are read faster in order. That of the training rows may matter to a learner.
        repeats = [[Fold(train, np.sort(test)) for train, test in folds] for folds in repeats]
        self._table, self._learner, self.scorer, self._repeats = table, learner, scorer, repeats
        self._judges = [Judge.of(table, scorer, [f.test for f in folds]) for folds in repeats]
        self.n_repeats, self.n_folds = len(repeats), len(repeats[0])
        self.n_rows, self._with_proba = len(self._judges[0].rows), scorer.metric.needs_proba
        self.cells_per_subset = self.n_rows * max(1, table.n_classes * self._with_proba)
        self._predictors: dict[tuple[int, int], SubsetPredictor] = {}
        self._seconds_per_subset = np.inf
        _check_classes(table, repeats[0])

    def scores(self, subsets: Subsets, repeats: Iterable[int]) -> np.ndarray:
        """The scores, of shape (repeats, subsets)."""
        repeats = list(repeats)
        folds = [(r, f) for r in repeats for f in range(self.n_folds)]
        values, proba = self._predict(subsets, folds)
        spans = [slice(at * self.n_rows, (at + 1) * self.n_rows) for at in range(len(repeats))]
        pairs = zip(repeats, spans, strict=True)
        return np.array([self._judges[r](subsets, values[:, at], proba[:, at]) for r, at in pairs])

    def lags(self, subsets: Subsets, n_folds: int) -> tuple[int, np.ndarray, np.ndarray]:
        """``Judge.lags`` on the first folds."""
        values, proba = self._predict(subsets, [(0, fold) for fold in range(n_folds)])
        return self._judges[0].take(np.arange(values.shape[1])).lags(subsets, values, proba)

    def _predict(self, subsets: Subsets, folds: list[tuple[int, int]]) -> Prediction:
        """Of shape (subsets, test rows of each (repeat, fold) in turn)."""
        edges = np.cumsum([0] + [len(self._repeats[r][f].test) for r, f in folds]).tolist()
        whole = Prediction.blank(self._table, subsets.size, edges[-1], with_proba=self._with_proba)
        sizes = subset_sizes(subsets, np.ones(len(subsets.base), np.int64))
        filled = np.flatnonzero(sizes)
        for at in range(len(folds) if len(filled) < subsets.size else 0):
            whole.put((sizes == 0, slice(*edges[at : at + 2])), self._from_nothing(*folds[at]))
        if not len(filled):
            return whole

        threaded = self._seconds_per_subset * len(filled) > _MIN_THREADED_TASK
        n_parts = thread_count() // np.gcd(thread_count(), len(folds)) if threaded else 1
        n_parts = max(1, min(n_parts, len(filled) // _MIN_SUBSETS_PER_TASK))
        parts = [(part, subsets.take(part)) for part in np.array_split(filled, n_parts)]

        def predict(task: tuple[int, np.ndarray, Subsets]) -> float:
            at, part, batch = task
            began, start, stop = thread_time(), edges[at], edges[at + 1]
            out = Prediction.blank(
                self._table, len(part), stop - start, with_proba=self._with_proba
            )
            self._predictors[folds[at]](batch, out)
            whole.put((part, slice(start, stop)), out)
            return thread_time() - began

        unprepared = [fold for fold in folds if fold not in self._predictors]
        with using_threads(None if self._table.values.size > _MIN_THREADED_CELLS else 1):
            parallel_map(self._prepare, unprepared)
        with using_threads(None if threaded else 1):
            seconds = parallel_map(predict, ((at, *p) for p in parts for at in range(len(folds))))
        self._seconds_per_subset = sum(seconds) / len(folds) / len(filled)
        return whole

    def _prepare(self, key: tuple[int, int]) -> None:
        train, test = self._repeats[key[0]][key[1]]
        self._predictors[key] = self._learner.subset_predictor(self._table, train, test)

    def _from_nothing(self, repeat: int, fold: int) -> Prediction:
        train, test = self._repeats[repeat][fold]
        fitted = copy(self._learner).fit_table(self._table, train, np.empty(0, INDEX))
        return fitted.predict_table(self._table, test)


def _check_classes(table: Table, folds: list[Fold]) -> None:
    """No subset can show its worth unless two classes are each tested after being learned."""
    if not table.n_classes:
        return
    tested = [table.class_weights(test) > 0 for _, test in folds]
    learned = [table.class_weights(train) > 0 for train, _ in folds]
    if np.any(tested, axis=0).sum() > 1 and np.logical_and(tested, learned).any(axis=0).sum() < 2:
        problem = "The wrapper cannot compare subsets: only one class, or none, is in both the "
        problem += "training and the test rows of an inner fold."
        require(table.groups is None, f"{problem} Two classes must each be in two groups or more.")
        logging.getLogger("fslab").warning(problem)
