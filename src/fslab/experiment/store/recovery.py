"""Logging that loses nothing: what the store does not take is kept on disk for the next command."""

import base64
import json
import logging
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from http import HTTPStatus
from pathlib import Path
from typing import Any

from filelock import FileLock
from mlflow.exceptions import MlflowException

from fslab.errors import InputError, explain
from fslab.experiment.config.job import Job
from fslab.experiment.environment import environment
from fslab.experiment.running.processes import has_ended
from fslab.experiment.running.record import Failure, Lineage, Record
from fslab.experiment.store.document import from_document, to_document
from fslab.experiment.store.runs import search_runs
from fslab.experiment.store.store import Store
from fslab.experiment.store.tracking import KEY_TAG, PROCESS_TAG, TrackedRun
from fslab.kernels.interrupts import uninterrupted

log = logging.getLogger("fslab")

#: The folder, beside the store, of results that wait to be logged.
UNLOGGED = ".fslab-unlogged"

#: Seconds for which a server that has failed is left alone.
_PAUSE = 60
#: Seconds after which a RUNNING run of another machine counts as dead. If it is not, it still ends.
_ABANDONED = 2 * 24 * 3600


def open_store(*, create: bool = False) -> Store:
    """The store, once it has the results that were kept on disk and no run of a dead process."""
    store = Store(create=create)
    with _short_timeouts():
        with suppress(Exception):  # a store that is read-only can still be read
            _end_orphans(store)
        for path in sorted((store.location.root / UNLOGGED).glob("*.json")):
            try:
                _log_kept(store, path)
            except Exception as error:
                log.warning(f"Cannot log the result in {path} yet. {explain(error)}")
    return store


class Tracker:
    """Logs runs to the store, or keeps their results on disk."""

    def __init__(self) -> None:
        self.store = open_store(create=True)
        self._paused_until = 0.0

    def require_experiment(self, job: Job) -> None:
        """Refuse a job whose experiment will never take its run, before any work is spent on it."""
        try:
            if not self._paused:
                with _short_timeouts():
                    self.store.experiment_id(job.settings["experiment"])
        except MlflowException as error:
            if error.get_http_status_code() < HTTPStatus.INTERNAL_SERVER_ERROR:
                raise InputError(explain(error)) from error

    @contextmanager
    def running(self, job: Job) -> Iterator[TrackedRun | None]:
        """Show a job as RUNNING, if the store takes it. Ctrl-C marks it KILLED."""
        run = None
        try:
            with uninterrupted(), self._writing():
                run = None if self._paused else TrackedRun(self.store, job)
            yield run
        except KeyboardInterrupt:
            if run:
                with _short_timeouts():
                    run.abandon("KILLED")
            raise

    def discard(self, run: TrackedRun | None) -> None:
        """Take back the run of a job that turned out to make no sense."""
        if run:
            with self._writing():
                run.abandon("KILLED")
                self.store.client.delete_run(run.id)

    def log(
        self,
        job: Job,
        tags: Mapping[str, str],
        result: Record | Failure,
        seconds: float,
        run: TrackedRun | None = None,
    ) -> str | None:
        """Log a result, in ``run`` if that was started. Return the run's id, or None if not."""
        tags = {**tags, KEY_TAG: run.key if run else uuid.uuid4().hex}
        began, run_id = time.time() - seconds, None
        try:
            with self._writing():
                if not self._paused:
                    run = run or TrackedRun(self.store, job, tags, began)
                    run_id = run.end(result)
        finally:
            if run_id is None and isinstance(result, Record):
                self._keep(job, tags, result, began)
        if run and not self._paused:
            run.abandon("FAILED")  # unless it has ended
        if run_id and isinstance(result, Record):
            _register(self.store, job, run_id)
        return run_id

    @property
    def _paused(self) -> bool:
        return time.monotonic() < self._paused_until

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with _short_timeouts():
                yield
        except Exception as error:
            try:
                self.store.location.require_reachable()
                log.warning(f"Cannot write to the MLflow store. {explain(error)}")
            except InputError as silence:
                log.warning(str(silence))
                self._paused_until = time.monotonic() + _PAUSE

    def _keep(self, job: Job, tags: dict[str, str], record: Record, began: float) -> None:
        folder = self.store.location.root / UNLOGGED
        kept = {"job": to_document(job), "tags": tags, "began": began, "record": record._asdict()}
        draft = folder / f"{began:.3f}-{tags[KEY_TAG]}.part"
        try:
            folder.mkdir(exist_ok=True)
            draft.write_text(json.dumps(kept, default=_encoded), encoding="ascii")
            draft.rename(draft.with_suffix(".json"))
        except OSError as error:
            with suppress(OSError):
                draft.unlink()
            raise InputError(f"{job.name} can be neither logged nor kept: {error}.") from None
        log.warning(f"Results are kept in {folder}, and the next fslab command will log them.")


def _short_timeouts() -> AbstractContextManager[None]:
    """By itself, MLflow would retry a server that has died for minutes, in silence."""
    return environment(MLFLOW_HTTP_REQUEST_MAX_RETRIES="1", MLFLOW_HTTP_REQUEST_TIMEOUT="10")


def _register(store: Store, job: Job, run_id: str) -> None:
    if name := job.settings["register"]:
        try:
            with _short_timeouts():
                log.info(f"Registered as {store.register(run_id, str(name))}")
        except Exception as error:
            message = f"The run {run_id} is logged, but not registered. {explain(error)}"
            raise InputError(message) from error


def _end_orphans(store: Store) -> None:
    for run in search_runs(store, None, "attributes.status = 'RUNNING'"):
        process = run.data.tags.get(PROCESS_TAG)
        ended = has_ended(process) if process else True  # version 0.1.0 named no process
        if ended or (ended is None and time.time() - run.info.start_time / 1000 > _ABANDONED):
            store.client.set_terminated(run.info.run_id, "KILLED")


def _log_kept(store: Store, path: Path) -> None:
    """Log a result exactly once, although an earlier try may have written some or all of it."""
    with FileLock(path.with_name("lock")):
        if not path.exists():  # another command was quicker
            return
        kept = json.loads(path.read_bytes(), object_hook=_decoded)
        job, tags, fields = from_document(kept["job"]), kept["tags"], kept["record"]
        fields["lineage"] = Lineage(*fields["lineage"])
        run_id = None
        for run in search_runs(store, None, f"tags.`{KEY_TAG}` = '{tags[KEY_TAG]}'"):
            if run.info.status == "FINISHED":
                run_id = run.info.run_id
            else:
                store.client.delete_run(run.info.run_id)
        run_id = run_id or TrackedRun(store, job, tags, kept["began"]).end(Record(**fields))
        path.unlink()
    log.info(f"Logged {job.name}, which an earlier command had kept on disk: run {run_id}")
    try:
        _register(store, job, run_id)
    except InputError as error:
        log.warning(str(error))


def _encoded(value: Any) -> Any:
    return {"$base64": base64.b64encode(value).decode()} if isinstance(value, bytes) else str(value)


def _decoded(node: dict[str, Any]) -> Any:
    return base64.b64decode(node["$base64"]) if list(node) == ["$base64"] else node
