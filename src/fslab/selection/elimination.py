"""Recursive feature elimination around any learner."""

from collections.abc import Callable, Iterator
from functools import cache, cached_property, partial
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from fslab.data.folds import Fold, holdouts
from fslab.data.schema import Columns
from fslab.data.table import Table
from fslab.errors import require, require_number, unknown
from fslab.kernels.java_random import as_seed
from fslab.kernels.threads import parallel_map
from fslab.kernels.ties import TIE
from fslab.learners.base import BaseLearner
from fslab.learners.boosters import HoldsBooster
from fslab.learners.encoded import as_learner
from fslab.learners.ensemble.gradient_boosting import boosting_for
from fslab.learners.prediction import Prediction
from fslab.metrics import Cost, Scorer, Scoring
from fslab.progress import progress
from fslab.selection.base import Selector
from fslab.selection.evaluators.judge import Judge, mean_and_error
from fslab.selection.permutation import ENOUGH_HELD_OUT, inner_folds, shuffle_columns
from fslab.selection.scores.variance import order_by_f
from fslab.selection.size import require_size, size_of
from fslab.selection.statistics.copies import later_copies

IMPORTANCES = ("auto", "own", "permutation")
#: Each step's permutation importances come from this many folds, and as many shuffles in each.
_N_PERMUTED = 3
#: An importance within this many standard errors of zero counts as none.
_CLEAR_RISE = 2


class Path(NamedTuple):
    """Nested subsets: the one of each size is that many columns of the ranking."""

    ranking: np.ndarray
    sizes: np.ndarray
    scores: np.ndarray  #: cross-validated, with more always better; NaN if they were not needed
    scorer: Scorer


