"""The ridge classifier: least squares on the classes' indicators, with calibrated probabilities."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from fslab.data.dense import DenseEncoding
from fslab.data.table import Table
from fslab.kernels.threads import serial_blas
from fslab.kernels.ties import TIE
from fslab.learners.additive import AdditiveLearner
from fslab.learners.base import WeightedLearner
from fslab.learners.prediction import Prediction
from fslab.learners.ridge.estimator import BLOCK_CELLS

#: The penalties to choose from, for each unit of row weight.
ALPHAS = np.logspace(-5, 3, 17)
#: Standardised numbers are clipped to this, so that a heavy tail cannot steer the fit.
MAX_DEVIATIONS = 4.0
#: A table with more encoded cells is sampled down to them.
MAX_CELLS = 2**26
_NEWTON_STEPS = 8
#: The least slope of the log odds in a standardised score, so that rows keep their order.
_MIN_SLOPE = 0.01


class LogOdds(NamedTuple):
    """A linear function for each class against the rest; of two classes, for the second."""

    encoding: DenseEncoding
    coefficients: np.ndarray  #: of shape (encoded columns, outputs)
    intercepts: np.ndarray
    classes: np.ndarray  #: the codes of the classes that had rows
    alpha: float


class RidgeClassifier(AdditiveLearner, WeightedLearner):
    """A penalised linear classifier that needs no tuning, and is quick on any shape of table.

    It is a ridge regression on each class's indicator. The penalty is the one with the least
    leave-one-out error, and Platt scaling of the leave-one-out scores gives the probabilities.
    Numeric columns are standardised and clipped to four deviations, nominal ones are one-hot
    encoded, and a missing value is the column's mean or mode.

    Parameters
    ----------
    random_state : int, default=1
        Draws the sample of a table that has over 67 million encoded cells.

    Attributes
    ----------
    alpha_ : float
        The penalty that was chosen.
    model_ : LogOdds
        The encoding, and the coefficients of the log odds.

    Examples
    --------
    >>> from fslab.learners import RidgeClassifier
    >>> X, y = [[x] for x in range(20)], ["low"] * 10 + ["high"] * 10
    >>> RidgeClassifier().fit(X, y).predict([[3], [16]]).tolist()
    ['low', 'high']
    """

    def __init__(self, *, random_state: int = 1) -> None:
        self.random_state = random_state

    @property
    def alpha_(self) -> float:
        return self.model_.alpha

    def _learn(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> LogOdds | None:
        if len(classes := np.unique(table.y[rows])) < 2:
            return None
        encoding = DenseEncoding.centring(table, rows, columns)
        rows = self._at_most(
            max(MAX_CELLS // len(encoding.source), 1), table, rows, self.random_state
        )
        X, weights = clipped(encoding, table, rows), table.weights[rows]
        Y = (table.y[rows, None] == (classes[1:] if len(classes) == 2 else classes)).astype(float)
        with serial_blas():
            center = weights @ X / weights.sum()
            X -= center
            coefficients, held_out, alpha = _ridge(X, Y - weights @ Y / weights.sum(), weights)
            slopes, intercepts = _platt(held_out, Y, weights)
            coefficients *= slopes
            intercepts -= center @ coefficients
        return LogOdds(encoding, coefficients, intercepts, classes, alpha)

    def _importances(self) -> np.ndarray:
        return self.model_.encoding.norms(self.model_.coefficients.T, self.n_features_in_)

    def _sums(self, table: Table, rows: np.ndarray) -> np.ndarray:
        encoding, coefficients, intercepts, _, _ = self.model_
        blocks = np.array_split(rows, 1 + len(rows) * len(coefficients) // BLOCK_CELLS)
        sums = [np.einsum("ij,jk->ik", clipped(encoding, table, b), coefficients) for b in blocks]
        return np.vstack(sums) + intercepts

    def _terms(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        encoding = self.model_.encoding.take(
            chosen := np.isin(self.model_.encoding.source, columns)
        )
        return encoding.terms(
            clipped(encoding, table, rows), self.model_.coefficients[chosen], columns
        )

    def _chances(self, log_odds: np.ndarray) -> np.ndarray:
        """Each class's probability against the rest."""
        chances, classes = np.zeros((len(log_odds), len(self.class_weights_))), self.model_.classes
        both = np.hstack([-log_odds, log_odds]) if len(classes) == 2 else log_odds
        chances[:, classes] = expit(both) + np.finfo(float).tiny
        return chances

    def _votes(self, table: Table, rows: np.ndarray) -> np.ndarray:
        return self._chances(self._sums(table, rows))

    def _from_sums(self, sums: np.ndarray) -> Prediction:
        return self._decide(self._chances(sums))


