"""The metrics that fslab computes itself, for many models at once.

Each takes the truth, the predicted codes or numbers of shape (models, rows), and the
probabilities of shape (models, rows, classes). It returns one value a model, or, if the metric is
a weighted mean over rows, one for each model and row. A code of -1 is wrong for every class.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from fslab.kernels.jit import kernel
from fslab.metrics.cost import Cost, cost_matrix, inverse_frequencies

#: Up to this many rows, comparing every pair is quicker than sorting.
FEW_ROWS = 100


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
        return list(map(slice, edges[:-1], edges[1:], strict=True))

    def take(self, positions: np.ndarray) -> Truth:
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
    return np.c_[matrix, matrix.max(axis=1)][
        truth.y, predicted
    ]  # an unclassified row has its highest cost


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
    return _against_rest(truth, proba, _roc_by_pairs if len(truth.y) <= FEW_ROWS else _roc)


def average_precision(truth: Truth, predicted: Any, proba: np.ndarray) -> np.ndarray:
    return _against_rest(truth, proba, lambda *arguments: _areas(*arguments)[1])


def _against_rest(truth: Truth, proba: np.ndarray, area: Callable[..., np.ndarray]) -> np.ndarray:
    """An area for the positive class, or its mean over each class against the rest."""
    present = truth.class_weights().nonzero()[0].tolist()
    scored = present if truth.positive is None else [truth.positive]
    if len(present) < 2 or scored[0] not in present:
        return np.full(len(proba), np.nan)
    first, *others = (area(proba, code, truth.y == code, truth.weights) for code in scored)
    return sum(others, first) / len(scored) if others else first


@kernel
def _roc_by_pairs(
    proba: np.ndarray, code: int, positive: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """The share of the pairs of a positive row and another that are in order. A tie counts half."""
    scores = np.empty((len(weights), len(proba)))  # the models side by side, in vector lanes
    for row in range(len(weights)):
        for model in range(len(proba)):
            scores[row, model] = proba[model, row, code]
    areas, all_pairs = np.zeros(len(proba)), 0.0
    for one in range(len(weights)):
        for other in range(len(weights) if positive[one] else 0):
            if positive[other]:
                continue
            half = weights[one] * weights[other] / 2
            all_pairs += 2 * half
            for model in range(len(proba)):
                own, rival = scores[one, model], scores[other, model]
                areas[model] += (half if own > rival else 0.0) + (half if own >= rival else 0.0)
    for model in range(len(proba)):
        areas[model] /= all_pairs
    return areas


def _roc(*arguments: Any) -> np.ndarray:
    return _areas(*arguments)[0]


def _areas(proba: np.ndarray, code: int, positive: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return _sorted_areas(proba, code, proba[:, positive, code].argsort(axis=1), positive, weights)


@kernel
def _sorted_areas(
    proba: np.ndarray,
    code: int,
    order: np.ndarray,
    positive: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """The areas under the ROC curve and the precision-recall curve, of shape (2, models).

    Only the positive rows are sorted, by ``order``. The others find their places among those by
    binary searches, which go in step so that the processor can overlap them.
    """
    ones, others = np.flatnonzero(positive), np.flatnonzero(~positive)
    n_ones, n_steps = len(ones), int(np.log2(len(ones))) + 1
    thresholds, scores = np.full(2**n_steps, np.inf), np.empty(len(others))
    places = np.empty(len(others), np.uint64)  # how many thresholds are below each score
    reaching, tied = np.empty(n_ones + 1), np.empty(n_ones + 1)  # the others' weight, by place
    areas = np.empty((2, len(proba)))
    for model in range(len(proba)):
        for at in range(n_ones):
            thresholds[at] = proba[model, ones[order[model, at]], code]
            reaching[at] = tied[at] = 0.0
        reaching[n_ones] = 0.0
        for i, row in enumerate(others):
            scores[i], places[i] = proba[model, row, code], 0
        for power in range(n_steps - 1, -1, -1):
            step, last = np.uint64(1 << power), np.uint64((1 << power) - 1)
            for i in range(len(others)):
                places[i] += step * np.uint64(thresholds[places[i] + last] < scores[i])
        for i, row in enumerate(others):
            reaching[places[i]] += weights[row]
            tied[places[i]] += weights[row] * (thresholds[places[i]] == scores[i])
        true = false = true_before = misordered = precision = 0.0
        for at in range(n_ones - 1, -1, -1):
            true += weights[ones[order[model, at]]]
            false += reaching[at + 1]
            if true > true_before and (at == 0 or thresholds[at - 1] != thresholds[at]):
                misordered += (true - true_before) * (false + tied[at] / 2)
                precision += (true - true_before) * true / (true + false + tied[at])
                true_before = true
        areas[0, model] = 1 - misordered / (true * (false + reaching[0]))
        areas[1, model] = precision / true
    return areas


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
