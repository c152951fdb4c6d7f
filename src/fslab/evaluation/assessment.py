"""A selector and a learner, measured beside the same learner on all features."""

from dataclasses import dataclass
from functools import cached_property
from math import isfinite
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from fslab.data.table import Table
from fslab.data.target import CLASSIFICATION, REGRESSION
from fslab.errors import require, require_number
from fslab.evaluation import protocol
from fslab.evaluation.protocol import Predictions, Selections, Splits
from fslab.evaluation.significance import Estimate, Gain, Jackknife
from fslab.evaluation.subsets import stability
from fslab.evaluation.trivial import predict_constant
from fslab.learners.encoded import as_learner
from fslab.metrics import Cost, Scorer, Scoring
from fslab.selection import AutoSelector
from fslab.selection.base import Reducer, Selector

#: What is measured besides the chosen metric. The baseline is measured alike.
_ALWAYS_MEASURED = {
    CLASSIFICATION: ("accuracy", "balanced_accuracy", "f1_macro", "roc_auc"),
    REGRESSION: ("r2", "rmse", "mae"),
}


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """What ``fslab.evaluate`` returns. Every figure comes from rows that the selection did not see.

    Attributes
    ----------
    score, baseline, trivial : float
        The metric with the selection, with all features, and with none.
    gain : Gain
        The lead over the baseline, positive when better: ``value``, the 95% interval from ``low``
        to ``high``, and ``p_value``.
    verdict : {"better", "as good", "undecided", "worse"}
    features : list of str
        What the selector keeps when it is given all rows.
    model : Pipeline
        The selector and the learner, fitted on all rows.
    metrics : dict
        These figures and more, by the names that ``fslab run`` logs.
    """

    table: Table
    splits: Splits
    scorer: Scorer
    tolerance: float
    selections: Selections
    predictions: Predictions
    baseline_predictions: Predictions
    model: Pipeline
    nested: bool  #: whether each fold made its own selection

    @cached_property
    def jackknife(self) -> Jackknife:
        return Jackknife(self.scorer, self.table, self.splits)

    @cached_property
    def _estimates(self) -> list[Estimate]:
        """Of the selection, the baseline and the trivial model."""
        constant = predict_constant(self.scorer, self.table, self.splits)
        compared = self.predictions, self.baseline_predictions, constant
        return [self.jackknife.estimate(each) for each in compared]

    @property
    def score(self) -> float:
        return float(self.scorer.metric.value(self._estimates[0].score))

    @property
    def baseline(self) -> float:
        return float(self.scorer.metric.value(self._estimates[1].score))

    @property
    def trivial(self) -> float:
        return float(self.scorer.metric.value(self._estimates[2].score))

    @cached_property
    def gain(self) -> Gain:
        return self.jackknife.gain(self._estimates[0], self._estimates[1])

    @property
    def allowed_loss(self) -> float:
        """The tolerance, in the metric's units."""
        return self.scorer.metric.allowed_loss(self.tolerance, self.baseline)

    @property
    def verdict(self) -> str:
        return self.gain.verdict(self.allowed_loss)

    @property
    def beats_trivial(self) -> str:
        """One of "yes", "unclear" and "no"."""
        lead = self.jackknife.gain(self._estimates[0], self._estimates[2])
        return "yes" if lead.low > 0 else "unclear" if lead.value > 0 else "no"

    @property
    def features(self) -> list[str]:
        return self.selections.final.get_feature_names_out().tolist()

    @cached_property
    def metrics(self) -> dict[str, float]:
        table, selections, gain = self.table, self.selections, self.gain
        subsets = [each.reduce(table)[1] for each in selections.per_fold]
        found = self._quality() | {
            f"trivial_{self.scorer.metric.name}": self.trivial,
            "gain": gain.value,
            "n_features": len(table.columns),
            "n_selected": len(self.features),
            "n_selected_mean": sum(map(len, subsets)) / len(subsets),
            "select_seconds": selections.seconds,
            "fit_seconds": self.predictions.seconds,
        }
        if self.nested:
            found |= {"gain_low": gain.low, "gain_high": gain.high, "gain_p_value": gain.p_value}
        if self.nested and isinstance(selections.final, Selector):
            found["stability"] = stability(np.array([np.isin(table.columns, s) for s in subsets]))
        return {name: float(value) for name, value in found.items() if isfinite(value)}

    def _quality(self) -> dict[str, float]:
        scorer = self.scorer

        def measure(name: str, predictions: Predictions) -> float:
            other = scorer if name == scorer.metric.name else scorer.using(name)
            return other.metric.value(protocol.score(other, self.table, self.splits, predictions))

        always = _ALWAYS_MEASURED[self.table.target.task]
        names = sorted({*always, scorer.metric.name, *["cost"] * (scorer.cost is not None)})
        models = {"": self.predictions, "baseline_": self.baseline_predictions}
        return {
            prefix + name: measure(name, predictions)
            for prefix, predictions in models.items()
            for name in names
        }

    def __repr__(self) -> str:
        metric = self.scorer.metric
        gain, low, high = (metric.format(each, "+") for each in self.gain[:3])
        return (
            f"{metric.name} {metric.format(self.score)} with {len(self.features)} of "
            f"{len(self.table.columns)} features, and {metric.format(self.baseline)} with all. "
            f"Gain {gain} (95% interval {low} to {high}): {self.verdict}."
        )


