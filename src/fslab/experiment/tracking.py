"""Writing a run to MLflow."""

import json
import logging
import re
import subprocess
import tempfile
import time
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from mlflow import entities

from fslab import __version__
from fslab.data.dataset import Dataset
from fslab.data.writing import write_table
from fslab.errors import explain, redact
from fslab.experiment.job import Job, flatten
from fslab.experiment.models import log_model, register
from fslab.experiment.run import Result
from fslab.experiment.store import Store
from fslab.learners.readable import ReadableLearner
from fslab.tuning import TunedSelector

#: MLflow's limit on the length of a param.
_MAX_TEXT = 6000


@contextmanager
def tracked(
    store: Store, job: Job, tags: Mapping[str, str] | None = None, seconds_ago: float = 0
) -> Iterator[str]:
    """Start a run and give its id. It ends FINISHED, FAILED with its error, or KILLED."""
    client, experiment = store.client, store.experiment_id(str(job.settings["experiment"]))
    started = int(1000 * (time.time() - seconds_ago))
    run_id = client.create_run(
        experiment, started, _tags(job) | dict(tags or {}), job.name
    ).info.run_id
    try:
        client.log_batch(run_id, params=[entities.Param(*pair) for pair in _params(job).items()])
        yield run_id
        client.set_terminated(run_id)
    except BaseException as error:
        with suppress(Exception):  # a full disk must not hide the first error
            client.set_terminated(run_id, "FAILED" if isinstance(error, Exception) else "KILLED")
            if isinstance(error, Exception):
                client.set_tag(run_id, "error", explain(error)[:_MAX_TEXT])
                client.log_text(run_id, redact(traceback.format_exc()), "error.txt")
        raise


def log_result(store: Store, run_id: str, job: Job, dataset: Dataset, result: Result) -> None:
    """Log the metrics, lineage, artifacts and model."""
    client, now = store.client, int(1000 * time.time())
    selector = result.model[0]
    tags = {
        "fslab.verdict": result.verdict,
        "fslab.notes": " ".join(result.notes),
        "fslab.dataset_md5": dataset.md5,
    }
    best = {}
    if isinstance(selector, TunedSelector):
        best = {f"best.{k.replace('__', '.')}": str(v) for k, v in selector.best_params_.items()}
        tags["fslab.optuna_study"] = study = f"{job.name} {run_id}"
        with store.lock():
            selector.save_study(store.location.optuna_storage, study)
    client.log_batch(
        run_id,
        [entities.Metric(name, value, now, 0) for name, value in result.metrics.items()],
        [entities.Param(*pair) for pair in best.items()],
        [entities.RunTag(name, text) for name, text in tags.items() if text],
    )
    with store.lock():
        client.log_inputs(run_id, [_lineage(job, dataset)])
    with tempfile.TemporaryDirectory() as folder:
        _write_artifacts(Path(folder), job, dataset, result)
        client.log_artifacts(run_id, folder)
    if job.settings["log_model"] or job.settings["register"]:
        log_model(run_id, result.model, job.settings["dataset"])
    if name := job.settings["register"]:
        logging.getLogger("fslab").info(f"Registered as {register(store, run_id, str(name))}")


def _write_artifacts(folder: Path, job: Job, dataset: Dataset, result: Result) -> None:
    texts = {
        "selection.json": json.dumps(result.selection, indent=1, ensure_ascii=False),
        "config.yaml": job.to_yaml(),
        "data.txt": dataset.summary(),
    }
    tables = dict(result.tables)
    learner = result.model[-1]
    for readable in (learner, learner.model_):  # the second is for a cost-sensitive learner
        if isinstance(readable, ReadableLearner):
            texts["model.txt"], tables["rules"] = readable.to_text(), readable.rules_
    if isinstance(selector := result.model[0], TunedSelector):
        texts["best_settings.json"] = json.dumps(selector.best_params_, indent=1)
    for name, text in texts.items():
        (folder / name).write_text(text + "\n", encoding="utf-8")
    for name, table in tables.items():
        write_table(table, folder / f"{name}.csv")


def _params(job: Job) -> dict[str, str]:
    """The config names, and then the settings. What stands under two keys is logged once."""
    settings = job.settings | {"tuning": job.settings["tuning"] | {"selector": {}, "learner": {}}}
    repeats = re.compile(r"selector\.(.*\.)?(search|learner)\.|.*_target_$")
    flat = {key: value for key, value in flatten(settings) if not repeats.match(key)}
    return {
        re.sub(r"[^\w./: -]", "_", key): redact(str(value))[:_MAX_TEXT]
        for key, value in (job.chosen | flat).items()
    }


def _tags(job: Job) -> dict[str, str]:
    tags = {
        "fslab.version": __version__,
        "fslab.table": job.table,
        "fslab.method": job.method,
        "fslab.learner": job.learner,
        "fslab.overrides": json.dumps([redact(each) for each in job.overrides], ensure_ascii=False),
        "fslab.optimistic": "true" if job.settings["protocol"] == "paper" else "",
        "mlflow.source.name": "fslab",
        "mlflow.source.type": "LOCAL",
        "mlflow.source.git.commit": _commit(),
    }
    return {name: text[:_MAX_TEXT] for name, text in tags.items() if text}


@cache
def _commit() -> str:
    try:
        return subprocess.check_output(
            ["git", "rev-parse", "HEAD"], text=True, stderr=subprocess.DEVNULL
        ).strip()
    except (OSError, subprocess.CalledProcessError):
        return ""


def _lineage(job: Job, dataset: Dataset) -> entities.DatasetInput:
    remote = "://" in dataset.source
    source = json.dumps({"url" if remote else "uri": dataset.source})
    profile = json.dumps({"num_rows": len(dataset.X), "num_elements": dataset.X.size})
    name = job.source[:200]
    described = entities.Dataset(
        name, dataset.md5, "http" if remote else "local", source, None, profile
    )
    return entities.DatasetInput(described, [entities.InputTag("mlflow.data.context", "training")])
