"""Run those cells of a study that are not done yet, on all cores or on a cluster."""

import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from fslab.experiment.config.compose import Composer
from fslab.experiment.config.job import Job
from fslab.experiment.running.runner import Runner
from fslab.experiment.running.worker import Assignment
from fslab.experiment.store.runs import SETUP_TAG, StoredRun, finished_runs, mark_setup
from fslab.experiment.studies.cells import Study
from fslab.experiment.studies.fingerprint import code_digest, digest, fingerprint

log = logging.getLogger("fslab")


class StudyResults(NamedTuple):
    tally: Counter[str]  #: of the cells, by `Outcome`'s states and "done before"
    runs: list[StoredRun]  #: of the cells that have finished, in their order


def run_study(
    study: Study,
    profile: str,
    overrides: Sequence[str] = (),
    *,
    data: Path | None = None,
    download: bool = False,
) -> StudyResults:
    """Run a profile's cells on joblib's current backend.

    Parameters
    ----------
    overrides : list of str
        For every cell.
    data : Path, optional
        A folder with copies of the built-in tables, to read instead of the package's.
    download : bool
        Whether to run cells whose table is on the network.
    """
    compose, runner, cells = Composer(), Runner(), study.cells(profile)
    common = compose(overrides)
    setup = digest(code_digest(), common.digest())
    jobs = [compose([*each.overrides, *overrides]) for each in cells]  # mistakes show at once
    mark_setup(runner.tracker.store, study.name, setup)
    runner.tracker.store.describe_experiment(study.name, f"{study.about} {study.citation}")

    def by_fingerprint() -> dict[str | None, StoredRun]:
        runs = finished_runs(runner.tracker.store, study.name, every_setup=True)
        return {run.tags.get("fingerprint"): run for run in runs}

    done, wanted, due = by_fingerprint(), [], []
    for cell, job in zip(cells, jobs, strict=True):
        job = job.updated(experiment=study.name, log_pictures=False).reading_from(data)
        if _is_remote(job) and not download:
            runner.skip(job, "its table needs the network; pass --download.")
            continue
        found = runner.assign(job, {SETUP_TAG: setup, "fslab.cell": cell.key})
        if isinstance(found, Assignment):
            mark = digest(fingerprint(found.job, found.dataset), cell.key, setup)
            found.tags["fslab.fingerprint"] = mark
            wanted.append(mark)
            if mark in done:
                runner.tally["done before"] += 1
            else:
                due.append(found)
    log.info(f"{study.name}: {len(due)} of {len(cells)} cells to run.")
    runner.run_all(due, common.settings["n_jobs"], study.name)
    if runner.tally["not logged"]:  # the store may not answer, and lacks some results
        return StudyResults(runner.tally, [])
    done = by_fingerprint() if due else done
    return StudyResults(runner.tally, [done[mark] for mark in wanted if mark in done])


def _is_remote(job: Job) -> bool:
    return "://" in str(job.settings["dataset"].get("path")) or job.chosen["dataset"] == "openml"
