"""For each learner, the best of the rankings and its cross-validated score at every size."""

from functools import partial
from typing import NamedTuple

import numpy as np

from fslab.data.clusters import clusters
from fslab.data.dense import MAX_INDICATORS
from fslab.data.folds import Fold
from fslab.data.table import Table
from fslab.kernels.threads import parallel_map
from fslab.learners.base import BaseLearner
from fslab.learners.ensemble.gradient_boosting import boosting_for
from fslab.learners.ridge.classifier import RidgeClassifier
from fslab.learners.ridge.estimator import Ridge
from fslab.metrics import Scorer
from fslab.selection.auto import paths
from fslab.selection.auto.learners import quick_form
from fslab.selection.auto.refits import Refits, Scored
from fslab.selection.evaluators.judge import Judge, mean_and_error
from fslab.selection.scores.variance import order_by_f

#: Rankings are compared at these numbers of free columns.
_COMPARED_SIZES = (3, 5, 10, 20)
#: A linear model takes cubic time in its rows or its columns, whichever are fewer. It is not
#: tried at sizes where both exceed this.
_MAX_RANK = 500
#: The first columns of a ranking are put in order by refitting: so many of them, with so many
#: candidates for each place, if so many rows are held out.
_N_REFINED, _N_CANDIDATES, _ENOUGH_TO_REFINE = 12, 3, 150
#: A place is worth those refits if its column raises the score by this much.
_LEAST_RISE = 0.002


class Curve(NamedTuple):
    """What one learner can reach."""

    ranking: np.ndarray  #: from all rows
    sizes: np.ndarray
    scores: np.ndarray  #: of each fold's own ranking; more is better
    error: float  #: the median standard error of their differences from the best
    evidence: float  #: the largest z-score of a covariance between predictions and target


