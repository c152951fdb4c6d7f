"""Writing a run to MLflow. Only a tuned run needs scikit-learn here."""

import json
import re
import subprocess
import time
import uuid
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from mlflow import entities

from fslab import __version__
from fslab.errors import redact
from fslab.experiment.config.job import Job
from fslab.experiment.running.processes import identity
from fslab.experiment.running.record import Failure, Lineage, Record
from fslab.experiment.store import document
from fslab.experiment.store.model_log import log_model
from fslab.experiment.store.store import Store

#: Tags: a run's name before the store has given it an id, and the process that writes it.
KEY_TAG, PROCESS_TAG = "fslab.key", "fslab.process"
#: MLflow's limit on the length of a param.
_MAX_TEXT = 6000


class TrackedRun:
    """A run in the store, which is RUNNING until it is ended.

    Parameters
    ----------
    tags : dict, optional
        Besides those that every run has.
    began : float, optional
        The time at which the work began, if that was elsewhere.
    """

    def __init__(
        self,
        store: Store,
        job: Job,
        tags: Mapping[str, str] | None = None,
        began: float | None = None,
    ) -> None:
        self._store, self._client, self._job = store, store.client, job
        self._experiment = store.experiment_id(job.settings["experiment"])
        self._params, started = _params(job), int(1000 * (began or time.time()))
        tags = {KEY_TAG: uuid.uuid4().hex, **_tags(job), **(tags or {})}
        self.key, self._ended = tags[KEY_TAG], False
        self.id: str = self._client.create_run(
            self._experiment, started, tags, job.name
        ).info.run_id
        self._client.log_batch(self.id, params=_pairs(entities.Param, self._params))

    def end(self, result: Record | Failure) -> str:
        """End the run as FINISHED or as FAILED, and return its id."""
        if isinstance(result, Record):
            self._log(result)
        else:
            self._client.set_tag(self.id, "error", result.message[:_MAX_TEXT])
            self._client.log_text(self.id, result.details, "error.txt")
        self._client.set_terminated(self.id, "FINISHED" if isinstance(result, Record) else "FAILED")
        self._ended = True
        return self.id

    def abandon(self, status: str) -> None:
        """End the run, if it has no result. If the store refuses, the next command will end it."""
        if not self._ended:
            with suppress(Exception):
                self._client.set_terminated(self.id, status)

    def _log(self, record: Record) -> None:
        client, store, tags = self._client, self._store, dict(record.tags)
        if record.trials:
            from fslab.tuning.storage import save

            tags["fslab.optuna_study"] = study = f"{self._job.name} {self.id}"
            with store.lock():
                save(record.trials, store.location.optuna_storage, study)
        with TemporaryDirectory() as folder:
            for name, text in record.files.items():
                Path(folder, name).write_bytes(text.encode())
            client.log_artifacts(self.id, folder)
        model_id, params = None, self._params | record.params
        if record.model:
            model_id = log_model(
                client, self._experiment, self.id, self._job.name, record.model, params, _source()
            )
        now = int(1000 * time.time())
        client.log_batch(
            self.id,
            [entities.Metric(*pair, now, 0, model_id=model_id) for pair in record.metrics.items()],
            _pairs(entities.Param, record.params),
            _pairs(entities.RunTag, {name: text for name, text in tags.items() if text}),
        )
        with store.lock():
            client.log_inputs(self.id, [_dataset_input(self._job.source, record.lineage)])


def _pairs(kind: type, values: Mapping[str, str]) -> list[object]:
    return [kind(*pair) for pair in values.items()]


def _params(job: Job) -> dict[str, str]:
    """The config names, and then the settings, for people. Programs read the `document`."""
    return {
        re.sub(r"[^\w./: -]", "_", key): redact(str(value))[:_MAX_TEXT]
        for key, value in (job.chosen | job.flat_settings()).items()
    }


def _tags(job: Job) -> dict[str, str]:
    tags = {
        "fslab.version": __version__,
        "fslab.table": job.table,
        "fslab.method": job.method,
        "fslab.learner": job.learner,
        PROCESS_TAG: identity(),
        "fslab.optimistic": "true" if job.settings["protocol"] == "paper" else "",
    }
    labels = {name: text[:_MAX_TEXT] for name, text in tags.items() if text}
    return labels | document.to_tags(job) | _source()


@cache
def _source() -> dict[str, str]:
    tags = {"mlflow.source.name": "fslab", "mlflow.source.type": "LOCAL"}
    with suppress(OSError, subprocess.CalledProcessError):
        tags["mlflow.source.git.commit"] = subprocess.check_output(
            ["git", "rev-parse", "HEAD"], text=True, stderr=subprocess.DEVNULL
        ).strip()
    return tags


def _dataset_input(name: str, table: Lineage) -> entities.DatasetInput:
    kind, key = ("http", "url") if "://" in table.source else ("local", "uri")
    source = json.dumps({key: table.source})
    profile = json.dumps({"num_rows": table.n_rows, "num_elements": table.n_cells})
    described = entities.Dataset(name[:200], table.md5, kind, source, None, profile)
    return entities.DatasetInput(described, [entities.InputTag("mlflow.data.context", "training")])
