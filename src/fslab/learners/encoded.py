"""Any scikit-learn classifier as a learner on nominal columns and missing values."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax
from sklearn.base import clone, is_classifier
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from fslab.data.dense import DenseEncoding
from fslab.data.sampling import sample_rows
from fslab.data.table import INDEX, Table
from fslab.errors import InputError, require_count
from fslab.kernels.threads import parallel_map
from fslab.learners.base import Learner, Prediction

#: Rows are predicted in blocks of one size, so that no digit depends on the number of threads.
_BLOCK_ROWS = 2**14


class EncodedModel(NamedTuple):
    columns: np.ndarray
    encoding: DenseEncoding | None
    estimator: Any
    sparse: bool = False


class Encoded(Learner):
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
    max_rows : int, optional
        Learn from a stratified sample of this size, if the estimator is quadratic in rows.
    """

    def __init__(
        self, estimator: Any, *, scale: bool = True, raw: bool = False, max_rows: int | None = None
    ) -> None:
        self.estimator = estimator
        self.scale = scale
        self.raw = raw
        self.max_rows = max_rows

    def _check_params(self) -> None:
        if not is_classifier(self.estimator):
            raise InputError(f"{self.estimator!r} is not a classifier.")
        require_count("max_rows", self.max_rows, optional=True)

    def _learn(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> EncodedModel | None:
        if np.count_nonzero(self.class_weights_) < 2:
            return None
        purpose = f"for {type(self.estimator).__name__}"
        rows = sample_rows(
            table.y, rows, max(self.max_rows or len(rows), table.n_classes), 1, purpose
        )
        encoding = None
        if not self.raw:
            encoding = DenseEncoding.fit(table, rows, columns, impute=True, scale=self.scale)
        sparse = (
            bool(encoding and encoding.mostly_zeros) and get_tags(self.estimator).input_tags.sparse
        )
        model = EncodedModel(columns, encoding, clone(self.estimator), sparse)
        model.estimator.fit(_features(model, table, rows), table.classes[table.y[rows]])
        return model

    def _votes(self, table: Table, rows: np.ndarray) -> np.ndarray:
        shares = self._in_blocks(self._shares, table, rows)
        votes = np.zeros((len(rows), table.n_classes))
        votes[:, self._seen_classes()] = shares
        return votes

    def _shares(self, features: Any) -> np.ndarray:
        estimator = self.model_.estimator
        if hasattr(estimator, "predict_proba"):
            return estimator.predict_proba(features)
        if hasattr(estimator, "decision_function"):
            margins = estimator.decision_function(features)
            return softmax(np.c_[0 * margins, margins] if margins.ndim == 1 else margins, axis=1)
        return estimator.predict(features)[:, None] == estimator.classes_

    def _in_blocks(
        self, method: Callable[[Any], Any], table: Table, rows: np.ndarray
    ) -> np.ndarray:
        """Apply a method of the estimator to many rows on threads."""
        blocks = np.split(rows, range(_BLOCK_ROWS, len(rows), _BLOCK_ROWS))
        return np.concatenate(
            parallel_map(lambda block: method(_features(self.model_, table, block)), blocks)
        )

    def label_table(self, table: Table, rows: np.ndarray) -> np.ndarray:
        """The labels are the estimator's own, which need not be its most probable classes."""
        if self.model_ is None:
            return super().predict_table(table, rows).values
        labels = self._in_blocks(self.model_.estimator.predict, table, rows)
        return self._seen_classes()[np.searchsorted(self.classes_, labels)].astype(INDEX)

    def predict_table(self, table: Table, rows: np.ndarray) -> Prediction:
        return Prediction(self.label_table(table, rows), super().predict_table(table, rows).proba)


def _features(model: EncodedModel, table: Table, rows: np.ndarray) -> Any:
    if model.encoding is None:
        return table.decode(rows, model.columns)
    return (model.encoding.sparse if model.sparse else model.encoding.transform)(table, rows)


def as_learner(estimator: Any) -> Learner:
    """An unfitted copy of a classifier that can be fitted on a table.

    A Pipeline is taken to do its own preprocessing. Any other outside classifier gets one-hot
    encoding and imputing, and numbers as they are.
    """
    if isinstance(estimator, Learner):
        return clone(estimator)
    return Encoded(clone(estimator), scale=False, raw=isinstance(estimator, Pipeline))
