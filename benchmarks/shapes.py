"""Generated tables of awkward shapes, and every method that is timed on them."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import pandas as pd

from fslab.data.synthetic import make_dataset
from fslab.experiment.config.sources import choices


class Shape(NamedTuple):
    """A table's size. Tenths of it are taken in the direction in which it is large."""

    n_rows: int
    n_columns: int
    n_classes: int = 2  #: 0 for a numeric target
    n_values: int = 0  #: of each column; 0 for numbers

    def tenth(self) -> Shape:
        if self.n_columns > self.n_rows:
            return self._replace(n_columns=self.n_columns // 10)
        return self._replace(n_rows=self.n_rows // 10, n_values=self.n_values // 10)

    def make(self) -> tuple[pd.DataFrame, pd.Series]:
        noise = self.n_columns - 8
        task = {"n_classes": self.n_classes} if self.n_classes else {"task": "regression"}
        made = make_dataset("linear", self.n_rows, 5, 3, noise, seed=11, **task)
        X, y = made.X.round(5), made.y
        if self.n_classes:
            y = y.cat.rename_categories("c{}".format)
        if self.n_values:
            codes = (X.rank(pct=True) * self.n_values).astype(int)
            X = ("v" + codes.astype(str)).astype("category")
        return X, y


SHAPES = {
    "tiny": Shape(30, 8),
    "tall": Shape(1_000_000, 50),
    "wide": Shape(200, 50_000),
    "many classes": Shape(20_000, 30, n_classes=100),
    "many values": Shape(20_000, 20, n_values=2000),
}

#: An MLP's time is proportional to its epochs, and all 500 would take up to a quarter of an hour.
_SHORTENED = {"learner mlp": (", 5 epochs", ["learner.n_epochs=5"])}
#: These also run around the learner that their class has by default.
_AROUND = {"selector rfe": "gbm", "selector permutation": "rf"}


def methods(wanted: Callable[[str], object]) -> Iterator[tuple[str, list[str]]]:
    """Each wanted method's name, and the overrides that run it. Searches get CFS."""
    for group, others in (("learner", ["selector=none"]), ("selector", []), ("search", [])):
        for name in choices(group):
            label = f"{group} {name}"
            # learner=auto is no learner of its own: it is timed as part of selector=auto.
            if name != "none" and label != "learner auto" and wanted(label):
                note, settings = _SHORTENED.get(label, ("", []))
                yield label + note, [*others, f"{group}={name}", *settings]
            if label in _AROUND and wanted(
                label := f"{label} around {(learner := _AROUND[label])}"
            ):
                yield label, [f"selector={name}", f"learner={learner}"]
