"""Run a study's cells on all cores, or on a cluster.

Workers only compute. The process that started the study logs each result as it arrives, so a
worker that dies and is replaced can neither lose a cell nor log it twice.
"""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import Parallel, delayed

from fslab.data.dataset import Dataset
from fslab.errors import InputError
from fslab.experiment.config import compose as config
from fslab.experiment.config.build import build_dataset
from fslab.experiment.config.job import Job
from fslab.experiment.running.record import Failure, Record
from fslab.experiment.running.run import baseline_key, selection_key
from fslab.experiment.running.worker import Task, compute_baseline, compute_cells
from fslab.experiment.store.runs import SETUP_TAG, read_runs
from fslab.experiment.store.store import Store
from fslab.experiment.store.tracking import TrackedRun
from fslab.experiment.studies.cells import Cell, Study
from fslab.experiment.studies.fingerprint import code_digest, digest, fingerprint
from fslab.paths import builtin_names, builtin_path
from fslab.progress import progress

log = logging.getLogger("fslab")


class StudyRunner:
    """Runs the cells of a study that are not done yet, on joblib's current backend.

    Parameters
    ----------
    overrides : list of str
        For every cell.
    data : Path, optional
        A folder with copies of the built-in tables, to read instead of the package's.
    download : bool
        Whether to run cells whose table is on the network.
    """

    def __init__(
        self,
        study: Study,
        store: Store,
        overrides: Sequence[str] = (),
        *,
        data: Path | None = None,
        download: bool = False,
    ) -> None:
        self._study, self._store, self._overrides = study, store, tuple(overrides)
        self._data, self._download = data, download
        self._compose = config.Composer()
        self._common = self._compose(overrides)
        self._setup = digest(code_digest(), self._common.digest())
        self._datasets: dict[str, Dataset | InputError] = {}
        self._wanted: list[str] = []
        self._tally: Counter[str] = Counter()

    def run(self, profile: str) -> Counter[str]:
        """Count the cells that ``finished``, ``failed``, were ``done before`` or ``skipped``."""
        cells = self._study.cells(profile)
        jobs = [self._job(cell) for cell in cells]  # a mistake in any cell shows before the work
        store, name = self._store, self._study.name
        store.client.set_experiment_tag(store.experiment_id(name), SETUP_TAG, self._setup)
        for orphan in read_runs(store, name, "RUNNING").to_dict("records"):
            if isinstance(orphan.get("tag.cell"), str):
                store.client.set_terminated(orphan["run_id"], "KILLED")
        done = set(read_runs(store, name).get("tag.fingerprint", ()))
        tasks = [
            task for pair in zip(cells, jobs, strict=True) if (task := self._task(*pair, done))
        ]
        log.info(f"{name}: {len(tasks)} of {len(cells)} cells to run.")
        self._compute(tasks)
        return self._tally

    def results(self) -> pd.DataFrame:
        """The finished runs of the cells that ``run`` was asked for, in the cells' order."""
        runs = read_runs(self._store, self._study.name)
        if "tag.fingerprint" not in runs:
            return pd.DataFrame()
        runs = runs.drop_duplicates("tag.fingerprint", keep="last").set_index("tag.fingerprint")
        return runs.loc[[each for each in self._wanted if each in runs.index]].reset_index()

    def _job(self, cell: Cell) -> Job:
        job = self._compose([*cell.overrides, *self._overrides])
        settings: dict[str, Any] = dict(job.settings, experiment=self._study.name)
        if self._data and job.chosen["dataset"] in builtin_names():
            path = builtin_path(job.chosen["dataset"], self._data)
            settings["dataset"] = settings["dataset"] | {"path": str(path)}
        return replace(job, settings=settings)

    def _task(self, cell: Cell, job: Job, done: set[str]) -> Task | None:
        """The cell's work, or None once it is clear that there is none."""
        source = job.settings["dataset"]
        remote = "://" in str(source.get("path")) or job.chosen["dataset"] == "openml"
        if job.misfit or (remote and not self._download):
            log.info(f"Skipped: {job.misfit or f'{job.table} needs the network; pass --download'}.")
            self._tally["skipped"] += 1
            return None
        if (key := repr(source)) not in self._datasets:
            try:
                self._datasets[key] = build_dataset(job)
            except InputError as error:
                self._datasets[key] = error
        dataset, tags = self._datasets[key], {SETUP_TAG: self._setup, "fslab.cell": cell.key}
        if isinstance(dataset, InputError):
            self._log(job, tags, Failure.of(dataset))
            return None
        tags["fslab.fingerprint"] = mark = digest(fingerprint(job, dataset), cell.key)
        self._wanted.append(mark)
        if mark in done:
            self._tally["done before"] += 1
            return None
        return Task(job, dataset, tags)

    def _compute(self, tasks: list[Task]) -> None:
        """First each different baseline; then the cells, together where they share a selection."""
        keys = [baseline_key(task.job, task.dataset) for task in tasks]
        examples = dict(zip(keys, tasks, strict=True))
        batches = defaultdict(list)
        for number, task in enumerate(tasks):
            batches[selection_key(task.job, task.dataset)].append(number)
        n_jobs = self._common.settings["n_jobs"] if len(tasks) > 1 else 1
        # Arrays are sent whole: a read-only memory map would make numba compile everything again.
        parallel = Parallel(n_jobs, return_as="generator_unordered", max_nbytes=None, batch_size=1)
        with parallel, progress(self._study.name, len(examples) + len(tasks), "cells") as advance:
            baselines = {}
            for found in parallel(delayed(compute_baseline)(task) for task in examples.values()):
                baselines.update(found)
                advance(1)
            work = (
                delayed(compute_cells)(
                    {number: tasks[number] for number in batch},
                    {keys[n]: baselines[keys[n]] for n in batch if keys[n] in baselines},
                )
                for batch in batches.values()
            )
            for outcomes in parallel(work):
                for number, record, seconds in outcomes:
                    self._log(tasks[number].job, tasks[number].tags, record, seconds)
                    advance(1)

    def _log(
        self, job: Job, tags: dict[str, str], record: Record | Failure, seconds: float = 0
    ) -> None:
        if isinstance(record, Failure):
            log.error(f"{job.name} failed: {record.message}")
        TrackedRun(self._store, job, tags, seconds).end(record)
        self._tally["failed" if isinstance(record, Failure) else "finished"] += 1
