"""Predicts what a plan's selection gains over the same learner on all features, with an interval.

The ranking's own differences would promise too much: a plan comes first partly because its error
is favourable, and a few tables have gains that are far from typical. So this model fits the median.
"""

import numpy as np

#: An interval is meant to cover this share of the gains.
COVERAGE = 0.8
#: The typical error of a stabilised gain, and the size below which errors count as squares.
_TYPICAL, _SMALL = 0.015, 0.005
_REWEIGHTINGS = 4
#: A plan's errors are pooled with those of all plans, as if those were this many tables more.
_PRIOR_TABLES = 5


class GainModel:
    """Penalised median regression, by iteratively reweighted least squares.

    Parameters
    ----------
    terms : ndarray of shape (tables, plans, terms)
        Each plan's terms less those of its baseline.
    gains : ndarray of shape (tables, plans)
        Stabilised; NaN where unknown.
    precision : ndarray of shape (tables,)
    """

    def __init__(self, terms: np.ndarray, gains: np.ndarray, precision: np.ndarray) -> None:
        tried = ~np.isnan(gains)
        X, y, weights = terms[tried], gains[tried], np.ones(tried.sum())
        for _ in range(_REWEIGHTINGS):
            rooted = X * np.sqrt(weights[:, None])
            gram = rooted.T @ rooted + np.eye(X.shape[1])
            self._coefficients = np.linalg.solve(gram, X.T @ (weights * y))
            weights = _TYPICAL / np.abs(y - X @ self._coefficients).clip(_SMALL)
        fitted = terms @ self._coefficients
        errors = (gains - fitted) / _spread(fitted, precision[:, None])
        typical = np.abs(errors[tried]).mean() if tried.any() else 0
        sums = np.nansum(np.abs(errors), axis=0) + _PRIOR_TABLES * typical
        self._sizes = sums / (tried.sum(axis=0) + _PRIOR_TABLES)
        levels = (1 - COVERAGE) / 2, (1 + COVERAGE) / 2
        self._ends = np.quantile((errors / self._sizes)[tried], levels) if typical else np.zeros(2)

    def predict(self, terms: np.ndarray, precision: float) -> np.ndarray:
        """For one table, a row each for the plans' gains, and their intervals' two ends."""
        gains = terms @ self._coefficients
        return gains + np.outer([0, *self._ends], self._sizes * _spread(gains, precision))


def _spread(gains: np.ndarray, precision: np.ndarray | float) -> np.ndarray:
    """Errors are larger on small tables, and where a large gain or loss is expected."""
    return (2 * _TYPICAL + np.abs(gains)) / precision
