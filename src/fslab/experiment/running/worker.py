"""The computing of a job, in any process. It needs neither the store nor the data files."""

from time import perf_counter
from typing import NamedTuple

from fslab.data.dataset import Dataset
from fslab.experiment.config.job import Job
from fslab.experiment.running.packing import pack
from fslab.experiment.running.record import Failure, Record
from fslab.experiment.running.run import Shared, baseline_key, run, run_baseline


class Assignment(NamedTuple):
    """A job with its table, and tags for its run."""

    job: Job
    dataset: Dataset
    tags: dict[str, str]


class Attempt(NamedTuple):
    """What came of an assignment, before it is logged."""

    result: Record | Failure
    seconds: float


def attempt(assignment: Assignment, shared: Shared) -> Attempt:
    job, dataset, _ = assignment
    began = perf_counter()
    try:
        result: Record | Failure = pack(job, dataset, run(job, dataset, shared))
    except Exception as error:
        result = Failure.of(error)
    return Attempt(result, perf_counter() - began)


def attempt_batch(batch: dict[int, Assignment], shared: Shared) -> dict[int, Attempt]:
    return {number: attempt(assignment, shared) for number, assignment in batch.items()}


def compute_baseline(assignment: Assignment) -> Shared:
    job, dataset, _ = assignment
    try:
        return {baseline_key(job, dataset): run_baseline(job, dataset)}
    except Exception:
        return {}  # each job that needs it will try, and report the error as its own
