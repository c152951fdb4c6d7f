"""One job of ``fslab run``, in whichever process Hydra's launcher gives it."""

import json
import logging
import os
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf

from fslab.cli.console import start_logging
from fslab.errors import explain
from fslab.experiment.job import Job

log = logging.getLogger("fslab")


def carry_out(composed: DictConfig, outbox: Path) -> None:
    """Run and track the job, and leave word of how it went. An error does not stop a sweep."""
    _first_job()
    hydra = HydraConfig.get()
    raw: Any = OmegaConf.to_container(composed)
    overrides: Any = OmegaConf.to_container(hydra.overrides.task)
    report: dict[str, Any] = {"state": "failed"}
    name = "The job"
    try:
        job = Job.resolve(raw, hydra.runtime.choices, overrides)
        name = job.name
        if job.misfit:
            log.info(f"Skipped {name}: {job.misfit}.")
            report = {"state": "skipped"}
        else:
            report = _run_tracked(job)
    except Exception as error:
        if os.environ.get("FSLAB_DEBUG"):
            raise
        log.error(f"Error: {name} failed. {explain(error)}")
    number = OmegaConf.select(hydra, "job.num", default=0)  # type: ignore[arg-type]
    (outbox / f"{number:06}.json").write_text(json.dumps(report))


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
