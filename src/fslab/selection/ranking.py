"""Selectors that score each column and keep the best."""

from abc import abstractmethod
from numbers import Real

import numpy as np

from fslab.data.table import Table
from fslab.errors import require, require_count
from fslab.selection.base import Selector
from fslab.selection.scores import get_score
from fslab.selection.scores.base import Score, Scores


class ScoringSelector(Selector):
    """Cuts a ranking at a margin or a count. A subclass's ``measure`` gives the scores.

    Attributes
    ----------
    scores_ : ndarray
        One score a column, in column order.
    ranking_ : ndarray
        All columns, best first. Equal scores keep column order.
    """

    choice_params = ("margin", "k", "rank_order")
    margin: float | str
    k: int | None
    rank_order = False

    @abstractmethod
    def measure(self, table: Table, rows: np.ndarray) -> Scores: ...

    def _check_params(self) -> None:
        require_count("k", self.k, optional=True)
        require(
            self.margin == "auto" or (isinstance(self.margin, Real) and self.margin == self.margin),
            f"margin must be a number or 'auto', not {self.margin!r}.",
        )

    def _choose(self, measured: Scores) -> np.ndarray:
        standing = measured.values if measured.standing is None else measured.standing
        self.scores_ = measured.values
        # Single precision, so that scores which differ only by rounding count as equal.
        self.ranking_ = np.argsort(-standing.clip(-1e38, 1e38).astype(np.float32), kind="stable")
        if self.k is not None:
            kept = self.ranking_[: self.k]
        else:
            passes = measured.above_chance if self.margin == "auto" else standing > self.margin
            kept = self.ranking_[passes[self.ranking_]]
        return kept if self.rank_order else np.sort(kept)


class RankSelector(ScoringSelector):
    """Keep the columns that score best on their own.

    Parameters
    ----------
    method : str or callable, default="ig"
        One of ``ig gr su chi2 oner relief relieff fisher anova bns``, or a function from a
        table and its rows to ``Scores``.
    margin : float or "auto", default="auto"
        Keep the columns that score above this. "auto" holds each column against what it would
        score by chance, which depends on its number of values and on the class sizes.
    k : int, optional
        Keep this many instead, whatever the margin.
    rank_order : bool, default=False
        Return the columns best first, as Weka's ranker does. That decides ties in trees.
    n_jobs : int, optional
        Threads; all cores by default.
    """

    def __init__(
        self,
        method: str | Score = "ig",
        *,
        margin: float | str = "auto",
        k: int | None = None,
        rank_order: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.method = method
        self.margin = margin
        self.k = k
        self.rank_order = rank_order
        self.n_jobs = n_jobs

    def measure(self, table: Table, rows: np.ndarray) -> Scores:
        return get_score(self.method)(table, rows)
