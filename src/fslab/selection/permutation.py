"""Permutation importance on held-out rows."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from fslab.data.clusters import clusters
from fslab.data.folds import Fold, given_folds, holdouts, is_given
from fslab.data.schema import Columns
from fslab.data.table import Table
from fslab.errors import require, require_count
from fslab.kernels.java_random import as_seed
from fslab.kernels.threads import parallel_map
from fslab.learners.base import BaseLearner
from fslab.learners.boosters import HoldsBooster
from fslab.learners.encoded import as_learner
from fslab.learners.ensemble.forest import forest_for
from fslab.learners.prediction import Prediction
from fslab.metrics import Cost, Scorer, Scoring
from fslab.selection.evaluators.judge import Judge, mean_and_error
from fslab.selection.ranking import ScoringSelector
from fslab.selection.scores.base import Scores
from fslab.selection.scores.variance import f_test
from fslab.selection.statistics.discoveries import above_zero, either

#: A number of inner folds is cut short once they hold out this many rows.
ENOUGH_HELD_OUT = 3_000
#: Columns are shuffled in batches that have at most this many predicted numbers.
_MAX_PREDICTIONS = 2**21
#: Each row trains the models that test the others, which about doubles an importance's variance.
_SHARED_PAIRS = 2


def inner_folds(cv: Any, table: Table, rows: np.ndarray, seed: int) -> list[Fold]:
    """The folds that a ``cv`` argument stands for."""
    if is_given(cv):
        return given_folds(cv, table, rows)
    require_count("cv", cv, 2)
    folds = holdouts(table, rows, cv, ENOUGH_HELD_OUT, seed)
    require(folds, "Holding rows out needs at least two rows, of different groups or times.")
    return folds


class Shuffled(NamedTuple):
    """Predictions of held-out rows: as they are, and then with each of some columns shuffled."""

    predictions: Prediction  #: of shape (1 + columns × shuffles, rows)
    n_shuffles: int

    def drops(self, scores: np.ndarray) -> np.ndarray:
        """From anything of each prediction to its mean fall for each column."""
        by_column = scores[1:].reshape(-1, self.n_shuffles, *scores.shape[1:])
        return (scores[0] - by_column).mean(axis=1)

    def squared_error_rises(self, y: np.ndarray) -> np.ndarray:
        """For each column and row; with classes, in the Brier score of the probabilities."""
        return self.drops(-self.predictions.squared_errors(y))


def shuffle_columns(
    table: Table,
    models: Sequence[BaseLearner],
    tests: Sequence[np.ndarray],
    columns: np.ndarray,
    n_shuffles: int,
    seed: int,
) -> Iterator[Shuffled]:
    """Have each model predict its test rows, for one batch of the columns after another."""
    rng = np.random.default_rng(seed % 2**32)
    donors = [rng.permuted(np.tile(test, (n_shuffles, 1)), axis=1) for test in tests]

    def pooled(predict: Callable[[int], Prediction], axis: int) -> list[np.ndarray]:
        parts = zip(*parallel_map(predict, range(len(models))), strict=True)
        return [np.concatenate(each, axis=axis) for each in parts]

    plain = pooled(lambda f: models[f].predict_table(table, tests[f]), 0)
    predictors = parallel_map(
        lambda f: models[f].shuffle_predictor(table, tests[f], donors[f]), range(len(models))
    )
    stride = max(1, _MAX_PREDICTIONS // (n_shuffles * sum(each.size for each in plain)))

    def predict_batch(batch: np.ndarray) -> Shuffled:
        more = pooled(lambda f: predictors[f](batch), 1)
        both = (np.concatenate([one[None], rest]) for one, rest in zip(plain, more, strict=True))
        return Shuffled(Prediction(*both), n_shuffles)

    return map(predict_batch, np.split(columns, range(stride, len(columns), stride)))


class PermutationSelector(HoldsBooster, ScoringSelector):
    """Score each column by how much a learner's held-out score falls when it is shuffled.

    This measures what the fitted model relies on. Columns that can stand in for each other share
    their importance, and a learner that ignores one of them gives it none.

    Parameters
    ----------
    learner : classifier or regressor, optional
        A random forest by default.
    scoring, positive, cost
        As for ``Wrapper``.
    cv : int, splitter or iterable of (train, test), default=5
        The folds respect groups and time. Of a number of them, a tall table uses only as many as
        hold out 3,000 rows.
    n_repeats : int, default=5
        The shuffles of each column in each fold.
    margin : float or "auto", default="auto"
        Keep the columns that score above this. "auto" keeps those whose shuffling raises the
        squared error, if they are more than chance at a false discovery rate of 5%.
    k : int or float, optional
        Keep this many instead, or this share of them, whatever the margin.
    random_state : int, default=1
    keep : list of names or positions, optional
        Columns to keep in any case.
    task : {"auto", "classification", "regression"}, default="auto"
        With "auto", text and at most ten different whole numbers are classes.
    n_jobs : int, optional
        Threads; all cores by default.

    Attributes
    ----------
    scores_ : ndarray
        The mean loss of score, in the metric's units.
    standard_errors_ : ndarray
        Their errors, from the spread over the held-out rows or groups.
    p_values_ : ndarray
        Of the rise in squared error, which shows an effect on fewer rows than most metrics do; or
        of the F test, which finds a column that shares its importance with many others.
    ranking_ : ndarray
        All columns, best first. Of equal scores, the smaller p-value comes first.

    Examples
    --------
    >>> from fslab.data import load
    >>> from fslab.selection import PermutationSelector
    >>> PermutationSelector().fit(*load("monks-1")).get_feature_names_out().tolist()
    ['a', 'b', 'e']
    """

    _per_column: ClassVar = ScoringSelector._per_column | {"standard_errors_": 0.0}

    def __init__(
        self,
        learner: Any = None,
        *,
        scoring: Scoring = "auto",
        positive: Any = None,
        cost: Cost | None = None,
        cv: Any = 5,
        n_repeats: int = 5,
        margin: float | str = "auto",
        k: float | None = None,
        random_state: Any = 1,
        keep: Columns | None = None,
        task: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.learner = learner
        self.scoring = scoring
        self.positive = positive
        self.cost = cost
        self.cv = cv
        self.n_repeats = n_repeats
        self.margin = margin
        self.k = k
        self.random_state = random_state
        self.keep = keep
        self.task = task
        self.n_jobs = n_jobs

    def _check_params(self) -> None:
        super()._check_params()
        require_count("n_repeats", self.n_repeats)

    def measure(self, table: Table, rows: np.ndarray) -> Scores:
        seed = as_seed(self.random_state)
        learner = forest_for(table, random_state=seed) if self.learner is None else self.learner
        scorer = Scorer.of(self.scoring, table, rows, positive=self.positive, cost=self.cost)
        folds = inner_folds(self.cv, table, rows, seed)
        tests = [np.sort(fold.test) for fold in folds]
        models = parallel_map(
            lambda fold: as_learner(learner).fit_table(table, fold.train, table.columns), folds
        )
        judge = Judge.of(table, scorer, tests)
        units, found = clusters(table, judge.rows), []
        for batch in shuffle_columns(table, models, tests, table.columns, self.n_repeats, seed):
            scored = (lambda *_: table.columns, *batch.predictions)
            rises = batch.squared_error_rises(judge.truth.y)
            found.append(
                [
                    batch.drops(judge.scores(*scored)),
                    judge.errors(*scored, batch.drops, units),
                    *mean_and_error(rises, judge.truth.weights, units),
                ]
            )
        drops, errors, rise, rise_errors = np.hstack(found)
        freedom = len(judge.rows) - 1 if units is None else units.max()
        own = above_zero(rise, rise_errors * np.sqrt(_SHARED_PAIRS), freedom)
        p_values = either(own, f_test(table, rows))
        return Scores.tested(np.nan_to_num(drops), p_values, rise > 0)._replace(errors=errors)

    def _ranked(self, standing: np.ndarray) -> np.ndarray:
        return np.lexsort((self.p_values_, -standing))

    def _choose(self, measured: Scores) -> np.ndarray:
        self.standard_errors_: Any = measured.errors
        return super()._choose(measured)

    def describe(self) -> dict[str, pd.DataFrame]:
        return {"columns": self._by_column(score=self.scores_, error=self.standard_errors_)}
