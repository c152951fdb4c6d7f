"""The public edge of every estimator: frames outside, encoded tables inside."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from fslab.data.reading import Reading
from fslab.data.stored import StoredEstimator
from fslab.data.table import Table, as_frame
from fslab.errors import InputError, require


class TableEstimator(StoredEstimator):
    """An estimator that takes nominal columns and missing values as they are.

    After fitting on a frame, columns are found by name: their order is free, extra ones are
    ignored, and only those that the estimator reads must be there.
    """

    def _check_params(self) -> None:
        """Raise ``InputError`` for settings that make no sense."""

    def _adopt(self, table: Table) -> None:
        """Check the settings, and remember the layout of the table that is being fitted."""
        self._check_params()
        vars(self).pop("_reading", None)
        self.schema_ = table.schema
        self.n_features_in_ = len(table.columns)

    @property
    def feature_names_in_(self) -> np.ndarray:
        if not self.schema_.named:
            raise AttributeError("feature_names_in_ exists only after fitting on named columns.")
        return self.schema_.names.astype(object)

    @property
    def reading_(self) -> Reading:
        """How the training file was read, which the first step of a run's model repeats."""
        return Reading.from_dict(json.loads(self._reading))

    @reading_.setter
    def reading_(self, reading: Reading) -> None:
        self._reading = json.dumps(reading.to_dict())  # skops is slow on many small objects

    def _locate(self, X: Any, columns: np.ndarray) -> pd.DataFrame:
        """The part of new data that holds the given columns of the fitted table."""
        check_is_fitted(self)
        X = self.reading_.apply(X) if hasattr(self, "_reading") else X
        frame, names = as_frame(X), self.schema_.names
        if self.schema_.named and frame is X and frame.columns.inferred_type != "integer":
            if frame.columns.tolist() != names.tolist():
                return _by_name(frame, names[columns].tolist())
        elif frame.shape[1] != self.n_features_in_:
            raise InputError(
                f"X has {frame.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        return frame if np.array_equal(columns, range(len(names))) else frame.iloc[:, columns]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.target_tags.required = True
        return tags


def _by_name(frame: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    if absent := [name for name in names if name not in frame.columns]:
        listed = ", ".join(map(repr, absent[:10])) + (", ..." if len(absent) > 10 else "")
        raise InputError(f"The model needs columns that the data lacks: {listed}.")
    found = frame[list(names)]
    repeated = found.columns[found.columns.duplicated()].unique().tolist()
    require(not repeated, f"Columns cannot be matched by name, since {repeated} occur twice.")
    return found
