"""What a study's workers do. They need neither MLflow nor the data files."""

from time import perf_counter
from typing import NamedTuple

from fslab.data.dataset import Dataset
from fslab.experiment.config.job import Job
from fslab.experiment.running.packing import pack
from fslab.experiment.running.record import Failure, Record
from fslab.experiment.running.run import Shared, baseline_key, run, run_baseline


class Task(NamedTuple):
    job: Job
    dataset: Dataset
    tags: dict[str, str]


class Outcome(NamedTuple):
    number: int
    record: Record | Failure
    seconds: float


def compute_baseline(task: Task) -> Shared:
    try:
        return {baseline_key(task.job, task.dataset): run_baseline(task.job, task.dataset)}
    except Exception:
        return {}  # each cell that needs it will try, and report the error as its own


def compute_cells(tasks: dict[int, Task], shared: Shared) -> list[Outcome]:
    outcomes = []
    for number, (job, dataset, _) in tasks.items():
        began = perf_counter()
        try:
            record: Record | Failure = pack(job, dataset, run(job, dataset, shared))
        except Exception as error:
            record = Failure.of(error)
        outcomes.append(Outcome(number, record, perf_counter() - began))
    return outcomes
