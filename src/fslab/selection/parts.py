"""What a selector's nested estimators imply for the whole: its task, weights and named columns."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier, is_regressor

from fslab.data.schema import Schema
from fslab.data.target import CLASSIFICATION, REGRESSION
from fslab.errors import InputError, TaskError


def parts(estimator: Any) -> Iterator[Any]:
    """The estimator, and those among its arguments at any depth. A learner counts as one."""
    yield estimator
    if task_of_learner(estimator) is None:
        for name, value in vars(estimator).items():
            if hasattr(value, "__sklearn_tags__") and not name.endswith("_"):
                yield from parts(value)


def standard_parts(estimator: Any) -> Iterator[Any]:
    """The parts whose arguments ``keep`` and ``task`` mean what they do throughout fslab."""
    return (part for part in parts(estimator) if getattr(part, "standard_interface", False))


def task_of_learner(part: Any) -> str | None:
    """A learner's task; None for any other estimator."""
    if not hasattr(part, "predict") or hasattr(part, "get_support"):  # RFE has both
        return None
    return CLASSIFICATION if is_classifier(part) else REGRESSION if is_regressor(part) else None


def require_task(estimator: Any, task: str) -> None:
    """Raise ``TaskError`` if any part has no meaning for this kind of target."""
    for part in parts(estimator):
        if hasattr(part, "require_task"):
            part.require_task(task)
        elif (own := task_of_learner(part)) not in (None, task):
            raise TaskError(f"{type(part).__name__} is for {own}, but the task is {task}.")


def require_classes(task: str, method: str, nearest: str) -> None:
    """Raise ``TaskError`` for a method that is defined only on classes, if there are none."""
    if task != CLASSIFICATION:
        raise TaskError(
            f"{method} needs classes, but the target is numeric. The nearest selector for "
            f"regression is {nearest}."
        )


def require_weighted(estimator: Any) -> None:
    """Refuse row weights if any part would ignore them. Learners do that for themselves."""
    for part in parts(estimator):
        if not getattr(part, "takes_weights", True):
            raise InputError(f"{part!r} cannot use sample_weight. Leave the weights out.")


def named_columns(estimator: Any, schema: Schema, *arguments: str) -> np.ndarray:
    """The columns that any part names in some of its arguments, in rising order."""
    lists = (getattr(part, name, None) for part in standard_parts(estimator) for name in arguments)
    return np.unique([j for columns in lists for j in schema.positions(columns)]).astype(int)


def feature_groups(estimator: Any, schema: Schema) -> list[list[int]]:
    """The groups of columns that any part keeps or drops together."""
    lists = (getattr(part, "feature_groups", None) or () for part in standard_parts(estimator))
    return [schema.positions(group) for groups in lists for group in groups]


def renumbered(estimator: Any, schema: Schema, columns: np.ndarray) -> Any:
    """A copy for a table of only some columns, whose arguments still name the same ones."""
    position = {old: new for new, old in enumerate(columns.tolist())}

    def renumber(named: Any) -> list[int]:
        return [position[j] for j in schema.positions(named) if j in position]

    estimator = clone(estimator)
    for part in standard_parts(estimator):
        for name in ("keep", "start"):
            if getattr(part, name, None) is not None:
                setattr(part, name, renumber(getattr(part, name)))
        if getattr(part, "feature_groups", None):
            part.feature_groups = [*map(renumber, part.feature_groups)]
    return estimator
