"""Try plans on the user's table, and test the winner on rows that had no say in the choice."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import nan

from fslab.data.dataset import Dataset
from fslab.experiment.config.job import Job
from fslab.experiment.running.record import Failure, Record
from fslab.experiment.running.runner import Runner
from fslab.experiment.running.worker import Assignment, Attempt, attempt
from fslab.meta.aims import Aim
from fslab.meta.deadline import TimedWorker
from fslab.meta.holdout import TAG, TRIAL, WINNER, without_test
from fslab.meta.plan import Plan
from fslab.metrics import Metric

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
    runner: Runner,
    dataset: Dataset,
    jobs: Mapping[Plan, Job],
    metric: Metric,
    aim: Aim,
    budget: float,
) -> Verification:
    """Cross-validate the jobs in turn without the dataset's test rows, for ``budget`` seconds.

    Each job also predicts the test rows at once, so that the budget covers that too. Only the
    winner's predictions are ever looked at. The budget stops nothing until one job has finished.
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
    order = sorted(trials, key=lambda plan: -_merit(trials[plan].metrics, metric, aim))
    winner = _log(runner, work[order[0]][1], tests[order[0]])
    return Verification({plan: trials[plan] for plan in order}, winner)


def _within(
    budget: float, work: Mapping[Plan, list[Assignment]]
) -> Iterator[tuple[Plan, list[Attempt]]]:
    """The attempts that end in time. They share nothing, as their rows differ."""
    patient = True
    with TimedWorker(budget) as worker:
        for number, (plan, assignments) in enumerate(work.items()):
            try:
                done = [worker.call(attempt, each, {}, patient=patient) for each in assignments]
            except TimeoutError:
                log.warning(f"The budget ended after {number} of {len(work)} plans.")
                return
            patient &= any(isinstance(each.result, Failure) for each in done)
            yield plan, done


def _log(runner: Runner, assignment: Assignment, done: Attempt) -> Checked:
    assert isinstance(done.result, Record)
    return Checked(runner.finish(assignment, done).run_id, done.result.metrics)


def _merit(metrics: Mapping[str, float], metric: Metric, aim: Aim) -> float:
    share = metrics["n_selected_mean"] / metrics["n_features"]
    return aim.utility(metric.value(metrics.get(metric.name, nan)), share)
