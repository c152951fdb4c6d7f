"""What is kept of a run, as plain data. Reading it takes neither scikit-learn nor numba."""

import traceback
from typing import Any, NamedTuple

from fslab.errors import explain, redact


class PackedModel(NamedTuple):
    """A fitted Pipeline in the skops format, and what MLflow must know about it."""

    content: bytes
    types: list[str]  #: those in it that skops does not trust unasked
    columns: list[str]  #: of the raw frame, that it reads
    label_type: str  #: as MLflow names types
    reading: dict[str, Any]  #: the dataset's settings that hold for new files too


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

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        return cls(explain(error), redact("".join(traceback.format_exception(error))))
