"""An estimator from another library, fitted on a table: its features, labels and threads."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from fslab.data.dense import DenseEncoding
from fslab.data.schema import as_text
from fslab.data.table import Table
from fslab.errors import unknown
from fslab.kernels.threads import parallel_map, thread_count
from fslab.learners.boosters import Categories

#: Rows are predicted in blocks of one size, so that no digit depends on the number of threads.
_BLOCK_ROWS = 2**14


class EncodedModel(NamedTuple):
    """With neither ``encoding`` nor ``categories``, the estimator gets the frame as it was."""

    columns: np.ndarray
    encoding: DenseEncoding | None
    estimator: Any
    sparse: bool = False
    categories: Categories | None = None

    def features(self, table: Table, rows: np.ndarray) -> Any:
        if self.categories:
            return self.categories.transform(table, rows, self.columns)
        if self.encoding is None:
            return table.decode(rows, self.columns)
        return (self.encoding.sparse if self.sparse else self.encoding.transform)(table, rows)

    def fit(self, table: Table, rows: np.ndarray, y: np.ndarray, **weights: np.ndarray) -> None:
        with _openmp().limit(limits=thread_count()):
            self.estimator.fit(self.features(table, rows), y, **weights)

    def apply(self, method: Callable[[Any], Any], table: Table, rows: np.ndarray) -> np.ndarray:
        """Call a method of the estimator on the rows' features, in blocks on threads."""

        def on_block(block: np.ndarray) -> np.ndarray:
            with _openmp().limit(limits=thread_count()):
                return method(self.features(table, block))

        blocks = np.split(rows, range(_BLOCK_ROWS, len(rows), _BLOCK_ROWS))
        return np.concatenate(parallel_map(on_block, blocks))


@cache
def _openmp() -> ThreadpoolController:
    """OpenMP's limit belongs to the calling thread. Without it, each of ours would start a team."""
    return ThreadpoolController().select(user_api="openmp")


def parts_of(estimator: Any) -> list[Any]:
    """An estimator and all those inside it, such as the steps of a Pipeline."""
    inner = estimator.get_params().values()
    return [estimator, *(e for e in inner if hasattr(e, "fit") and not isinstance(e, type))]


def translate_class_weights(estimator: Any, classes: np.ndarray, labels: np.ndarray) -> None:
    """Key weights by the ``labels`` that stand for the ``classes`` that a fit has rows of."""
    names = [as_text(each) for each in classes]
    for setting, given in estimator.get_params(deep=False).items():
        if setting in ("class_weight", "class_weights") and isinstance(given, Mapping):
            weights = {as_text(label): weight for label, weight in given.items()}
            unknown_labels = [name for name in weights if name not in names]
            if unknown_labels and not weights.keys() >= set(names):  # as in scikit-learn
                raise unknown("class", unknown_labels[0], names)
            pairs = zip(labels.tolist(), names, strict=True)
            estimator.set_params(**{setting: {label: weights.get(n, 1) for label, n in pairs}})
