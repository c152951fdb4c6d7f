"""Misclassification costs."""

from collections.abc import Mapping
from math import isfinite
from numbers import Real
from typing import Any

import numpy as np

from fslab.data.schema import as_text
from fslab.errors import InputError, require, unknown

#: ``{actual: {predicted: cost}}`` by class name, or "inverse_frequency".
Cost = Mapping[Any, Mapping[Any, float]] | str


def cost_matrix(cost: Cost, classes: np.ndarray, class_weights: np.ndarray) -> np.ndarray:
    """The cost of each (actual, predicted) pair. Errors that are not listed cost 1.

    With "inverse_frequency", an error costs one over the share of the actual class.
    """
    matrix = 1 - np.eye(len(classes))
    if cost == "inverse_frequency":
        return matrix * inverse_frequencies(class_weights)[:, None]
    shape = "A cost is 'inverse_frequency', or {actual: {predicted: cost}} by class name."
    if not isinstance(cost, Mapping):
        raise InputError(shape)
    for actual, row in cost.items():
        require(isinstance(row, Mapping), shape)
        for predicted, value in row.items():
            require(
                isinstance(value, Real) and isfinite(value) and value >= 0,
                f"The cost of taking {actual!r} for {predicted!r} must be a number of at least 0.",
            )
            matrix[class_code(actual, classes), class_code(predicted, classes)] = value
    return matrix


def class_code(name: Any, classes: np.ndarray) -> int:
    """The position of a class that the user has named."""
    names = [as_text(each) for each in classes]
    if as_text(name) not in names:
        raise unknown("class", as_text(name), names)
    return names.index(as_text(name))


def inverse_frequencies(class_weights: np.ndarray) -> np.ndarray:
    """One over each class's share, or 0 if it has no rows."""
    return class_weights.sum() / np.where(class_weights > 0, class_weights, np.inf)
