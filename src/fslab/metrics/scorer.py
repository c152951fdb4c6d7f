"""A metric at work on one target."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from fslab.data.schema import as_text
from fslab.data.table import Table
from fslab.errors import require
from fslab.metrics.cost import Cost, class_code, cost_matrix
from fslab.metrics.definitions import Metric, Scoring, get_metric
from fslab.metrics.formulas import Truth
from fslab.metrics.outside import call_scorer

#: Once the largest class has more than this share of the rows, "auto" is AUC and not accuracy.
IMBALANCED = 0.8

#: Gives the test rows of a fold as a frame, with a model's columns: ``features(model, fold)``.
Features = Callable[..., Any]


@dataclass(frozen=True, eq=False)
class Scorer:
    """Scores many models' predictions at once. Higher is better, so errors are negated."""

    scoring: Scoring
    metric: Metric
    classes: Any
    positive: int | None
    cost: Cost | None

    @classmethod
    def of(
        cls,
        scoring: Scoring,
        table: Table,
        rows: np.ndarray | None = None,
        *,
        positive: Any = None,
        cost: Cost | None = None,
        prefer_auc: bool = False,
    ) -> Scorer:
        """Settle the metric and the positive class, from some rows of a table or from all.

        Parameters
        ----------
        scoring : str or callable
            A metric's name, or a scikit-learn scorer. "auto" is R² for numbers. For classes it is
            accuracy, unless the largest has over 80% of the rows, and then AUC.
        positive : label, optional
            Of two classes, the default is the label 1 or True, and otherwise the rarer class.
            Among more, the named one is scored against the rest.
        cost : dict or "inverse_frequency", optional
        prefer_auc : bool
            Whether "auto" is AUC for any classes.
        """
        if (classes := table.target.classes) is None:
            require(positive is None, "positive names a class, but the target is numeric.")
            require(cost is None, "cost is for classes, but the target is numeric.")
            automatic, code = "r2", None
        else:
            sizes = table.class_weights(table.rows if rows is None else rows)
            imbalanced = sizes.max() > IMBALANCED * sizes.sum()
            automatic = "roc_auc" if prefer_auc or imbalanced else "accuracy"
            code = _positive(classes, sizes) if positive is None else class_code(positive, classes)
            if cost is not None:
                cost_matrix(cost, classes, sizes)
        scoring = automatic if scoring == "auto" else scoring
        metric, task = get_metric(scoring), table.target.task
        require(
            metric.task in (None, task),
            f"The metric {metric.name!r} is for {metric.task}, but the task is {task}. "
            f"Use another, such as {automatic!r}, or set the task.",
        )
        require(metric.name != "cost" or cost is not None, "The metric 'cost' needs a cost matrix.")
        if classes is not None and metric.uses_positive and not metric.needs_proba:
            require(
                code is not None or np.count_nonzero(sizes) < 2,
                f"The metric {metric.name!r} scores one class, and there are several. Name it "
                f"with positive, or use '{metric.name}_macro'.",
            )
        return cls(scoring, metric, classes, code, cost)

    def using(self, name: str) -> Scorer:
        """A scorer of another metric, with the same positive class and costs."""
        return replace(self, scoring=name, metric=get_metric(name))

    @property
    def positive_label(self) -> Any:
        return None if self.positive is None else self.classes[self.positive]

    def truth(self, table: Table, folds: Sequence[np.ndarray]) -> Truth:
        """What to score against, given the test rows of each fold."""
        rows, edges = np.concatenate(folds), np.cumsum([0, *map(len, folds)])
        y, weights = table.y[rows], table.weights[rows]
        return Truth(y, weights, edges, self.classes, self.positive, self.cost)

    def __call__(
        self, truth: Truth, predicted: Any, proba: Any = None, features: Features | None = None
    ) -> np.ndarray:
        """One score a model, or NaN where it is undefined.

        ``predicted`` holds codes or numbers, of shape (models, rows), and ``proba`` has shape
        (models, rows, classes). Only a user's own scorer asks for ``features``.
        """
        if not self.metric.by_fold:
            return self._score(truth, predicted, proba, None)
        scores = self.fold_scores(truth, predicted, proba, features)
        n_defined = np.isfinite(scores).sum(axis=0)
        return np.nansum(scores, axis=0) / np.where(n_defined, n_defined, np.nan)

    def fold_scores(
        self, truth: Truth, predicted: Any, proba: Any = None, features: Features | None = None
    ) -> np.ndarray:
        """The score of each fold on its own, of shape (folds, models)."""
        scores = np.full((len(truth.edges) - 1, len(predicted)), np.nan)
        for fold, rows in enumerate(truth.folds):
            part = truth._replace(y=truth.y[rows], weights=truth.weights[rows])
            if part.weights.any():
                shares = None if proba is None else proba[:, rows]
                frames = features and partial(features, fold=fold)
                scores[fold] = self._score(part, predicted[:, rows], shares, frames)
        return scores

    def row_scores(self, truth: Truth, predicted: Any, proba: Any = None) -> np.ndarray:
        """Each row's term in a metric that is a mean over rows, of shape (models, rows)."""
        assert self.metric.formula and self.metric.is_mean
        terms = self.metric.formula(truth, predicted, proba)
        return -terms if self.metric.is_error else terms

    def _score(self, truth: Truth, predicted: Any, proba: Any, frames: Any) -> np.ndarray:
        if self.metric.formula:
            values = self.metric.formula(truth, predicted, proba)
            values = truth.mean(values) if self.metric.is_mean else values
            return -values if self.metric.is_error else values
        scores = np.empty(len(predicted))
        for model, own in enumerate(predicted):
            X = frames(model) if frames and callable(self.scoring) else truth.y[:, None]
            shares = None if proba is None else proba[model]
            scores[model] = call_scorer(self.scoring, truth, own, shares, X)
        return scores


def _positive(classes: np.ndarray, sizes: np.ndarray) -> int | None:
    """Of two classes, the one labelled 1 or True, else the rarer, else the one that sorts last."""
    present = np.flatnonzero(sizes)
    if len(present) != 2:
        return None
    last_first = present[np.argsort(classes[present])[::-1]].tolist()
    return min(
        last_first, key=lambda c: (as_text(classes[c]).lower() not in ("1", "true"), sizes[c])
    )
