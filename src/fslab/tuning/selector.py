"""The selector that tunes another."""

from typing import Any

import numpy as np
import pandas as pd

from fslab.data.folds import given_folds, is_given, partitions
from fslab.data.schema import Columns
from fslab.data.table import Table
from fslab.errors import require, require_count, require_kind, unknown
from fslab.kernels.java_random import as_seed
from fslab.metrics import Cost, Scorer, Scoring
from fslab.selection.base import Selector
from fslab.selection.ranking import ScoringSelector
from fslab.selection.subset import SubsetSelector
from fslab.tuning.objective import Objective
from fslab.tuning.space import OBSERVED, Space, candidate_margins, plain_space, suggest


class TunedSelector(Selector):
    """Tune a selector's settings for a learner, by cross-validation on the rows given to ``fit``.

    The selector's own settings are the first trial. Among equal scores, fewer features win.

    Parameters
    ----------
    selector : Selector
    learner : classifier or regressor
    space : dict, optional
        Maps a parameter, such as ``k`` or ``search__patience``, to a list or array of choices,
        or to a range such as ``{"low": 1, "high": 50}``, which may have a ``step`` or ``log=True``.
        The default, ``{"margin": "observed"}``, takes a ranker's margins from between its scores.
    n_trials : int or None, default=25
    timeout : float, optional
        A budget in seconds. The result then depends on the machine.
    cv : int, splitter or iterable of (train, test), default=5
    scoring : str or callable, default="auto"
    positive : label, optional
        Both as for ``Wrapper``.
    cost : dict or "inverse_frequency", optional
    random_state : int, default=1
    keep : list of names or positions, optional
        Columns to keep in any case.
    task : {"auto", "classification", "regression"}, default="auto"
        With "auto", text and at most ten different whole numbers are classes.
    n_jobs : int, optional

    Attributes
    ----------
    best_params_ : dict
        Empty if nothing beat the selector's own settings.
    best_score_ : float
        The best of many inner scores, and so optimistic.
    selector_ : Selector
        Fitted on all rows with the best settings.

    Examples
    --------
    >>> from fslab.data import load
    >>> from fslab.learners import NaiveBayes
    >>> from fslab.selection import RankSelector
    >>> from fslab.tuning import TunedSelector
    >>> tuned = TunedSelector(RankSelector(), NaiveBayes(), space={"k": [1, 8]}, n_trials=5)
    >>> tuned.fit(*load("vote")).best_params_
    {'k': 1}
    """

    standard_interface = True

    def __init__(
        self,
        selector: Selector,
        learner: Any,
        space: Space | None = None,
        *,
        n_trials: int | None = 25,
        timeout: float | None = None,
        cv: Any = 5,
        scoring: Scoring = "auto",
        positive: Any = None,
        cost: Cost | None = None,
        random_state: Any = 1,
        keep: Columns | None = None,
        task: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.selector = selector
        self.learner = learner
        self.space = space
        self.n_trials = n_trials
        self.timeout = timeout
        self.cv = cv
        self.scoring = scoring
        self.positive = positive
        self.cost = cost
        self.random_state = random_state
        self.keep = keep
        self.task = task
        self.n_jobs = n_jobs

    @property
    def holds_gil(self) -> bool:
        """Trials of a search mostly recall merits. A slow evaluator uses the threads itself."""
        return isinstance(self.selector, SubsetSelector)

    @property
    def trials_(self) -> pd.DataFrame:
        """One row a trial: state, score, mean number of features, and settings."""
        shown = ("state", "score", "n_features")
        rows = [{name: each[name] for name in shown} | each["settings"] for each in self.record_]
        return pd.DataFrame(rows).rename_axis("trial").reset_index()

    def save_study(self, storage: str, name: str) -> None:
        """Store the trials where optuna-dashboard can open them."""
        from fslab.tuning.storage import save

        save(self.record_, storage, name)

    def describe(self) -> dict[str, pd.DataFrame]:
        tables = self.selector_.describe() | {"trials": (trials := self.trials_)}
        if "margin" in trials:
            curve = trials[trials["state"] == "COMPLETE"].dropna(subset="margin")
            curve = curve.drop_duplicates("margin").sort_values("margin")
            tables["margin_curve"] = curve[["margin", "score", "n_features"]]
        return tables

    def _space(self) -> Space:
        return {"margin": OBSERVED} if self.space is None else plain_space(self.space)

    def _check_params(self) -> None:
        require_kind(self.selector, Selector, "a selector of columns")
        require_count("n_trials", self.n_trials, optional=self.timeout is not None)
        require(self._space(), "The space is empty: there is nothing to tune.")
        require(
            OBSERVED not in self._space().values() or isinstance(self.selector, ScoringSelector),
            "Only a ranker has observed margins. Give a space of the settings to tune.",
        )
        for name in self._space().keys() - self.selector.get_params().keys():
            raise unknown("setting", name, self.selector.get_params())

    def measure(self, table: Table, rows: np.ndarray) -> tuple[Objective, list[dict[str, Any]]]:
        from fslab.tuning.study import optimise  # so that a stored model loads without Optuna

        seed, space = as_seed(self.random_state), self._space()
        if not is_given(self.cv):
            require_count("cv", self.cv, 2)
            folds = next(partitions(table, rows, self.cv, seed))
        else:
            folds = given_folds(self.cv, table, rows)
        scorer = Scorer.of(self.scoring, table, rows, positive=self.positive, cost=self.cost)
        objective = Objective(table, rows, folds, self.selector, self.learner, scorer)
        margins = np.empty(0)
        if OBSERVED in space.values():
            scores = objective.measured({}, None)
            margins = candidate_margins(
                scores.values if scores.standing is None else scores.standing
            )

        def draw(trial: Any) -> dict[str, Any]:
            settings = suggest(trial, space, len(table.columns), margins)
            if "margin" in settings and "k" not in settings and getattr(self.selector, "k", None):
                settings["k"] = None  # or it would override the margin
            return settings

        return objective, optimise(objective, draw, space, self.n_trials, self.timeout, seed)

    def _choose(self, measured: tuple[Objective, list[dict[str, Any]]]) -> np.ndarray:
        objective, self.record_ = measured
        complete = (each for each in self.record_ if each["state"] == "COMPLETE")
        best = max(complete, key=lambda each: (each["score"], -each["n_features"]))
        self.best_params_, self.best_score_ = best["settings"], best["score"]
        self.selector_ = objective.fit(self.best_params_)
        if hasattr(self.selector_, "scores_"):
            self.scores_ = self.selector_.scores_
        return self.selector_.selected_
