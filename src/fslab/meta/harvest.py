"""From tracked runs to a knowledge base."""

import json
import logging
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fslab.data.dataset import Dataset
from fslab.data.io.sources import builtin_index
from fslab.data.target import REGRESSION
from fslab.errors import InputError, explain, require
from fslab.experiment.config.build import build_dataset
from fslab.experiment.config.job import GROUPS, flatten
from fslab.experiment.config.overrides import key_of, last_of_each, section_of
from fslab.experiment.store.runs import StoredRun
from fslab.experiment.studies.cells import Study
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


def harvest(
    runs: Iterable[StoredRun], data: Path | None = None, *, strict: bool = False
) -> KnowledgeBase:
    """What the nested runs on classes show. Those that cannot be used are named in the log.

    Parameters
    ----------
    data : Path, optional
        A folder with copies of the built-in tables, to read instead of the package's.
    strict : bool
        Whether a table that cannot be read again is an error.
    """
    by_table: dict[str, list[StoredRun]] = {}
    for run in _usable(runs):
        by_table.setdefault(_table_key(run), []).append(run)
    tables, baselines, results = {}, [], []
    for key, own in by_table.items():
        try:
            name, family, dataset = _reread(own[-1], data)
        except Exception as error:
            if strict:
                raise
            log.warning(f"Left out {len(own)} run(s) on {own[-1].tags['table']}. {explain(error)}")
            continue
        described = meta_features(dataset)
        tables[key] = {"name": name, "family": family, **described}
        for run in own:
            result = {"table": key, **_result(run, described["classes"])}
            results.append(result)
            baselines.append(result | _baseline(run, result["plan"]))
    require(results, "There are no finished nested runs on classes whose data can still be read.")
    rows = pd.DataFrame(baselines + results).round({"accuracy": 4, "cost": 4, "kept": 4})
    return KnowledgeBase.of(pd.DataFrame.from_dict(tables, orient="index"), rows)


def missing_cells(runs: Iterable[StoredRun]) -> int:
    """How many cells of the study's full profile have no run that was made as the cell says."""
    done = {tuple(e for e in run.job.overrides if key_of(e) != "n_jobs") for run in _usable(runs)}
    return sum(cell.overrides not in done for cell in Study(STUDY).cells("full"))


def _usable(runs: Iterable[StoredRun]) -> Iterator[StoredRun]:
    for run in runs:
        if run.job.settings["protocol"] != "nested" or run.tags.get(_ROLE) == WINNER:
            continue
        plan = _plan(run)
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


def _plan(run: StoredRun) -> Plan:
    job = run.job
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
    metric = run.tags.get("metric", job.settings["metric"])  # the tag says what `auto` stood for
    if metric != "accuracy" and any(key.endswith(".scoring") for key in job.flat_settings()):
        settings.append(f"metric={metric}")
    return Plan(selector, search, learner, tuple(sorted(settings)))


def _result(run: StoredRun, n_classes: float) -> dict[str, Any]:
    """The cost by inverse frequency is the sum of the classes' error rates, in any run."""
    settings, metrics = run.job.settings, run.metrics
    n_folds = 1 if settings["dataset"].get("test") else settings["cv"]["folds"]
    seconds = (metrics["select_seconds"] + metrics["fit_seconds"]) / n_folds
    return {
        "plan": _plan(run),
        "seed": settings["seed"],
        "accuracy": metrics["accuracy"],
        "cost": n_classes * (1 - metrics["balanced_accuracy"]),
        "kept": metrics["n_selected_mean"] / metrics["n_features"],
        "seconds": float(f"{seconds / settings['cv']['repeats']:.2g}"),
    }


def _baseline(run: StoredRun, plan: Plan) -> dict[str, Any]:
    """Every run has also tried all features. A run of just that takes precedence."""
    comparable = run.job.settings["cost"] == "inverse_frequency"
    return {
        "plan": plan.baseline,
        "accuracy": run.metrics["baseline_accuracy"],
        "cost": run.metrics["baseline_cost"] if comparable else np.nan,
        "kept": 1.0,
        "seconds": np.nan,
    }


def _table_key(run: StoredRun) -> str:
    """A digest of the file, and of those settings that decide what is read from it."""
    deciding = {
        key: str(value)
        for key, value in sorted(flatten(run.job.settings["dataset"], "dataset."))
        if value not in (None, "auto") and key not in _WHEREABOUTS
    }
    part = f"{TRIAL} {run.job.settings['seed']}" if _ROLE in run.tags else ""
    return digest(run.tags["dataset_md5"], json.dumps(deciding), part)[:10]


def _reread(run: StoredRun, data: Path | None) -> tuple[str, str, Dataset]:
    """The run's table, with its name and family, once it is sure to be what the run saw."""
    job, source = run.job, run.job.settings["dataset"]
    builtin = next(
        (e for e in (job.chosen["dataset"], source.get("path")) if e in builtin_names()), None
    )
    if builtin:  # a study may have read a copy that is gone
        job = job.updated(dataset=source | {"path": builtin}).reading_from(data)
    dataset = build_dataset(job)
    if dataset.md5 != run.tags["dataset_md5"]:
        raise InputError(f"{dataset.source} has changed since.")
    if _ROLE in run.tags:
        dataset = without_test(hold_out(dataset, job.settings["seed"]))
    if job.chosen["dataset"] == "synthetic":
        return "{} {}x{}".format(dataset.source, *dataset.X.shape), source["kind"], dataset
    family = builtin_index().set_index("name")["family"].get(builtin, dataset.md5[:10])
    return job.source.split(" ")[0], family, dataset
