"""Scoring and misclassification cost, shared by wrappers, tuning and evaluation."""

from collections.abc import Callable, Mapping
from math import isfinite
from numbers import Real
from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.utils.metaestimators import available_if

from fslab.data.schema import as_text
from fslab.errors import InputError, require, unknown

#: ``{actual: {predicted: cost}}`` by class name, or "inverse_frequency".
Cost = Mapping[Any, Mapping[Any, float]] | str
Scoring = str | Callable[..., float]

_ADDITIVE = ("accuracy", "balanced_accuracy", "cost")
_OWN = (*_ADDITIVE, "f1_macro", "roc_auc")


def cost_matrix(cost: Cost, classes: np.ndarray, class_weights: np.ndarray) -> np.ndarray:
    """The cost of each (actual, predicted) pair. Errors that are not listed cost 1.

    With "inverse_frequency", an error costs one over the share of the actual class.
    """
    matrix = 1 - np.eye(len(classes))
    if cost == "inverse_frequency":
        return matrix * _inverse_frequencies(class_weights)[:, None]
    shape = "A cost is 'inverse_frequency', or {actual: {predicted: cost}} by class name."
    if not isinstance(cost, Mapping):
        raise InputError(shape)
    for actual, row in cost.items():
        require(isinstance(row, Mapping), shape)
        for predicted, value in row.items():
            require(
                isinstance(value, Real) and isfinite(value) and value >= 0,
                f"The cost of taking {actual!r} for {predicted!r} must be a number of at least 0.",
            )
            matrix[_code(actual, classes), _code(predicted, classes)] = value
    return matrix


def _code(name: Any, classes: np.ndarray) -> int:
    names = [as_text(each) for each in classes]
    if as_text(name) not in names:
        raise unknown("class", as_text(name), names)
    return names.index(as_text(name))


def _inverse_frequencies(class_weights: np.ndarray) -> np.ndarray:
    return class_weights.sum() / np.where(class_weights > 0, class_weights, np.inf)


class Metric:
    """Scores predictions of class codes, pooled over rows. Higher is better, so cost is negated.

    Parameters
    ----------
    scoring : str or callable
        "cost", or any scikit-learn scorer or its name. For metrics that need a positive class,
        it is the last in sorted order; ``roc_auc`` on more classes is the one-against-rest mean.
    classes : ndarray
        The labels that the codes stand for.
    cost : dict or "inverse_frequency", optional
    """

    def __init__(self, scoring: Scoring, classes: np.ndarray, cost: Cost | None = None) -> None:
        if isinstance(scoring, str) and scoring not in (*_OWN, *get_scorer_names()):
            raise unknown("metric", scoring, (*_OWN, *get_scorer_names()))
        require(scoring != "cost" or cost is not None, "The metric 'cost' needs a cost matrix.")
        if cost is not None:
            cost_matrix(cost, classes, np.ones(len(classes)))
        self.scoring, self.classes, self.cost = scoring, classes, cost
        #: The score of faultless predictions.
        self.perfect = 0.0 if str(scoring).startswith(("cost", "neg_")) else 1.0
        #: Whether the score is a weighted mean of ``row_scores``.
        self.additive = scoring in _ADDITIVE

    def __call__(
        self, y: np.ndarray, weights: np.ndarray, labels: np.ndarray, proba: Any = None
    ) -> np.ndarray:
        """Score each row of ``labels``, of shape (models, rows). NaN where that is undefined.

        ``proba`` has shape (models, rows, classes). A label of -1 is wrong for every class.
        """
        if self.additive:
            return (
                np.einsum("mr,r->m", self.row_scores(y, weights, labels), weights) / weights.sum()
            )
        score = {"f1_macro": self._f1_macro, "roc_auc": self._roc_auc}.get(str(self.scoring))
        shares = [None] * len(labels) if proba is None else proba
        pairs = zip(labels, shares, strict=True)
        return np.array([(score or self._from_scorer)(y, weights, *pair) for pair in pairs])

    def row_scores(self, y: np.ndarray, weights: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """What each row adds to an additive score; for any other, whether the row is right."""
        if self.scoring not in ("cost", "balanced_accuracy"):
            return labels == y
        class_weights = np.bincount(y, weights, len(self.classes))
        if self.cost is not None and self.scoring == "cost":
            matrix = cost_matrix(self.cost, self.classes, class_weights)
            return -np.c_[matrix, matrix.max(axis=1)][y, labels]  # -1 costs the row's worst
        worth = _inverse_frequencies(class_weights) / np.count_nonzero(class_weights)
        return (labels == y) * worth[y]

    def needs_proba(self, y: np.ndarray) -> bool:
        """Whether labels alone are not enough."""
        if self.scoring in _OWN:
            return self.scoring == "roc_auc"
        try:
            self._from_scorer(y, np.ones(len(y)), y, None)
        except AttributeError:
            return True
        return False

    def _f1_macro(self, y: np.ndarray, weights: np.ndarray, labels: np.ndarray, _: Any) -> float:
        size = len(self.classes)
        hits = np.bincount(y, weights * (labels == y), size)
        claims = np.bincount(y, weights, size) + np.bincount(labels + 1, weights, size + 1)[1:]
        return float(np.mean(2 * hits[claims > 0] / claims[claims > 0]))

    def _roc_auc(self, y: np.ndarray, weights: np.ndarray, _: Any, proba: np.ndarray) -> float:
        present = np.unique(y)
        if len(present) < 2:
            return np.nan
        areas = []
        for c in present[1:] if len(present) == 2 else present:
            rank = rankdata(proba[:, c], method="dense")
            own, other = (
                np.bincount(rank, weights * (y == c)),
                np.bincount(rank, weights * (y != c)),
            )
            areas.append(np.sum(own * (other.cumsum() - other / 2)) / (own.sum() * other.sum()))
        return float(np.mean(areas))

    def _from_scorer(
        self, y: np.ndarray, weights: np.ndarray, labels: np.ndarray, proba: np.ndarray | None
    ) -> float:
        # Named scorers take 1 as the positive class, so they get ranks. A user's own gets names.
        order = np.argsort(self.classes)
        names = self.classes if callable(self.scoring) else np.argsort(order)
        labels = np.where(labels < 0, (y + 1) % len(names), labels)
        present = order[np.isin(order, y)]
        shares = None if proba is None else proba[:, present] + np.finfo(float).tiny
        recorded = _Recorded(names[labels], shares, names[present])
        extra = {} if (weights == 1).all() else {"sample_weight": weights}
        try:
            return get_scorer(self.scoring)(recorded, y[:, None], names[y], **extra)
        except ValueError as error:
            if len(present) < len(names):
                return np.nan  # too few classes among these rows
            raise InputError(f"The metric {self.scoring!r} does not fit: {error}") from error


class _Recorded(ClassifierMixin, BaseEstimator):
    """Predictions already made, in the form that a scikit-learn scorer asks for."""

    def __init__(self, labels: np.ndarray, shares: Any, classes: np.ndarray) -> None:
        self.labels = labels
        self.shares = shares
        self.classes = self.classes_ = classes

    def predict(self, X: Any) -> np.ndarray:
        return self.labels

    @available_if(lambda self: self.shares is not None)
    def predict_proba(self, X: Any) -> np.ndarray:
        return self.shares / self.shares.sum(axis=1, keepdims=True)
