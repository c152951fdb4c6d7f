"""What is predicted: classes or numbers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import column_or_1d

from fslab.errors import InputError, require, unknown

CLASSIFICATION, REGRESSION = "classification", "regression"
TASKS = (CLASSIFICATION, REGRESSION)

#: Whole numbers are classes if there are at most this many different ones, as with digits.
MAX_NUMBERED_CLASSES = 10
#: A numeric target has at most this many strata: the cube root of the number of rows.
MAX_BINS = 10


@dataclass(frozen=True, eq=False)
class Target:
    """A value to predict for each row.

    Attributes
    ----------
    values : ndarray of shape (n_rows,)
        Codes into ``classes``, or for regression the numbers themselves.
    classes : ndarray or None
        The labels in their declared order, which decides ties. Some may have no rows.
    """

    values: np.ndarray
    classes: np.ndarray | None = None

    @classmethod
    def encode(cls, y: Any, task: str = "auto") -> Target:
        """Validate and encode a target. With "auto", ``infer_task`` says what it holds."""
        column = _as_series(y)
        require(column.notna().all(), "Input y contains NaN: drop the rows that have no target.")
        if resolve_task(task, column) == REGRESSION:
            return cls(_numbers(column))
        if isinstance(column.dtype, pd.CategoricalDtype):
            return cls(column.array.codes.astype(np.int32), np.asarray(column.dtype.categories))
        codes, classes = pd.factorize(column.to_numpy(), sort=True)
        return cls(codes.astype(np.int32), classes)

    @property
    def task(self) -> str:
        return REGRESSION if self.classes is None else CLASSIFICATION

    def strata(self, rows: np.ndarray) -> np.ndarray:
        """A code for every row, by which folds and samples of ``rows`` are stratified.

        That is the class, or a number's bin. The bins hold about equal shares of ``rows``, and
        no other row has a say in them.
        """
        if self.classes is not None:
            return self.values
        n_bins = np.clip(round(len(rows) ** (1 / 3)), 2, MAX_BINS)
        return self._quantile_codes(rows, np.ones(len(rows)), n_bins)

    def binned(self, rows: np.ndarray, weights: np.ndarray) -> Target:
        """Numbers as classes of about equal weight among ``rows``. Classes stay as they are.

        There are about log10(rows) classes, and at least two. MDL charges each cut of a feature
        for every class, so with more of them it leaves useful features uncut.
        """
        if self.classes is not None:
            return self
        codes = self._quantile_codes(rows, weights, max(round(np.log10(weights.sum())), 2))
        return Target(codes, np.arange(codes.max() + 1))

    def _quantile_codes(self, rows: np.ndarray, weights: np.ndarray, n_bins: int) -> np.ndarray:
        distinct, which = np.unique(self.values[rows], return_inverse=True)
        counts = np.bincount(which, weights)
        # A value goes by its middle rank, so one that most rows share is still a bin of its own.
        bins = (counts.cumsum() - counts / 2) * n_bins // counts.sum()
        return np.searchsorted(distinct[:-1][np.diff(bins) > 0], self.values).astype(np.int32)


def infer_task(y: Any) -> str:
    """Text, booleans and categories are classes, fractions are numbers, and whole numbers are
    classes only if they are few. Missing values are ignored."""
    column = _as_series(y).dropna()
    if column.dtype.kind not in "iuf":
        return CLASSIFICATION
    distinct = pd.unique(column.to_numpy())
    few_and_whole = len(distinct) <= MAX_NUMBERED_CLASSES and (distinct == distinct.round()).all()
    return CLASSIFICATION if few_and_whole else REGRESSION


def resolve_task(task: str, y: Any) -> str:
    """The task that was asked for, or for "auto" the one that the target implies."""
    if task not in ("auto", *TASKS):
        raise unknown("task", task, ("auto", *TASKS))
    return infer_task(y) if task == "auto" else task


def require_labels(y: Any) -> None:
    """Refuse numbers that a classifier cannot mean as labels: fractions, or mostly rare ones."""
    if infer_task(y) == CLASSIFICATION:
        return
    counts = _as_series(y).value_counts()
    whole = (counts.index == np.round(counts.index)).all()
    require(
        whole and (len(counts) <= 2 * MAX_NUMBERED_CLASSES or counts.median() > 2),
        f"Unknown label type: y has {len(counts):,} different numbers, and looks continuous. Use "
        "a regressor, or make y categorical if its values are classes.",
    )


def _as_series(y: Any) -> pd.Series:
    require(y is not None, "This estimator requires y to be passed, but the target y is None.")
    y = y.to_pandas() if hasattr(y, "to_pandas") else y  # Polars and Arrow
    if isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
        return pd.Series(y)
    values = column_or_1d(y.astype(object) if _is_masked(y) else y, warn=True)
    column = pd.Series(values, dtype=values.dtype if values.dtype.kind in "biuf" else object)
    return column.infer_objects() if column.notna().all() else column.convert_dtypes()


def _is_masked(y: Any) -> bool:
    """scikit-learn would turn pandas' nullable integers and booleans into floats."""
    return isinstance(y, pd.Series) and not isinstance(y.dtype, np.dtype)


def _numbers(column: pd.Series) -> np.ndarray:
    try:
        values = np.array(column.to_numpy(), np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"Regression needs a numeric target: {error}.") from None
    require(np.isfinite(values).all(), "Input y contains infinity.")
    return values
