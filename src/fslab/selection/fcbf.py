"""Yu and Liu's fast correlation-based filter."""

import numpy as np

from fslab.data.discretize import Binned, discretize
from fslab.data.schema import Columns
from fslab.data.table import Table
from fslab.kernels.jit import kernel
from fslab.kernels.ties import TIE
from fslab.selection.ranking import ScoringSelector
from fslab.selection.scores.base import Scores
from fslab.selection.statistics.association import associate, p_values
from fslab.selection.statistics.contingency import uncertainty_between


class FCBF(ScoringSelector):
    """Keep the relevant columns that no better column makes redundant.

    A column is redundant if its symmetrical uncertainty with a better, kept column is at least
    that with the class.

    Parameters
    ----------
    margin : float or "auto", default="auto"
        The uncertainty with the class that a column must exceed; "auto" holds it against chance.
    keep : list of names or positions, optional
        Columns to keep in any case.
    task : {"auto", "classification", "regression"}, default="auto"
        With "auto", text and at most ten different whole numbers are classes.
    n_jobs : int, optional
        Threads; all cores by default.

    Attributes
    ----------
    scores_ : ndarray
        Each column's symmetrical uncertainty with the class.
    ranking_ : ndarray
        The kept columns, and then the others, each by score.

    Examples
    --------
    >>> from fslab.data import load
    >>> from fslab.selection import FCBF
    >>> FCBF().fit(*load("iris")).get_feature_names_out().tolist()
    ['petallength', 'petalwidth']
    """

    choice_params = ()  # type: ignore[assignment]
    k = None

    def __init__(
        self,
        margin: float | str = "auto",
        *,
        keep: Columns | None = None,
        task: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.margin = margin
        self.keep = keep
        self.task = task
        self.n_jobs = n_jobs

    def measure(self, table: Table, rows: np.ndarray) -> Scores:
        binned = discretize(table, rows)
        found = associate(binned)
        relevance = found.uncertainty
        scores = Scores.tested(relevance, p_values(table, rows, binned, found))
        kept = scores.above_chance if self.margin == "auto" else relevance > self.margin
        order = np.argsort(-relevance.astype(np.float32), kind="stable")
        _drop_redundant(binned, order[kept[order]], relevance, kept)
        kept[self._forced(table.schema)] = True
        return scores._replace(above_chance=kept)

    def _choose(self, measured: Scores) -> np.ndarray:
        self.scores_, kept = measured.values, measured.above_chance
        self.p_values_ = measured.p_values
        self.ranking_ = np.lexsort((-self.scores_.astype(np.float32), ~kept))
        return np.flatnonzero(kept)


@kernel
def _drop_redundant(
    binned: Binned, order: np.ndarray, relevance: np.ndarray, kept: np.ndarray
) -> None:
    for at, better in enumerate(order):
        if kept[better]:
            for j in order[at + 1 :]:
                if kept[j]:
                    shared = uncertainty_between(binned, better, j)
                    kept[j] = shared < relevance[j] - TIE
