"""One job of ``fslab run``, in whichever process Hydra's launcher gives it."""

import json
import logging
import os
from functools import cache, lru_cache
from typing import Any

from fslab.cli.console import start_logging
from fslab.errors import explain
from fslab.experiment.job import Job

log = logging.getLogger("fslab")


def carry_out(job: Job) -> dict[str, Any]:
    """Run and track the job, and say how it went. An error does not stop a sweep."""
    _first_job()
    if job.misfit:
        log.info(f"Skipped {job.name}: {job.misfit}.")
        return {"state": "skipped"}
    try:
        return _run_tracked(job)
    except Exception as error:
        if os.environ.get("FSLAB_DEBUG"):
            raise
        log.error(f"Error: {job.name} failed. {explain(error)}")
        return {"state": "failed"}


def _run_tracked(job: Job) -> dict[str, Any]:
    from fslab.experiment.run import run
    from fslab.experiment.tracking import log_result, tracked

    store = _store()
    with tracked(store, job) as run_id:
        dataset, shared = _read(json.dumps(job.settings["dataset"]))
        log.info(f"{job.table}: {dataset.summary()}")
        result = run(job, dataset, shared)
        log_result(store, run_id, job, dataset, result)
    for note in result.notes:
        log.info(f"{job.name}: {note}")
    return {
        "state": "finished",
        "run_id": run_id,
        "labels": {"dataset": job.table, "selector": job.method, "learner": job.learner},
        "overrides": job.overrides,
        "protocol": job.settings["protocol"],
        "metric": job.settings["metric"],
        "metrics": result.metrics,
        "selected": result.selection["selected"],
    }


_first_job = cache(start_logging)


@cache
def _store() -> Any:
    from fslab.experiment.store import Store

    return Store(create=True)


@lru_cache(maxsize=1)
def _read(settings: str) -> tuple[Any, dict[str, Any]]:
    """The dataset, and a place for the work that a sweep's jobs on it share."""
    from fslab.experiment.build import instantiate

    return instantiate(json.loads(settings)), {}
