"""Cross-validate a learner on a batch of subsets at once, on all cores."""

import logging
from collections.abc import Iterable
from copy import copy
from functools import partial
from itertools import pairwise
from pickle import PicklingError
from time import thread_time

import numpy as np
from sklearn.utils.parallel import Parallel, delayed
from tqdm import tqdm

from fslab.data.folds import Fold
from fslab.data.subsets import Subsets
from fslab.data.table import INDEX, Table
from fslab.errors import require
from fslab.kernels.threads import (
    parallel_map,
    serial_blas,
    thread_count,
    thread_limit,
    using_threads,
)
from fslab.learners.base import BaseLearner
from fslab.learners.prediction import Prediction, SubsetPredictor
from fslab.metrics import Scorer
from fslab.progress import Stopwatch, remind
from fslab.selection.engine.space import subset_sizes
from fslab.selection.evaluators.judge import Judge

#: Threads slow down tasks that take fewer seconds than this: they queue for the GIL.
_MIN_THREADED_TASK = 60e-6
#: Preparing a fold is such a task, on a table with fewer cells than this.
_MIN_THREADED_CELLS = 15_000
#: Fewer subsets than this are not worth a task of their own: they share set-up and SIMD lanes.
_MIN_SUBSETS_PER_TASK = 8
#: Starting worker processes takes about this many seconds, so only longer work moves to them.
_PROCESS_SECONDS = 3.0
#: A batch that will take more seconds than this is announced.
_SLOW_BATCH = 5.0

#: A repeat, and a fold of it.
type Key = tuple[int, int]
#: A fold, and the subsets to fit on it.
type Task = tuple[Key, Subsets]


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
        self._predictors: dict[Key, SubsetPredictor] = {}
        self._seconds_per_fit, self._seconds_so_far = np.nan, 0.0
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

    def _predict(self, subsets: Subsets, folds: list[Key]) -> Prediction:
        """Of shape (subsets, test rows of each (repeat, fold) in turn)."""
        edges = np.cumsum([0] + [len(self._repeats[r][f].test) for r, f in folds]).tolist()
        whole = Prediction.blank(self._table, subsets.size, edges[-1], with_proba=self._with_proba)
        sizes = subset_sizes(subsets, np.ones(len(subsets.base), np.int64))
        filled = np.flatnonzero(sizes)
        for at in range(len(folds) if len(filled) < subsets.size else 0):
            whole.put((sizes == 0, slice(*edges[at : at + 2])), self._from_nothing(*folds[at]))
        if not len(filled):
            return whole

        if self._learner.refits_in_python and np.isnan(self._seconds_per_fit):
            self._seconds_per_fit = self._time_one(subsets.take(filled[:1]), folds[0])
        n_fits = len(filled) * len(folds)
        self._seconds_so_far += (seconds := self._seconds_per_fit * n_fits)
        if self._learner.refits_in_python and (wait := seconds / thread_count()) > _SLOW_BATCH:
            remind(
                f"The wrapper's next {n_fits:,} fits of {self._learner.name} take about "
                f"{tqdm.format_interval(wait)}. A search takes many such steps, unless max_seconds "
                "limits it."
            )
        threaded = not seconds / len(folds) < _MIN_THREADED_TASK  # as it is while that is unknown
        n_parts = thread_count() // np.gcd(thread_count(), len(folds)) if threaded else 1
        n_parts = max(1, min(n_parts, len(filled) // _MIN_SUBSETS_PER_TASK))
        parts = [(part, subsets.take(part)) for part in np.array_split(filled, n_parts)]
        tasks = [(fold, batch) for _, batch in parts for fold in folds]
        if self._learner.refits_in_python and self._seconds_so_far > _PROCESS_SECONDS:
            done = self._in_processes(tasks)
        else:
            done = self._on_threads(tasks, threaded)
        places = ((part, slice(*span)) for part, _ in parts for span in pairwise(edges))
        for place, prediction in zip(places, done, strict=True):
            whole.put(place, prediction)
        return whole

    def _time_one(self, subset: Subsets, fold: Key) -> float:
        """The seconds of one fit, which give a slow search its first estimate."""
        clock = Stopwatch()
        with clock.running():
            self._on_threads([(fold, subset)], threaded=False)
        return max(clock(), 0.0)

    def _on_threads(self, tasks: list[Task], threaded: bool) -> list[Prediction]:
        """Only the first task is timed, since reading a thread's clock is a system call."""

        def predict(task: Task) -> Prediction:
            (repeat, fold), batch = task
            began = thread_time() if task is tasks[0] else None
            n_rows = len(self._repeats[repeat][fold].test)
            out = Prediction.blank(self._table, batch.size, n_rows, with_proba=self._with_proba)
            self._predictors[repeat, fold](batch, out)
            if began is not None:
                self._seconds_per_fit = (thread_time() - began) / batch.size
            return out

        if unprepared := dict.fromkeys(key for key, _ in tasks if key not in self._predictors):
            with using_threads(None if self._table.values.size > _MIN_THREADED_CELLS else 1):
                parallel_map(self._prepare, unprepared)
        with using_threads(None if threaded else 1):
            return parallel_map(predict, tasks)

    def _in_processes(self, tasks: list[Task]) -> list[Prediction]:
        """All threads hand their tasks to one pool of workers."""
        refit = delayed(partial(_refit, self._learner, self._table, self._with_proba))
        calls = (refit(self._repeats[repeat][fold], batch) for (repeat, fold), batch in tasks)
        try:
            return Parallel(thread_limit(), batch_size=1, max_nbytes=None)(calls)
        except PicklingError:
            self._seconds_so_far = -np.inf  # this learner has to stay here
            return self._on_threads(tasks, threaded=True)

    def _prepare(self, key: Key) -> None:
        train, test = self._repeats[key[0]][key[1]]
        self._predictors[key] = self._learner.subset_predictor(self._table, train, test)

    def _from_nothing(self, repeat: int, fold: int) -> Prediction:
        train, test = self._repeats[repeat][fold]
        fitted = copy(self._learner).fit_table(self._table, train, np.empty(0, INDEX))
        return fitted.predict_table(self._table, test)


def _refit(
    learner: BaseLearner, table: Table, with_proba: bool, fold: Fold, batch: Subsets
) -> Prediction:
    """A worker's task. It keeps to one core, as it would on a thread."""
    out = Prediction.blank(table, batch.size, len(fold.test), with_proba=with_proba)
    with using_threads(1), serial_blas():
        learner.subset_predictor(table, *fold)(batch, out)
    return out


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
