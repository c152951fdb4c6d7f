"""Predicts what a plan's selection gains over the same learner on all features, with an interval.

The ranking's own differences would promise too much: a plan comes first partly because its error
is favourable, and a few tables have gains that are far from typical. So this model fits the median.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fslab.meta.features import MAX_ROWS
from fslab.meta.plan import Plan
from fslab.meta.recommender import precision, shrunk_means

#: An interval is meant to cover this share of the gains.
COVERAGE = 0.8
#: The model errs less on the tables that it was fitted on, so there it has to cover this share.
_FITTED_COVERAGE = 0.84
#: The typical error of a stabilised gain, and the size below which errors count as squares.
_TYPICAL, _SMALL = 0.015, 0.005
_REWEIGHTINGS = 4


class GainModel:
    """A median regression, and a second one that calibrates it.

    Selection helps a learner most when rows are few, so a gain in the landmarks' sample often
    vanishes on the whole table, while a loss stays. The calibration learns how much of each holds.

    Parameters
    ----------
    tables : DataFrame
    plans : list of Plan
    terms : ndarray of shape (tables, plans, terms)
        Each plan's terms less those of its baseline.
    gains : ndarray of shape (tables, plans)
        Stabilised; NaN where unknown.
    """

    def __init__(
        self, tables: pd.DataFrame, plans: Sequence[Plan], terms: np.ndarray, gains: np.ndarray
    ) -> None:
        self._learners = pd.get_dummies([each.learner for each in plans]).to_numpy(float)
        self._coefficients = _median_regression(terms, gains)
        rough = terms @ self._coefficients
        self._calibration = _median_regression(self._parts(tables, rough), gains - rough)
        fitted, tried = self._gains(tables, terms), ~np.isnan(gains)
        errors = (gains - fitted) / _spread(tables, fitted)
        typical = np.abs(errors[tried]).mean() if tried.any() else 0
        self._sizes = shrunk_means(np.nansum(np.abs(errors), axis=0), tried.sum(axis=0), typical)
        levels = (1 - _FITTED_COVERAGE) / 2, (1 + _FITTED_COVERAGE) / 2
        self._ends = np.quantile((errors / self._sizes)[tried], levels) if typical else np.zeros(2)

    def predict(self, table: pd.DataFrame, terms: np.ndarray) -> np.ndarray:
        """For one table, a row each for the plans' gains, and their intervals' two ends."""
        gains = self._gains(table, terms)
        return gains + np.outer([0, *self._ends], self._sizes * _spread(table, gains))

    def _gains(self, tables: pd.DataFrame, terms: np.ndarray) -> np.ndarray:
        rough = terms @ self._coefficients
        return rough + self._parts(tables, rough) @ self._calibration

    def _parts(self, tables: pd.DataFrame, rough: np.ndarray) -> np.ndarray:
        """A loss; and a gain, by how far the table exceeds the sample and by learner."""
        unseen = np.log(tables[["rows"]].to_numpy(float).clip(MAX_ROWS) / MAX_ROWS)
        loss, gain = np.minimum(rough, 0), np.maximum(rough, 0)
        by_learner = gain[..., None] * self._learners
        return np.dstack([loss, gain, gain * unseen, by_learner]) / (2 * _TYPICAL)


def _median_regression(terms: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """With a standard normal prior, by iteratively reweighted least squares."""
    known = ~np.isnan(targets)
    X, y, weights = terms[known], targets[known], np.ones(known.sum())
    for _ in range(_REWEIGHTINGS):
        rooted = X * np.sqrt(weights[:, None])
        coefficients = np.linalg.solve(rooted.T @ rooted + np.eye(X.shape[1]), X.T @ (weights * y))
        weights = _TYPICAL / np.abs(y - X @ coefficients).clip(_SMALL)
    return coefficients


def _spread(tables: pd.DataFrame, gains: np.ndarray) -> np.ndarray:
    """Errors are larger on small tables, and where a large gain or loss is expected."""
    return (2 * _TYPICAL + np.abs(gains)) / precision(tables)[:, None]
