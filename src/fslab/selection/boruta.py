"""Kursa and Rudnicki's Boruta."""

from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import bdtr, bdtrc

from fslab.data.schema import Columns
from fslab.data.table import Table
from fslab.errors import require_count, require_number
from fslab.kernels.java_random import as_seed
from fslab.learners.ensemble.base import weighty_rows
from fslab.learners.ensemble.binning import MAX_BINS, Bins, bin_columns
from fslab.progress import progress
from fslab.selection.base import Selector
from fslab.selection.shadows import with_shadows
from fslab.selection.tree_importance import importance_forest

CONFIRMED, TENTATIVE, REJECTED = "confirmed", "tentative", "rejected"
#: With fewer shadows than this, the best of them would be too easy to beat.
MIN_SHADOWS = 10
#: A split tries √p of p columns, so a forest of this many times √p trees tries each as often.
_TREES_PER_ROOT = 10


class Trial(NamedTuple):
    """One entry a column."""

    decisions: np.ndarray
    hits: np.ndarray  #: the forests in which it beat every shadow
    n_forests: np.ndarray  #: the forests that it was in
    importances: np.ndarray  #: summed over those


class Boruta(Selector):
    """Keep every column that a random forest finds more important than shuffled columns.

    Each round adds shuffled copies of the columns, the *shadows*, and grows a forest. A column
    scores a hit if it is more important than every shadow. It is confirmed once it has too many
    hits for a fair coin, and rejected and removed once it has too few.

    Importance is the rise in error on each tree's left-out rows when the column is shuffled. Unlike
    the decrease in impurity, that does not favour a column for having many values.

    Parameters
    ----------
    alpha : float, default=0.05
        The level of the binomial tests, with Bonferroni's correction for the number of columns.
    max_iter : int, default=100
        The most rounds. A column that is undecided after them is tentative.
    keep_tentative : bool, default=False
    n_estimators : int or "auto", default="auto"
        The trees of each forest. "auto" grows with the square root of the number of columns.
    max_depth : int or None, default=10
    random_state : int, default=1
    keep : list of names or positions, optional
        Columns to keep in any case.
    task : {"auto", "classification", "regression"}, default="auto"
        With "auto", text and at most ten different whole numbers are classes.
    n_jobs : int, optional
        Threads; all cores by default.

    Attributes
    ----------
    decisions_ : ndarray of str
        For each column "confirmed", "tentative" or "rejected".
    p_values_ : ndarray
        How often a fair coin would have as many hits. It speaks of these rows: a column that is
        tied to the target in them by luck has a small one too.
    scores_ : ndarray
        The mean importance over the rounds that it was in, as a share of the target's variance.
    ranking_ : ndarray
        All columns, by decision and then by score.
    n_iter_ : int

    Examples
    --------
    >>> from fslab.data import load
    >>> from fslab.selection import Boruta
    >>> Boruta().fit(*load("monks-1")).get_feature_names_out().tolist()
    ['a', 'b', 'e']
    """

    standard_interface = True
    choice_params: ClassVar = ("keep_tentative",)
    _per_column: ClassVar = Selector._per_column | {"decisions_": REJECTED}

    def __init__(
        self,
        *,
        alpha: float = 0.05,
        max_iter: int = 100,
        keep_tentative: bool = False,
        n_estimators: int | str = "auto",
        max_depth: int | None = 10,
        random_state: Any = 1,
        keep: Columns | None = None,
        task: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.alpha = alpha
        self.max_iter = max_iter
        self.keep_tentative = keep_tentative
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.random_state = random_state
        self.keep = keep
        self.task = task
        self.n_jobs = n_jobs

    def _check_params(self) -> None:
        require_number("alpha", self.alpha, 0, 0.5)
        require_count("max_iter", self.max_iter)
        require_count("max_depth", self.max_depth, optional=True)
        if self.n_estimators != "auto":
            require_count("n_estimators", self.n_estimators)

    def measure(self, table: Table, rows: np.ndarray) -> Trial:
        rng, rows = (
            np.random.default_rng(as_seed(self.random_state) % 2**32),
            weighty_rows(table, rows),
        )
        bins, n_columns = bin_columns(table, rows, table.columns, MAX_BINS), len(table.columns)
        decisions, level = np.full(n_columns, TENTATIVE), self.alpha / n_columns
        hits, n_forests, total = np.zeros((3, n_columns))
        with progress("Boruta", None, "forests") as advance:
            for n_done in range(1, self.max_iter + 1):
                real = table.columns[decisions != REJECTED]
                importances, of_shadows = self._round(table, rows, bins, real, rng)
                hits[real] += importances > max(of_shadows.max(), 0)
                n_forests[real] += 1
                total[real] += importances
                open_ = decisions == TENTATIVE
                decisions[open_ & (bdtrc(hits - 1, n_done, 0.5) <= level)] = CONFIRMED
                decisions[open_ & (bdtr(hits, n_done, 0.5) <= level)] = REJECTED
                advance(1)
                # Go on while a column could still be decided, if every round left went one way.
                undecided = hits[decisions == TENTATIVE]
                fewest = np.minimum(undecided, n_done - undecided)
                if not (bdtr(fewest, self.max_iter, 0.5) <= level).any():
                    break
        return Trial(decisions, hits, n_forests.astype(int), total)

    def _round(
        self, table: Table, rows: np.ndarray, bins: Bins, real: np.ndarray, rng: np.random.Generator
    ) -> list[np.ndarray]:
        """One forest's importances: of the real columns, and of the shadows."""
        n_shadows = max(len(real), MIN_SHADOWS)
        copied = np.r_[real, np.resize(rng.permutation(table.columns), n_shadows - len(real))]
        both, donors = with_shadows(table, rows, real, copied, rng)
        bins = bins.take(np.r_[real, copied])
        bins.codes[len(real) :] = np.take_along_axis(bins.codes[len(real) :], donors, axis=1)
        n_trees = self.n_estimators
        if n_trees == "auto":
            n_trees = int(_TREES_PER_ROOT * np.sqrt(len(both.columns)))
        settings = {"n_estimators": n_trees, "max_depth": self.max_depth, "max_features": "sqrt"}
        forest = importance_forest(both, rows, bins, random_state=rng.integers(2**31), **settings)
        return np.split(forest.importances(both, rows, np.zeros_like(rows))[:, 0], [len(real)])

    def _choose(self, measured: Trial) -> np.ndarray:
        self.decisions_, hits, n_forests, total = measured
        self.p_values_, self.scores_ = bdtrc(hits - 1, n_forests, 0.5), total / n_forests
        self.n_iter_ = int(n_forests.max())
        confirmed, rejected = self.decisions_ == CONFIRMED, self.decisions_ == REJECTED
        self.ranking_ = np.lexsort((-self.scores_, rejected, ~confirmed))
        return np.flatnonzero(~rejected if self.keep_tentative else confirmed)

    def describe(self) -> dict[str, pd.DataFrame]:
        return {"columns": self._by_column(decision=self.decisions_, score=self.scores_)}
