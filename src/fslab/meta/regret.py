"""How much a recommendation loses against the best plan, on tables that it has not seen."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd

from fslab.meta.aims import candidates, utility
from fslab.meta.features import NAMES
from fslab.meta.knowledge_base import KnowledgeBase
from fslab.meta.recommender import Recommender, completed

#: On smaller tables the best plan is mostly luck.
MIN_ROWS = 100
SHORTLIST = 5
SINGLE_BEST, FIRST, BEST_OF_FIVE = "single best plan", "recommender", "recommender, best of five"
#: The shares of the single best plan's regret that the recommender is meant to save.
TARGETS = {FIRST: 0.25, BEST_OF_FIVE: 0.60}

_SHUFFLES, _RESAMPLES, _SEED = 5, 2000, 1


class PlanRanking(Protocol):
    def rank(self, features: pd.Series, count: int, among: np.ndarray) -> list[int]: ...


#: Learns from the known tables' rows of `KnowledgeBase.tables`, and their scores of each plan.
Design = Callable[[pd.DataFrame, np.ndarray], PlanRanking]


class Contest(NamedTuple):
    """The plans to choose from, and their scores, of shape (two seeds, tables, plans)."""

    tables: pd.DataFrame
    scores: np.ndarray
    selects: np.ndarray  #: whether each plan selects features

    @classmethod
    def of(cls, base: KnowledgeBase, aim: str, learner: str | None = None) -> Contest:
        """A plan takes part on a table if it has results under both of the commonest seeds."""
        plans = candidates(base, aim, learner)
        seeds = base.results["seed"].value_counts(sort=False).nlargest(2).index
        scores = np.full((2, len(base.tables), len(plans)), np.nan)
        for at, seed in enumerate(seeds):
            scores[at] = utility(base, aim, seed)[plans]
        scores[:, np.isnan(scores).any(axis=0)] = np.nan
        known = ~np.isnan(scores[0]).all(axis=1)
        selects = np.array([each.selector != "none" for each in base.plans])[plans]
        return cls(base.tables[known], scores[:, known], selects)

    def regret(self, table: int, shortlist: np.ndarray | list[int]) -> float:
        """Both the best of all and the best of the list are picked on one seed and scored on
        the other, each way round. Tied plans share the pick."""

        def picked(scores: np.ndarray) -> float:
            best = scores == np.nanmax(scores, axis=1, keepdims=True)
            return np.mean(scores[::-1].mean(axis=1, where=best))

        own = self.scores[:, table]
        return 100 * (picked(own) - picked(own[:, shortlist]))

    def rounds(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each family, which tables are known, and the numbers of those to test."""
        families, large = self.tables["family"].to_numpy(), self._large
        for family in np.unique(families[large]):
            if (known := families != family).any():
                yield known, np.flatnonzero(~known & large)

    def regrets_of(self, design: Design, rng: np.random.Generator | None = None) -> pd.DataFrame:
        """For each tested table, the regrets of a design's first plan and of its first five.

        With ``rng``, the meta-features are first shuffled among the tables.
        """
        tables, found = self.tables.copy(), {}
        if rng:
            tables[list(NAMES)] = rng.permutation(tables[list(NAMES)].to_numpy())
        for known, tested in self.rounds():
            ranker = design(tables[known], self.scores[:, known].mean(axis=0))
            for at in tested:
                plans = ranker.rank(tables.iloc[at], SHORTLIST, self._plans_on(at))
                found[at] = self.regret(at, plans[:1]), self.regret(at, plans)
        return pd.DataFrame.from_dict(found, orient="index", columns=[FIRST, BEST_OF_FIVE])

    def regrets_of_baselines(self) -> pd.DataFrame:
        """The same for ways to choose that look at no meta-feature.

        Where plans are close on average, leaving a family out tips the single best plan against
        that family. So the plan that is best with hindsight, on the tested tables, is given too.
        """
        found = {}
        hindsight = completed(self.scores[:, self._large].mean(axis=0)).mean(axis=0).round(9)
        for known, tested in self.rounds():
            average = completed(self.scores[:, known].mean(axis=0)).mean(axis=0)
            for at in tested:
                plans = self._plans_on(at)
                plans = plans[np.argsort(-average[plans].round(9), kind="stable")]
                plain = plans[~self.selects[plans]][:1]
                wisest = plans[hindsight[plans].argmax()]
                found[at] = {
                    "no selection": self.regret(at, plain) if len(plain) else np.nan,
                    "random plan": np.mean([self.regret(at, [each]) for each in plans]),
                    SINGLE_BEST: self.regret(at, plans[:1]),
                    f"{SINGLE_BEST}, with hindsight": self.regret(at, [wisest]),
                    "five best plans, best of five": self.regret(at, plans[:SHORTLIST]),
                }
        return pd.DataFrame.from_dict(found, orient="index")

    def summary(self, regrets: pd.DataFrame) -> pd.DataFrame:
        """Each column's mean, and what it saves on the single best plan. The 95% intervals
        come from resampling whole families."""
        by_family = regrets.groupby(self.tables["family"].to_numpy()[regrets.index])
        sums, counts = by_family.sum().to_numpy(), by_family.count().to_numpy()
        even = np.full(len(sums), 1 / len(sums))
        draws = np.random.default_rng(_SEED).multinomial(len(sums), even, _RESAMPLES)
        draws = np.vstack([np.ones(len(sums), int), draws])  # the first row is the original sample
        columns = {"strategy": regrets.columns, "tables": counts.sum(axis=0)}
        with np.errstate(invalid="ignore", divide="ignore"):
            means = (draws @ sums) / (draws @ counts)
            single = means[:, [regrets.columns.get_loc(SINGLE_BEST)]]
            saved = 1 - means / np.where(single > 1e-9, single, np.nan)
        for name, values in {"regret": means, "saved": saved}.items():
            low, high = np.quantile(values[1:], [0.025, 0.975], axis=0)
            columns |= {name: values[0], f"{name}_low": low, f"{name}_high": high}
        return pd.DataFrame(columns)

    @property
    def _large(self) -> np.ndarray:
        return self.tables["rows"].to_numpy() >= MIN_ROWS

    def _plans_on(self, table: int) -> np.ndarray:
        return np.flatnonzero(~np.isnan(self.scores[0, table]))


def regret_table(base: KnowledgeBase) -> pd.DataFrame:
    """Regret in points, over all plans and for each learner. Empty if there is too little to
    tell: it takes two seeds, and two families."""
    learners = sorted({plan.learner for plan in base.plans if not plan.needs_cost})
    scopes = [("accuracy", None), *(("accuracy", each) for each in learners), ("cost", None)]
    parts = []
    for aim, learner in scopes:
        contest = Contest.of(base, aim, learner)
        if not any(contest.rounds()):
            continue
        rng = np.random.default_rng(_SEED)
        blind = [contest.regrets_of(Recommender, rng) for _ in range(_SHUFFLES)]
        regrets = [
            contest.regrets_of_baselines(),
            (sum(blind[1:], blind[0]) / _SHUFFLES).add_prefix("shuffled "),
            contest.regrets_of(Recommender),
        ]
        part = contest.summary(pd.concat(regrets, axis=1))
        part.insert(0, "learner", learner or "any")
        part.insert(0, "aim", aim)
        parts.append(part)
    if not parts:
        return pd.DataFrame(columns=["aim", "learner", "strategy", "tables", "regret", "saved"])
    return pd.concat(parts, ignore_index=True).round(3)
