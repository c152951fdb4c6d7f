"""The metrics that fslab computes itself, for many models at once.

Each takes the truth, the predicted codes or numbers of shape (models, rows), and the
probabilities of shape (models, rows, classes). It returns one value a model, or, if the metric is
a weighted mean over rows, one for each model and row. A code of -1 is wrong for every class.
"""

from typing import Any, NamedTuple

import numpy as np

from fslab.kernels.jit import kernel
from fslab.metrics.cost import Cost, cost_matrix, inverse_frequencies


class Truth(NamedTuple):
    """What predictions are scored against: the test rows of each fold in turn."""

    y: np.ndarray
    weights: np.ndarray
    edges: np.ndarray  #: fold f is the rows ``edges[f]:edges[f + 1]``
    classes: Any  #: the labels that the codes stand for; None for numbers
    positive: int | None  #: the code of the class that is scored against the rest
    cost: Cost | None

    @property
    def folds(self) -> list[slice]:
        edges = self.edges.tolist()
        return list(map(slice, edges[:-1], edges[1:]))

    def take(self, positions: np.ndarray) -> "Truth":
        """Some of the rows, by rising positions, which may repeat. They keep their folds."""
        edges = np.searchsorted(positions, self.edges)
        return self._replace(y=self.y[positions], weights=self.weights[positions], edges=edges)

    def mean(self, values: np.ndarray) -> np.ndarray:
        """The weighted mean over the rows, for each model."""
        return np.einsum("mr,r->m", values, self.weights) / self.weights.sum()

    def class_weights(self) -> np.ndarray:
        return np.bincount(self.y, self.weights, len(self.classes))


def accuracy(truth: Truth, predicted: np.ndarray, proba: Any) -> np.ndarray:
    return predicted == truth.y


def balanced_accuracy(truth: Truth, predicted: np.ndarray, proba: Any) -> np.ndarray:
    class_weights = truth.class_weights()
    worth = inverse_frequencies(class_weights) / np.count_nonzero(class_weights)
    return (predicted == truth.y) * worth[truth.y]


def cost(truth: Truth, predicted: np.ndarray, proba: Any) -> np.ndarray:
    matrix = cost_matrix(truth.cost or {}, truth.classes, truth.class_weights())
    return np.c_[matrix, matrix.max(axis=1)][truth.y, predicted]  # -1 costs the row's worst


def log_loss(truth: Truth, predicted: Any, proba: np.ndarray) -> np.ndarray:
    of_actual = proba[:, np.arange(len(truth.y)), truth.y]
    return -np.log(np.maximum(of_actual, np.finfo(float).eps))


def f1_macro(truth: Truth, predicted: np.ndarray, proba: Any) -> np.ndarray:
    size, actual, scores = len(truth.classes), truth.class_weights(), []
    for codes in predicted:
        hits = np.bincount(truth.y, truth.weights * (codes == truth.y), size)
        claims = actual + np.bincount(codes + 1, truth.weights, size + 1)[1:]
        scores.append(np.mean(2 * hits[claims > 0] / claims[claims > 0]))
    return np.array(scores)


def precision(truth: Truth, predicted: np.ndarray, proba: Any) -> np.ndarray:
    return _hits_over(truth, predicted, predicted == truth.positive)


def recall(truth: Truth, predicted: np.ndarray, proba: Any) -> np.ndarray:
    return _hits_over(truth, predicted, (truth.y == truth.positive)[None])


def f1(truth: Truth, predicted: np.ndarray, proba: Any) -> np.ndarray:
    claims = 0.5 * (predicted == truth.positive) + 0.5 * (truth.y == truth.positive)
    return _hits_over(truth, predicted, claims)


def _hits_over(truth: Truth, predicted: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """The true positives as a share of the counted rows, or 0 if there are none."""
    hits = truth.mean((predicted == truth.positive) & (truth.y == truth.positive))
    return hits / np.maximum(truth.mean(counted), np.finfo(float).tiny)


def roc_auc(truth: Truth, predicted: Any, proba: np.ndarray) -> np.ndarray:
    return _ranking_areas(truth, proba)[0]


def average_precision(truth: Truth, predicted: Any, proba: np.ndarray) -> np.ndarray:
    return _ranking_areas(truth, proba)[1]


def _ranking_areas(truth: Truth, proba: np.ndarray) -> np.ndarray:
    """Both areas for the positive class, or their means over each class against the rest."""
    present = np.flatnonzero(truth.class_weights()).tolist()
    scored = present if truth.positive is None else [truth.positive]
    if len(present) < 2 or scored[0] not in present:
        return np.full((2, len(proba)), np.nan)
    total = np.zeros((2, len(proba)))
    for code in scored:
        scores = np.ascontiguousarray(proba[:, :, code])
        _add_areas(scores, scores.argsort(axis=1), truth.y == code, truth.weights, total)
    return total / len(scored)


@kernel
def _add_areas(
    scores: np.ndarray,
    order: np.ndarray,
    positive: np.ndarray,
    weights: np.ndarray,
    out: np.ndarray,
) -> None:
    """Add each model's areas under the ROC curve and the precision-recall curve to ``out``."""
    for model in range(len(scores)):
        true = false = true_before = false_before = roc = precision = 0.0
        for at in range(len(weights) - 1, -1, -1):
            row = order[model, at]
            true += weights[row] * positive[row]
            false += weights[row] * (not positive[row])
            if at == 0 or scores[model, order[model, at - 1]] != scores[model, row]:
                roc += (false - false_before) * (true + true_before) / 2
                if true > true_before:
                    precision += (true - true_before) * true / (true + false)
                true_before, false_before = true, false
        out[0, model] += roc / (true * false)
        out[1, model] += precision / true


def squared_error(truth: Truth, predicted: np.ndarray, proba: Any) -> np.ndarray:
    return np.square(predicted - truth.y)


def absolute_error(truth: Truth, predicted: np.ndarray, proba: Any) -> np.ndarray:
    return np.abs(predicted - truth.y)


def rmse(truth: Truth, predicted: np.ndarray, proba: Any) -> np.ndarray:
    return np.sqrt(truth.mean(squared_error(truth, predicted, proba)))


def r2(truth: Truth, predicted: np.ndarray, proba: Any) -> np.ndarray:
    """Against the variance of all test rows, since that of a small fold can be anything."""
    variance = truth.mean(np.square(truth.y - truth.mean(truth.y[None]))[None])[0]
    return 1 - squared_error(truth, predicted, proba) / (variance if np.ptp(truth.y) else np.nan)
