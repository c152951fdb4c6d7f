"""A cheap selector first, then a costly one on what is left."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from fslab.data.schema import Columns
from fslab.data.table import Table
from fslab.errors import require_kind
from fslab.selection.base import Selector
from fslab.selection.parts import feature_groups, named_columns, renumbered


class Hybrid(Selector):
    """Let any filter shortlist columns, and any wrapper choose among them.

    Either stage may name columns of the whole table. The shortlist always holds those in ``keep``
    and ``start``, and the whole of any feature group that the filter touches.

    Parameters
    ----------
    filter, wrapper : Selector
    keep : list of names or positions, optional
        Columns to keep in any case.
    task : {"auto", "classification", "regression"}, default="auto"
        With "auto", text and at most ten different whole numbers are classes.

    Attributes
    ----------
    filter_ : Selector
    wrapper_ : Selector or None
        Fitted on the shortlist; None if that was empty.

    Examples
    --------
    >>> from fslab.data import load
    >>> from fslab.learners import NaiveBayes
    >>> from fslab.selection import Forward, Hybrid, RankSelector, SubsetSelector, Wrapper
    >>> wrapper = SubsetSelector(Wrapper(NaiveBayes()), Forward())
    >>> Hybrid(RankSelector(k=3), wrapper).fit(*load("vote")).get_feature_names_out().tolist()
    ['physician-fee-freeze']
    """

    standard_interface = True

    def __init__(
        self,
        filter: Selector,
        wrapper: Selector,
        *,
        keep: Columns | None = None,
        task: str = "auto",
    ) -> None:
        self.filter = filter
        self.wrapper = wrapper
        self.keep = keep
        self.task = task

    def _check_params(self) -> None:
        for stage in (self.filter, self.wrapper):
            require_kind(stage, Selector, "a selector of columns")

    def measure(self, table: Table, rows: np.ndarray) -> tuple[Any, np.ndarray, Any]:
        first, schema = clone(self.filter).fit_table(table, rows), table.schema
        wanted = {*first.selected_, *named_columns(self.wrapper, schema, "keep", "start")}
        groups = feature_groups(self.wrapper, schema)
        while partial := [each for each in groups if set() < wanted & {*each} < {*each}]:
            wanted.update(*partial)
        shortlist = first.selected_
        if len(wanted) > len(shortlist):
            shortlist = np.array(sorted(wanted))
        if not len(shortlist):
            return first, shortlist, None
        second = renumbered(self.wrapper, schema, shortlist)
        return first, shortlist, second.fit_table(table.select(shortlist), rows)

    def _choose(self, measured: tuple[Any, np.ndarray, Any]) -> np.ndarray:
        self.filter_, shortlist, self.wrapper_ = measured
        if hasattr(self.filter_, "scores_"):
            self.scores_ = self.filter_.scores_
        return shortlist if self.wrapper_ is None else shortlist[self.wrapper_.selected_]

    def describe(self) -> dict[str, pd.DataFrame]:
        return (self.wrapper_ or self.filter_).describe()