def assess(
    table: Table,
    selector: Reducer,
    learner: Any,
    splits: Splits,
    scorer: Scorer,
    tolerance: float,
    *,
    protocol_name: str = "nested",
    selections: Selections | None = None,
    baseline: Predictions | None = None,
) -> Evaluation:
    """Cross-validate, and then fit on all rows. Selections or a baseline may be known already.

    Without a learner, each fold has the one that its ``AutoSelector`` chose. Its baseline is then
    the learner that the selector found best on all features.
    """
    require_number("tolerance", tolerance, 0)
    if learner is None:
        require(isinstance(selector, AutoSelector), "Only AutoSelector can choose the learner.")
    else:
        as_learner(learner).require_task(table.target.task)
    if selections is None:
        selections = protocol.select(table, _scoring_by(scorer, selector), splits, protocol_name)
    own = on_all = final = learner
    if learner is None:
        choosers: list[Any] = [selections.final, *selections.per_fold]
        final, *own = (each.learner_ for each in choosers)
        on_all = [each.choice(len(table.columns))[0] for each in choosers[1:]]
    baseline = baseline or protocol.predict(table, on_all, splits)
    ours = protocol.predict(table, own, splits, selections, baseline)
    model = protocol.refit(table, selections.final, final, splits.rows)
    nested = protocol_name == "nested"
    return Evaluation(table, splits, scorer, tolerance, selections, ours, baseline, model, nested)


def scorer_for(
    table: Table,
    splits: Splits,
    metric: Scoring,
    positive: Any,
    cost: Cost | None,
    *,
    prefer_auc: bool = False,
) -> Scorer:
    """Settle the metric and the positive class, in which the rows of a test file have no say."""
    scorer = Scorer.of(
        metric, table, splits.rows, positive=positive, cost=cost, prefer_auc=prefer_auc
    )
    if scorer.metric.by_fold and not any(np.ptp(table.y[fold.test]) for fold in splits.folds):
        require(
            metric == "auto" and len(splits.folds) > 1,
            f"{scorer.metric.name} ranks the rows of a test set, but each has only one class. Use "
            "metric=balanced_accuracy, or fewer cv.folds.",
        )
        return scorer.using("balanced_accuracy")
    return scorer


def _scoring_by(scorer: Scorer, selector: Reducer) -> Reducer:
    """Settle "auto" for wrappers and tuning, so that all folds agree on it.

    ``AutoSelector`` keeps its own meaning of "auto", which no fold can change.
    """
    settled = {"scoring": ("auto", scorer.scoring), "positive": (None, scorer.positive_label)}
    if isinstance(selector, AutoSelector):
        del settled["scoring"]
    for name, value in selector.get_params().items():
        if (key := name.rpartition("__")[2]) in settled and value == settled[key][0]:
            selector.set_params(**{name: settled[key][1]})
    return selector
