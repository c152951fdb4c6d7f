"""What a trial costs: as little as possible, since trials have much in common."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.base import clone

from fslab.data.folds import Fold
from fslab.data.table import Table
from fslab.evaluation.protocol import Predictions
from fslab.learners.base import Prediction
from fslab.learners.encoded import as_learner
from fslab.metrics import Scorer
from fslab.selection.base import Selector


class Objective:
    """Cross-validates a selector's settings.

    Each set of rows is measured once for all settings that only choose (a margin, a search),
    and in each fold the learner is fitted once for each different subset.
    """

    def __init__(
        self,
        table: Table,
        rows: np.ndarray,
        folds: list[Fold],
        selector: Selector,
        learner: Any,
        scorer: Scorer,
    ) -> None:
        self._table, self._rows, self._folds = table, rows, folds
        self._selector, self._learner, self._scorer = selector, learner, scorer
        self.n_folds = len(folds)
        self._measured: dict[tuple[int | None, str], Any] = {}
        self._predictions: dict[tuple[int, bytes], Prediction] = {}

    def running_scores(self, settings: dict[str, Any]) -> Iterator[tuple[float, float]]:
        """After each fold, the score and the mean number of features so far."""
        table, selector = self._table, self._configured(settings)
        tests = [fold.test for fold in self._folds]
        predictions: list[Prediction] = []
        subsets: list[np.ndarray] = []
        for i, (train, test) in enumerate(self._folds):
            columns = selector.fit_table(table, train, self.measured(settings, i)).selected_
            if (key := (i, columns.tobytes())) not in self._predictions:
                fitted = as_learner(self._learner).fit_table(table, train, columns)
                self._predictions[key] = fitted.predict_table(table, test)
            predictions.append(self._predictions[key])
            subsets.append(columns)
            values, proba = Predictions(predictions, 0).pooled()
            (score,) = self._scorer(
                self._scorer.truth(table, tests[: i + 1]),
                values[None],
                proba[None],
                lambda _, fold: table.decode(tests[fold], subsets[fold]),
            )
            yield round(float(score), 12), sum(map(len, subsets)) / len(subsets)

    def fit(self, settings: dict[str, Any]) -> Selector:
        """The selector with these settings, fitted on all the rows."""
        measured = self.measured(settings, None)
        return self._configured(settings).fit_table(self._table, self._rows, measured)

    def measured(self, settings: dict[str, Any], fold: int | None) -> Any:
        """The selector's measurements on a fold's training rows, or on all rows for None."""
        free = self._selector.choice_params
        costly = {name: each for name, each in settings.items() if name.split("__")[0] not in free}
        if (key := (fold, repr(costly))) not in self._measured:
            rows = self._rows if fold is None else self._folds[fold].train
            self._measured[key] = self._configured(costly).measure(self._table, rows)
        return self._measured[key]

    def _configured(self, settings: dict[str, Any]) -> Selector:
        return clone(self._selector).set_params(**settings)
