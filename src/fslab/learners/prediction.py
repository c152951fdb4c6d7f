"""What a learner predicts, and how its votes become labels and probabilities."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from fslab.data.subsets import Subsets
from fslab.data.table import INDEX, Table
from fslab.kernels.jit import kernel
from fslab.kernels.threads import map_blocks

#: The label of a row whose probabilities are all zero. Evaluation counts it as wrong.
UNCLASSIFIED = -1


class Prediction(NamedTuple):
    """Class codes or numbers, and probabilities with a column for each declared class, if any.

    For a batch of subsets, both have a first axis with one entry a subset.
    """

    values: np.ndarray
    proba: np.ndarray

    @classmethod
    def blank(cls, table: Table, *shape: int, with_proba: bool) -> Prediction:
        """Room for predictions. Without probabilities, ``proba`` has no columns."""
        return cls(np.empty(shape, table.y.dtype), np.empty((*shape, table.n_classes * with_proba)))

    def put(self, where: Any, part: Prediction) -> None:
        """Copy other predictions into these, at an index of ``values``."""
        self.values[where] = part.values
        if self.proba.size:
            self.proba[where] = part.proba

    def by_model(self, n_rows: int) -> Prediction:
        """Several models' predictions of the same rows, one after another, as a batch."""
        values = self.values.reshape(-1, n_rows)
        return Prediction(values, self.proba.reshape(*values.shape, self.proba.shape[1]))

    def squared_errors(self, y: np.ndarray) -> np.ndarray:
        """For each model of a batch and each row; with classes, the Brier score."""
        values, proba = self
        if not proba.size:
            return np.square(values - y)
        return 1 - 2 * proba[:, np.arange(len(y)), y] + np.einsum("mrc,mrc->mr", proba, proba)


#: Fills a blank prediction of shape (subsets, test rows) for a batch of non-empty subsets.
SubsetPredictor = Callable[[Subsets, Prediction], None]
#: For some rising columns, gives a prediction of shape (columns × shuffles, test rows).
ShufflePredictor = Callable[[np.ndarray], Prediction]


def predict_each_shuffle(
    predict: Callable[[Table, np.ndarray], Prediction],
    table: Table,
    rows: np.ndarray,
    donors: np.ndarray,
    columns: np.ndarray,
) -> Prediction:
    """``BaseLearner.shuffle_predictor`` for any model. A column's shuffles make up one table."""
    out = Prediction.blank(table, len(columns) * len(donors), len(rows), with_proba=True)

    def fill(start: int, stop: int) -> None:
        values = table.values.take(np.tile(rows, len(donors)), axis=1)
        new = Table.unlabelled(values, table.schema, table.target.classes)
        for at, j in enumerate(columns[start:stop], start):
            own, values[j] = values[j].copy(), table.values[j, donors.ravel()]
            found = predict(new, new.rows).by_model(len(rows))
            out.put(slice(at * len(donors), (at + 1) * len(donors)), found)
            values[j] = own

    map_blocks(fill, len(columns), donors.size * len(table.columns))
    return out


def compacted(subsets: Subsets) -> tuple[np.ndarray, Subsets]:
    """The columns that a batch uses, and the same batch by positions among those."""
    used = subsets.used()
    flips = np.searchsorted(used, subsets.flips).astype(INDEX)
    return used, Subsets(subsets.base[used], subsets.edges, flips)


@kernel
def most_voted(votes: np.ndarray) -> int:
    """The first class with the most votes, or ``UNCLASSIFIED`` if there are none."""
    winner, most = UNCLASSIFIED, 0.0
    for c in range(len(votes)):
        if votes[c] > most:
            winner, most = c, votes[c]
    return winner


@kernel
def decide(votes: np.ndarray, labels: np.ndarray, proba: np.ndarray) -> None:
    """Write each row's label, and probabilities if ``proba``, which may be ``votes``, has room."""
    for i in range(len(votes)):
        winner, most, total = UNCLASSIFIED, 0.0, 0.0
        for c in range(votes.shape[1]):
            winner = c if votes[i, c] > most else winner
            most = max(most, votes[i, c])
            total += votes[i, c]
        labels[i] = winner
        for c in range(proba.shape[1]):
            proba[i, c] = votes[i, c] / total if total > 0 else 0.0
