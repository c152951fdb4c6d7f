"""Try plans on the user's table, and test the winner on rows that had no say in the choice."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from time import monotonic

from joblib.externals.loky import ProcessPoolExecutor

from fslab.data.dataset import Dataset
from fslab.experiment.config.job import Job
from fslab.experiment.running.processes import end_with, identity
from fslab.experiment.running.record import Failure, Record
from fslab.experiment.running.runner import Runner
from fslab.experiment.running.worker import Assignment, Attempt, attempt
from fslab.meta.aims import size_penalised_accuracy
from fslab.meta.holdout import TAG, TRIAL, WINNER, without_test
from fslab.meta.plan import Plan

log = logging.getLogger("fslab")


@dataclass(frozen=True)
class Checked:
    """A run, which has no id while it waits on disk to be logged."""

    run_id: str | None
    metrics: dict[str, float]


@dataclass(frozen=True)
class Verification:
    """The plans that finished, best first, and the first one's run on the held-out rows."""

    trials: dict[Plan, Checked]
    winner: Checked | None


def verify(
    runner: Runner, dataset: Dataset, jobs: Mapping[Plan, Job], aim: str, budget: float
) -> Verification:
    """Cross-validate the jobs in turn without the dataset's test rows, for ``budget`` seconds.

    Each job also predicts the test rows at once, so that the budget covers that too. Only the
    winner's predictions are ever looked at.
    """
    choosing = without_test(dataset)
    work = {
        plan: [
            Assignment(job.updated(log_model=False, register=None), choosing, {TAG: TRIAL}),
            Assignment(job, dataset, {TAG: WINNER}),
        ]
        for plan, job in jobs.items()
    }
    for job in jobs.values():
        runner.tracker.require_experiment(job)
    trials, tests = {}, {}
    for plan, (trial, test) in _within(budget, work):
        if errors := [each.result for each in (trial, test) if isinstance(each.result, Failure)]:
            log.warning(f"{jobs[plan].name} failed: {errors[0].message}")
        else:
            trials[plan], tests[plan] = _log(runner, work[plan][0], trial), test
    if not trials:
        return Verification({}, None)
    order = sorted(trials, key=lambda plan: -_merit(trials[plan].metrics, aim))
    winner = _log(runner, work[order[0]][1], tests[order[0]])
    return Verification({plan: trials[plan] for plan in order}, winner)


def _within(
    budget: float, work: Mapping[Plan, list[Assignment]]
) -> Iterator[tuple[Plan, list[Attempt]]]:
    """The attempts that end in time. A process does the work, as a kernel cannot be stopped."""
    deadline = monotonic() + budget
    executor = ProcessPoolExecutor(1, initializer=end_with, initargs=(identity(),))

    def compute(assignment: Assignment) -> Attempt:
        """Assignments share nothing: they have one file, but not the same rows of it."""
        return executor.submit(attempt, assignment, {}).result(max(deadline - monotonic(), 0))

    try:
        for number, (plan, assignments) in enumerate(work.items()):
            try:
                yield plan, [compute(each) for each in assignments]
            except TimeoutError:
                log.warning(f"The budget ended after {number} of {len(work)} plans.")
                return
    finally:
        executor.shutdown(kill_workers=True)


def _log(runner: Runner, assignment: Assignment, done: Attempt) -> Checked:
    assert isinstance(done.result, Record)
    return Checked(runner.finish(assignment, done).run_id, done.result.metrics)


def _merit(metrics: Mapping[str, float], aim: str) -> float:
    if aim == "few":
        return size_penalised_accuracy(metrics["accuracy"], metrics["n_selected_mean"])
    return -metrics["cost"] if aim == "cost" else metrics["accuracy"]
