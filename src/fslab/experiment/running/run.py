"""Run one job. The result is a value: tracking and printing are for others."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import isfinite
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from fslab.data.dataset import Dataset
from fslab.data.table import Table
from fslab.data.target import CLASSIFICATION, REGRESSION
from fslab.errors import require, require_number
from fslab.evaluation import protocol
from fslab.evaluation.protocol import Predictions, Selections, Splits
from fslab.evaluation.significance import Jackknife
from fslab.evaluation.subsets import recovery, stability
from fslab.evaluation.trivial import predict_constant
from fslab.experiment.config.build import build_learner, build_selector
from fslab.experiment.config.job import Job
from fslab.experiment.running.predictions import predictions_table
from fslab.kernels.threads import serial_blas, using_threads
from fslab.learners.encoded import as_learner
from fslab.metrics import Scorer
from fslab.selection.base import Reducer, Selector

#: What a run logs besides its own metric. The first of each is logged for the baseline too.
_ALWAYS_MEASURED = {
    CLASSIFICATION: ("accuracy", "balanced_accuracy", "f1_macro", "roc_auc"),
    REGRESSION: ("r2", "rmse", "mae"),
}

#: Baselines and selections that jobs on one dataset have in common, by their keys.
Shared = dict[str, Any]


@dataclass(frozen=True)
class Result:
    """All that a run found."""

    metrics: dict[str, float]
    tags: dict[str, str]  #: the task, metric, positive class and verdicts, where they apply
    selection: dict[str, Any]
    tables: dict[str, pd.DataFrame]
    model: Pipeline
    notes: list[str]


def baseline_key(job: Job, dataset: Dataset) -> str:
    return dataset.md5 + job.digest("dataset", "cv", "seed", "learner")


def selection_key(job: Job, dataset: Dataset) -> str:
    """Equal for jobs that differ only in a learner that the selection does not use."""
    tuning = ["tuning"] * job.tuned
    return dataset.md5 + job.digest("dataset", "cv", "seed", "protocol", "selector", *tuning)


def splits_of(job: Job, dataset: Dataset) -> Splits:
    if dataset.n_test:
        return Splits.holdout(dataset.table, dataset.n_test)
    cv = job.settings["cv"]
    return Splits.cross_validation(dataset.table, cv["folds"], cv["repeats"], job.settings["seed"])


def run_baseline(job: Job, dataset: Dataset) -> Predictions:
    """The job's learner on all features."""
    with _threads(job):
        return protocol.predict(dataset.table, build_learner(job), splits_of(job, dataset))


def run(job: Job, dataset: Dataset, shared: Shared | None = None) -> Result:
    """Evaluate the job beside its baseline, and refit it on all rows."""
    shared = {} if shared is None else shared
    table, splits = dataset.table, splits_of(job, dataset)
    scorer, tolerance = _scorer(job, table, splits), job.settings["tolerance"]
    require_number("tolerance", tolerance, 0)
    selector, learner = _scoring_by(scorer, build_selector(job)), build_learner(job)
    as_learner(learner).require_task(table.target.task)
    with _threads(job):
        if (key := selection_key(job, dataset)) not in shared:
            shared[key] = protocol.select(table, selector, splits, job.settings["protocol"])
        selections = shared[key]
        if (key := baseline_key(job, dataset)) not in shared:
            shared[key] = run_baseline(job, dataset)
        baseline = shared[key]
        ours = protocol.predict(table, learner, splits, selections, baseline)
        model = protocol.refit(table, selections.final, learner, splits.rows)

    selection = _selection(selections)
    metric, jackknife = scorer.metric, Jackknife(scorer, table, splits)
    constant = predict_constant(scorer, table, splits)
    own, whole, trivial = map(jackknife.estimate, (ours, baseline, constant))
    found, lead = jackknife.gain(own, whole), jackknife.gain(own, trivial)
    nested = job.settings["protocol"] == "nested"
    tags = {"task": table.target.task, "metric": metric.name}
    if scorer.positive is not None:
        tags["positive"] = str(scorer.positive_label)
    if nested and job.chosen["selector"] != "none":
        tags["verdict"] = found.verdict(metric.allowed_loss(tolerance, whole.score))
    tags["beats_trivial"] = "yes" if lead.low > 0 else "unclear" if lead.value > 0 else "no"
    metrics = _quality(scorer, table, splits, ours, baseline) | {
        f"trivial_{metric.name}": metric.value(trivial.score),
        "gain": found.value,
        "n_features": len(table.columns),
        "n_selected": len(selection["selected"]),
        "n_selected_mean": np.mean([len(names) for names in selection["folds"]]),
        "select_seconds": selections.seconds,
        "fit_seconds": ours.seconds if job.chosen["selector"] != "none" else baseline.seconds,
    }
    if nested:
        metrics |= {"gain_low": found.low, "gain_high": found.high, "gain_p_value": found.p_value}
    if isinstance(selections.final, Selector):
        if nested:
            masks = [np.isin(table.columns, each.reduce(table)[1]) for each in selections.per_fold]
            metrics["stability"] = stability(np.array(masks))
        if dataset.relevant is not None:
            truth = recovery(selection["selected"], dataset.relevant, dataset.redundant)
            metrics["precision_of_selection"], metrics["recall_of_selection"] = truth
    return Result(
        {name: float(value) for name, value in metrics.items() if isfinite(value)},
        tags,
        selection,
        selections.final.describe() | {"predictions": predictions_table(table, splits, ours)},
        model,
        _notes(job, table, selection, selections),
    )


