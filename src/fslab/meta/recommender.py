"""Predicts each plan's score on a table, from the plans' scores on known ones."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.preprocessing import StandardScaler

from fslab.meta import design
from fslab.meta.features import MAX_ROWS
from fslab.meta.plan import Plan

#: The prior deviation of each kind of coefficient, as a multiple of a typical result's noise.
_LANDMARK, _PART, _TRAIT, _PLAN = 3.0, 0.1, 0.03, 0.06
#: A plan's noise is shrunk as if it had been typical on this many more tables.
_PRIOR_TABLES = 5


class Recommender:
    """A Bayesian linear model of all results at once, with a free level for each table.

    A plan's score follows the landmarks of its learner, and each method and each learner has its
    own slopes on the table's traits. Any result may be missing.

    Parameters
    ----------
    tables : DataFrame
        The known tables' meta-features.
    plans : list of Plan
    scores : ndarray of shape (tables, plans)
        From 0 to 1, and higher is better. NaN where a plan was not tried.

    Attributes
    ----------
    known_terms : ndarray of shape (tables, plans, terms)
    covariance : ndarray
        Of the coefficients, given the results.
    """

    def __init__(self, tables: pd.DataFrame, plans: Sequence[Plan], scores: np.ndarray) -> None:
        self._plans, self._scaler = plans, StandardScaler().fit(design.traits(tables))
        tried, targets = ~np.isnan(scores), design.stabilised(scores)
        weights = tried * precision(tables)[:, None] * _plan_precision(targets)
        self.known_terms = self.terms(tables)
        cells = np.dstack([self.known_terms, np.nan_to_num(targets)])
        shares = weights / weights.sum(axis=1, keepdims=True).clip(np.finfo(float).tiny)
        cells -= shares[:, None] @ cells  # which removes each table's level
        weighted = cells[tried] * np.sqrt(weights[tried, None])
        X, y = weighted[:, :-1], weighted[:, -1]
        self.covariance = np.linalg.inv(X.T @ X + np.eye(X.shape[1]))
        self._coefficients = self.covariance @ (X.T @ y)

    def terms(self, tables: pd.DataFrame) -> np.ndarray:
        """The model's inputs, scaled so that each coefficient has a standard normal prior."""
        traits = self._scaler.transform(design.traits(tables)).clip(-3, 3)
        return np.dstack(
            [
                _LANDMARK * design.landmark_terms(tables, self._plans),
                design.by_part(np.c_[np.full(len(tables), _PART), _TRAIT * traits], self._plans),
                _PLAN * design.by_plan(len(tables), len(self._plans)),
            ]
        )

    def expect(self, tables: pd.DataFrame) -> np.ndarray:
        """The stabilised scores, of shape (tables, plans), up to a constant for each table."""
        return self.terms(tables) @ self._coefficients


def precision(tables: pd.DataFrame) -> np.ndarray:
    """How far each table's results can be trusted. It is 1 once the landmarks see no more rows."""
    return np.sqrt(tables["rows"].to_numpy(float).clip(max=MAX_ROWS) / MAX_ROWS)


def _plan_precision(targets: np.ndarray) -> np.ndarray:
    """The same for plans: an erratic one should have less say in what all plans share."""
    leads = pd.DataFrame(targets).sub(pd.DataFrame(targets).median(axis=1), axis=0)
    squares, counts = ((leads - leads.mean()) ** 2).sum().to_numpy(), leads.count().to_numpy()
    if not squares.any():
        return np.ones(len(counts))
    typical = squares.sum() / counts.sum()
    return typical / shrunk_means(squares, counts, typical)


def shrunk_means(sums: np.ndarray, counts: np.ndarray, typical: float) -> np.ndarray:
    """Each plan's mean error, drawn towards the typical one if the plan has few results."""
    return (sums + _PRIOR_TABLES * typical) / (counts + _PRIOR_TABLES)


def portfolio(expected: np.ndarray, errors: np.ndarray, count: int) -> list[int]:
    """The plan that is expected to be best, and then each that adds most to the best so far
    when the expectations are wrong by a row of ``errors``."""
    left = np.argsort(-expected.round(9), kind="stable").tolist()
    outcomes, chosen = expected + np.nan_to_num(errors), [left.pop(0)]
    while left and len(chosen) < count:
        with_each = np.maximum(outcomes[:, left], outcomes[:, chosen].max(axis=1, keepdims=True))
        chosen.append(left.pop(with_each.mean(axis=0).round(9).argmax()))
    return chosen
