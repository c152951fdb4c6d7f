"""Whether a difference between two sets of predictions is more than chance."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from fslab.data.table import Table
from fslab.evaluation.protocol import Predictions, Splits
from fslab.metrics import Scorer

#: Intervals miss the truth, and verdicts are wrong, at most this often.
ALPHA = 0.05
#: The default loss that still counts as "as good".
TOLERANCE = 0.01

BETTER, AS_GOOD, UNDECIDED, WORSE = ("better", "as good", "undecided", "worse")

#: A test set is jackknifed in at most this many blocks of rows or groups.
_MAX_BLOCKS = 200
#: Folds share training rows, so their scores vary less than independent ones would. Nadeau and
#: Bengio allow for that once. Selection repeats the same accident in every fold, which takes twice;
#: and three times for a ranking, which shows an accident that is too weak to change a label.
_OVERLAP_FACTOR, _RANKING_OVERLAP_FACTOR = 2, 3


class Estimate(NamedTuple):
    """A score on all test rows, and the same score without each block of them in turn."""

    score: float
    replicates: np.ndarray
    predictions: Predictions


class Gain(NamedTuple):
    """A difference in the metric, positive when better, with its 95% interval."""

    value: float
    low: float
    high: float
    p_value: float

    def verdict(self, margin: float) -> str:
        """What the interval shows. A loss of at most ``margin`` counts as none."""
        if self.low > 0:
            return BETTER
        if self.low >= -margin:
            return AS_GOOD
        return WORSE if self.high < 0 else UNDECIDED


class Jackknife:
    """Compares predictions by leaving out one fold at a time, or one block of a single test set.

    The estimate and its error thus describe the same quantity, however the metric combines
    folds. Over folds the error is that of Nadeau and Bengio's corrected t-test, made wider in two
    ways that benchmarks/levels.py shows to be needed: see ``_OVERLAP_FACTOR`` and ``_error``.
    """

    def __init__(self, scorer: Scorer, table: Table, splits: Splits) -> None:
        self._scorer, rows = scorer, splits.tested
        self._truth = scorer.truth(table, [fold.test for fold in splits.folds])
        if len(splits.folds) > 1:
            self._block = np.repeat(range(len(splits.folds)), np.diff(self._truth.edges))
            self._overlap = len(rows) / sum(len(fold.train) for fold in splits.folds)
        else:
            units = table.rows if table.groups is None else table.groups
            self._block, self._overlap = pd.factorize(units[rows])[0] % _MAX_BLOCKS, 0.0
        self._n_rows = np.count_nonzero(np.bincount(rows))
        self._n_repeats = len(rows) // self._n_rows

    def estimate(self, predictions: Predictions) -> Estimate:
        scorer, truth = self._scorer, self._truth
        values, proba = (each[None] for each in predictions.pooled())
        if scorer.metric.by_fold and len(truth.folds) > 1:
            # A fold with one class has no ranking to score, and so is no block either.
            scores = scorer.fold_scores(truth, values, proba)[:, 0]
            scores = scores[np.isfinite(scores)]
            replicates = (scores.sum() - scores) / max(len(scores) - 1, 1)
            return Estimate(scores.mean() if len(scores) else np.nan, replicates, predictions)

        def without(block: int) -> float:
            kept = np.flatnonzero(self._block != block)
            shares = proba[:, kept] if scorer.metric.needs_proba else None
            return scorer(truth.take(kept), values[:, kept], shares)[0]

        blocks = range(self._block.max() + 1 if self._block.any() else 0)
        replicates = np.array([without(block) for block in blocks])
        return Estimate(scorer(truth, values, proba)[0], replicates, predictions)

    def gain(self, ours: Estimate, theirs: Estimate) -> Gain:
        """How much better the first is. Without two blocks to compare there is no interval."""
        pairs = zip(ours.predictions.per_fold, theirs.predictions.per_fold, strict=True)
        if all(first is second for first, second in pairs):  # one model, so nothing to estimate
            return Gain(0.0, 0.0, 0.0, 1.0)
        value, leads = float(ours.score - theirs.score), ours.replicates - theirs.replicates
        leads = leads[np.isfinite(leads)]
        if len(leads) < 2 * self._n_repeats:
            return Gain(value, np.nan, np.nan, np.nan)
        error, freedom = self._error(leads)
        # Equal results on n rows do not show that two models differ by less than one row in n.
        unit = max(abs(ours.score), abs(theirs.score)) if self._scorer.metric.is_error else 1.0
        error = max(error, unit / self._n_rows, np.finfo(float).tiny)
        value *= abs(value) > 1e-9 * error  # a tie, but for rounding
        reach = float(stdtrit(freedom, 1 - ALPHA / 2) * error)
        p_value = float(2 * stdtr(freedom, -abs(value) / error))
        return Gain(value + 0.0, value - reach, value + reach, p_value)

    def _error(self, replicates: np.ndarray) -> tuple[float, float]:
        """The standard error and its degrees of freedom."""
        n, deviations = len(replicates), replicates - replicates.mean()
        squares = deviations @ deviations
        if self._overlap:
            # Repeats steady the estimate, but bring no new rows: they count as one partition.
            n_folds = n / self._n_repeats
            factor = _RANKING_OVERLAP_FACTOR if self._scorer.metric.by_fold else _OVERLAP_FACTOR
            spread = 1 / n_folds + factor * self._overlap
            return np.sqrt((n - 1) * squares * spread), n_folds - 1
        # Satterthwaite: if a few blocks, such as a rare class's, carry the error, it is less sure.
        kurtosis = n * np.sum((deviations**2 / squares) ** 2) - 3 if squares else 0
        return np.sqrt((n - 1) * squares / n), 2 / (max(kurtosis, 0) / n + 2 / (n - 1))


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's correction for having made all of these tests. NaN stands for no test."""
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)
