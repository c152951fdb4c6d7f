"""From tracked runs to a knowledge base."""

import json
import logging
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fslab.data.dataset import Dataset
from fslab.data.io.sources import builtin_index
from fslab.data.target import REGRESSION
from fslab.errors import InputError, explain, require
from fslab.experiment.config.build import build_dataset
from fslab.experiment.config.job import GROUPS, Job, flatten
from fslab.experiment.config.overrides import key_of, last_of_each, section_of
from fslab.experiment.store.runs import StoredRun
from fslab.experiment.studies.fingerprint import digest
from fslab.meta.features import meta_features
from fslab.meta.holdout import TAG, TRIAL, WINNER, hold_out, without_test
from fslab.meta.knowledge_base import KnowledgeBase
from fslab.meta.plan import Plan
from fslab.paths import builtin_names

log = logging.getLogger("fslab")

STUDY = "knowledge"

_ROLE = TAG.removeprefix("fslab.")
#: Settings that name a table's columns or classes, and so mean nothing on another table.
_OF_ONE_TABLE = ("start", "keep", "feature_groups", "class_weight", "cost")
#: Settings that say where a table lies, and not what is in it.
_WHEREABOUTS = ("dataset.path", "dataset.sha256", "dataset._target_")
#: What ``cv.folds=auto`` is on all but large tables.
_USUAL_FOLDS = 10


def harvest(runs: Iterable[StoredRun], data: Path | None = None) -> KnowledgeBase:
    """What the nested runs on classes show. Those that cannot be used are named in the log.

    ``data`` is a folder with copies of the built-in tables, to read instead of the package's.
    """
    by_table: dict[str, list[StoredRun]] = {}
    for run in _usable(runs):
        key = table_key(run.job, run.tags["dataset_md5"], held_out=_ROLE in run.tags)
        by_table.setdefault(key, []).append(run)
    tables, results = {}, []
    for key, own in by_table.items():
        try:
            dataset = _reread(own[-1], data)
        except Exception as error:
            log.warning(f"Left out {len(own)} run(s) on {own[-1].tags['table']}. {explain(error)}")
            continue
        tables[key] = describe(own[-1].job, dataset)
        results += [
            row for run in own for row in results_of(key, run.job, run.metrics, tables[key])
        ]
    require(results, "There are no finished nested runs on classes whose data can still be read.")
    # Of two results the later stays, and a run on all features should replace a mere baseline.
    return KnowledgeBase.of_rows(tables, sorted(results, key=lambda row: pd.notna(row["seconds"])))


def table_key(job: Job, md5: str, *, held_out: bool = False) -> str:
    """A digest of the file, and of those settings that decide what is read from it."""
    deciding = {
        key: str(value)
        for key, value in sorted(flatten(job.settings["dataset"], "dataset."))
        if value not in (None, "auto") and key not in _WHEREABOUTS
    }
    return digest(md5, json.dumps(deciding), f"{TRIAL} {job.settings['seed']}" * held_out)[:10]


def describe(job: Job, dataset: Dataset) -> dict[str, Any]:
    """A table's name, family and meta-features."""
    name = job.source.split(" ")[0]
    family = builtin_index().set_index("name")["family"].get(_builtin(job), dataset.md5[:10])
    if job.chosen["dataset"] == "synthetic":
        name = "{} {}x{}".format(dataset.source, *dataset.X.shape)
        family = job.settings["dataset"]["kind"]
    return {"name": name, "family": family, **meta_features(dataset)}


def results_of(
    key: str, job: Job, metrics: Mapping[str, float], described: Mapping[str, Any]
) -> list[dict[str, Any]]:
    """A run's two results: of the same learner on all features, and then its own."""
    settings, plan = job.settings, _plan(job)
    n_folds = 1 if settings["dataset"].get("test") else settings["cv"]["folds"]
    n_folds = _USUAL_FOLDS if n_folds == "auto" else n_folds
    seconds = (metrics["select_seconds"] + metrics["fit_seconds"]) / n_folds

    def row(plan: Plan, prefix: str) -> dict[str, Any]:
        """The cost by inverse frequency is the sum of the classes' error rates, in any run."""
        balanced, auc = (metrics.get(prefix + e, np.nan) for e in ("balanced_accuracy", "roc_auc"))
        scores = {"accuracy": metrics[f"{prefix}accuracy"], "roc_auc": auc}
        cost = described["classes"] * (1 - balanced)
        return {"table": key, "plan": plan, "seed": settings["seed"], "cost": cost, **scores}

    own = {
        "kept": metrics["n_selected_mean"] / metrics["n_features"],
        "seconds": float(f"{seconds / settings['cv']['repeats']:.2g}"),
    }
    return [row(plan.baseline, "baseline_") | {"kept": 1.0, "seconds": np.nan}, row(plan, "") | own]


def _usable(runs: Iterable[StoredRun]) -> Iterator[StoredRun]:
    for run in runs:
        if run.job.settings["protocol"] != "nested" or run.tags.get(_ROLE) == WINNER:
            continue
        plan = _plan(run.job)
        parts = [part for each in plan.settings for part in key_of(each).split(".")]
        if run.tags.get("task") == REGRESSION:
            log.warning(f"Left out the runs on {run.tags['table']}: its target is numeric.")
        elif any(each.startswith("+experiment=") for each in run.job.overrides):
            log.warning(f"Left out run {run.run_id}: its preset is no part of a plan.")
        elif own := [part for part in parts if part in _OF_ONE_TABLE]:
            log.warning(f"Left out run {run.run_id}: its {own[0]} suits one table only.")
        elif plan.needs_cost and run.job.settings["cost"] != "inverse_frequency":
            log.warning(f"Left out run {run.run_id}: its cost suits one table only.")
        else:
            yield run


def _plan(job: Job) -> Plan:
    selector, search, learner = (job.chosen[key] for key in ("selector", "search", "learner"))
    sections = ("learner",) if selector == "none" else ("selector", "search", "tuning", "learner")
    settings = [
        each
        for each in last_of_each(job.overrides)
        if section_of(each) in sections and key_of(each) not in GROUPS
    ]
    if selector != "none" and job.chosen["tuning"] != "none":
        settings.append(f"tuning={job.chosen['tuning']}")
    if job.settings["least_cost"]:
        settings.append("least_cost=true")
    scores = any(key.endswith(".scoring") for key in job.flat_settings())
    if scores and (metric := job.settings["metric"]) not in ("auto", "accuracy"):
        settings.append(f"metric={metric}")
    return Plan(selector, search, learner, tuple(sorted(settings)))


def _builtin(job: Job) -> str | None:
    names = job.chosen["dataset"], job.settings["dataset"].get("path")
    return next((each for each in names if each in builtin_names()), None)


def _reread(run: StoredRun, data: Path | None) -> Dataset:
    """The run's table, once it is sure to be what the run saw."""
    job = run.job
    if builtin := _builtin(job):  # a study may have read a copy that is gone
        job = job.updated(dataset=job.settings["dataset"] | {"path": builtin}).reading_from(data)
    dataset = build_dataset(job)
    if dataset.md5 != run.tags["dataset_md5"]:
        raise InputError(f"{dataset.source} has changed since.")
    return without_test(hold_out(dataset, job.settings["seed"])) if _ROLE in run.tags else dataset
