"""What is kept of a run, as plain data. Reading it takes neither scikit-learn nor numba."""

import traceback
from typing import Any, NamedTuple

from fslab.errors import TaskError, explain, redact
from fslab.experiment.config.job import Job
from fslab.kernels.interrupts import raise_interrupt

#: The artifact that holds the answer of `fslab select`.
ANSWER = "answer.json"

#: The content of each file of an MLflow model, by its relative path.
PackedModel = dict[str, bytes]


class Lineage(NamedTuple):
    """The table that a run read."""

    source: str
    md5: str
    n_rows: int
    n_cells: int


class Record(NamedTuple):
    """A run that finished."""

    metrics: dict[str, float]
    params: dict[str, str]  #: those that the run itself found
    tags: dict[str, str]
    lineage: Lineage
    files: dict[str, str]  #: the text of each artifact
    model: PackedModel | None
    trials: list[dict[str, Any]]  #: of tuning, for Optuna's storage


class Failure(NamedTuple):
    """A run that did not. Any error can travel between processes as text."""

    message: str
    details: str
    misfit: bool = False  #: whether the method has no meaning for the task

    @classmethod
    def of(cls, error: BaseException) -> Failure:
        raise_interrupt(error)  # which is no failure of the job
        details = redact("".join(traceback.format_exception(error)))
        return cls(explain(error), details, isinstance(error, TaskError))


class Outcome(NamedTuple):
    """How a job ended."""

    job: Job
    state: str  #: "finished", "failed", "skipped", or "not logged" while it is kept on disk
    record: Record | None = None
    run_id: str | None = None
