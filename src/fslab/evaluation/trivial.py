"""The model that ignores every feature, which any useful one must beat."""

import numpy as np

from fslab.data.table import INDEX, Table
from fslab.evaluation.protocol import Predictions, Splits
from fslab.learners.base import Prediction
from fslab.metrics import Scorer


def predict_constant(scorer: Scorer, table: Table, splits: Splits) -> Predictions:
    """In each fold, the constant prediction that scores best on the training rows.

    That is a class, such as the largest or the least costly, with the class frequencies as its
    probabilities; or it is the mean or the median.
    """
    constant = _number if table.target.classes is None else _class
    per_fold = []
    for train, test in splits.folds:
        value, proba = constant(scorer, table, train)
        per_fold.append(Prediction(np.tile(value, len(test)), np.tile(proba, (len(test), 1))))
    return Predictions(per_fold, 0)


def _class(scorer: Scorer, table: Table, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    sizes = table.class_weights(rows)
    codes = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)].astype(INDEX)
    if scorer.metric.needs_proba:
        return codes[0], sizes / sizes.sum()
    # One row of each class, with the weight of them all, scores a constant as they would.
    truth = scorer.truth(table, [rows[: len(codes)]])._replace(y=codes, weights=sizes[codes])
    scores = scorer(truth, np.repeat(codes[:, None], len(codes), axis=1))
    return codes[_first_best(scores)], sizes / sizes.sum()


def _number(scorer: Scorer, table: Table, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    truth = scorer.truth(table, [rows])
    centres = np.array([np.average(truth.y, weights=truth.weights), np.median(truth.y)])
    scores = scorer(truth, np.broadcast_to(centres[:, None], (2, len(rows))))
    return centres[_first_best(scores)], np.empty(0)


def _first_best(scores: np.ndarray) -> int:
    return int(np.fmax(scores, -np.inf).astype(np.float32).argmax())
