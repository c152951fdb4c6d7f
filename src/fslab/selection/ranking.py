"""Selectors that score each column and keep the best."""

from abc import abstractmethod
from collections.abc import Mapping
from inspect import signature
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from fslab.data.schema import Columns
from fslab.data.table import Table
from fslab.errors import require, require_kind, unknown
from fslab.selection.base import Selector
from fslab.selection.parts import require_classes
from fslab.selection.scores import CLASSES_ONLY, UNWEIGHTED, get_score
from fslab.selection.scores.base import Score, Scores
from fslab.selection.size import require_size, size_of


class ScoringSelector(Selector):
    """Cuts a ranking at a margin or a count. A subclass's ``measure`` gives the scores.

    Attributes
    ----------
    scores_ : ndarray
        One score a column, in column order.
    ranking_ : ndarray
        All columns, best first. Equal scores keep column order.
    p_values_ : ndarray
        For each column on its own, how often noise would show as much of a tie to the target.
    """

    standard_interface = True
    choice_params = ("margin", "k", "rank_order")
    margin: float | str
    k: float | None
    rank_order = False
    p_values_: Any

    @abstractmethod
    def measure(self, table: Table, rows: np.ndarray) -> Scores: ...

    def _check_params(self) -> None:
        require_size(self.k)
        require(
            self.margin == "auto" or (isinstance(self.margin, Real) and self.margin == self.margin),
            f"margin must be a number or 'auto', not {self.margin!r}.",
        )

    def _ranked(self, standing: np.ndarray) -> np.ndarray:
        return np.argsort(-standing, kind="stable")

    def _choose(self, measured: Scores) -> np.ndarray:
        standing = measured.values if measured.standing is None else measured.standing
        self.scores_ = measured.values
        if measured.p_values is not None:
            self.p_values_ = measured.p_values
        # Single precision, so that scores which differ only by rounding count as equal.
        self.ranking_ = self._ranked(standing.clip(-1e38, 1e38).astype(np.float32))
        forced = np.isin(self.ranking_, self._forced(self.schema_))
        if self.k is not None:
            passes = (~forced).cumsum() <= size_of(self.k, len(forced)) - forced.sum()
        else:
            passes = measured.above_chance if self.margin == "auto" else standing > self.margin
            passes = passes[self.ranking_]
        kept = self.ranking_[passes | forced]
        return kept if self.rank_order else np.sort(kept)

    def describe(self) -> dict[str, pd.DataFrame]:
        return (
            {"columns": self._by_column(score=self.scores_)} if hasattr(self, "p_values_") else {}
        )


class RankSelector(ScoringSelector):
    """Keep the columns that score best on their own.

    Parameters
    ----------
    method : str or callable, default="ig"
        One of ``ig gr su chi2 oner relief relieff fisher anova bns``, or a function from a
        table and its rows to ``Scores``.
    method_params : dict, optional
        The score's own settings, such as ``{"n_neighbors": 5}`` for ``relieff``.
    margin : float or "auto", default="auto"
        Keep the columns that score above this. "auto" keeps those that are more than chance, at a
        false discovery rate of 5% over the whole table.
    k : int or float, optional
        Keep this many instead, or this share of them, whatever the margin.
    rank_order : bool, default=False
        Return the columns best first, as Weka's ranker does. That decides ties in trees.
    keep : list of names or positions, optional
        Columns to keep in any case.
    task : {"auto", "classification", "regression"}, default="auto"
        With "auto", text and at most ten different whole numbers are classes.
    n_jobs : int, optional
        Threads; all cores by default.

    Attributes
    ----------
    scores_ : ndarray
        One score for each column, in column order.
    ranking_ : ndarray
        All columns, best first.
    p_values_ : ndarray
        How often a noise column would seem as strongly related to the target.

    Examples
    --------
    >>> from fslab.data import load
    >>> from fslab.selection import RankSelector
    >>> RankSelector("ig", k=2).fit(*load("vote")).get_feature_names_out().tolist()
    ['adoption-of-the-budget-resolution', 'physician-fee-freeze']
    """

    def __init__(
        self,
        method: str | Score = "ig",
        *,
        method_params: Mapping[str, Any] | None = None,
        margin: float | str = "auto",
        k: float | None = None,
        rank_order: bool = False,
        keep: Columns | None = None,
        task: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.method = method
        self.method_params = method_params
        self.margin = margin
        self.k = k
        self.rank_order = rank_order
        self.keep = keep
        self.task = task
        self.n_jobs = n_jobs

    def _check_params(self) -> None:
        super()._check_params()
        score = get_score(self.method)
        if self.method_params is not None:
            require_kind(self.method_params, Mapping, "a dict of the score's settings")
            settings = list(signature(score).parameters)[2:]
            for name in self.method_params.keys() - settings:
                require(settings, f"The score {self.method} has no settings, such as {name!r}.")
                raise unknown(f"setting of {self.method}", name, settings)

    def require_task(self, task: str) -> None:
        super().require_task(task)
        if nearest := CLASSES_ONLY.get(name := self._name):
            require_classes(task, name, nearest)

    @property
    def _name(self) -> str:
        return getattr(self.method, "__name__", str(self.method))

    @property
    def takes_weights(self) -> bool:
        return self._name not in UNWEIGHTED

    def measure(self, table: Table, rows: np.ndarray) -> Scores:
        return get_score(self.method)(table, rows, **self.method_params or {})
