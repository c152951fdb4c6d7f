"""The losses that boosting minimises: squared error, and log loss for two classes or more.

``scores`` has shape (outputs, rows of the table). For numbers its one output is the prediction.
For classes the outputs are log odds; of two classes, only the second has one, against the first.
"""

from typing import NamedTuple

import numpy as np

from fslab.kernels.jit import inline_kernel, kernel

#: No Hessian is smaller, so that a leaf of rows that are all but certain still has a weight.
_MIN_HESSIAN = 1e-12


class Loss(NamedTuple):
    """The arrays have an entry for each row of the table."""

    y: np.ndarray  #: numbers, or classes numbered from 0, as floats
    weights: np.ndarray
    n_classes: int

    def constant(self, rows: np.ndarray) -> np.ndarray:
        """The outputs of the best constant prediction."""
        y, weights = self.y[rows], self.weights[rows]
        if not self.n_classes:
            return np.array([np.average(y, weights=weights)])
        # An inner fold may lack a class, whose log odds must still be finite.
        odds = np.log(np.bincount(y.astype(int), weights, self.n_classes).clip(weights.min() / 2))
        return odds[1:] - odds[0] if self.n_classes == 2 else odds


@inline_kernel
def _softmax(scores: np.ndarray, row: int, out: np.ndarray) -> None:
    largest, total = -np.inf, 0.0
    for k in range(len(out)):
        largest = max(largest, scores[k, row])
    for k in range(len(out)):
        out[k] = np.exp(scores[k, row] - largest)
        total += out[k]
    for k in range(len(out)):
        out[k] /= total


@kernel
def write_gradients(
    loss: Loss, scores: np.ndarray, rows: np.ndarray, descents: np.ndarray, hessians: np.ndarray
) -> None:
    """Write the rows' weighted negative gradients and Hessians, in the shape of ``scores``."""
    y, weights, n_classes = loss
    rows, proba = rows.view(np.uint32), np.empty(n_classes)
    if not n_classes:
        for row in rows:
            descents[0, row] = weights[row] * (y[row] - scores[0, row])
            hessians[0, row] = weights[row]
    elif n_classes == 2:
        for row in rows:
            p = 1 / (1 + np.exp(-scores[0, row]))
            descents[0, row] = weights[row] * (y[row] - p)
            hessians[0, row] = weights[row] * max(p * (1 - p), _MIN_HESSIAN)
    else:
        damping = n_classes / (n_classes - 1)  # Friedman's, since the classes' steps overlap
        for row in rows:
            _softmax(scores, row, proba)
            for k in range(n_classes):
                p = proba[k]
                descents[k, row] = weights[row] * ((y[row] == k) - p)
                hessians[k, row] = weights[row] * max(damping * p * (1 - p), _MIN_HESSIAN)


@kernel
def total_loss(loss: Loss, scores: np.ndarray, rows: np.ndarray) -> float:
    y, weights, n_classes = loss
    total, proba = 0.0, np.empty(n_classes)
    for row in rows:
        if not n_classes:
            total += weights[row] * (y[row] - scores[0, row]) ** 2
        elif n_classes == 2:
            total += weights[row] * np.log1p(np.exp((1 - 2 * y[row]) * scores[0, row]))
        else:
            _softmax(scores, row, proba)
            total -= weights[row] * np.log(proba[int(y[row])])
    return total
