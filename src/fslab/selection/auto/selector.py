"""The selector that needs no method to be chosen."""

from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from fslab.data.folds import holdouts
from fslab.data.sampling import sample_rows
from fslab.data.schema import Columns
from fslab.data.table import INDEX, Table
from fslab.errors import require, require_count, require_number
from fslab.kernels.java_random import as_seed
from fslab.kernels.threads import serial_blas
from fslab.learners.base import BaseLearner
from fslab.learners.boosters import HoldsBooster
from fslab.metrics import Cost, Scorer, Scoring
from fslab.selection.auto.learners import candidates
from fslab.selection.auto.search import Curve, Search
from fslab.selection.auto.smoothing import size_penalties, smoothed
from fslab.selection.base import Selector
from fslab.selection.scores.variance import f_test
from fslab.selection.size import require_size, size_of
from fslab.selection.statistics.copies import constants, later_copies
from fslab.selection.statistics.discoveries import GLOBAL_LEVEL, discoveries

#: The search takes a sample of this many rows, and its folds hold out this many.
_SAMPLED_ROWS, _HELD_OUT = 30_000, 3_000
#: Both grow, by this factor at most, until the rarest class has a twentieth of as many rows.
_MAX_GROWTH, _RARE_SHARE = 7, 0.05
#: Without a column that passes a test alone, held-out predictions need this z-score.
_MIN_EVIDENCE = 4.0


class _Measured(NamedTuple):
    curves: list[Curve]  #: one for each learner, by the table's column numbers
    scorer: Scorer
    seed: int
    has_signal: bool


