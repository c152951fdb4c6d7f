"""Try plans on the user's table, and test the winner on rows that had no say in the choice."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from time import monotonic

from joblib.externals.loky import ProcessPoolExecutor

from fslab.data.dataset import Dataset
from fslab.experiment.config.job import Job
from fslab.experiment.running.record import Failure, Record
from fslab.experiment.running.worker import Outcome, Task, compute_cells
from fslab.experiment.store.store import Store
from fslab.experiment.store.tracking import TrackedRun
from fslab.meta.aims import frugality
from fslab.meta.holdout import TAG, TRIAL, WINNER, without_test
from fslab.meta.plan import Plan

log = logging.getLogger("fslab")


@dataclass(frozen=True)
class Checked:
    """A logged run."""

    run_id: str
    metrics: dict[str, float]


@dataclass(frozen=True)
class Verification:
    """The plans that finished, best first, and the first one's run on the held-out rows."""

    trials: dict[Plan, Checked]
    winner: Checked | None


def verify(
    store: Store, dataset: Dataset, jobs: Mapping[Plan, Job], aim: str, budget: float
) -> Verification:
    """Cross-validate the jobs in turn without the dataset's test rows, for ``budget`` seconds.

    Each job also predicts the test rows at once, so that the budget covers that too. Only the
    winner's predictions are ever looked at.
    """
    choosing = without_test(dataset)
    work = {
        plan: [Task(_without_model(job), choosing, {TAG: TRIAL}), Task(job, dataset, {TAG: WINNER})]
        for plan, job in jobs.items()
    }
    trials, tests = {}, {}
    for plan, (trial, test) in _within(budget, work):
        if errors := [each.record for each in (trial, test) if isinstance(each.record, Failure)]:
            log.warning(f"{jobs[plan].name} failed: {errors[0].message}")
        else:
            trials[plan], tests[plan] = _log(store, work[plan][0], trial), test
    if not trials:
        return Verification({}, None)
    order = sorted(trials, key=lambda plan: -_merit(trials[plan].metrics, aim))
    winner = _log(store, work[order[0]][1], tests[order[0]])
    return Verification({plan: trials[plan] for plan in order}, winner)


def _within(budget: float, work: Mapping[Plan, list[Task]]) -> Iterator[tuple[Plan, list[Outcome]]]:
    """The outcomes that arrive in time. A process does the work, as a kernel cannot be stopped."""
    deadline = monotonic() + budget
    executor = ProcessPoolExecutor(1)

    def compute(task: Task) -> Outcome:
        """Tasks share nothing: they have one file, but not the same rows of it."""
        future = executor.submit(compute_cells, {0: task}, {})
        return future.result(max(deadline - monotonic(), 0))[0]

    try:
        for number, (plan, tasks) in enumerate(work.items()):
            try:
                yield plan, [compute(task) for task in tasks]
            except TimeoutError:
                log.warning(f"The budget ended after {number} of {len(work)} plans.")
                return
    finally:
        executor.shutdown(kill_workers=True)


def _without_model(job: Job) -> Job:
    return replace(job, settings=job.settings | {"log_model": False, "register": None})


def _log(store: Store, task: Task, outcome: Outcome) -> Checked:
    assert isinstance(outcome.record, Record)
    run_id = TrackedRun(store, task.job, task.tags, outcome.seconds).end(outcome.record)
    return Checked(run_id, outcome.record.metrics)


def _merit(metrics: Mapping[str, float], aim: str) -> float:
    if aim == "few":
        return frugality(metrics["accuracy"], metrics["n_selected_mean"])
    return -metrics["cost"] if aim == "cost" else metrics["accuracy"]
