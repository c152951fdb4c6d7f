"""Writing a run to MLflow. Only a tuned run needs scikit-learn here."""

import json
import logging
import re
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from mlflow import entities

from fslab import __version__
from fslab.errors import redact
from fslab.experiment.config.job import Job, flatten
from fslab.experiment.running.record import Failure, Lineage, Record
from fslab.experiment.store.model_log import log_model
from fslab.experiment.store.store import Store

#: MLflow's limit on the length of a param.
_MAX_TEXT = 6000


class TrackedRun:
    """A run in the store, which is RUNNING until it is ended.

    Parameters
    ----------
    tags : dict, optional
        Besides those that every run has.
    seconds_ago : float
        When the work began, if that was elsewhere.
    """

    def __init__(
        self, store: Store, job: Job, tags: Mapping[str, str] | None = None, seconds_ago: float = 0
    ) -> None:
        self._store, self._client, self._job = store, store.client, job
        self._experiment = store.experiment_id(str(job.settings["experiment"]))
        self._params, started = _params(job), int(1000 * (time.time() - seconds_ago))
        run = self._client.create_run(
            self._experiment, started, _tags(job) | {**(tags or {})}, job.name
        )
        self.id: str = run.info.run_id
        with self._guarded():
            self._client.log_batch(self.id, params=_pairs(entities.Param, self._params))

    def end(self, outcome: Record | Failure | None) -> str:
        """End the run as FINISHED, as FAILED, or without an outcome as KILLED. Return its id."""
        if isinstance(outcome, Record):
            with self._guarded():
                self._log(outcome)
                self._client.set_terminated(self.id)
            return self.id
        with suppress(Exception):  # a full disk must not hide the first error
            self._client.set_terminated(self.id, "FAILED" if outcome else "KILLED")
            if outcome:
                self._client.set_tag(self.id, "error", outcome.message[:_MAX_TEXT])
                self._client.log_text(self.id, outcome.details, "error.txt")
        return self.id

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """If writing the run goes wrong, it does not stay RUNNING."""
        try:
            yield
        except BaseException as error:
            self.end(Failure.of(error) if isinstance(error, Exception) else None)
            raise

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
            model_id = log_model(client, self._experiment, self.id, record.model, params, _source())
        now = int(1000 * time.time())
        client.log_batch(
            self.id,
            [entities.Metric(*pair, now, 0, model_id=model_id) for pair in record.metrics.items()],
            _pairs(entities.Param, record.params),
            _pairs(entities.RunTag, {name: text for name, text in tags.items() if text}),
        )
        with store.lock():
            client.log_inputs(self.id, [_dataset_input(self._job.source, record.lineage)])
        if name := self._job.settings["register"]:
            logging.getLogger("fslab").info(f"Registered as {store.register(self.id, str(name))}")


def _pairs(kind: type, values: Mapping[str, str]) -> list[object]:
    return [kind(*pair) for pair in values.items()]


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
    }
    return {name: text[:_MAX_TEXT] for name, text in tags.items() if text} | _source()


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