class Search:
    """Makes every ranking in every fold, and once from all the rows."""

    def __init__(
        self,
        table: Table,
        rows: np.ndarray,
        folds: list[Fold],
        forced: np.ndarray,
        scorer: Scorer,
        seed: int,
    ) -> None:
        self._table, self._rows, self._folds, self._n_forced = table, rows, folds, len(forced)
        self._judge = Judge.of(table, scorer, [fold.test for fold in folds])
        self._clusters = clusters(table, self._judge.rows)
        self._booster = quick_form(boosting_for(table, random_state=seed), table)
        fitted = [*folds, Fold(rows, rows[:0])]
        self._boosting = Refits(self._booster, table, fitted)
        found = parallel_map(partial(self._rank, forced), enumerate(fitted))
        #: Of shape (paths, folds + 1, columns).
        self._rankings = np.swapaxes(found, 0, 1)

    def _rank(self, forced: np.ndarray, numbered: tuple[int, Fold]) -> list[np.ndarray]:
        number, (rows, _) = numbered
        start = order_by_f(self._table, rows, forced)

        def importances(columns: np.ndarray) -> np.ndarray:
            return self._boosting.fit(number, columns).feature_importances_

        return [
            paths.eliminate(start, len(forced), importances),
            *paths.forward(self._table, rows, start, len(forced)),
        ]

    def curve(self, learner: BaseLearner) -> Curve:
        quick, table = quick_form(learner, self._table), self._table
        same = type(quick) is type(self._booster) and vars(quick) == vars(self._booster)
        refits = self._boosting if same else Refits(quick, table, self._folds)
        rankings = self._rankings[self._best_path(refits)]
        sizes = self._sizes(learner, rankings[-1])

        def scored() -> Scored:
            return refits.scored([rankings[:-1, :size] for size in sizes])

        if len(self._judge.rows) >= _ENOUGH_TO_REFINE:
            steep = self._steep_sizes(sizes, self._judge.scores(*scored()))
            rankings = self._refined(refits, rankings, steep)
        predictions = scored()
        scores = np.nan_to_num(self._judge.scores(*predictions))
        best = scores.argmax()
        errors = self._judge.errors(*predictions, lambda each: each[best] - each, self._clusters)
        error = float(np.median(np.nan_to_num(errors)))
        return Curve(rankings[-1], sizes, scores, error, self._evidence(*predictions[1:]))

    def _best_path(self, refits: Refits) -> int:
        """By squared error, which tells rankings apart on fewer rows than most metrics do."""
        n_free = len(self._table.columns) - self._n_forced
        sizes = sorted({self._n_forced + min(each, 2 * n_free // 3) for each in _COMPARED_SIZES})
        subsets = [path[:-1, :size] for path in self._rankings for size in sizes]
        losses = self._judge.truth.mean(refits.predict(subsets).squared_errors(self._judge.truth.y))
        return _first_least(losses.reshape(len(self._rankings), -1).sum(axis=1))

    def _sizes(self, learner: BaseLearner, ranking: np.ndarray) -> np.ndarray:
        sizes = paths.sizes_up_to(len(ranking), self._n_forced)
        if not isinstance(learner, Ridge | RidgeClassifier) or len(self._rows) <= _MAX_RANK:
            return sizes
        widths = np.append(0, self._table.n_levels[ranking].clip(1, MAX_INDICATORS).cumsum())
        return sizes[: max(np.count_nonzero(widths[sizes] <= _MAX_RANK), 2)]

    def _steep_sizes(self, sizes: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """The small sizes at which one more column still makes a difference."""
        least = self._judge.scorer.metric.allowed_loss(_LEAST_RISE, scores[-1])
        steep = sizes[1:][np.diff(scores) > least]
        return steep[(steep > self._n_forced + 1) & (steep <= self._n_forced + _N_REFINED)]

    def _refined(self, refits: Refits, rankings: np.ndarray, steep: np.ndarray) -> np.ndarray:
        """Going down the sizes, put last the column that is missed least, in every ranking.

        Another column takes that place from the one that has it only by over a standard error.
        A size is tried if it is steep, or if the size above has just changed.
        """
        rankings, first = rankings.copy(), self._n_forced
        ranking, changed = rankings[-1], False
        for size in range(steep.max(initial=0), first + 1, -1):
            if not (changed or size in steep):
                continue
            places = range(size - 1, max(size - _N_CANDIDATES, first) - 1, -1)
            subsets = [[np.delete(ranking[:size], at)] * len(self._folds) for at in places]
            tried = refits.scored(subsets)
            scores = np.nan_to_num(self._judge.scores(*tried))
            errors = self._judge.errors(*tried, lambda each: each[0] - each, self._clusters)
            at = places[_first_least(scores[0] - scores + np.nan_to_num(errors))]
            if changed := at < size - 1:
                demoted = ranking[at]
                passing = ranking[at + 1 : size].copy()
                for each in rankings:
                    _move_behind(each[:size], demoted, passing)
        return rankings

    def _evidence(self, values: np.ndarray, proba: np.ndarray) -> float:
        """Whether predictions rise and fall with the target, at any size, as a z-score."""
        truth = self._judge.truth
        actual = np.eye(proba.shape[2])[truth.y] if proba.size else truth.y[:, None]
        predicted = proba if proba.size else values[..., None]
        terms = np.empty(values.shape)
        for fold in truth.folds:
            centred = predicted[:, fold] - predicted[:, fold][:, :1]  # so a constant stays exact
            centred -= centred.mean(axis=1, keepdims=True)
            terms[:, fold] = (centred * (actual[fold] - actual[fold].mean(axis=0))).sum(axis=2)
        means, errors = mean_and_error(terms, truth.weights, self._clusters)
        return float(np.max(means / np.where(errors > 0, errors, np.inf)))


def _move_behind(ranking: np.ndarray, column: int, others: np.ndarray) -> None:
    """If the column comes before any of the others, move it to just behind the last of them."""
    start, stop = np.flatnonzero(ranking == column), np.flatnonzero(np.isin(ranking, others))
    if len(start) and len(stop):
        ranking[start[0] : stop[-1] + 1] = np.roll(ranking[start[0] : stop[-1] + 1], -1)


def _first_least(losses: np.ndarray) -> int:
    """The position of the least, with no tie decided by rounding."""
    return int((losses / (np.abs(losses).max() or 1)).round(9).argmin())
