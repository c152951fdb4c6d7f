"""The jobs of ``fslab run``, in whichever process Hydra's launcher gives them."""

import json
import logging
import os
from collections.abc import Sequence
from concurrent.futures import Future
from functools import lru_cache, partial
from typing import Any

from fslab.cli.recorder import Recorder
from fslab.experiment.config.job import Job
from fslab.experiment.running.record import Failure, Record

log = logging.getLogger("fslab")

#: How a job went, in a form that JSON can carry.
Report = dict[str, Any]


def carry_out(jobs: Sequence[Job], recorder: Recorder, reports: list[Report]) -> None:
    """Run and track the jobs. An error does not stop the rest.

    The reports are complete once the recorder has been closed.
    """
    if sensible := [job for job in jobs if not job.misfit]:
        recorder.open(sensible)
    for job in jobs:
        if job.misfit:
            log.info(f"Skipped {job.name}: {job.misfit}.")
            reports.append({"state": "skipped"})
            continue
        outcome: Record | Failure | None = None
        try:
            recorder.start(job)
            outcome, report = _attempt(job)
        except Exception as error:
            outcome, report = Failure.of(error), {"state": "failed"}
            if os.environ.get("FSLAB_DEBUG"):
                raise
            _complain(job, outcome)
        finally:
            ended = recorder.end(outcome)
        reports.append(report)
        if isinstance(outcome, Record):
            ended.add_done_callback(partial(_settle, job, report))


def _attempt(job: Job) -> tuple[Record, Report]:
    from fslab.experiment.running.packing import pack
    from fslab.experiment.running.run import run

    dataset, shared = _read(json.dumps(job.settings["dataset"]))
    log.info(f"{job.table}: {dataset.summary()}")
    result = run(job, dataset, shared)
    for note in result.notes:
        log.info(f"{job.name}: {note}")
    return pack(job, dataset, result), {
        "state": "failed",  # until it is in the store
        "labels": {"dataset": job.table, "selector": job.method, "learner": job.learner},
        "overrides": job.overrides,
        "protocol": job.settings["protocol"],
        "metric": result.tags["metric"],
        "metrics": result.metrics,
        "selected": result.selection["selected"],
    }


def _settle(job: Job, report: Report, ended: Future[str | Failure]) -> None:
    error = ended.exception()
    if isinstance(written := Failure.of(error) if error else ended.result(), Failure):
        _complain(job, written)
    else:
        report.update(state="finished", run_id=written)


def _complain(job: Job, failure: Failure) -> None:
    log.error(f"Error: {job.name} failed. {failure.message}")


@lru_cache(maxsize=1)
def _read(settings: str) -> tuple[Any, dict[str, Any]]:
    """The dataset, and a place for the work that a sweep's jobs on it share."""
    from fslab.experiment.config.build import instantiate

    return instantiate(json.loads(settings)), {}
