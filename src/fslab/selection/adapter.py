"""Any scikit-learn selector as a selector of whole columns, nominal or incomplete."""

from typing import Any

import numpy as np
from sklearn import feature_selection
from sklearn.base import clone
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import has_fit_parameter

from fslab.data.dense import DenseEncoding
from fslab.data.folds import is_given, partitions
from fslab.data.schema import Columns
from fslab.data.table import Table
from fslab.data.target import CLASSIFICATION, REGRESSION
from fslab.errors import TaskError, require
from fslab.selection.base import Reducer, Selector

#: scikit-learn's score functions accept any target, but each has a meaning for only one kind.
_TASK_OF_SCORE = {
    feature_selection.chi2: CLASSIFICATION,
    feature_selection.f_classif: CLASSIFICATION,
    feature_selection.mutual_info_classif: CLASSIFICATION,
    feature_selection.f_regression: REGRESSION,
    feature_selection.r_regression: REGRESSION,
    feature_selection.mutual_info_regression: REGRESSION,
}
_SCORE_FOR_TASK = {CLASSIFICATION: "f_classif", REGRESSION: "f_regression"}
#: The number of folds that scikit-learn takes ``cv=None`` to mean.
_DEFAULT_FOLDS = 5


class EncodedSelector(Selector):
    """A scikit-learn selector behind one-hot encoding and imputing.

    A nominal column is kept whole if any of its indicators is chosen. The selector's own count,
    such as ``k``, is of indicators, so fewer columns may be kept. If it cross-validates, and the
    rows are grouped or ordered, its folds respect that.

    Parameters
    ----------
    estimator : selector
        Any estimator with ``fit`` and ``get_support``.
    scale : bool, default=False
        Standardise numeric columns, as a selector that compares coefficients needs.
    keep : list of names or positions, optional
        Columns to keep in any case.
    task : {"auto", "classification", "regression"}, default="auto"
        With "auto", text and at most ten different whole numbers are classes.

    Attributes
    ----------
    estimator_ : selector
        Fitted on the encoded columns.
    scores_ : ndarray
        Each column's highest score, if the estimator has ``scores_``.

    Examples
    --------
    >>> from sklearn.feature_selection import SelectKBest
    >>> from fslab.data import load
    >>> from fslab.selection import EncodedSelector
    >>> EncodedSelector(SelectKBest(k=1)).fit(*load("vote")).get_feature_names_out().tolist()
    ['physician-fee-freeze']
    """

    standard_interface = True

    def __init__(
        self,
        estimator: Any,
        *,
        scale: bool = False,
        keep: Columns | None = None,
        task: str = "auto",
    ) -> None:
        self.estimator = estimator
        self.scale = scale
        self.keep = keep
        self.task = task

    def _check_params(self) -> None:
        require(
            hasattr(self.estimator, "get_support"),
            f"{type(self.estimator).__name__} is not a selector: it has no get_support.",
        )

    @property
    def implied_task(self) -> str | None:
        score = getattr(self.estimator, "score_func", None)
        return _TASK_OF_SCORE.get(getattr(score, "func", score))  # it may be a partial

    def require_task(self, task: str) -> None:
        super().require_task(task)
        if self.implied_task not in (None, task):
            raise TaskError(
                f"The score_func of {self.estimator!r} is for {self.implied_task}, but the task "
                f"is {task}. The nearest score for that is {_SCORE_FOR_TASK[task]}."
            )

    @property
    def takes_weights(self) -> bool:
        forwards = type(self.estimator) in (
            feature_selection.SelectFromModel,
            feature_selection.RFE,
        )
        return has_fit_parameter(
            self.estimator.estimator if forwards else self.estimator, "sample_weight"
        )

    def measure(self, table: Table, rows: np.ndarray) -> tuple[Any, np.ndarray]:
        rows, estimator = np.sort(rows), clone(self.estimator)
        impute = not get_tags(estimator).input_tags.allow_nan
        encoding = DenseEncoding.fit(table, rows, table.columns, impute=impute, scale=self.scale)
        cv = estimator.get_params(deep=False).get("cv", [])
        if not is_given(cv) and (table.groups is not None or table.times is not None):
            folds = next(partitions(table, rows, cv or _DEFAULT_FOLDS, 1))
            estimator.set_params(cv=[[np.searchsorted(rows, part) for part in f] for f in folds])
        weights = table.weights[rows]
        given = {"sample_weight": weights} if np.ptp(weights) > 0 else {}
        estimator.fit(encoding.transform(table, rows), _target(estimator, table, rows), **given)
        return estimator, encoding.source

    def _choose(self, measured: tuple[Any, np.ndarray]) -> np.ndarray:
        self.estimator_, source = measured
        if np.shape(scores := getattr(self.estimator_, "scores_", ())) == source.shape:
            firsts = np.flatnonzero(np.diff(source, prepend=-1))
            self.scores_ = np.nan_to_num(np.fmax.reduceat(scores, firsts))
        return np.unique(source[self.estimator_.get_support()])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = not isinstance(
            self.estimator, feature_selection.VarianceThreshold
        )
        return tags


def _target(estimator: Any, table: Table, rows: np.ndarray) -> np.ndarray:
    """Classes are numbered from 0, as some learners insist, unless a setting names them."""
    if not table.n_classes:
        return table.y[rows]
    labels, settings = table.classes[table.y[rows]], estimator.get_params().items()
    if any(name.endswith("class_weight") and isinstance(each, dict) for name, each in settings):
        return labels
    return np.unique(labels, return_inverse=True)[1]


def as_selector(estimator: Any) -> Reducer:
    """A selector of fslab's as it is, and one of scikit-learn's as an ``EncodedSelector``."""
    if isinstance(estimator, Reducer):
        return estimator
    selector = EncodedSelector(estimator)
    selector._check_params()
    return selector
