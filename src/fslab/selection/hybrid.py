"""A cheap selector first, then a costly one on what is left."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from fslab.data.table import Table
from fslab.errors import require
from fslab.selection.base import Selector


class Hybrid(Selector):
    """Let any filter shortlist columns, and any wrapper choose among them.

    Attributes
    ----------
    filter_ : Selector
    wrapper_ : Selector or None
        Fitted on the shortlist; None if that was empty.
    """

    def __init__(self, filter: Selector, wrapper: Selector) -> None:
        self.filter = filter
        self.wrapper = wrapper

    def _check_params(self) -> None:
        for stage in (self.filter, self.wrapper):
            require(isinstance(stage, Selector), f"{stage!r} does not select columns.")

    def measure(self, table: Table, rows: np.ndarray) -> tuple[Any, Any]:
        first = clone(self.filter).fit_table(table, rows)
        if not len(first.selected_):
            return first, None
        return first, clone(self.wrapper).fit_table(table.select(first.selected_), rows)

    def _choose(self, measured: tuple[Any, Any]) -> np.ndarray:
        self.filter_, self.wrapper_ = measured
        if hasattr(self.filter_, "scores_"):
            self.scores_ = self.filter_.scores_
        shortlist = self.filter_.selected_
        return shortlist if self.wrapper_ is None else shortlist[self.wrapper_.selected_]

    def describe(self) -> dict[str, pd.DataFrame]:
        return (self.wrapper_ or self.filter_).describe()
