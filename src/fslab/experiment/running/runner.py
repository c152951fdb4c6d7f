"""The one runner: it reads a job's table, has the job computed, and logs the result.

Workers only compute. The runner logs each result as it arrives, so a worker that dies and is
replaced can neither lose a run nor log it twice.
"""

import logging
import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import chdir
from functools import cached_property
from weakref import WeakValueDictionary

from joblib import Parallel, delayed

from fslab.data.dataset import Dataset
from fslab.errors import InputError, explain
from fslab.experiment.config.build import build_dataset
from fslab.experiment.config.job import Job
from fslab.experiment.running.processes import tie_workers
from fslab.experiment.running.record import Failure, Outcome, Record
from fslab.experiment.running.run import Shared, baseline_key, selection_key
from fslab.experiment.running.worker import (
    Assignment,
    Attempt,
    attempt,
    attempt_batch,
    compute_baseline,
)
from fslab.experiment.store.recovery import Tracker
from fslab.experiment.store.tracking import TrackedRun
from fslab.kernels.interrupts import uninterrupted
from fslab.progress import progress

log = logging.getLogger("fslab")


class Runner:
    """Runs jobs and logs them. An error in one job does not stop the rest.

    Parameters
    ----------
    skip : bool
        Whether a job that makes no sense is skipped, as in a sweep, or is an error.

    Attributes
    ----------
    tally : Counter
        How many jobs have ended in each of `Outcome`'s states.
    """

    def __init__(self, *, skip: bool = True) -> None:
        self.tally: Counter[str] = Counter()
        self._skip = skip
        self._datasets: WeakValueDictionary[str, Dataset] = WeakValueDictionary()
        self._unreadable: dict[str, Failure] = {}
        self._latest: Dataset | None = None
        self._shared: Shared = {}
        tie_workers()  # a study's, and those of a wrapper around an outside learner

    @cached_property
    def tracker(self) -> Tracker:
        return Tracker()

    def assign(self, job: Job, tags: Mapping[str, str] | None = None) -> Assignment | Outcome:
        """The job with its table and its task's settings; or its end, if it cannot run."""
        if job.misfit:
            return self.skip(job, f"{job.misfit}.")
        self.tracker.require_experiment(job)
        dataset = self._read(job)
        if isinstance(dataset, Failure):
            return self._end(job, dict(tags or {}), Attempt(dataset, 0))
        return Assignment(job.for_task(dataset.table.target.task), dataset, dict(tags or {}))

    def run(self, job: Job, directory: str = os.curdir) -> Outcome:
        """Compute a job in this process. Successive jobs on one table share their work."""
        if isinstance(assignment := self.assign(job), Outcome):
            return assignment
        job, dataset, tags = assignment
        log.info(f"{job.table}: {dataset.summary()}")
        if dataset is not self._latest:
            self._latest, self._shared = dataset, {}
        with self.tracker.running(job) as started:
            with chdir(directory):
                result = attempt(assignment, self._shared)
            outcome = self._end(job, tags, result, started)
        if outcome.record and (notes := outcome.record.tags.get("fslab.notes")):
            log.info(f"{job.name}: {notes}")
        return outcome

    def run_all(self, assignments: Sequence[Assignment], n_jobs: int, label: str) -> None:
        """Compute on joblib's current backend: first each different baseline, and then the jobs,
        together where they share a selection."""
        keys = [baseline_key(job, dataset) for job, dataset, _ in assignments]
        examples = dict(zip(keys, assignments, strict=True))
        batches: dict[str, dict[int, Assignment]] = defaultdict(dict)
        for number, each in enumerate(assignments):
            batches[selection_key(each.job, each.dataset)][number] = each
        parallel = Parallel(
            n_jobs if len(assignments) > 1 else 1,
            return_as="generator_unordered",
            max_nbytes=None,  # a read-only memory map would make numba compile everything again
            batch_size=1,
        )
        with parallel, progress(label, len(examples) + len(assignments), "cells") as advance:
            baselines = {}
            for found in parallel(map(delayed(compute_baseline), examples.values())):
                baselines.update(found)
                advance(1)
            work = (
                delayed(attempt_batch)(
                    batch, {keys[n]: baselines[keys[n]] for n in batch if keys[n] in baselines}
                )
                for batch in batches.values()
            )
            for attempts in parallel(work):
                with uninterrupted():
                    for number, each_attempt in attempts.items():
                        self.finish(assignments[number], each_attempt)
                advance(len(attempts))

    def finish(self, assignment: Assignment, result: Attempt) -> Outcome:
        """Log what was computed elsewhere."""
        return self._end(assignment.job, assignment.tags, result)

    def skip(self, job: Job, reason: str) -> Outcome:
        log.info(f"Skipped {job.name}: {reason}" if self._skip else f"Error: {reason}")
        return self._count(Outcome(job, "skipped"))

    def _read(self, job: Job) -> Dataset | Failure:
        if (key := repr(job.settings["dataset"])) in self._unreadable:
            return self._unreadable[key]
        try:
            return self._datasets.get(key) or self._datasets.setdefault(key, build_dataset(job))
        except Exception as error:
            return self._unreadable.setdefault(key, Failure.of(error))

    def _end(
        self, job: Job, tags: dict[str, str], done: Attempt, started: TrackedRun | None = None
    ) -> Outcome:
        result, seconds = done
        if isinstance(result, Failure):
            if result.misfit:
                self.tracker.discard(started)
                return self.skip(job, result.message)
            details = f"\n{result.details}" if os.environ.get("FSLAB_DEBUG") else ""
            log.error(f"Error: {job.name} failed. {result.message}{details}")
        with uninterrupted():
            try:
                run_id = self.tracker.log(job, tags, result, seconds, started)
            except InputError as error:
                log.error(f"Error: {explain(error)}")
                return self._count(Outcome(job, "failed"))
        if not isinstance(result, Record):
            return self._count(Outcome(job, "failed"))
        return self._count(Outcome(job, "finished" if run_id else "not logged", result, run_id))

    def _count(self, outcome: Outcome) -> Outcome:
        self.tally[outcome.state] += 1
        return outcome
