"""Cross-validate a learner on a batch of subsets at once, on threads."""

from collections.abc import Iterable
from copy import copy
from time import thread_time

import numpy as np

from fslab.data.folds import Fold
from fslab.data.subsets import Subsets, columns_of
from fslab.data.table import INDEX, Table
from fslab.kernels.threads import parallel_map, thread_count, using_threads
from fslab.learners.base import Learner, Prediction, SubsetPredictor
from fslab.metrics import Scorer
from fslab.selection.engine.space import subset_sizes

#: Threads slow down tasks that take fewer seconds than this: they queue for the GIL.
_MIN_THREADED_TASK = 60e-6
#: Preparing a fold is such a task, on a table with fewer cells than this.
_MIN_THREADED_CELLS = 15_000
#: Fewer subsets than this are not worth a task of their own: they share set-up and SIMD lanes.
_MIN_SUBSETS_PER_TASK = 8


class InnerCV:
    """Holds a wrapper's folds, and for each the learner's predictor, made when first needed."""

    def __init__(
        self, table: Table, learner: Learner, scorer: Scorer, repeats: list[list[Fold]]
    ) -> None:
        # Test rows are read faster in order. That of the training rows may matter to a learner.
        repeats = [[Fold(train, np.sort(test)) for train, test in folds] for folds in repeats]
        self._table, self._learner, self.scorer, self._repeats = table, learner, scorer, repeats
        self._truth = [scorer.truth(table, [fold.test for fold in folds]) for folds in repeats]
        self.n_repeats, self.n_folds = len(repeats), len(repeats[0])
        self.n_rows, self._needs_proba = len(self._truth[0].y), scorer.metric.needs_proba
        self.cells_per_subset = self.n_rows * (table.n_classes if self._needs_proba else 1)
        self._predictors: dict[tuple[int, int], SubsetPredictor] = {}
        self._seconds_per_subset = np.inf
        learner._check_params()

    def scores(self, subsets: Subsets, repeats: Iterable[int]) -> np.ndarray:
        """The pooled scores, of shape (repeats, subsets)."""
        repeats = list(repeats)
        if self._needs_proba:
            return np.array([self._scores_with_proba(subsets, repeat) for repeat in repeats])
        labels = self._labels(subsets, [(r, f) for r in repeats for f in range(self.n_folds)])
        spans = [slice(at * self.n_rows, (at + 1) * self.n_rows) for at in range(len(repeats))]
        pairs = zip(repeats, spans, strict=True)
        return np.array([self.scorer(self._truth[r], labels[:, span]) for r, span in pairs])

    def row_scores(self, subsets: Subsets, n_folds: int) -> np.ndarray:
        """What each row of the first folds adds to each subset's score."""
        labels = self._labels(subsets, [(0, fold) for fold in range(n_folds)])
        truth = self._truth[0].take(np.arange(labels.shape[1]))
        by_label = self.scorer.metric.is_mean and not self._needs_proba
        return (self.scorer if by_label else self.scorer.using("accuracy")).row_scores(
            truth, labels
        )

    def _labels(self, subsets: Subsets, folds: list[tuple[int, int]]) -> np.ndarray:
        """Predicted codes, of shape (subsets, test rows of each (repeat, fold) in turn)."""
        edges = np.cumsum([0] + [len(self._repeats[r][f].test) for r, f in folds]).tolist()
        labels = np.empty((subsets.size, edges[-1]), self._table.y.dtype)
        filled = np.flatnonzero(subset_sizes(subsets, np.ones(len(subsets.base), np.int64)))
        if len(filled) < subsets.size:
            nothing = np.empty(0, INDEX)
            labels[:] = np.concatenate([self._plain(nothing, *fold).values for fold in folds])
        if not len(filled):
            return labels

        threaded = self._seconds_per_subset * len(filled) > _MIN_THREADED_TASK
        n_parts = thread_count() // np.gcd(thread_count(), len(folds)) if threaded else 1
        n_parts = max(1, min(n_parts, len(filled) // _MIN_SUBSETS_PER_TASK))
        parts = [(part, subsets.take(part)) for part in np.array_split(filled, n_parts)]

        def predict(task: tuple[int, np.ndarray, Subsets]) -> float:
            at, part, batch = task
            began = thread_time()
            labels[part, edges[at] : edges[at + 1]] = self._predictors[folds[at]](batch)
            return thread_time() - began

        unprepared = [fold for fold in folds if fold not in self._predictors]
        with using_threads(None if self._table.values.size > _MIN_THREADED_CELLS else 1):
            parallel_map(self._prepare, unprepared)
        with using_threads(None if threaded else 1):
            seconds = parallel_map(predict, ((at, *p) for p in parts for at in range(len(folds))))
        self._seconds_per_subset = sum(seconds) / len(folds) / len(filled)
        return labels

    def _prepare(self, key: tuple[int, int]) -> None:
        train, test = self._repeats[key[0]][key[1]]
        self._predictors[key] = self._learner.subset_predictor(self._table, train, test)

    def _plain(self, columns: np.ndarray, repeat: int, fold: int) -> Prediction:
        train, test = self._repeats[repeat][fold]
        fitted = copy(self._learner).fit_table(self._table, train, columns)
        return fitted.predict_table(self._table, test)

    def _scores_with_proba(self, subsets: Subsets, repeat: int) -> list[float]:
        def score(i: int) -> float:
            folds = [self._plain(columns_of(subsets, i), repeat, f) for f in range(self.n_folds)]
            labels, proba = (np.concatenate(parts)[None] for parts in zip(*folds, strict=True))
            return self.scorer(self._truth[repeat], labels, proba)[0]

        return parallel_map(score, range(subsets.size))
