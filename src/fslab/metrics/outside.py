"""Scoring predictions that are already made with a scikit-learn scorer."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import get_scorer
from sklearn.utils.metaestimators import available_if

from fslab.errors import InputError
from fslab.metrics.formulas import Truth


def call_scorer(scoring: Any, truth: Truth, predicted: np.ndarray, proba: Any, X: Any) -> float:
    """One model's score. NaN if it is undefined because these rows lack a class."""
    model: BaseEstimator
    if truth.classes is None:
        model, y, lacks_a_class = _RecordedRegressor(predicted), truth.y, False
    else:
        # A named scorer gets ranks, with 1 for the positive class. A user's own gets the labels.
        order = _ranked(truth) if isinstance(scoring, str) else np.argsort(truth.classes)
        names = np.argsort(order) if isinstance(scoring, str) else truth.classes
        present = order[np.isin(order, truth.y)]
        shares = None if proba is None else proba[:, present] + np.finfo(float).tiny
        predicted = np.where(predicted < 0, (truth.y + 1) % len(names), predicted)
        model = _RecordedClassifier(names[predicted], shares, names[present])
        y, lacks_a_class = names[truth.y], len(present) < len(names)
    weighted = {} if (truth.weights == 1).all() else {"sample_weight": truth.weights}
    try:
        return get_scorer(scoring)(model, X, y, **weighted)
    except ValueError as error:
        if lacks_a_class:
            return np.nan
        raise InputError(f"The metric {scoring!r} does not fit: {error}") from error


def asks_for_proba(name: str) -> bool:
    """Whether a named scorer of classes needs more than the predicted labels."""
    y = np.array([0, 0, 1, 1])
    try:
        get_scorer(name)(_RecordedClassifier(np.roll(y, 1), None, np.arange(2)), y[:, None], y)
    except (AttributeError, ValueError) as error:
        return isinstance(error, AttributeError)
    return False


def _ranked(truth: Truth) -> np.ndarray:
    """The class codes: those with rows first, and the positive one second."""
    order = np.lexsort((truth.classes, truth.class_weights() == 0))
    if truth.positive is None:
        return order
    return np.insert(order[order != truth.positive], 1, truth.positive)


class _RecordedRegressor(RegressorMixin, BaseEstimator):
    def __init__(self, predicted: np.ndarray) -> None:
        self.predicted = predicted

    def predict(self, X: Any) -> np.ndarray:
        return self.predicted


class _RecordedClassifier(ClassifierMixin, BaseEstimator):
    def __init__(self, predicted: np.ndarray, shares: Any, classes: np.ndarray) -> None:
        self.predicted = predicted
        self.shares = shares
        self.classes = self.classes_ = classes

    def predict(self, X: Any) -> np.ndarray:
        return self.predicted

    @available_if(lambda self: self.shares is not None)
    def predict_proba(self, X: Any) -> np.ndarray:
        return self.shares / self.shares.sum(axis=1, keepdims=True)