def clipped(encoding: DenseEncoding, table: Table, rows: np.ndarray) -> np.ndarray:
    """The encoded rows, with no value beyond ``MAX_DEVIATIONS``."""
    X = encoding.transform(table, rows)
    return X.clip(-MAX_DEVIATIONS, MAX_DEVIATIONS, out=X)


def _ridge(X: np.ndarray, Y: np.ndarray, w: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """For centred X and Y: the coefficients, each row's leave-one-out scores, and the penalty.

    A row of weight 2 counts as two rows, of which one is left out.
    """
    root, total = np.sqrt(w)[:, None], w.sum()
    X *= root
    tall = len(X) > X.shape[1]
    values, vectors = np.linalg.eigh(X.T @ X if tall else X @ X.T)
    values = values.clip(min=0)
    components = X @ vectors if tall else vectors * np.sqrt(values)
    products = components.T @ (Y * root)
    components /= root
    inverses = 1 / (values[:, None] + ALPHAS * total)
    left_out = w.clip(max=1)[:, None]
    free = (1 - left_out * (np.square(components) @ inverses + 1 / total)).clip(min=1e-9)

    def residuals(at: int) -> np.ndarray:
        return (Y - components @ (products * inverses[:, at, None])) / free[:, at, None]

    errors = np.array([w @ np.square(residuals(at)).sum(axis=1) for at in range(len(ALPHAS))])
    best = int(np.flatnonzero(errors <= errors.min() * (1 + TIE))[-1])
    right_side = X.T @ (Y * root) if tall else Y * root
    solution = vectors @ (vectors.T @ right_side * inverses[:, best, None])
    # Leaving a row out also moves the mean away from its class, which is no part of its score.
    scores = Y / (1 - left_out / total) - residuals(best)
    return solution if tall else X.T @ solution, scores, float(ALPHAS[best] * total)


def _platt(scores: np.ndarray, Y: np.ndarray, w: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each output's slope and intercept in a logistic regression on its score, by Newton's method.

    Platt's targets lie just inside 0 and 1, which keeps the slope finite if the classes separate.
    """
    total, n_ones = w.sum(), w @ Y
    targets = np.where(Y > 0, (n_ones + 1) / (n_ones + 2), 1 / (total - n_ones + 2))
    spread = np.sqrt(w @ np.square(scores) / total).clip(min=1e-6)
    z, slopes, intercepts = scores / spread, np.zeros(Y.shape[1]), logit(w @ targets / total)
    for _ in range(_NEWTON_STEPS):
        p = expit(z * slopes + intercepts)
        curvature = p * (1 - p)
        mean = w @ (curvature * z) / (w @ curvature)
        step = w @ ((targets - p) * (z - mean)) / (w @ (curvature * np.square(z - mean)) + 1e-9)
        step = (slopes + step.clip(-1 - slopes, 1 + slopes)).clip(min=_MIN_SLOPE) - slopes
        slopes += step
        intercepts += (w @ (targets - p) / (w @ curvature)).clip(-2, 2) - mean * step
    return slopes / spread, intercepts