class RecursiveElimination(HoldsBooster, Selector):
    """Fit a learner, drop its least important columns, and fit again.

    Columns that only repeat an earlier one go first, and of those that never had an importance,
    the one with the least F statistic. Unless ``k`` is given, the elimination is repeated in each
    inner fold, and the folds' test rows choose the size.

    Parameters
    ----------
    learner : classifier or regressor, optional
        Gradient boosting by default.
    k : int or float, optional
        The number of columns to keep, or a share of them.
    tolerance : float, default=0.005
        Without ``k``, keep the fewest columns that score within this of the best size; for an
        error or a cost, within this share of it.
    importance : {"auto", "own", "permutation"}, default="auto"
        "own" is the learner's ``feature_importances_``, or a standardised linear model's weights.
        "permutation" is the rise in squared error on held-out rows when a column is shuffled, or
        zero if that is within two standard errors. "auto" takes the first if the learner has it.
    step : float, default=0.2
        The share of the remaining columns that each step drops, and at least one.
    scoring, positive, cost
        As for ``Wrapper``.
    cv : int, splitter or iterable of (train, test), default=5
        As for ``PermutationSelector``.
    random_state : int, default=1
    keep : list of names or positions, optional
        Columns to keep in any case.
    task : {"auto", "classification", "regression"}, default="auto"
        With "auto", text and at most ten different whole numbers are classes.
    n_jobs : int, optional
        Threads; all cores by default.

    Attributes
    ----------
    ranking_ : ndarray
        All columns, from the last to go to the first.
    scores_ : ndarray
        For each column, the share of all columns that had gone once it went.
    path_ : DataFrame
        Each ``size`` that was fitted, falling, and its cross-validated ``score``; the subset is
        ``ranking_[:size]``. With ``k`` there are no scores.

    Examples
    --------
    >>> from fslab.data import load
    >>> from fslab.selection import RecursiveElimination
    >>> RecursiveElimination().fit(*load("monks-1")).get_feature_names_out().tolist()
    ['a', 'b', 'e']
    """

    standard_interface = True
    choice_params: ClassVar = ("tolerance",)

    def __init__(
        self,
        learner: Any = None,
        *,
        k: float | None = None,
        tolerance: float = 0.005,
        importance: str = "auto",
        step: float = 0.2,
        scoring: Scoring = "auto",
        positive: Any = None,
        cost: Cost | None = None,
        cv: Any = 5,
        random_state: Any = 1,
        keep: Columns | None = None,
        task: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.learner = learner
        self.k = k
        self.tolerance = tolerance
        self.importance = importance
        self.step = step
        self.scoring = scoring
        self.positive = positive
        self.cost = cost
        self.cv = cv
        self.random_state = random_state
        self.keep = keep
        self.task = task
        self.n_jobs = n_jobs

    def _check_params(self) -> None:
        require_size(self.k)
        require_number("step", self.step, 0, 1)
        require_number("tolerance", self.tolerance, 0)
        if self.importance not in IMPORTANCES:
            raise unknown("importance", self.importance, IMPORTANCES)

    def measure(self, table: Table, rows: np.ndarray) -> Path:
        seed, forced = as_seed(self.random_state), self._forced(table.schema)
        given = boosting_for(table, random_state=seed) if self.learner is None else self.learner
        scorer = Scorer.of(self.scoring, table, rows, positive=self.positive, cost=self.cost)
        sizes = self._sizes(len(table.columns), len(forced))
        folds = [Fold(rows, rows[:0]), *([] if self.k else inner_folds(self.cv, table, rows, seed))]

        def follow(fold: Fold) -> tuple[np.ndarray, Prediction]:
            """The fold's ranking, and what each size predicts for its test rows."""
            found = Prediction.blank(table, len(sizes), len(fold.test), with_proba=True)
            ranking = order_by_f(table, fold.train, forced)
            elimination = _Elimination(as_learner(given), table, fold.train, self.importance, seed)
            for at, model in enumerate(elimination.run(ranking, sizes, len(forced))):
                if len(fold.test):
                    found.put(at, model().predict_table(table, fold.test))
                advance(1)
            return ranking, found

        with progress("Eliminating", len(folds) * len(sizes), "steps") as advance:
            (ranking, _), *inner = parallel_map(follow, folds)
        if not inner:
            return Path(ranking, sizes, np.full(len(sizes), np.nan), scorer)
        rankings, predictions = zip(*inner, strict=True)
        scores = Judge.of(table, scorer, [fold.test for fold in folds[1:]]).scores(
            lambda at, fold: np.sort(rankings[fold][: sizes[at]]),
            *(np.concatenate(each, axis=1) for each in zip(*predictions, strict=True)),
        )
        return Path(ranking, sizes, scores, scorer)

    def _sizes(self, n_columns: int, n_forced: int) -> np.ndarray:
        sizes, least = [n_columns], max(size_of(self.k, n_columns), n_forced)
        while sizes[-1] > least:
            sizes.append(max(sizes[-1] - max(int(self.step * sizes[-1]), 1), least))
        return np.array(sizes)

    def _choose(self, measured: Path) -> np.ndarray:
        self.ranking_, sizes, scores, scorer = measured
        self.scores_ = 1 - np.argsort(self.ranking_) / len(self.ranking_)
        self._path = {"size": sizes, "score": scorer.metric.value(scores)}
        best = np.fmax.reduce(scores)
        enough = sizes[scores >= best - scorer.metric.allowed_loss(self.tolerance, best) - TIE]
        return np.sort(self.ranking_[: sizes[-1] if self.k else enough.min(initial=sizes[0])])

    @property
    def path_(self) -> pd.DataFrame:
        return pd.DataFrame(self._path)

    def describe(self) -> dict[str, pd.DataFrame]:
        return {"path": self.path_, "columns": self._by_column(score=self.scores_)}


class _Elimination:
    """One elimination, on some training rows."""

    def __init__(
        self, learner: BaseLearner, table: Table, rows: np.ndarray, importance: str, seed: int
    ) -> None:
        self._learner, self._table, self._rows = learner, table, rows
        self._importance, self._seed = importance, seed
        self._fit = learner.refitter(table, rows)

    def run(
        self, ranking: np.ndarray, sizes: np.ndarray, n_forced: int
    ) -> Iterator[Callable[[], BaseLearner]]:
        """Sort the ranking in place, step by step. For each size, yield a getter of its model."""
        order = np.r_[ranking[:n_forced], np.sort(ranking[n_forced:])]  # earlier ones are originals
        is_copy = np.zeros(len(ranking), bool)
        is_copy[order] = later_copies(self._table, self._rows, order)
        for size in sizes:
            columns = np.sort(ranking[:size])
            model: Callable[[], BaseLearner] = cache(partial(self._fit, columns))
            yield model
            if size > n_forced + 1:
                free = ranking[n_forced:size]
                # A copy would share its original's importance, so it is left out of the measuring.
                if is_copy[columns].any():
                    columns = columns[~is_copy[columns]]
                    model = partial(self._fit, columns)
                found = self._importances(model, columns)
                free[:] = free[np.lexsort((-found[free], is_copy[free]))]

    def _importances(self, model: Callable[[], BaseLearner], columns: np.ndarray) -> np.ndarray:
        if self._importance != "permutation":
            if (own := getattr(model(), "feature_importances_", None)) is not None:
                return own
            require(
                self._importance == "auto",
                f"{self._learner.name} has no importances of its own. Use importance=permutation.",
            )
            self._importance = "permutation"
        table, found = self._table, np.zeros(len(self._table.columns))
        if self._folds:
            tests, models = [test for _, test in self._folds], [f(columns) for f, _ in self._folds]
            rows = np.concatenate(tests)
            batches = shuffle_columns(table, models, tests, columns, _N_PERMUTED, self._seed)
            rises = (each.squared_error_rises(table.y[rows]) for each in batches)
            means, errors = np.hstack([mean_and_error(e, table.weights[rows], None) for e in rises])
            found[columns] = np.where(np.abs(means) > _CLEAR_RISE * errors, means, 0)
        return found

    @cached_property
    def _folds(self) -> list[tuple[Callable[[np.ndarray], BaseLearner], np.ndarray]]:
        """For each fold of the permutations, what fits its training rows, and its test rows."""
        folds = holdouts(self._table, self._rows, _N_PERMUTED, ENOUGH_HELD_OUT, self._seed)
        return [(self._learner.refitter(self._table, train), test) for train, test in folds]
