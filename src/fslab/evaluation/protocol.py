"""Cross-validation of a selector and a learner."""

from collections.abc import Callable, Sequence
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from fslab.data.folds import Fold, partitions
from fslab.data.sampling import sample_rows
from fslab.data.table import Table
from fslab.errors import require_count, unknown
from fslab.learners.base import Prediction
from fslab.learners.encoded import as_learner
from fslab.metrics import Scorer
from fslab.progress import tracked_map
from fslab.selection.base import Reducer

PROTOCOLS = ("nested", "paper")

#: Above this many cells, folds take turns and use the threads within, which saves memory.
_LARGE_TABLE = 10_000_000
#: "auto" is ten folds up to this many cells, and five above.
_TEN_FOLD_CELLS = 200_000
#: It cross-validates on a sample of this many rows, or on enough for this many of each class.
_SAMPLED_ROWS, _ROWS_OF_EACH_CLASS = 150_000, 3_000


class Splits(NamedTuple):
    """The outer folds of every repeat, and the rows that the final model learns from."""

    folds: list[Fold]
    rows: np.ndarray

    @classmethod
    def cross_validation(cls, table: Table, n_folds: Any, n_repeats: int, seed: int) -> Splits:
        """Repeat r has the folds of Weka's seed ``seed + r``. Ordered rows have no repeats."""
        rows = table.rows
        if n_folds == "auto":
            n_folds = 10 if table.values.size <= _TEN_FOLD_CELLS else 5
            sizes = np.bincount(strata := table.target.strata(rows))
            size = max(
                _SAMPLED_ROWS, _ROWS_OF_EACH_CLASS * len(rows) // int(sizes[sizes > 0].min())
            )
            rows = sample_rows(strata, rows, size, seed, "to estimate the scores")
        require_count("cv.folds", n_folds, 2)
        require_count("cv.repeats", n_repeats)
        seeds = range(seed, seed + (n_repeats if table.times is None else 1))
        repeats = (next(partitions(table, rows, n_folds, each)) for each in seeds)
        return cls([fold for folds in repeats for fold in folds], table.rows)

    @classmethod
    def holdout(cls, table: Table, n_test: int) -> Splits:
        """The last rows are a test set, which not even the final model sees."""
        return cls([Fold(table.rows[:-n_test], table.rows[-n_test:])], table.rows[:-n_test])

    @property
    def tested(self) -> np.ndarray:
        """The test rows of each fold in turn."""
        return np.concatenate([fold.test for fold in self.folds])


class Selections(NamedTuple):
    """A fitted selector for each fold, and the one that was fitted on all rows."""

    per_fold: list[Reducer]
    final: Reducer
    seconds: float


class Predictions(NamedTuple):
    """A prediction for the test rows of each fold."""

    per_fold: list[Prediction]
    seconds: float

    def pooled(self) -> Prediction:
        return Prediction(*map(np.concatenate, zip(*self.per_fold, strict=True)))


def select(table: Table, selector: Reducer, splits: Splits, protocol: str) -> Selections:
    """Under "nested" each fold selects on its own training rows. Under "paper" all folds share
    the selection on all rows, so the test rows have had a say."""
    if protocol not in PROTOCOLS:
        raise unknown("protocol", protocol, PROTOCOLS)
    began = perf_counter()
    row_sets = [splits.rows if protocol == "nested" else table.rows]
    if protocol == "nested" and len(splits.folds) > 1:
        row_sets += [fold.train for fold in splits.folds]
    final, *per_fold = _each(
        "Selecting",
        lambda rows: clone(selector).fit_table(table, rows),
        row_sets,
        table,
        serial=selector.holds_gil,
    )
    return Selections(per_fold or [final] * len(splits.folds), final, perf_counter() - began)


def predict(
    table: Table,
    learner: Any,
    splits: Splits,
    selections: Selections | None = None,
    baseline: Predictions | None = None,
) -> Predictions:
    """Fit and test the learner in each fold, on all columns if there are no selections.

    ``learner`` may be a list, with one for each fold. A fold that kept every column takes its
    prediction from the baseline.
    """
    learners = learner if isinstance(learner, list) else [learner] * len(splits.folds)

    def test(i: int) -> Prediction:
        view, columns = (
            selections.per_fold[i].reduce(table) if selections else (table, table.columns)
        )
        if baseline and view is table and np.array_equal(columns, table.columns):
            return baseline.per_fold[i]
        train, test = splits.folds[i]
        return as_learner(learners[i]).fit_table(view, train, columns).predict_table(view, test)

    began = perf_counter()
    per_fold = _each("Testing" if selections else "Baseline", test, range(len(splits.folds)), table)
    return Predictions(per_fold, perf_counter() - began)


def refit(table: Table, selector: Reducer, learner: Any, rows: np.ndarray) -> Pipeline:
    """The model: a fitted selector, and the learner fitted on what it keeps."""
    view, columns = selector.reduce(table)
    reduced = view.select(columns)
    fitted = as_learner(learner).fit_table(reduced, rows, reduced.columns)
    return Pipeline([("selector", selector), ("learner", fitted)])


def score(scorer: Scorer, table: Table, splits: Splits, predictions: Predictions) -> float:
    """The score of out-of-fold predictions. Higher is better."""
    values, proba = predictions.pooled()
    truth = scorer.truth(table, [fold.test for fold in splits.folds])
    return float(scorer(truth, values[None], proba[None])[0])


def _each[T](
    label: str,
    function: Callable[[Any], T],
    items: Sequence[Any],
    table: Table,
    *,
    serial: bool = False,
) -> list[T]:
    if len(items) == 1:
        return [function(items[0])]
    large = table.values.size > _LARGE_TABLE
    return tracked_map(label, function, items, "folds", serial=serial or large)
