"""The public edge of every estimator: frames outside, encoded tables inside."""

import json
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from fslab.data.frames import as_frame, is_frame, like
from fslab.data.reading import Reading
from fslab.data.schema import labels_of
from fslab.data.stored import StoredEstimator
from fslab.data.table import Table
from fslab.errors import InputError, require


class TableEstimator(StoredEstimator):
    """An estimator that takes nominal columns and missing values as they are.

    After fitting on a frame, columns are found by name: their order is free, extra ones are
    ignored, and only those that the estimator reads must be there.
    """

    def _check_params(self) -> None:
        """Raise ``InputError`` for settings that make no sense."""

    def _adopt(self, table: Table) -> None:
        """Check the settings, forget any earlier fit, and remember the table's layout."""
        self._check_params()
        self.__dict__.pop("_reading", None)
        if fitted := {name for name in vars(self) if name.endswith("_") and name[0] != "_"}:
            for name in fitted - self.get_params(deep=False).keys():
                delattr(self, name)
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
        frame, schema = as_frame(X), self.schema_
        names = schema.names if schema.named else schema.labels
        unnamed = not is_frame(X) or (schema.named and _has_default_labels(frame))
        if names is not None and not unnamed:
            if (labels := labels_of(frame)) != names.tolist():
                return frame.iloc[:, _by_name(labels, names[columns].tolist())]
        elif frame.shape[1] != self.n_features_in_:
            raise InputError(
                f"X has {frame.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        return frame if np.array_equal(columns, range(frame.shape[1])) else frame.iloc[:, columns]

    def _like(self, X: Any, result: pd.DataFrame, n_computed: int = 0) -> Any:
        """A result as the kind of table that X is. All but its first columns are X's own."""
        return like(X, result, result.shape[1] if hasattr(self, "_reading") else n_computed)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.target_tags.required = True
        return tags


def _has_default_labels(frame: pd.DataFrame) -> bool:
    """Whether the columns are 0, 1, 2 and so on, as pandas labels those of an array."""
    return frame.shape[1] > 0 and frame.columns.equals(pd.RangeIndex(frame.shape[1]))


def _by_name(labels: list[str], names: list[str]) -> list[int]:
    """Where each of the names is among a frame's labels."""
    counts = Counter(labels)
    if absent := [name for name in names if not counts[name]]:
        listed = ", ".join(map(repr, absent[:10])) + (", ..." if len(absent) > 10 else "")
        raise InputError(f"The model needs columns that the data lacks: {listed}.")
    repeated = sorted({name for name in names if counts[name] > 1})
    require(not repeated, f"Columns cannot be matched by name, since {repeated} occur twice.")
    require(len(set(names)) == len(names), "The model was fitted on columns that share a name.")
    position = {label: j for j, label in enumerate(labels)}
    return [position[name] for name in names]
