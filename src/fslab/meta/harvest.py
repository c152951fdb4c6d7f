"""From tracked runs to a knowledge base."""

import json
import logging
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fslab.data.dataset import Dataset
from fslab.data.io.sources import builtin_index
from fslab.errors import InputError, explain, redact, require
from fslab.experiment.config import compose as config
from fslab.experiment.config.build import instantiate
from fslab.experiment.config.job import Job, flatten, key_of, last_of_each
from fslab.experiment.studies.cells import Study
from fslab.experiment.studies.fingerprint import digest
from fslab.meta.features import meta_features
from fslab.meta.holdout import TAG, TRIAL, WINNER, hold_out, without_test
from fslab.meta.knowledge_base import KnowledgeBase
from fslab.meta.plan import Plan
from fslab.paths import builtin_names, builtin_path

log = logging.getLogger("fslab")

STUDY = "knowledge"

Run = Mapping[str, Any]

_ROLE = TAG.replace("fslab.", "tag.")
#: Settings that name a table's columns or classes, and so mean nothing on another table.
_OF_ONE_TABLE = ("start", "keep", "feature_groups", "class_weight", "cost")
#: Settings that say where a table lies, and not what is in it.
_WHEREABOUTS = ("dataset.path", "dataset.sha256", "dataset._target_")


def harvest(runs: pd.DataFrame, data: Path | None = None, *, strict: bool = False) -> KnowledgeBase:
    """What the nested runs show. Those that cannot be used are named in the log.

    Parameters
    ----------
    runs : DataFrame
        As `read_runs` gives them.
    data : Path, optional
        A folder with copies of the built-in tables, to read instead of the package's.
    strict : bool
        Whether a table that cannot be read again is an error.
    """
    by_table: dict[str, list[Run]] = {}
    for run in _usable(runs):
        by_table.setdefault(_table_key(run), []).append(run)
    tables, baselines, results = {}, [], []
    for key, own in by_table.items():
        try:
            name, family, dataset = _reread(own[-1], data)
        except Exception as error:
            if strict:
                raise
            log.warning(f"Left out {len(own)} run(s) on {own[-1]['tag.table']}. {explain(error)}")
            continue
        described = meta_features(dataset)
        tables[key] = {"name": name, "family": family, **described}
        for run in own:
            result = {"table": key, **_result(run, described["classes"])}
            results.append(result)
            baselines.append(result | _baseline(run, result["plan"]))
    require(results, "There are no finished nested runs whose data can still be read.")
    rows = pd.DataFrame(baselines + results).round({"accuracy": 4, "cost": 4, "kept": 4})
    return KnowledgeBase.of(pd.DataFrame.from_dict(tables, orient="index"), rows)


def missing_cells(runs: pd.DataFrame) -> int:
    """How many cells of the study's full profile have no run that was made as the cell says."""
    done = {tuple(json.loads(run["tag.overrides"])) for run in _usable(runs)}
    done = {tuple(each for each in own if key_of(each) != "n_jobs") for own in done}
    return sum(cell.overrides not in done for cell in Study(STUDY).cells("full"))


def _usable(runs: pd.DataFrame) -> Iterator[Run]:
    for record in runs.to_dict("records"):
        run = {str(key): value for key, value in record.items() if pd.notna(value)}
        if run.get("protocol") != "nested" or run.get(_ROLE) == WINNER:
            continue
        keys = (key_of(each).split(".") for each in _plan(run).settings)
        if own := [part for key in keys for part in key if part in _OF_ONE_TABLE]:
            log.warning(f"Left out run {run['run_id']}: its {own[0]} suits one table only.")
        elif _plan(run).needs_cost and run["param.cost"] != "inverse_frequency":
            log.warning(f"Left out run {run['run_id']}: its cost suits one table only.")
        else:
            yield run


def _plan(run: Run) -> Plan:
    names = run["selector"], run["search"], run["learner"]
    sections = ("learner",) if names[0] == "none" else ("selector", "search", "tuning", "learner")
    settings = [
        each
        for each in last_of_each(json.loads(run["tag.overrides"]))
        if Job.section(each) in sections
        and key_of(each) not in ("selector", "search", "learner")
        and each != "tuning=none"
    ]
    if run["least_cost"] == "True":
        settings.append("least_cost=true")
    if run["metric"] != "accuracy" and any(key.endswith(".scoring") for key in run):
        settings.append(f"metric={run['metric']}")
    return Plan(*names, tuple(sorted(settings)))


def _result(run: Run, n_classes: float) -> dict[str, Any]:
    """The cost by inverse frequency is the sum of the classes' error rates, in any run."""
    n_folds = 1 if _logged(run).get("dataset.test") else int(run["cv.folds"])
    seconds = (run["select_seconds"] + run["fit_seconds"]) / n_folds / int(run["cv.repeats"])
    return {
        "plan": _plan(run),
        "seed": int(run["seed"]),
        "accuracy": run["accuracy"],
        "cost": n_classes * (1 - run["balanced_accuracy"]),
        "kept": run["n_selected_mean"] / run["n_features"],
        "seconds": float(f"{seconds:.2g}"),
    }


def _baseline(run: Run, plan: Plan) -> dict[str, Any]:
    """Every run has also tried all features. A run of just that takes precedence."""
    comparable = run["param.cost"] == "inverse_frequency"
    return {
        "plan": plan.baseline,
        "accuracy": run["baseline_accuracy"],
        "cost": run["baseline_cost"] if comparable else np.nan,
        "kept": 1.0,
        "seconds": np.nan,
    }


def _logged(run: Run) -> dict[str, str]:
    return _deciding({key: value for key, value in run.items() if key.startswith("dataset.")})


def _deciding(params: Mapping[str, str]) -> dict[str, str]:
    """The dataset's settings that decide what is read from a file."""
    return {k: v for k, v in sorted(params.items()) if v != "None" and k not in _WHEREABOUTS}


def _table_key(run: Run) -> str:
    part = f"{TRIAL} {run['seed']}" if _ROLE in run else ""
    return digest(run["tag.dataset_md5"], json.dumps(_logged(run)), part)[:10]


def _reread(run: Run, data: Path | None) -> tuple[str, str, Dataset]:
    """The run's table, with its name and family, once it is sure to be what the run saw."""
    job = config.compose(json.loads(run["tag.overrides"]))
    source, chosen = job.settings["dataset"], job.chosen["dataset"]
    now = _deciding({key: redact(str(value)) for key, value in flatten(source, "dataset.")})
    require(now == _logged(run), "Its dataset's config has changed since.")
    builtin = source.get("path") if source.get("path") in builtin_names() else None
    if builtin and data:
        source = source | {"path": str(builtin_path(builtin, data))}
    dataset: Dataset = instantiate(source)
    if dataset.md5 != run["tag.dataset_md5"]:
        raise InputError(f"{dataset.source} has changed since.")
    if _ROLE in run:
        dataset = without_test(hold_out(dataset, int(run["seed"])))
    if chosen == "synthetic":
        return "{} {}x{}".format(dataset.source, *dataset.X.shape), source["kind"], dataset
    family = builtin_index().set_index("name")["family"].get(builtin, dataset.md5[:10])
    return job.table.split(" ")[0], family, dataset
