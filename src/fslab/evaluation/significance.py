"""Whether a difference between two sets of predictions is more than chance."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from fslab.data.table import Table
from fslab.evaluation.protocol import Predictions, Splits, score
from fslab.learners.base import Prediction
from fslab.metrics import Metric

#: Intervals miss the truth, and verdicts are wrong, at most this often.
ALPHA = 0.05

#: A test set is jackknifed in at most this many blocks of rows or groups.
_MAX_BLOCKS = 200


class Gain(NamedTuple):
    """A difference in the metric, positive when better, with its 95% interval."""

    value: float
    low: float
    high: float
    p_value: float


def gain(
    metric: Metric, table: Table, splits: Splits, ours: Predictions, baseline: Predictions
) -> Gain:
    """The pooled difference, by a corrected t-test over folds, or a paired one over a test set."""

    def lead(rows: np.ndarray, first: Prediction, second: Prediction) -> float:
        return score(metric, table, rows, first) - score(metric, table, rows, second)

    rows, pooled = splits.tested, (ours.pooled(), baseline.pooled())
    if len(splits.folds) > 1:
        by_fold = zip(splits.folds, ours.per_fold, baseline.per_fold, strict=True)
        leads = _defined([lead(fold.test, *pair) for fold, *pair in by_fold])
        # Nadeau and Bengio: folds share training rows, so their leads vary less than they seem.
        overlap = len(rows) / sum(len(fold.train) for fold in splits.folds)
        spread = 1 / max(len(leads), 1) + overlap
    else:
        # The jackknife. For accuracy, with a row to a block, it is the paired t-test on rows.
        units = (
            np.arange(len(rows)) if table.groups is None else pd.factorize(table.groups[rows])[0]
        )
        block = units % _MAX_BLOCKS
        others = [block != each for each in range(block.max() + 1)] if block.any() else []
        leads = _defined(
            [
                lead(rows[kept], *(Prediction(a[kept], b[kept]) for a, b in pooled))
                for kept in others
            ]
        )
        spread = (len(leads) - 1) ** 2 / max(len(leads), 1)

    value = round(lead(rows, *pooled), 12)
    if len(leads) < 2:
        return Gain(value, np.nan, np.nan, np.nan)
    error, freedom = np.sqrt(spread * leads.var(ddof=1)), len(leads) - 1
    reach = float(stdtrit(freedom, 1 - ALPHA / 2) * error)
    p_value = 2 * stdtr(freedom, -abs(value) / error) if error > 0 else value == 0
    return Gain(value, value - reach, value + reach, float(p_value))


def _defined(values: list[float]) -> np.ndarray:
    return np.array([each for each in values if np.isfinite(each)])


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's correction for having made all of these tests. NaN stands for no test."""
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)


def verdict(value: float, p_value: float) -> str:
    """One of better, worse and undecided."""
    if p_value < ALPHA:
        return "better" if value > 0 else "worse"
    return "undecided"