@contextmanager
def _threads(job: Job) -> Iterator[None]:
    with using_threads(job.settings["n_jobs"]), serial_blas():
        yield


def _scorer(job: Job, table: Table, splits: Splits) -> Scorer:
    """The job's metric and positive class, in which the rows of a test file have no say."""
    name, positive, cost = (job.settings[key] for key in ("metric", "positive", "cost"))
    scorer = Scorer.of(name, table, splits.rows, positive=positive, cost=cost)
    if scorer.metric.by_fold and not any(np.ptp(table.y[fold.test]) for fold in splits.folds):
        require(
            name == "auto" and len(splits.folds) > 1,
            f"{scorer.metric.name} ranks the rows of a test set, but each has only one class. Use "
            "metric=balanced_accuracy, or fewer cv.folds.",
        )
        return scorer.using("balanced_accuracy")
    return scorer


def _scoring_by(scorer: Scorer, selector: Reducer) -> Reducer:
    """Settle "auto" for wrappers and tuning, so that all folds of a run agree on it."""
    settled = {"scoring": ("auto", scorer.metric.name), "positive": (None, scorer.positive_label)}
    for name, value in selector.get_params().items():
        if (key := name.rpartition("__")[2]) in settled and value == settled[key][0]:
            selector.set_params(**{name: settled[key][1]})
    return selector


def _quality(
    scorer: Scorer, table: Table, splits: Splits, ours: Predictions, baseline: Predictions
) -> dict[str, float]:
    def measure(name: str, predictions: Predictions) -> float:
        other = scorer.using(name)
        return other.metric.value(protocol.score(other, table, splits, predictions))

    always = _ALWAYS_MEASURED[table.target.task]
    compared = {always[0], scorer.metric.name} | ({"cost"} if scorer.cost is not None else set())
    return {name: measure(name, ours) for name in sorted({*always, *compared})} | {
        f"baseline_{name}": measure(name, baseline) for name in sorted(compared)
    }


def _selection(selections: Selections) -> dict[str, Any]:
    final = selections.final
    scores = zip(final.schema_.names.tolist(), getattr(final, "scores_", ()), strict=False)
    return {
        "selected": final.get_feature_names_out().tolist(),
        "folds": [each.get_feature_names_out().tolist() for each in selections.per_fold],
        "scores": {name: float(score) for name, score in scores if isfinite(score)},
    }


def _notes(job: Job, table: Table, selection: dict[str, Any], selections: Selections) -> list[str]:
    n_empty, n_folds = sum(not names for names in selection["folds"]), len(selection["folds"])
    final = getattr(selections.final, "selector_", selections.final)
    constant = "the majority class" if table.n_classes else "the mean"
    said = {
        f"No feature was selected, so the model predicts {constant}.": (not selection["selected"]),
        f"{n_empty} of {n_folds} folds selected no feature, and predict {constant}.": (
            n_empty and selection["selected"]
        ),
        "The search ran out of budget; this is its best subset so far.": (
            getattr(final, "exhausted_", False)
        ),
        "The selector and its search have nothing to tune, so they ran as they are.": (
            job.settings["tuning"] and not job.tuned
        ),
    }
    return [note for note, applies in said.items() if applies]