class AutoSelector(HoldsBooster, Selector):
    """Keep the fewest columns that score within a tolerance of the best, or the best ``k``.

    Constant columns and copies go first. The rest are ranked three times in each inner fold: by
    recursive elimination with gradient boosting, and by forward selection with a light and a heavy
    ridge penalty. Each learner takes the ranking that suits it best, and is cross-validated at
    many sizes. The smoothed curves decide the learner and the size. If nothing predicts the
    target better than chance, nothing is kept.

    Parameters
    ----------
    learner : classifier or regressor, optional
        The model that the columns are for. By default gradient boosting and a penalised linear
        model are both tried, and ``learner_`` is the better.
    k : int or float, optional
        Keep this many columns, or this share; all that differ if there are fewer.
    tolerance : float, default=0.01
        How much of the score may be lost. Of an error, such as RMSE, it is that share of it.
    scoring : str or callable, default="auto"
        A metric's name or a scikit-learn scorer. "auto" is AUC for classes and R² for numbers.
    positive, cost
        As for ``Wrapper``.
    cv : int, default=5
        The number of inner folds, which respect groups and time. A tall table is searched on a
        sample of 30,000 rows, and in as many folds as hold out 3,000; on more if a class is rare.
    random_state : int, default=1
    keep : list of names or positions, optional
        Columns to keep in any case.
    task : {"auto", "classification", "regression"}, default="auto"
        With "auto", text and at most ten different whole numbers are classes.
    n_jobs : int, optional
        Threads; all cores by default.

    Attributes
    ----------
    ranking_ : ndarray
        All columns, best first. Constants and copies come last.
    learner_ : estimator
        The learner to fit on the kept columns. It is not fitted.
    n_needed_ : int
        The number of columns that ``tolerance`` asks for, whatever ``k`` is.
    sizes_ : ndarray
        The numbers of columns that were tried.
    size_scores_ : ndarray of shape (n_learners, n_sizes)
        The smoothed scores, of which more is better; NaN where a learner was not tried. Having
        decided the choice, they flatter it: ``fslab.select`` gives honest estimates.

    Examples
    --------
    >>> from fslab import AutoSelector
    >>> from fslab.data import load
    >>> AutoSelector().fit(*load("monks-1")).get_feature_names_out().tolist()
    ['a', 'b', 'e']
    """

    standard_interface = True
    choice_params: ClassVar = ("k", "tolerance")

    def __init__(
        self,
        learner: Any = None,
        k: float | None = None,
        tolerance: float = 0.01,
        *,
        scoring: Scoring = "auto",
        positive: Any = None,
        cost: Cost | None = None,
        cv: int = 5,
        random_state: Any = 1,
        keep: Columns | None = None,
        task: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.learner = learner
        self.k = k
        self.tolerance = tolerance
        self.scoring = scoring
        self.positive = positive
        self.cost = cost
        self.cv = cv
        self.random_state = random_state
        self.keep = keep
        self.task = task
        self.n_jobs = n_jobs

    def _check_params(self) -> None:
        require_size(self.k)
        require_number("tolerance", self.tolerance, 0)
        require_count("cv", self.cv, 2)

    def measure(self, table: Table, rows: np.ndarray) -> _Measured:
        seed, forced = as_seed(self.random_state), self._forced(table.schema)
        scorer = Scorer.of(
            self.scoring, table, rows, positive=self.positive, cost=self.cost, prefer_auc=True
        )
        learners = candidates(self.learner, table.target.task, seed)
        learners[0].require_table(table, rows)
        (size, n_held_out), strata = row_limits(table, rows), table.target.strata(rows)
        if len(sample := sample_rows(strata, rows, size, seed, "to choose columns")) < len(rows):
            table = table.take(sample)
            rows = table.rows
        columns = _distinct_columns(table, rows, forced)
        table = table.select(columns)
        folds = holdouts(table, rows, self.cv, n_held_out, seed)
        require(folds, "Choosing columns needs at least two rows, of different groups or times.")
        with serial_blas():
            search = Search(table, rows, folds, np.searchsorted(columns, forced), scorer, seed)
            curves = [search.curve(learner) for learner in learners]
        has_signal = max(each.evidence for each in curves) >= _MIN_EVIDENCE or bool(
            discoveries(f_test(table, rows), GLOBAL_LEVEL).any()
        )
        curves = [each._replace(ranking=columns[each.ranking]) for each in curves]
        return _Measured(curves, scorer, seed, has_signal)

    def _choose(self, measured: _Measured) -> np.ndarray:
        curves, scorer, self.seed_, has_signal = measured
        self.task_ = "regression" if scorer.classes is None else "classification"
        self.sizes_ = curves[0].sizes
        self.rankings_ = np.array([each.ranking for each in curves], INDEX)
        self.size_scores_, merits = np.full((2, len(curves), len(self.sizes_)), np.nan)
        for at, each in enumerate(curves):
            scores = smoothed(each.sizes, each.scores, each.error, scorer.metric)
            self.size_scores_[at, : len(scores)] = scores
            merits[at, : len(scores)] = scores - size_penalties(each.sizes, each.error)
        merits = np.fmax.reduce(merits).astype(np.float32)
        enough = merits.max() - scorer.metric.allowed_loss(self.tolerance, merits.max())
        self.n_needed_ = int(self.sizes_[np.argmax(merits >= enough) if has_signal else 0])

        size, n_forced = size_of(self.k, self.n_features_in_), len(self._forced(self.schema_))
        require((size or n_forced) >= n_forced, f"k is {size}, but keep names {n_forced}.")
        ranking = self.rankings_[self._best_at(size or self.n_needed_)]
        self.ranking_ = np.append(ranking, np.delete(np.arange(self.n_features_in_), ranking))
        return np.sort(ranking[: size or self.n_needed_])

    def _fit_columns(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> None:
        super()._fit_columns(table, rows, columns)
        self.rankings_ = columns[self.rankings_]

    def _best_at(self, size: int) -> int:
        """Which learner scores best at a size. Past its last size, a learner keeps that score."""
        scores = [
            np.interp(size, self.sizes_[np.isfinite(each)], each[np.isfinite(each)])
            for each in self.size_scores_
        ]
        return int(np.array(scores, np.float32).argmax())

    def choice(self, size: int) -> tuple[BaseLearner, np.ndarray]:
        """The unfitted learner and the column numbers that ``k=size`` gives, with no new search."""
        best = self._best_at(size)
        return candidates(self.learner, self.task_, self.seed_)[best], self.rankings_[best, :size]

    @property
    def learner_(self) -> BaseLearner:
        return self.choice(len(self.selected_))[0]

    def describe(self) -> dict[str, pd.DataFrame]:
        names = [each.name for each in candidates(self.learner, self.task_, self.seed_)]
        scores = dict(zip(names, self.size_scores_, strict=True))
        return {
            "columns": self._by_column(rank=np.argsort(self.ranking_) + 1),
            "sizes": pd.DataFrame({"size": self.sizes_, **scores}),
        }


def row_limits(table: Table, rows: np.ndarray) -> tuple[int, int]:
    """How many rows are enough to compare subsets, and how many of them to hold out."""
    counts = np.bincount(table.y[rows]) if table.n_classes else np.array([len(rows)])
    growth = np.clip(_RARE_SHARE * len(rows) / counts[counts > 0].min(), 1, _MAX_GROWTH)
    return int(growth * _SAMPLED_ROWS), int(growth * _HELD_OUT)


def _distinct_columns(table: Table, rows: np.ndarray, forced: np.ndarray) -> np.ndarray:
    """The forced columns, and those that are neither constant nor a copy; but at least one."""
    varying = np.setdiff1d(table.columns[~constants(table, rows)], forced)
    order = np.append(forced, varying if len(varying) or len(forced) else 0).astype(INDEX)
    return np.union1d(forced, order[~later_copies(table, rows, order)]).astype(INDEX)
