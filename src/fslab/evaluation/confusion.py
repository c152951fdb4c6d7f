"""The confusion matrix, and the figures that Weka prints with it."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from fslab.learners.prediction import UNCLASSIFIED


class Confusion(NamedTuple):
    """``counts`` has a row for each actual class, and a column for each predicted one.

    A last column counts the rows that were left unclassified, if there are any.
    """

    counts: np.ndarray
    classes: list[str]

    @classmethod
    def of(cls, actual: np.ndarray, predicted: np.ndarray, classes: np.ndarray) -> Confusion:
        """From class codes. A class that is neither present nor predicted is left out."""
        counts = np.zeros((len(classes), len(classes) + 1), int)
        np.add.at(counts, (actual, predicted), 1)
        used = counts.any(axis=1) | counts[:, :-1].any(axis=0)
        columns = np.append(used, counts[:, UNCLASSIFIED].any())
        return cls(counts[used][:, columns], [str(each) for each in classes[used]])

    @property
    def predicted_labels(self) -> list[str]:
        return [*self.classes, "(none)"][: self.counts.shape[1]]

    @property
    def kappa(self) -> float:
        """Cohen's kappa: the agreement beyond chance, as a share of what is possible."""
        shares, n_classes = self.counts / self.counts.sum(), len(self.classes)
        by_chance = shares.sum(axis=1) @ shares.sum(axis=0)[:n_classes]
        return float((np.trace(shares) - by_chance) / (1 - by_chance)) if by_chance < 1 else np.nan

    def table(self) -> pd.DataFrame:
        """The counts, under headings such as ``as yes``; then each class's figures."""
        hits, actual = pd.Series(np.diagonal(self.counts)), self.counts.sum(axis=1)
        predicted = self.counts.sum(axis=0)[: len(hits)]
        table = pd.DataFrame(self.counts, columns=[f"as {each}" for each in self.predicted_labels])
        table.insert(0, "actual class", self.classes)
        return table.assign(
            precision=hits / predicted, recall=hits / actual, F1=2 * hits / (actual + predicted)
        )
