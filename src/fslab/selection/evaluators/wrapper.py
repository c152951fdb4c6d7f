"""Kohavi and John's wrapper: a subset is as good as a learner is with it."""

from itertools import islice
from typing import Any

import numpy as np

from fslab.data.folds import Fold, given_folds, is_given, partitions
from fslab.data.subsets import Subsets, columns_of
from fslab.data.table import Table
from fslab.errors import require_count
from fslab.kernels.java_random import as_seed
from fslab.kernels.threads import parallel_map
from fslab.kernels.ties import TIE
from fslab.learners.boosters import HoldsBooster
from fslab.learners.encoded import as_learner
from fslab.metrics import Cost, Scorer, Scoring
from fslab.selection.evaluators.base import Evaluator, Merit
from fslab.selection.evaluators.inner_cv import InnerCV
from fslab.selection.evaluators.judge import Judge

#: A candidate leaves the race when it trails the leader by this many standard errors.
RACE_MARGIN = 2.0
#: The folds that every candidate of a race runs.
HEAT_FOLDS = 2
#: A batch is cut so that no more predictions than this are held at once.
_MAX_PREDICTIONS = 2**23


class Wrapper(HoldsBooster, Evaluator):
    """Score a subset by a learner's cross-validated performance on it.

    Parameters
    ----------
    learner : classifier or regressor
        One of fslab's, or any of scikit-learn's kind. If the rows have weights, it must take them.
    cv : int, "train", splitter or iterable of (train, test), default=5
        "train" scores on the training rows themselves, like Weka's ClassifierSubsetEval.
    max_repeats : int, default=5
    threshold : float, default=0.01
        With an integer ``cv``, the cross-validation is run twice, and then again while the
        deviation of its errors exceeds this share of their mean, as in Weka.
    scoring : str or callable, default="auto"
        A metric's name, or any scikit-learn scorer. "auto" is R² for numbers. For classes it is
        accuracy, unless the largest has over 80% of the rows, and then AUC. A scorer of your own
        is called on each fold, with the test rows of the subset's columns as X.
    positive : label, optional
        The class that is scored against the rest. Of two, 1 or True, or else the rarer.
    cost : dict or "inverse_frequency", optional
    racing : bool, default=False
        Drop a candidate once its first folds or repeats show that it cannot win its batch. This
        pays for slow learners, and may rarely change the choice.
    out_of_bag : bool, default=True
        With an integer ``cv``, score a forest out of bag, in one fit. Grouped and ordered rows,
        and those with weights above 1, are always cross-validated.
    random_state : int, default=1
        Seeds the folds.
    """

    def __init__(
        self,
        learner: Any,
        *,
        cv: Any = 5,
        max_repeats: int = 5,
        threshold: float = 0.01,
        scoring: Scoring = "auto",
        positive: Any = None,
        cost: Cost | None = None,
        racing: bool = False,
        out_of_bag: bool = True,
        random_state: Any = 1,
    ) -> None:
        self.learner = learner
        self.cv = cv
        self.max_repeats = max_repeats
        self.threshold = threshold
        self.scoring = scoring
        self.positive = positive
        self.cost = cost
        self.racing = racing
        self.out_of_bag = out_of_bag
        self.random_state = random_state

    def bind(self, table: Table, rows: np.ndarray) -> Merit:
        learner = as_learner(self.learner)
        learner.require_table(table, rows)
        learner._check_params()
        scorer = Scorer.of(self.scoring, table, rows, positive=self.positive, cost=self.cost)
        if isinstance(self.cv, str) and self.cv == "train":
            repeats = [[Fold(rows, rows)]]
        elif not is_given(self.cv):
            require_count("cv", self.cv, 2)
            require_count("max_repeats", self.max_repeats)
            exchangeable = table.groups is None and table.times is None
            light = table.weights[rows].max() <= 1  # a heavier row is in nearly every bootstrap
            if self.out_of_bag and exchangeable and light and hasattr(learner, "out_of_bag"):
                return _OutOfBag(learner, Judge.of(table, scorer, [rows]))
            splits = partitions(table, rows, self.cv, as_seed(self.random_state))
            repeats = list(islice(splits, self.max_repeats if self.threshold >= 0 else 1))
        else:
            repeats = [given_folds(self.cv, table, rows)]
        return _CrossValidated(
            InnerCV(table, learner, scorer, repeats), self.threshold, self.racing
        )


class _CrossValidated(Merit):
    def __init__(self, inner: InnerCV, threshold: float, racing: bool) -> None:
        super().__init__()
        self._inner, self._threshold, self._racing = inner, threshold, racing
        self.affordable = 1e8 / max(inner.n_rows, 400)

    def __call__(self, subsets: Subsets) -> np.ndarray:
        stride = max(1, _MAX_PREDICTIONS // self._inner.cells_per_subset)
        parts = np.split(np.arange(subsets.size), range(stride, subsets.size, stride))
        score = self._race if self._racing else self._repeat
        merits = np.concatenate([score(subsets.take(part)) for part in parts])
        return _significant(merits) if self._inner.scorer.metric.in_target_units else merits

    def _repeat(self, subsets: Subsets) -> np.ndarray:
        """Each subset's mean score, over as many repeats as it needs."""
        inner = self._inner
        merits, running = np.empty(subsets.size), np.arange(subsets.size)
        scores = inner.scores(subsets, range(min(2, inner.n_repeats)))
        while True:
            merits[running] = mean = scores.mean(axis=0)
            deviation = scores.std(axis=0)
            again = deviation > self._threshold * np.abs(inner.scorer.metric.best - mean) + TIE
            if self._racing:
                error = np.sqrt(2 * np.mean(deviation**2) / max(len(scores) - 1, 1))
                again &= mean + RACE_MARGIN * error >= np.fmax.reduce(merits)
            if len(scores) == inner.n_repeats or not again.any():
                return merits
            running = running[again]
            more = inner.scores(subsets.take(running), [len(scores)])
            scores = np.vstack([scores[:, again], more])

    def _race(self, subsets: Subsets) -> np.ndarray:
        """Run a heat on the first folds; a loser's merit is the leader's, less its lag there."""
        if subsets.size == 1 or self._inner.n_folds <= HEAT_FOLDS:
            return self._repeat(subsets)
        leader, lag, error = self._inner.lags(subsets, HEAT_FOLDS)
        still_in = ~(lag > RACE_MARGIN * error)  # as is one whose lag is undefined
        merits = np.empty(subsets.size)
        merits[still_in] = self._repeat(subsets.take(np.flatnonzero(still_in)))
        merits[~still_in] = merits[leader] - lag[~still_in]
        return merits


def _significant(errors: np.ndarray) -> np.ndarray:
    """Errors in the target's units, to 11 digits, so that rounding cannot break a tie."""
    fractions, exponents = np.frexp(errors)
    return np.ldexp(fractions.round(11), exponents)


class _OutOfBag(Merit):
    affordable = 2**11

    def __init__(self, forest: Any, judge: Judge) -> None:
        super().__init__()
        self._predict, self._judge = forest.out_of_bag(judge.table, judge.rows), judge

    def __call__(self, subsets: Subsets) -> np.ndarray:
        def score(i: int) -> float:
            values, proba = self._predict(columns_of(subsets, i))
            return self._judge(subsets.take(np.array([i])), values[None], proba[None])[0]

        return np.array(parallel_map(score, range(subsets.size)))
