"""What is known about each metric. No other module tests a metric's name."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from sklearn.metrics import get_scorer_names

from fslab.data.target import CLASSIFICATION, REGRESSION
from fslab.errors import unknown
from fslab.metrics import formulas
from fslab.metrics.outside import asks_for_proba

#: "auto", a metric's name, or a scikit-learn scorer.
Scoring = str | Callable[..., float]


@dataclass(frozen=True)
class Metric:
    """A measure of how good predictions are.

    Attributes
    ----------
    name : str
    formula : callable or None
        A function of ``formulas``; None if scikit-learn computes the metric.
    task : str or None
        None for a user's scorer, which may serve either.
    is_error : bool
        Whether it is an error or a cost, whose best value is 0 rather than 1.
    negated : bool
        Whether such an error is shown with a minus sign, as under scikit-learn's ``neg_`` names.
    is_mean : bool
        Whether it is a weighted mean over rows, which the formula then gives one by one.
    by_fold : bool
        Whether it is averaged over the folds, rather than computed on their pooled rows. A
        ranking is, since the probabilities of different models are not on one scale.
    needs_proba : bool
    uses_positive : bool
        Whether it scores the positive class against the rest, where there is one.
    percent : bool
        Whether it is shown in percent.
    """

    name: str
    formula: Callable[..., np.ndarray] | None = None
    task: str | None = CLASSIFICATION
    is_error: bool = False
    negated: bool = False
    is_mean: bool = False
    by_fold: bool = False
    needs_proba: bool = False
    uses_positive: bool = False
    percent: bool = False

    @property
    def best(self) -> float:
        """The value of faultless predictions."""
        return 0.0 if self.is_error else 1.0

    @property
    def greater_is_better(self) -> bool:
        return self.negated or not self.is_error

    @property
    def in_target_units(self) -> bool:
        """Whether its size depends on the target's scale."""
        return self.is_error and self.task == REGRESSION

    @property
    def title(self) -> str:
        """The name in a sentence."""
        return _TITLES.get(self.name, self.name.replace("_", " "))

    def value(self, score: Any) -> Any:
        """A score, of which more is always better, as users read it; and the other way round."""
        return score if self.greater_is_better else 0.0 - score

    def allowed_loss(self, tolerance: float, score: float) -> float:
        """A tolerance in the metric's units: for an error or a cost, that share of the score."""
        return tolerance * (abs(score) if self.is_error else 1)

    def format(self, value: float, sign: str = "") -> str:
        """A value or a difference as text. With ``sign="+"`` a plus sign is shown."""
        if self.percent:
            return f"{100 * value:{sign}z.1f}"
        if not self.in_target_units:
            return f"{value:{sign}z.3f}"
        return f"{value:{sign}z,.0f}" if abs(value) >= 1000 else f"{value:{sign}z.4g}"

    def text(self, value: float) -> str:
        """A value in a sentence."""
        return self.format(value) + "%" * self.percent

    def points(self, difference: float) -> str:
        """A difference in a sentence."""
        return self.format(difference) + " points" * self.percent


_TITLES = {"roc_auc": "AUC", "r2": "R²", "f1": "F1", "f1_macro": "macro F1"}
_TITLES |= {name: name.upper() for name in ("mse", "rmse", "mae")}
_RANKING: dict[str, Any] = {"needs_proba": True, "by_fold": True, "uses_positive": True}
_OWN = {
    metric.name: metric
    for metric in (
        Metric("accuracy", formulas.accuracy, is_mean=True, percent=True),
        Metric("balanced_accuracy", formulas.balanced_accuracy, is_mean=True, percent=True),
        Metric("cost", formulas.cost, is_error=True, is_mean=True),
        Metric("log_loss", formulas.log_loss, is_error=True, is_mean=True, needs_proba=True),
        Metric("f1_macro", formulas.f1_macro),
        Metric("f1", formulas.f1, uses_positive=True),
        Metric("precision", formulas.precision, uses_positive=True),
        Metric("recall", formulas.recall, uses_positive=True),
        Metric("roc_auc", formulas.roc_auc, **_RANKING),
        Metric("average_precision", formulas.average_precision, **_RANKING),
        Metric("r2", formulas.r2, REGRESSION, is_mean=True),
        Metric("mse", formulas.squared_error, REGRESSION, is_error=True, is_mean=True),
        Metric("rmse", formulas.rmse, REGRESSION, is_error=True),
        Metric("mae", formulas.absolute_error, REGRESSION, is_error=True, is_mean=True),
    )
}
_OWN |= {
    name: replace(_OWN[own], name=name, negated=True)
    for name, own in {
        "neg_log_loss": "log_loss",
        "neg_mean_squared_error": "mse",
        "neg_root_mean_squared_error": "rmse",
        "neg_mean_absolute_error": "mae",
    }.items()
}
_OF_NUMBERS = re.compile("error|deviance|explained_variance")


def get_metric(scoring: Scoring) -> Metric:
    """The metric of a name. A user's scorer is called on each fold, as scikit-learn calls it."""
    if callable(scoring):
        return Metric("score", task=None, by_fold=True, needs_proba=True)
    return _named(str(scoring))


@cache
def _named(name: str) -> Metric:
    if name in _OWN:
        return _OWN[name]
    if name not in get_scorer_names():
        raise unknown("metric", name, dict.fromkeys(["auto", *_OWN, *get_scorer_names()]))
    negated = name.startswith("neg_")
    if _OF_NUMBERS.search(name):
        return Metric(name, task=REGRESSION, is_error=negated, negated=negated)
    return Metric(
        name,
        is_error=negated,
        negated=negated,
        by_fold=name.startswith("roc_auc"),
        needs_proba=asks_for_proba(name),
    )
