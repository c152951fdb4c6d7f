"""What all selectors share: a scikit-learn transformer outside, a fit on a table inside."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import TransformerMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from fslab.data.estimator import TableEstimator
from fslab.data.table import INDEX, Table
from fslab.errors import require
from fslab.kernels.threads import using_threads


class Reducer(TransformerMixin, TableEstimator, ABC):
    """A step that gives a learner fewer columns: a selector, or a projection such as PCA."""

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Learn from a frame or array. Inner folds keep rows with one ``groups`` label together."""
        table = Table.encode(X, y, groups=groups)
        n_classes = np.count_nonzero(table.class_weights(table.rows))
        require(n_classes > 1, "Selection needs at least two classes, but y has one class.")
        return self.fit_table(table, table.rows)

    @abstractmethod
    def fit_table(self, table: Table, rows: np.ndarray) -> Self:
        """Learn from some rows of an encoded table, and from no others."""

    @abstractmethod
    def reduce(self, table: Table) -> tuple[Table, np.ndarray]:
        """A table with the same rows, and the columns of it that a learner should use."""

    def describe(self) -> dict[str, pd.DataFrame]:
        """Tables that explain the fit, by name. A run logs them."""
        return {}


class Selector(SelectorMixin, Reducer):
    """The base of fslab's selectors. A nominal column is kept or dropped whole.

    A fit has two steps: ``measure`` does the costly work, and ``_choose`` turns it into columns.
    Tuning measures once a fold, and then chooses for each value of the ``choice_params``.

    Attributes
    ----------
    selected_ : ndarray
        The numbers of the kept columns, in the order in which ``transform`` returns them.
    """

    #: The parameters, nested ones included, that ``measure`` does not read.
    choice_params: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def measure(self, table: Table, rows: np.ndarray) -> Any:
        """Whatever ``_choose`` needs to know about the rows. This sets nothing on the selector."""

    @abstractmethod
    def _choose(self, measured: Any) -> np.ndarray:
        """Return the columns to keep, and set any other fitted attributes."""

    def fit_table(self, table: Table, rows: np.ndarray, measured: Any = None) -> Self:
        self._adopt(table)
        with using_threads(getattr(self, "n_jobs", None)):
            measured = self.measure(table, rows) if measured is None else measured
            self.selected_ = np.array(self._choose(measured), dtype=INDEX)
        return self

    def reduce(self, table: Table) -> tuple[Table, np.ndarray]:
        return table, self.selected_

    def transform(self, X: Any) -> Any:
        """The kept columns. A frame stays a frame, so nominal columns stay nominal.

        If nothing is kept the result is a frame of no columns, from which fslab's learners
        predict the majority class.
        """
        check_is_fitted(self)
        kept = self._locate(X, self.selected_)
        return kept if isinstance(X, pd.DataFrame) or kept.shape[1] == 0 else kept.to_numpy()

    def inverse_transform(self, X: Any) -> np.ndarray:
        """The original layout, with zeros in the dropped columns."""
        return super().inverse_transform(np.asarray(X)[:, np.argsort(self.selected_)])

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        in_table_order = super().get_feature_names_out(input_features)
        return in_table_order[np.argsort(np.argsort(self.selected_))]

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.selected_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class KeepAll(Selector):
    """Keep every column: the baseline that a selection has to beat."""

    def measure(self, table: Table, rows: np.ndarray) -> np.ndarray:
        return table.columns

    def _choose(self, measured: np.ndarray) -> np.ndarray:
        return measured
