"""The score at each size, from rankings that were made without the test rows."""

from typing import Any

import numpy as np
import pandas as pd

from fslab.evaluation.assessment import Evaluation
from fslab.evaluation.protocol import Predictions, Splits
from fslab.evaluation.significance import Jackknife
from fslab.learners.prediction import Prediction
from fslab.progress import tracked_map

#: Besides these, the curve has the chosen size, and half as much again.
_SIZES = (1, 2, 3, 5, 10, 20, 50, 100, 300, 1000)
#: The last fold alone makes the curve if it tests this many rows, and this many of each class.
_ENOUGH_ROWS, _ENOUGH_OF_A_CLASS = 5_000, 300


def size_curve(found: Evaluation) -> pd.DataFrame:
    """What ``k=size`` would give. The intervals are those of the loss against all columns."""
    table, splits, metric = found.table, found.splits, found.scorer.metric
    final: Any = found.selections.final
    choosers: list[Any] = found.selections.per_fold
    least, most = max(final.sizes_[0], 1), final.sizes_[-1]
    own = {least, len(final.selected_), 3 * len(final.selected_) // 2}
    sizes = sorted(each for each in own.union(_SIZES) if least <= each < most)
    folds = _folds(found)

    def test(task: tuple[int, int]) -> Prediction:
        size, fold = task
        (learner, columns), (train, test) = choosers[fold].choice(size), splits.folds[fold]
        return learner.fit_table(table, train, np.sort(columns)).predict_table(table, test)

    tasks = [(size, fold) for size in sizes[::-1] for fold in folds]
    predicted = dict(
        zip(tasks, tracked_map("Trying other sizes", test, tasks, "fits"), strict=True)
    )
    used = Splits([splits.folds[fold] for fold in folds], splits.rows)
    jackknife = Jackknife(found.scorer, table, used)
    whole = [found.baseline_predictions.per_fold[fold] for fold in folds]
    by_size = [*([predicted[size, fold] for fold in folds] for size in sizes), whole]
    estimates = [jackknife.estimate(Predictions(each, 0)) for each in by_size]
    gains = np.array([jackknife.gain(each, estimates[-1])[:3] for each in estimates])
    scores = metric.value(metric.value(found.baseline) + gains)
    names = table.schema.names
    return pd.DataFrame(
        {
            "size": [*sizes, len(names)],
            "score": scores[:, 0],
            "low": scores[:, 1:].min(axis=1),
            "high": scores[:, 1:].max(axis=1),
            "loss": 0.0 - gains[:, 0],
            "features": [
                names[c].tolist() for c in (*(final.choice(s)[1] for s in sizes), final.ranking_)
            ],
        }
    )


def _folds(found: Evaluation) -> range:
    n_folds, test = len(found.splits.folds), found.splits.folds[-1].test
    counts = np.unique(found.table.target.strata(test)[test], return_counts=True)[1]
    enough = len(test) >= _ENOUGH_ROWS and counts.min() >= _ENOUGH_OF_A_CLASS
    return range(n_folds - 1 if enough else 0, n_folds)
