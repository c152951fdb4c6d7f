"""Any scikit-learn classifier or regressor as a learner on nominal columns and missing values."""

from abc import abstractmethod
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.base import clone, is_regressor
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from fslab.data.dense import DenseEncoding
from fslab.data.table import INDEX, Table
from fslab.data.target import REGRESSION
from fslab.errors import InputError, require_count
from fslab.learners.base import BaseLearner, WeightedLearner, WeightedRegressor
from fslab.learners.boosters import (
    Categories,
    HoldsBooster,
    apply_defaults,
    gains_of,
    library_of,
    takes_categories,
    unfitted_copy,
)
from fslab.learners.logistic_subsets import LogisticSubsets, l2_penalty
from fslab.learners.outside import EncodedModel, parts_of, translate_class_weights
from fslab.learners.prediction import Prediction, SubsetPredictor


class _Adapter(HoldsBooster, BaseLearner):
    """Gives an outside estimator the table in a form that it takes, for either task."""

    def __init__(
        self,
        estimator: Any,
        *,
        scale: bool = True,
        raw: bool = False,
        native: bool = False,
        max_rows: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.scale = scale
        self.raw = raw
        self.native = native
        self.max_rows = max_rows

    @abstractmethod
    def _targets(self, parts: list[Any], table: Table, rows: np.ndarray) -> np.ndarray:
        """What the estimator is to learn. Its unfitted ``parts`` may be adjusted to that."""

    @property
    def name(self) -> str:
        last = self.estimator[-1] if isinstance(self.estimator, Pipeline) else self.estimator
        return type(last).__name__

    def _check_params(self) -> None:
        kind = "regressor" if self.task == REGRESSION else "classifier"
        if get_tags(self.estimator).estimator_type != kind:
            raise InputError(f"{self.name} is not a {kind}.")
        require_count("max_rows", self.max_rows, optional=True)

    @property
    def _fitter(self) -> Any:
        return self.estimator

    @property
    def refits_in_python(self) -> bool:
        return self._l2_penalty is None

    @property
    def _l2_penalty(self) -> float | None:
        """The penalty of a logistic regression whose subsets can be fitted together."""
        return None if self.raw or self.max_rows else l2_penalty(self.estimator)

    def _learn(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> EncodedModel | None:
        estimator = unfitted_copy(self.estimator)
        parts = parts_of(estimator)
        boosters = [each for each in parts if library_of(each)]
        if not np.ptp(table.y[rows]) or (boosters and _all_constant(table, rows, columns)):
            return None
        for booster in boosters:
            apply_defaults(booster)
        rows = self._at_most(self.max_rows, table, rows)
        model, weights = self._unfitted(estimator, table, rows, columns), table.weights[rows]
        weighted = (weights != 1).any() and has_fit_parameter(estimator, "sample_weight")
        y = self._targets(parts, table, rows)
        model.fit(table, rows, y, **({"sample_weight": weights} if weighted else {}))
        return model

    def _importances(self) -> np.ndarray | None:
        """The estimator's own; or its coefficients, if the columns were put on one scale."""
        columns, encoding, estimator, _, _ = self.model_
        if self.raw:
            return None
        if self.scale and encoding and isinstance(getattr(estimator, "coef_", None), np.ndarray):
            return encoding.norms(estimator.coef_, self.n_features_in_)
        if (found := gains_of(estimator)) is None:
            return None
        return np.bincount(encoding.source if encoding else columns, found, self.n_features_in_)

    def _unfitted(
        self, estimator: Any, table: Table, rows: np.ndarray, columns: np.ndarray
    ) -> EncodedModel:
        if self.raw:
            return EncodedModel(columns, None, estimator)
        if self.native and takes_categories(estimator):
            categories = Categories.fit(estimator, table, rows, columns)
            return EncodedModel(columns, None, estimator, categories=categories)
        accepts = get_tags(estimator).input_tags
        encoding = DenseEncoding.fit(table, rows, columns, impute=True, scale=self.scale)
        sparse = encoding.mostly_zeros and accepts.sparse
        # A sparse matrix can hold no gaps, so it is kept only if there are none to learn from.
        if self.native and accepts.allow_nan and (not sparse or _has_gaps(table, rows, columns)):
            encoding, sparse = encoding._replace(fill=encoding.fill * np.nan), False
        return EncodedModel(columns, encoding, estimator, sparse)


class Encoded(_Adapter, WeightedLearner):
    """A scikit-learn classifier behind one-hot encoding, imputing and scaling.

    All three are learned from the training rows. Without ``predict_proba``, probabilities are
    the softmax of the decision function: they rank rows, but are not calibrated.

    Parameters
    ----------
    estimator : classifier
    scale : bool, default=True
        Standardise numeric columns.
    raw : bool, default=False
        Hand over the frame as it is, to an estimator that does its own preprocessing.
    native : bool, default=False
        Leave missing values to an estimator that takes them, and give LightGBM, XGBoost, CatBoost
        and scikit-learn's histogram boosting nominal columns as categories, with nothing scaled.
    max_rows : int, optional
        Learn from a stratified sample of this size, if the estimator is quadratic in rows.

    Attributes
    ----------
    model_ : EncodedModel
        Its ``estimator`` is the fitted copy.

    Examples
    --------
    >>> from sklearn.svm import SVC
    >>> from fslab.learners import Encoded
    >>> Encoded(SVC()).fit([["red"], ["red"], ["blue"], ["blue"]], [1, 1, 0, 0]).predict([["red"]])
    array([1])
    """

    def _targets(self, parts: list[Any], table: Table, rows: np.ndarray) -> np.ndarray:
        """The labels; or their ranks if they are fractions, or for boosters, which are choosy."""
        classes = labels = self.classes_
        if any(map(library_of, parts)) or (labels.dtype.kind == "f" and (labels % 1).any()):
            labels = np.arange(len(labels))
        for part in parts:
            translate_class_weights(part, classes, labels)
        rank = np.zeros(table.n_classes, INDEX)
        rank[self._seen_classes()] = range(len(labels))
        return labels[rank[table.y[rows]]]

    def subset_predictor(
        self, table: Table, train: np.ndarray, test: np.ndarray
    ) -> SubsetPredictor:
        refit = super().subset_predictor(table, train, test)
        if (alpha := self._l2_penalty) is None:
            return refit
        return LogisticSubsets(table, train, test, alpha, self.scale, refit)

    def _votes(self, table: Table, rows: np.ndarray) -> np.ndarray:
        votes = np.zeros((len(rows), table.n_classes))
        votes[:, self._seen_classes()] = self.model_.apply(self._shares, table, rows)
        return votes

    def _shares(self, features: Any) -> np.ndarray:
        estimator = self.model_.estimator
        if hasattr(estimator, "predict_proba"):
            return estimator.predict_proba(features)
        if hasattr(estimator, "decision_function"):
            margins = estimator.decision_function(features)
            return softmax(np.c_[0 * margins, margins] if margins.ndim == 1 else margins, axis=1)
        return estimator.predict(features)[:, None] == estimator.classes_

    def label_table(self, table: Table, rows: np.ndarray) -> np.ndarray:
        """The labels are the estimator's own, which need not be its most probable classes."""
        if self.model_ is None:
            return super().predict_table(table, rows).values
        estimator = self.model_.estimator
        labels = self.model_.apply(estimator.predict, table, rows).ravel()
        known = np.sort(getattr(estimator, "classes_", self.classes_))
        return self._seen_classes()[np.searchsorted(known, labels)].astype(INDEX)

    def predict_table(self, table: Table, rows: np.ndarray) -> Prediction:
        return Prediction(self.label_table(table, rows), super().predict_table(table, rows).proba)


class EncodedRegressor(_Adapter, WeightedRegressor):
    """A scikit-learn regressor behind one-hot encoding, imputing and scaling.

    Parameters
    ----------
    estimator : regressor
    scale : bool, default=True
        Standardise numeric columns and the target, so that settings such as an SVM's ``C`` and
        ``epsilon`` mean the same in any units.
    raw, native, max_rows
        As for ``Encoded``.

    Attributes
    ----------
    model_ : EncodedModel
        Its ``estimator`` is the fitted copy.
    center_, scale_ : float
        The estimator learns ``(y - center_) / scale_``.

    Examples
    --------
    >>> from sklearn.svm import SVR
    >>> from fslab.learners import EncodedRegressor
    >>> X, y = [["flat"], ["house"]] * 5, [200_000.0, 400_000.0] * 5
    >>> EncodedRegressor(SVR()).fit(X, y).predict([["house"]]).round(-3)
    array([390000.])
    """

    def _targets(self, parts: list[Any], table: Table, rows: np.ndarray) -> np.ndarray:
        y, self.center_, self.scale_ = table.y[rows], 0.0, 1.0
        if self.scale and not self.raw:
            variance = np.average((y - self.mean_) ** 2, weights=table.weights[rows])
            self.center_, self.scale_ = self.mean_, float(np.sqrt(variance)) or 1.0
        return (y - self.center_) / self.scale_

    def _estimates(self, table: Table, rows: np.ndarray) -> np.ndarray:
        values = self.model_.apply(self.model_.estimator.predict, table, rows)
        return self.center_ + self.scale_ * values.ravel().astype(float)


def _has_gaps(table: Table, rows: np.ndarray, columns: np.ndarray) -> bool:
    return any(np.isnan(table.values[j, rows]).any() for j in columns)


def _all_constant(table: Table, rows: np.ndarray, columns: np.ndarray) -> bool:
    """CatBoost refuses such columns, which a wrapper may well try."""
    return all(len(np.unique(table.values[j, rows])) == 1 for j in columns)


def as_learner(estimator: Any) -> BaseLearner:
    """An unfitted copy of a classifier or regressor that can be fitted on a table.

    A Pipeline is taken to do its own preprocessing. Any other outside estimator gets numbers as
    they are, and imputing and one-hot encoding only if it needs them.
    """
    if isinstance(estimator, BaseLearner):
        return clone(estimator)
    adapter = EncodedRegressor if is_regressor(estimator) else Encoded
    raw = isinstance(estimator, Pipeline)
    return adapter(unfitted_copy(estimator), scale=False, raw=raw, native=True)
