"""What a study's workers do. They need neither MLflow nor the data files."""

import traceback
from time import perf_counter
from typing import NamedTuple

from fslab.data.dataset import Dataset
from fslab.errors import InputError, explain
from fslab.experiment.job import Job
from fslab.experiment.run import Result, Shared, baseline_key, run, run_baseline


class Task(NamedTuple):
    job: Job
    dataset: Dataset
    tags: dict[str, str]


class Outcome(NamedTuple):
    number: int
    result: Result | Exception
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
            result: Result | Exception = run(job, dataset, shared)
        except Exception as error:
            result = InputError(explain(error))  # any error can travel as text
            result.add_note(traceback.format_exc())
        outcomes.append(Outcome(number, result, perf_counter() - began))
    return outcomes
