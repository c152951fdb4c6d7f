"""Adds results to a knowledge base, in the order that active learning gives."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from fslab.data.dataset import Dataset
from fslab.errors import explain, require
from fslab.experiment.config.build import build_dataset
from fslab.experiment.config.compose import Composer
from fslab.experiment.config.job import Job
from fslab.experiment.config.overrides import key_of, last_of_each, table_overrides
from fslab.experiment.running.run import Shared, run
from fslab.meta.active import priorities
from fslab.meta.deadline import TimedWorker
from fslab.meta.harvest import describe, results_of, table_key
from fslab.meta.knowledge_base import KnowledgeBase
from fslab.meta.plan import Plan
from fslab.paths import builtin_names

log = logging.getLogger("fslab")

#: What every result is measured with, unless the user says otherwise.
SETTINGS = ("dataset.max_rows=20000", "cost=inverse_frequency")
_THE_USERS = ("task", "seed", "n_jobs")
#: Five folds, but three from this many rows or cells on.
_MANY_ROWS, _MANY_CELLS = 2000, 200_000
#: The priorities are worked out anew after this many results.
ROUND = 25
#: Or sooner, if a round takes this many times its estimate, and some seconds to start.
_LEEWAY, _START_SECONDS = 2, 5


@dataclass(frozen=True)
class Subject:
    """A table to run plans on."""

    key: str
    described: dict[str, Any]  #: its row of `KnowledgeBase.tables`
    dataset: Dataset
    overrides: list[str]
    n_folds: int

    @classmethod
    def of(cls, job: Job, dataset: Dataset, base: KnowledgeBase | None = None) -> Subject:
        """A table that the base knows is not described again."""
        key, (n_rows, n_columns) = table_key(job, dataset.md5), dataset.X.shape
        known = base is not None and key in base.tables.index
        described = dict(base.tables.loc[key]) if base and known else describe(job, dataset)
        n_folds = 5 if n_rows < _MANY_ROWS and n_rows * n_columns < _MANY_CELLS else 3
        return cls(key, described, dataset, [f"cv.folds={n_folds}", *job.overrides], n_folds)

    def job(self, plan: Plan, compose: Composer) -> Job:
        return compose(last_of_each([*self.overrides, *plan.overrides]))

    def base(self, job: Job, metrics: dict[str, float]) -> KnowledgeBase:
        """One run as a knowledge base."""
        results = results_of(self.key, job, metrics, self.described)
        return KnowledgeBase.of_rows({self.key: self.described}, results)


def read_subjects(
    tables: Sequence[str], target: str | None, overrides: Sequence[str], base: KnowledgeBase
) -> list[Subject]:
    """Read files or built-in tables. The default is the built-in tables that the base knows."""
    for key in map(key_of, overrides):
        require(
            key.startswith("dataset.") or key in _THE_USERS,
            f"grow chooses {key} itself. It takes dataset.*, {', '.join(_THE_USERS)}.",
        )
    compose, found = Composer(), {}
    for table in tables or sorted(set(builtin_names()) & set(base.tables["name"])):
        job = compose(last_of_each([*table_overrides(table, target), *SETTINGS, *overrides]))
        dataset = build_dataset(job)
        require(
            dataset.table.n_classes,
            f"The recommender knows only classification, and {job.source} has a numeric target. "
            "If its values are classes, add task=classification.",
        )
        subject = Subject.of(job, dataset, base)
        found[subject.key] = subject
    require(found, "Name the tables to run plans on.")
    return list(found.values())


def grow(
    base: KnowledgeBase, subjects: Sequence[Subject], plans: Sequence[Plan], budget: float
) -> Iterator[KnowledgeBase]:
    """Run plans on tables for ``budget`` seconds, or until none is left. Yields each new result."""
    compose, done = Composer(), {(each.table, each.plan) for each in base.results.itertuples()}
    tables = pd.DataFrame([each.described for each in subjects], [each.key for each in subjects])
    untried = np.array([[(each.key, plan) not in done for plan in plans] for each in subjects])
    n_fits = np.array([[each.n_folds + 1] for each in subjects])
    with TimedWorker(budget) as worker, suppress(TimeoutError):
        while untried.any():
            worth, of_a_fold = priorities(base, tables, plans)
            seconds = of_a_fold * n_fits
            affordable = untried & (seconds < worker.seconds_left)
            if not (cells := first_cells(worth, affordable, ROUND)):
                return
            allowed = _LEEWAY * sum(seconds[each] for each in cells) + _START_SECONDS
            overdue = worker.seconds_left - allowed
            for at, number in cells:
                if worker.seconds_left < overdue:
                    break
                subject, untried[at, number] = subjects[at], False
                job = subject.job(plans[number], compose)
                try:
                    metrics = worker.call(measure, job, subject.dataset)
                except TimeoutError:
                    raise
                except Exception as error:
                    log.warning(f"{job.name} failed: {explain(error)}")
                    continue
                yield (added := subject.base(job, metrics))
                base |= added


def first_cells(worth: np.ndarray, allowed: np.ndarray, count: int) -> list[tuple[int, int]]:
    """The allowed (table, plan) of most worth, table by table, so that they can share work."""
    cells = np.argwhere(allowed)
    best = np.argsort(-worth[allowed], kind="stable")[:count]
    return [(table, plan) for table, plan in cells[np.sort(best)].tolist()]


def measure(job: Job, dataset: Dataset) -> dict[str, float]:
    """A run's metrics. Successive runs on one table share their selections and baselines."""
    return run(job, dataset, _shared(dataset.md5)).metrics


@lru_cache(maxsize=1)
def _shared(md5: str) -> Shared:
    return {}
