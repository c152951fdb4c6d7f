"""Run one job. The result is a value: tracking and printing are for others."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import isfinite
from typing import Any

import pandas as pd
from sklearn.pipeline import Pipeline

from fslab.answer.answer import Answer
from fslab.answer.explaining import explain
from fslab.data.dataset import Dataset
from fslab.data.table import Table
from fslab.errors import require
from fslab.evaluation import protocol
from fslab.evaluation.assessment import Evaluation, assess, scorer_for
from fslab.evaluation.protocol import Predictions, Selections, Splits
from fslab.evaluation.subsets import recovery
from fslab.experiment.config.build import build_learner, build_selector
from fslab.experiment.config.job import Job
from fslab.experiment.running.predictions import predictions_table
from fslab.kernels.threads import serial_blas, using_threads
from fslab.selection.base import Selector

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
    answer: Answer | None  #: if the job asks for an explanation


def baseline_key(job: Job, dataset: Dataset) -> str:
    """A learner that the selector chooses has a baseline of its own."""
    chooser = ["protocol", "selector"] * (job.chosen["learner"] == "auto")
    return "baseline" + dataset.md5 + job.digest("dataset", "cv", "seed", "learner", *chooser)


def selection_key(job: Job, dataset: Dataset) -> str:
    """Equal for jobs that differ only in a learner that the selection does not use."""
    tuning = ["tuning"] * job.tuned
    return dataset.md5 + job.digest("dataset", "cv", "seed", "protocol", "selector", *tuning)


def splits_of(job: Job, dataset: Dataset) -> Splits:
    if dataset.n_test:
        return Splits.holdout(dataset.table, dataset.n_test)
    cv = job.settings["cv"]
    return Splits.cross_validation(dataset.table, cv["folds"], cv["repeats"], job.settings["seed"])


def run_baseline(job: Job, dataset: Dataset) -> Predictions | None:
    """The job's learner on all features; None if the selector has yet to choose it."""
    if (learner := build_learner(job)) is None:
        return None
    with _threads(job):
        return protocol.predict(dataset.table, learner, splits_of(job, dataset))


def run(job: Job, dataset: Dataset, shared: Shared | None = None) -> Result:
    """Evaluate the job beside its baseline, and refit it on all rows."""
    with _threads(job):
        found = _evaluate(job, dataset, {} if shared is None else shared)
        answer = None
        if job.settings["explain"]:
            answer = explain(found, str(dataset.y.name), dataset.set_aside, dataset.summary())
    table, scorer, selections = dataset.table, found.scorer, found.selections
    selection, metrics = _selection(selections), dict(found.metrics)
    tags = {"task": table.target.task, "metric": scorer.metric.name}
    tags["beats_trivial"] = found.beats_trivial
    if scorer.positive is not None:
        tags["positive"] = str(scorer.positive_label)
    if job.chosen["selector"] == "none":
        metrics["fit_seconds"] = found.baseline_predictions.seconds
    elif found.nested:
        tags["verdict"] = found.verdict
    if dataset.relevant is not None and isinstance(selections.final, Selector):
        truth = recovery(selection["selected"], dataset.relevant, dataset.redundant)
        metrics["precision_of_selection"], metrics["recall_of_selection"] = truth
    predictions = predictions_table(table, found.splits, found.predictions)
    return Result(
        {name: value for name, value in metrics.items() if isfinite(value)},
        tags,
        selection,
        selections.final.describe() | {"predictions": predictions},
        found.model,
        _notes(job, table, selection, selections),
        answer,
    )


def _evaluate(job: Job, dataset: Dataset, shared: Shared) -> Evaluation:
    table, splits, settings = dataset.table, splits_of(job, dataset), job.settings
    require(
        not settings["explain"]
        or (job.chosen["selector"], settings["protocol"]) == ("auto", "nested"),
        "explain=true needs selector=auto and protocol=nested.",
    )
    scoring = (settings[key] for key in ("metric", "positive", "cost"))
    keys = selection_key(job, dataset), baseline_key(job, dataset)
    found = assess(
        table,
        build_selector(job),
        build_learner(job),
        splits,
        scorer_for(table, splits, *scoring, prefer_auc=settings["explain"]),
        settings["tolerance"],
        protocol_name=settings["protocol"],
        selections=shared.get(keys[0]),
        baseline=shared.get(keys[1]),
    )
    shared.update(zip(keys, (found.selections, found.baseline_predictions), strict=True))
    return found


@contextmanager
def _threads(job: Job) -> Iterator[None]:
    with using_threads(job.settings["n_jobs"]), serial_blas():
        yield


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
